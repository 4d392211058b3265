"""Known intents, as each platform exports them."""

import json
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from benchmarks.runs import read_set
from benchmarks.speed.bench import Bench
from benchmarks.speed.clocks import command, timed
from graphire_stream import Graphire
from graphire_stream.contracts.settings import Settings
from graphire_stream.files.exports import FORMATS, Labelled, export
from graphire_stream.files.labelled import read_labelled

Intents = dict[str, list[str]]

SIZES = (300, 22_500)
"""Examples of CLINC150: two intents, and all of them."""

DOCUMENTS: dict[str, Callable[[Intents], object]] = {
    "Alexa": lambda intents: {
        "languageModel": {"intents": [{"name": n, "samples": t} for n, t in intents.items()]}
    },
    "Azure CLU": lambda intents: {"assets": {"utterances": _rows(intents)}},
    "Botpress": lambda intents: [{"name": n, "utterances": {"en": t}} for n, t in intents.items()],
    "Dialogflow CX": lambda intents: {
        "intents": [
            {"displayName": name, "trainingPhrases": [{"parts": [{"text": t}]} for t in texts]}
            for name, texts in intents.items()
        ]
    },
    "LUIS": lambda intents: {"luis_schema_version": "7.0.0", "utterances": _rows(intents)},
    "Rasa 1": lambda intents: {"rasa_nlu_data": {"common_examples": _rows(intents)}},
    "tags and patterns": lambda intents: [{"tag": n, "patterns": t} for n, t in intents.items()],
    "a Watson skill": lambda intents: {
        "intents": [{"intent": n, "examples": [{"text": x} for x in t]} for n, t in intents.items()]
    },
}
"""The JSON of the platforms that `graphire export` does not write for."""


def platforms(bench: Bench) -> list[dict]:
    """Seconds to read each. The slowest is also timed through each way in, once it is embedded."""
    rows = sorted(read_set(bench.data, "clinc150"), key=lambda row: row.intent)
    rows = [Labelled(row.text, row.intent) for row in rows if row.intent != "oos"]
    small, large = (_write(rows[:size], bench.fresh(f"known-{size}")) for size in SIZES)
    found = {
        name: [timed(read_labelled, files[name], Settings()) for files in (small, large)]
        for name in small
    }
    slowest = max(found, key=lambda name: found[name][-1])
    for known in (small[slowest], large[slowest]):
        Graphire(known=known).close()
        for way in (_discover, _api, _serve):
            found.setdefault(f"{slowest}, {way.__name__[1:]}", []).append(way(bench, known))
    return [{"format": name, "small": few, "large": many} for name, (few, many) in found.items()]


def _write(rows: list[Labelled], folder: Path) -> dict[str, Path]:
    folder.mkdir()
    files, intents = {}, defaultdict(list)
    for row in rows:
        intents[row.intent].append(row.text)
    for name, each in FORMATS.items():
        files[name] = folder / f"{name}{each.endings[0]}"
        files[name].write_bytes(export(name, rows).content)
    for name, document in DOCUMENTS.items():
        files[name] = folder / f"{name}.json"
        files[name].write_text(json.dumps(document(intents)))
    files["Parquet"] = folder / "known.parquet"
    pd.DataFrame(_rows(intents)).to_parquet(files["Parquet"])
    return files


def _rows(intents: Intents) -> list[dict]:
    return [{"text": text, "intent": name} for name, texts in intents.items() for text in texts]


def _discover(bench: Bench, known: Path) -> float:
    return command("discover", bench.file(bench.texts[:10]), "--known", known).seconds


def _api(_: Bench, known: Path) -> float:
    return timed(lambda: Graphire(known=known).close())


def _serve(bench: Bench, known: Path) -> float:
    with bench.kafka() as kafka:
        return timed(lambda: kafka.serve(known=known).ready())
