"""What a team does with a state, through each way in, on a small state and on a full one."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import httpx

from benchmarks.runs import read_set
from benchmarks.speed import inputs
from benchmarks.speed.bench import Bench, records
from benchmarks.speed.clocks import command, timed
from benchmarks.speed.loads import Load
from graphire_stream import Graphire
from graphire_stream.contracts.commands import Accept, Undo
from graphire_stream.contracts.settings import GRAPH_CAPACITY
from graphire_stream.files.exports import FORMATS

USERS = 5000


class Task(NamedTuple):
    words: str
    """On the command line."""
    path: str | None = None
    """Of the JSON API, under a space."""
    body: dict | None = None
    call: Callable[[Graphire], object] | None = None


def tasks(intent: str, known: str, out: Path) -> dict[str, Task]:
    one, accept = f"intents/{intent}", Accept(name="taught")
    exports = {
        f"export, {name}": Task(
            f"export --format {name} --with-known --slots --out {out}{each.endings[0]}",
            f"export?format={name}&known=true&slots=true",
        )
        for name, each in FORMATS.items()
    }
    return {
        "intents": Task("intents list", "intents", call=Graphire.intents),
        "one intent": Task(f"intents show {intent}", one, call=lambda g: g.history(intent)),
        "members": Task(
            f"intents members {intent}", f"{one}/members", call=lambda g: g.members(intent)
        ),
        "themes": Task("intents themes", "themes"),
        "coverage": Task("coverage", "coverage", call=Graphire.coverage),
        "a known intent": Task(f"coverage {known}", f"known?name={known}"),
        "watchlist": Task("watchlist", "watchlist", call=Graphire.watchlist),
        "search": Task("search order", "search?q=order", call=lambda g: g.search("order")),
        "search by meaning": Task(
            "search --meaning order",
            "search?q=order&by=meaning",
            call=lambda g: g.search("order", by="meaning"),
        ),
        "accept": Task(
            f"intents accept {intent} {accept.name}",
            f"{one}/decisions",
            accept.model_dump(),
            lambda g: g.decide(intent, accept),
        ),
        **exports,
        "undo": Task(
            f"intents undo {intent}",
            f"{one}/decisions",
            Undo().model_dump(),
            lambda g: g.decide(intent, Undo()),
        ),
        "forget": Task("state forget --user u1", "forget", {"user": "u2"}),
    }


def workbench(bench: Bench) -> list[dict]:
    """Seconds. The page's requests and the second command go to a worker, and so through Kafka."""
    real = [row.text for row in read_set(bench.data, "hwu64")]
    small = _timings(bench, real[:1000])
    large = _timings(bench, inputs.spliced(real, GRAPH_CAPACITY))
    ways = dict.fromkeys(way for each in small.values() for way in each)
    return [
        {"task": task}
        | {w: f"{each[w]:.2f} / {large[task][w]:.2f}" if w in each else "" for w in ways}
        for task, each in small.items()
    ]


def _timings(bench: Bench, texts: inputs.Texts) -> dict[str, dict[str, float]]:
    rows = [row | {"user": f"u{row['id'] % USERS}"} for row in records(texts)]
    path, state = Load(rows, bench.live).write(bench.work / "load.jsonl"), bench.fresh("state")
    discover = ("discover", path, "--known", bench.live, "--state", state)
    found = {
        name: {"command": command(*discover, *options).seconds}
        for name, options in {
            "discover": (),
            "the same file again": (),
            "again, with --assignments": ("--assignments", bench.work / "assignments.csv"),
            "again, with --report": ("--report", bench.work / "report.html"),
        }.items()
    }
    with Graphire(state=state) as graphire:
        found["again, with --assignments"]["API"] = timed(graphire.assign, rows)
        intent = max(graphire.intents(), key=lambda each: each.size).intent_id
        by_name = tasks(intent, graphire.coverage().intents[0].name, bench.work / "export")
        for name, task in by_name.items():
            found[name] = {"API": timed(task.call, graphire)} if task.call else {}
    for name, task in by_name.items():
        found[name]["command"] = command(*task.words.split(), "--state", state).seconds
    with bench.kafka() as kafka:
        worker = kafka.serve(state=state, known=bench.live).ready()
        with httpx.Client(
            base_url=f"{worker.url}/api/spaces/default/", trust_env=False, timeout=60
        ) as page:
            for name, task in by_name.items():
                found[name]["page"] = timed(_request, page, task)
        for name, task in by_name.items():
            found[name]["command, served"] = command(*task.words.split(), "--state", state).seconds
    return found


def _request(page: httpx.Client, task: Task) -> None:
    page.request("POST" if task.body else "GET", task.path, json=task.body).raise_for_status()
