"""Each form that traffic takes, through each way in that reads it."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count, cycle, islice
from random import Random

import pandas as pd

from benchmarks.runs import read_set
from benchmarks.speed.bench import Bench
from benchmarks.speed.clocks import command, timed
from benchmarks.speed.inputs import Texts
from benchmarks.speed.interfaces import PATIENCE
from benchmarks.speed.loads import Load
from benchmarks.wrappers import WRAPPERS
from graphire_stream import Graphire
from graphire_stream.training.episodes import START
from tests.files import logs
from tests.support.registry import StandInRegistry, as_avro, as_protobuf, avro_record, framed

SIZES = (200, 10_000)
TURNS = 5
"""Of a user, in one conversation."""

AVRO = avro_record("Turn", id="long", text="string", timestamp="long")
PROTO = {
    "turn.proto": """syntax = "proto3";
    message Turn { int64 id = 1; string text = 2; int64 timestamp = 3; }"""
}
TABLES = {
    "csv": partial(pd.DataFrame.to_csv, index=False),
    "parquet": pd.DataFrame.to_parquet,
    "xlsx": partial(pd.DataFrame.to_excel, index=False),
}
_IDS = count()


def plain(texts: Texts) -> list[dict]:
    return [{"id": (n := next(_IDS)), "text": text, "timestamp": int(START) + n} for text in texts]


def wrapped(wrapper: str, texts: Texts) -> list[dict]:
    rng = Random(0)
    return plain([WRAPPERS[wrapper](text, rng) for text in texts])


def personal(texts: Texts) -> list[dict]:
    details = (f"I am Ana Lopez, ana{n}@example.com, +44 7700 9{n:05}" for n in count())
    rows = plain([f"{text}. {next(details)}" for text in texts])
    return [row | {"user": f"u{row['id'] // TURNS}"} for row in rows]


def histories(texts: Texts) -> list[dict]:
    """As a language model is sent them: each record repeats its conversation so far."""
    return [
        {"conversation_id": name, "model": "m", "messages": _messages(turns[:said])}
        for name, turns in _conversations(texts)
        for said in range(1, len(turns) + 1)
    ]


def trackers(texts: Texts) -> list[dict]:
    def events(turns: Texts) -> Iterator[dict]:
        for row in plain(turns):
            yield {"event": "user", "text": row["text"], "timestamp": row["timestamp"]}
            yield {"event": "bot", "text": logs.ANSWER, "timestamp": row["timestamp"]}

    return [{"sender_id": n, "events": list(events(turns))} for n, turns in _conversations(texts)]


def spans(texts: Texts) -> list[dict]:
    attributes = ({"gen_ai.input.messages": json.dumps(_messages([text]))} for text in texts)
    return [logs.otlp(logs.span(each, trace=f"t{next(_IDS)}")) for each in attributes]


SHAPES: dict[str, Callable[[Texts], list[dict]]] = {
    "plain": plain,
    **{name: partial(wrapped, name) for name in ("html", "reply", "signatures", "ticket")},
    "personal details": personal,
    "repeated history": histories,
    "Rasa trackers": trackers,
    "OpenTelemetry": spans,
}


def formats(bench: Bench) -> list[dict]:
    """Seconds. A live bot's thousand messages come round again, so the encoder hides no gap."""
    live = [row.text for row in read_set(bench.data, "hint3_curekart") if row.split == "test"]
    sized = {size: list(islice(cycle(live), size)) for size in SIZES}
    rows: dict[str, dict] = {}

    def note(form: str, way: str, seconds: Callable[[Texts], float]) -> None:
        cell = " / ".join(f"{seconds(texts):.2f}" for texts in sized.values())
        rows.setdefault(form, {"form": form, "discover": "", "API": "", "serve": ""})[way] = cell

    for name, shape in SHAPES.items():
        note(name, "discover", lambda texts, shape=shape: _discover(bench, shape(texts)))
        note(name, "API", lambda texts, shape=shape: _ingest(bench, shape(texts)))
    for suffix in TABLES:
        note(suffix, "discover", lambda texts, s=suffix: _discover(bench, plain(texts), s))
    note("data frame", "API", lambda texts: _ingest(bench, pd.DataFrame(plain(texts))))
    with StandInRegistry() as registry, _serving(bench, registry) as serve:
        serve(plain, live)
        for name, shape in (SHAPES | _registered(registry)).items():
            note(name, "serve", partial(serve, shape))
    return list(rows.values())


def _discover(bench: Bench, records: list[dict], suffix: str = "jsonl") -> float:
    path = bench.work / f"form.{suffix}"
    if suffix in TABLES:
        TABLES[suffix](pd.DataFrame(records), path)
    else:
        Load(records, bench.live).write(path)
    return command("discover", path, "--known", bench.live, "--state", bench.fresh("state")).seconds


def _ingest(bench: Bench, records: object) -> float:
    with Graphire(known=bench.live, state=bench.fresh("state")) as graphire:
        return timed(lambda: graphire.ingest(records) + graphire.flush())


@contextmanager
def _serving(bench: Bench, registry: StandInRegistry) -> Iterator[Callable[..., float]]:
    with bench.kafka() as kafka:
        worker = kafka.serve("--schema-registry", registry.url, known=bench.live).ready()

        def serve(shape: Callable[[Texts], list], texts: Texts) -> float:
            records, due = shape(texts), worker.metric("utterances_total") + len(texts)
            return timed(kafka.produce, records) + timed(worker.committed, due, PATIENCE)

        yield serve


def _registered(registry: StandInRegistry) -> dict[str, Callable[[Texts], list[bytes]]]:
    avro, proto = registry.register(AVRO), registry.register_proto(PROTO, "turn.proto")
    return {
        "Avro": lambda texts: [framed(avro, as_avro(AVRO, row)) for row in plain(texts)],
        "Protobuf": lambda texts: [
            framed(proto, b"\0" + as_protobuf(PROTO, "Turn", row)) for row in plain(texts)
        ],
    }


def _conversations(texts: Texts) -> Iterator[tuple[str, Texts]]:
    return ((f"c{next(_IDS)}", texts[n : n + TURNS]) for n in range(0, len(texts), TURNS))


def _messages(turns: Texts) -> list[dict]:
    return logs.chat(*[text for turn in turns for text in (logs.ANSWER, turn)][1:])
