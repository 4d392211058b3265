"""End to end on real traffic, beside the baseline's time for merely embedding it."""

import subprocess
import sys
from statistics import median

from benchmarks.speed.bench import Bench, rate
from benchmarks.speed.clocks import command, timed
from benchmarks.speed.interfaces import PATIENCE
from benchmarks.speed.loads import Load, chats, load_sgd, requests

FLOOR = """
import json, sys, numpy, onnxruntime, faiss
from graphire_stream.model.encoder import EncoderSource, NetworkEncoder
texts = [json.loads(row)["text"] for row in open(sys.argv[1])]
NetworkEncoder.of(EncoderSource.model_validate_json(sys.argv[2])).embed(texts)
"""


def headline(bench: Bench) -> list[dict]:
    """`discover` is the whole process. `serve` is ready, and its producer sends all at once."""
    found = []
    for make in (chats, load_sgd, requests):
        load = make(bench)
        baseline = bench.baseline([row["text"] for row in load.rows])
        path, state = load.write(bench.work / "load.jsonl"), bench.fresh("state")
        seconds = {
            "discover": command("discover", path, "--known", load.known, "--state", state).seconds
        }
        with bench.kafka() as kafka:
            worker = kafka.serve(known=load.known).ready()
            seconds["serve"] = timed(kafka.produce, load.rows)
            seconds["serve"] += timed(worker.committed, len(load.rows), PATIENCE)
        for way, each in {"the baseline": baseline, **seconds}.items():
            figures = rate(len(load.rows), each, baseline)
            found.append({"input": make.__name__, "through": way, **figures})
    return found


def small(bench: Bench) -> list[dict]:
    """A thousand distinct requests, beside a process that imports the libraries and embeds them."""
    path = Load(requests(bench).rows[:1000], bench.known).write(bench.work / "small.jsonl")
    source, ours, floor = bench.encoder.files.source.model_dump_json(), [], []
    for _ in range(5):
        state = bench.fresh("state")
        ours.append(command("discover", path, "--known", bench.known, "--state", state).seconds)
        floor.append(timed(subprocess.check_call, [sys.executable, "-c", FLOOR, path, source]))
    figures = {"discover, s": median(ours), "import and embed, s": median(floor)}
    return [figures | {"ratio": median(ours) / median(floor)}]
