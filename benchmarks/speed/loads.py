"""The traffic that the targets are set on, each with its known intents."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import count
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.runs import CHAT_WORLDS, SETS, read_set, write_csv
from benchmarks.speed.bench import Bench, records
from benchmarks.speed.inputs import Texts, splice
from graphire_stream.contracts.utterances import is_users
from graphire_stream.training.episodes import START
from graphire_stream.training.scenarios import CHAT_PLAN, Labelled, Plan, build_scenario, is_request

OPEN_CHATS = 50
"""Conversations that go on at a time."""


class Load(NamedTuple):
    rows: Iterable[dict]
    known: Path

    def write(self, path: Path) -> Path:
        with path.open("w") as file:
            file.writelines(f"{json.dumps(row)}\n" for row in self.rows)
        return path


def chats(bench: Bench) -> Load:
    """All the users' turns of the three worlds, as conversations that overlap."""
    said = _conversations(bench)
    texts = ([row.text for row in turns] for turns in Random(0).sample(said, len(said)))
    return Load(list(_overlapping(texts)), _known(bench, CHAT_WORLDS, CHAT_PLAN))


def endless_chats(bench: Bench) -> Load:
    """The same again and again, but each request is half of itself and half of a like one."""
    said, alike, rng = _conversations(bench), defaultdict(list), Random(0)
    for row in (row for turns in said for row in turns if is_request(row)):
        alike[row.intent].append(row.text)

    def afresh(row: Labelled) -> str:
        return splice(row.text, rng.choice(alike[row.intent])) if is_request(row) else row.text

    texts = (list(map(afresh, rng.choice(said))) for _ in count())
    return Load(_overlapping(texts), _known(bench, CHAT_WORLDS, CHAT_PLAN))


def requests(bench: Bench) -> Load:
    texts = sorted({row.text for name in SETS for row in read_set(bench.data, name)})
    return Load(records(Random(0).sample(texts, len(texts))), _known(bench, SETS, Plan()))


def load_sgd(bench: Bench) -> Load:
    return Load(records(bench.texts), bench.known)


def _conversations(bench: Bench) -> list[list[Labelled]]:
    turns = defaultdict(list)
    for world in CHAT_WORLDS:
        for row in read_set(bench.data, world):
            if is_users(row.speaker):
                turns[f"{world}-{row.conversation}"].append(row)
    return [turns[name] for name in sorted(turns)]


def _overlapping(conversations: Iterable[Texts]) -> Iterator[dict]:
    due, numbers = [], count()

    def until(time: float) -> Iterator[dict]:
        while due and due[0][0] < time:
            (_, name, text), n = heappop(due), next(numbers)
            yield {"id": n, "text": text, "timestamp": int(START) + n, "conversation": name}

    for start, texts in enumerate(conversations):
        yield from until(start)
        for place, text in enumerate(texts):
            heappush(due, (start + place * OPEN_CHATS / len(texts), f"c{start}", text))
    yield from until(float("inf"))


def _known(bench: Bench, names: tuple[str, ...], plan: Plan) -> Path:
    path = bench.work / f"known-{names[0]}.csv"
    scenarios = {name: build_scenario(read_set(bench.data, name), plan, 0) for name in names}
    rows = [(r.text, f"{name}/{r.intent}") for name, each in scenarios.items() for r in each.known]
    write_csv(path, ("text", "intent"), *rows)
    return path
