"""A worker that keeps running: how promptly it commits, and how it ages."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice

import numpy as np
from kafka import KafkaProducer

from benchmarks.speed.bench import Bench, rate
from benchmarks.speed.clocks import command, peak_megabytes, timed
from benchmarks.speed.inputs import Texts
from benchmarks.speed.interfaces import PATIENCE, serve
from benchmarks.speed.loads import Load, endless_chats
from tests.support.brokers import Deployment
from tests.support.processes import Service

TURNS = 3_000_000

BURST = 20
"""The steady producer sends this many at a time."""

YOUNG = 10_000
"""A new space mines more for each of its first turns, so their latency is given apart too."""


def latency(bench: Bench) -> list[dict]:
    """From producing to the commit. The graph fills, and is thinned."""
    texts, trial = bench.texts, bench.texts[-25_000:]
    pace = len(trial) / serve(bench, trial, bench.known).seconds / 2
    with bench.kafka() as kafka, ThreadPoolExecutor(1) as producer:
        worker = kafka.serve(known=bench.known).ready()
        sent = producer.submit(_produce_steadily, kafka, texts, pace)
        waits = _commit_times(worker, len(texts), every=0.05) - sent.result()
    parts = {"all": waits, "the first": waits[:YOUNG], "the rest": waits[YOUNG:]}
    return [
        {"turns": name, "produced a second": round(pace), "over 1 s, %": 100 * np.mean(some > 1)}
        | {f"{share:.0%} within, s": np.quantile(some, share) for share in (0.5, 0.99, 1)}
        for name, some in parts.items()
    ]


def ageing(bench: Bench) -> list[dict]:
    """Chats through `backfill`. The worker is then stopped, and started again."""
    (rows, known), tenth = endless_chats(bench), TURNS // 10
    path = Load(islice(rows, TURNS), known).write(bench.work / "load.jsonl")
    with bench.kafka() as kafka, ThreadPoolExecutor(1) as sender:
        worker = kafka.serve(known=known).ready()
        sent = sender.submit(command, "backfill", path, *kafka.options)
        ends = _commit_times(worker, TURNS, every=0.25)[tenth - 1 :: tenth]
        sent.result()
        whole = {
            "MB": peak_megabytes(worker.process.pid),
            "intents": worker.metric("novel_intents"),
        }
        worker.stop()
        restart = timed(lambda: kafka.serve(known=known).ready())
    tenths = [{"tenth": n, **rate(tenth, s)} for n, s in enumerate(np.diff(ends).tolist(), 2)]
    return [*tenths, whole | {"restart, s": restart}]


def _produce_steadily(kafka: Deployment, texts: Texts, pace: float) -> list[float]:
    """Return when each text was produced. One partition keeps their order."""
    sent = []
    with closing(KafkaProducer(bootstrap_servers=kafka.address, linger_ms=10)) as producer:
        start = time.perf_counter()
        for n, text in enumerate(texts):
            if n % BURST == 0:
                time.sleep(max(0, start + n / pace - time.perf_counter()))
            sent.append(time.perf_counter())
            producer.send("graphire.utterances", json.dumps({"text": text}).encode(), partition=0)
    return sent


def _commit_times(worker: Service, count: int, every: float) -> np.ndarray:
    """For each utterance, when the worker's count of commits was first seen to include it."""
    counts, times, deadline = [0.0], [0.0], time.perf_counter() + PATIENCE
    while counts[-1] < count:
        assert worker.process.poll() is None, worker.output()
        assert times[-1] < deadline, worker.output()
        time.sleep(every)
        counts.append(worker.metric("utterances_total"))
        times.append(time.perf_counter())
    return np.array(times)[np.searchsorted(counts, np.arange(1, count + 1))]
