"""The bundled sample, with the truth about it."""

import csv
import json
import os
from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import pytest

from graphire_stream.training.scenarios import Labelled

ROOT = Path(__file__).parents[2]
KNOWN = ROOT / "streams/sample/known.csv"
TRAFFIC = ROOT / "streams/sample/traffic.jsonl"
CHATS = ROOT / "streams/sample/chats.jsonl"
EMERGING = {"tip_driver", "recycle_packaging", "recipe_ideas", "allergen_info"}
DISCOVERED = "graphire.intent.discovered"

DATA = Path(os.environ.get("GRAPHIRE_TEST_DATA", ROOT.parent / "shared/data"))
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public sets are not here")


def known():
    with KNOWN.open(encoding="utf-8") as file:
        return [Labelled(**row) for row in csv.DictReader(file)]


def traffic():
    return [json.loads(line) for line in TRAFFIC.read_text("utf-8").splitlines()]


def chats():
    return read_json_lines(CHATS)


def texts_of(intent):
    return list(dict.fromkeys(row["text"] for row in traffic() if row["intent"] == intent))


def usual_texts():
    """The traffic of the known intents."""
    return [row["text"] for row in traffic() if row["intent"] not in {*EMERGING, "oos"}]


@cache
def truth():
    return {row["text"]: row["intent"] for row in traffic()}


def true_intent(intent):
    """What most of a novel intent's examples truly are. It takes a model or its JSON."""
    examples = intent["examples"] if isinstance(intent, dict) else intent.model_dump()["examples"]
    return Counter(truth().get(example["text"]) for example in examples).most_common(1)[0][0]


def discovered(events):
    """The true intents of the alerts among these events, which may be models or their JSON."""
    documents = [e if isinstance(e, dict) else e.model_dump() for e in events]
    return [true_intent(event["data"]) for event in documents if event["type"] == DISCOVERED]


def stamped(texts, start=datetime(2026, 4, 1, tzinfo=UTC), seconds=60, **fields):
    return [
        {"text": text, "timestamp": (start + timedelta(seconds=n * seconds)).isoformat(), **fields}
        for n, text in enumerate(texts)
    ]


def write_json_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return path


def read_json_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]
