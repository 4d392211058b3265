"""python -m benchmarks.speed DATA WORK [PART...]: rates, beside the baseline's in one run.

The baseline is `SentenceTransformer.encode` with its defaults, on the same texts, timed without
loading the model. Our commands are timed as whole processes, with durable state.
"""

import csv
import json
import os
import random
import shutil
import subprocess
import threading
import time
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks.runs import GRAPHIRE, Run, parser, read_set, write_csv
from graphire_stream import Graphire
from graphire_stream.cli.terminal import print_table
from graphire_stream.contracts.settings import Settings
from graphire_stream.discovery.arrivals import Arrival
from graphire_stream.discovery.space import Lane
from graphire_stream.model.bundle_files import load_bundle
from graphire_stream.model.checkpoint import Checkpoint, EncoderSource
from graphire_stream.model.encoder import Encoder
from graphire_stream.model.stacks.network import StackNetwork
from graphire_stream.pipeline.batch import Batch
from graphire_stream.pipeline.models import Models
from graphire_stream.pipeline.spaces import CHUNK, Spaces
from graphire_stream.training.scenarios import Plan, build_scenario
from tests.support.brokers import Deployment, NoidaBroker

START = 1_767_225_600


class Bench:
    def __init__(self, data: Path, work: Path) -> None:
        self.work, self.rng, self.rates = work, random.Random(0), {}
        self.texts = [row.text for row in read_set(data, "load_sgd")]
        scenario = build_scenario(read_set(data, "clinc150"), Plan(), 0)
        self.known = Run(work / "speed", scenario).write().folder / "known.csv"
        Graphire(known=self.known).close()  # Download and convert, outside any timing.

    @cached_property
    def peer(self):
        from sentence_transformers import SentenceTransformer

        (model := SentenceTransformer(load_bundle().encoder.name)).encode(self.texts[:256])
        return model

    def baseline(self, name: str, texts: list[str]) -> float:
        if name not in self.rates:
            self.rates[name] = len(texts) / timed(self.peer.encode, texts)
        return self.rates[name]

    def fresh(self, name: str) -> Path:
        shutil.rmtree(self.work / name, ignore_errors=True)
        return self.work / name

    def file(self, texts: list[str]) -> Path:
        write_csv(
            self.work / "texts.csv",
            ("id", "text", "timestamp"),
            *((n, t, START + n) for n, t in enumerate(texts)),
        )
        return self.work / "texts.csv"

    def discover(self, texts: list[str]) -> tuple[float, float]:
        """The whole process's rate, and its peak memory in megabytes."""
        seconds, megabytes = process(
            "discover", self.file(texts), "--known", self.known, "--state", self.fresh("state")
        )
        return len(texts) / seconds, megabytes

    def joined(self, count: int, turns: int) -> list[str]:
        return [" ".join(self.rng.choices(self.texts, k=turns)) for _ in range(count)]

    @contextmanager
    def serving(self):
        broker = NoidaBroker(self.fresh("kafka"))
        with closing(Deployment(broker, broker.address, "graphire", broker.folder)) as kafka:
            yield kafka


def timed(function, *arguments) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def process(*arguments: object) -> tuple[float, float]:
    """Seconds, and the peak of resident memory."""
    start, peak = time.perf_counter(), 0.0
    with subprocess.Popen(
        [*GRAPHIRE, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as child:
        while child.poll() is None:
            peak = max(peak, peak_megabytes(child.pid))
            time.sleep(0.05)
    assert child.returncode == 0, arguments
    return time.perf_counter() - start, peak


def peak_megabytes(pid: int | str) -> float:
    status = dict(
        line.split(":")
        for line in Path(f"/proc/{pid}/status").read_text().splitlines()
        if line.startswith("VmHWM")
    )
    return int(status.get("VmHWM", "0 kB").split()[0]) / 1024


def row(what: str, count: int, rate: float, baseline: float | None = None, **more: object) -> dict:
    found = {"what": what, "utterances": count, "a second": round(rate)}
    return (
        found
        | ({"baseline": round(baseline), "ratio": f"{rate / baseline:.1f}"} if baseline else {})
        | more
    )


def files(bench: Bench) -> list[dict]:
    rate, megabytes = bench.discover(bench.texts)
    return [
        row(
            "discover, all distinct",
            len(bench.texts),
            rate,
            bench.baseline("all", bench.texts),
            MB=round(megabytes),
        )
    ]


def shapes(bench: Bench) -> list[dict]:
    popularity = 1 / np.arange(1, len(bench.texts) + 1)
    inputs = {
        "a small file": bench.texts[:1000],
        "Zipf repeats": bench.rng.choices(bench.texts, popularity.tolist(), k=20_000),
        "long chat messages": bench.joined(5000, 5),
    }
    rows = [
        row(f"discover, {name}", len(t), bench.discover(t)[0], bench.baseline(name, t))
        for name, t in inputs.items()
    ]
    texts = bench.texts[:20_000]
    with Graphire(known=bench.known, state=bench.fresh("state")) as api:
        rate = len(texts) / timed(lambda: api.ingest(texts) + api.flush())
    return [
        *rows,
        row("the Python API, once loaded", len(texts), rate, bench.baseline("api", texts)),
    ]


def extremes(bench: Bench) -> list[dict]:
    """The texts are about as long as those of `files`, whose rate is the usual one."""
    words = sorted(
        {word for text in bench.texts for word in text.lower().split() if word.isalpha()}
    )
    common = [word for word in words if len(word) < 6]
    inputs = {
        "near-identical": [
            f"Please book me a table for two tonight, {' '.join(bench.rng.sample(common, 2))}"
            for _ in range(100_000)
        ],
        "unrelated": [" ".join(bench.rng.sample(common, 9)) for _ in range(100_000)],
    }
    return [
        row(f"discover, {name}", len(texts), bench.discover(texts)[0])
        for name, texts in inputs.items()
    ]


def engine(bench: Bench) -> list[dict]:
    """Everything after the encoder, commits included, pinned to one core."""
    settings = Settings(known=bench.known, state=bench.fresh("state"))
    with Spaces(settings, Models(settings)) as spaces:
        discoverer = spaces.open("default")
        arrivals = [
            Arrival(str(n), text, START + n, identity=str(n)) for n, text in enumerate(bench.texts)
        ]
        batches: list[Batch] = [
            discoverer.embed(arrivals[n : n + CHUNK]) for n in range(0, len(arrivals), CHUNK)
        ]
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, [min(cores)])
        seconds = sum(timed(discoverer.apply, batch) for batch in batches)
        os.sched_setaffinity(0, cores)
    return [row("after the encoder, on one core", len(arrivals), len(arrivals) / seconds)]


def million(bench: Bench) -> list[dict]:
    """Distinct texts, each the start of one real utterance and the end of another."""
    halves, texts = [text.split() for text in bench.texts], {}
    while len(texts) < 1_000_000:
        a, b = bench.rng.choices(halves, k=2)
        texts[" ".join(a[: (len(a) + 1) // 2] + b[len(b) // 2 :])] = None
    path, state = bench.file(list(texts)), bench.fresh("state")
    with bench.serving() as kafka:
        worker = kafka.serve(state=state, known=bench.known).ready()
        process("backfill", path, *kafka.options)
        marks = {}
        for tenth in (1, 2, 9, 10):
            worker.until(
                lambda t=tenth: time.sleep(0.5) or worker.metric("utterances_total") >= t * 100_000,
                3600,
            )
            marks[tenth] = (time.perf_counter(), worker.metric("utterances_total"))
        megabytes, intents = peak_megabytes(worker.process.pid), worker.metric("novel_intents")
        worker.stop()
        restart = timed(lambda: kafka.serve(state=state, known=bench.known).ready())

    def rate(first: int, last: int) -> float:
        return (marks[last][1] - marks[first][1]) / (marks[last][0] - marks[first][0])

    return [
        row("a million: the second tenth", 100_000, rate(1, 2)),
        row(
            "a million: the last tenth",
            100_000,
            rate(9, 10),
            MB=round(megabytes),
            note=f"{intents:.0f} intents; restart in {restart:.1f} s",
        ),
    ]


def kafka(bench: Bench) -> list[dict]:
    """The broker runs on the same cores. The clock runs until the last utterance is committed."""
    texts, baseline = bench.texts, bench.baseline("all", bench.texts)
    with bench.serving() as cluster:
        cluster.create("utterances")
        cluster.produce({"id": n, "text": text} for n, text in enumerate(texts))
        worker = cluster.serve(known=bench.known).ready()
        live = len(texts) / timed(worker.committed, len(texts), 900)
        slowest = latency(cluster, worker, bench.joined(int(10 * live), 1), live / 2)
    with bench.serving() as cluster:
        worker, path = cluster.serve(known=bench.known).ready(), bench.file(texts)
        seconds = timed(
            lambda: (
                process("backfill", path, *cluster.options) and worker.committed(len(texts), 900)
            )
        )
    return [
        row(
            "serve",
            len(texts),
            live,
            baseline,
            note=f"at half of that, 99% committed within {slowest:.2f} s",
        ),
        row("backfill", len(texts), len(texts) / seconds, baseline),
    ]


def latency(cluster: Deployment, worker, texts: list[str], rate: float) -> float:
    """One partition keeps the order, so utterance n is committed when the count reaches n."""
    from kafka import KafkaProducer

    before, sent, seen = worker.metric("utterances_total"), [], []

    def produce() -> None:
        with closing(KafkaProducer(bootstrap_servers=cluster.address, linger_ms=10)) as producer:
            start = time.perf_counter()
            for n, text in enumerate(texts):
                time.sleep(max(0, start + n // 20 * 20 / rate - time.perf_counter()))
                sent.append(time.perf_counter())
                producer.send(
                    "graphire.utterances",
                    json.dumps({"text": f"{text} {n}th"}).encode(),
                    partition=0,
                )

    (thread := threading.Thread(target=produce)).start()
    while not seen or seen[-1][0] < len(texts):
        seen.append((worker.metric("utterances_total") - before, time.perf_counter()))
        time.sleep(0.05)
    thread.join()
    counts, times = np.array(seen).T
    return float(
        np.quantile(times[np.searchsorted(counts, np.arange(1, len(texts) + 1))] - sent, 0.99)
    )


def inbox(bench: Bench) -> list[dict]:
    """The page's first request, with 2,000 intents, while a backfill keeps both cores busy."""
    settings = Settings(known=bench.known, state=bench.fresh("state"))
    with Spaces(settings, Models(settings)) as spaces:
        arrivals = [
            Arrival(str(n), text, START + n, identity=str(n))
            for n, text in enumerate(bench.texts[:30_000])
        ]
        (discoverer := spaces.open("default")).apply(discoverer.embed(arrivals))
        with discoverer.engine() as engine:
            graph = engine.space.graph
            while len(engine.space.dossiers) < 2400:  # by decree; some are merged again below
                members = graph.index.search(
                    graph.vectors[bench.rng.randrange(len(graph))][None], 7
                )[1][0]
                engine.intents.announce(members, 0.5, 1.0, Lane.LIVE)
        spaces.flush(lambda events: None)
    with bench.serving() as cluster:
        worker = cluster.serve(state=settings.state, known=bench.known).ready()
        process("backfill", bench.file(bench.texts[30_000:70_000]), *cluster.options)
        worker.committed(31_000)
        paths = [
            f"/api/spaces/default/intents?{query}"
            for query in ("sort=size", "search=book", "sort=label")
        ]
        waits = [time.sleep(0.05) or 1000 * timed(worker.get, path) for path in paths * 30]
        intents, read = worker.metric("novel_intents"), worker.metric("utterances_total")
    assert read < 70_000, "the traffic ended before the requests did"
    return [{"intents": round(intents), "median ms": np.median(waits), "slowest ms": max(waits)}]


def train(bench: Bench) -> list[dict]:
    with bench.known.open(encoding="utf-8") as file:
        count = sum(1 for _ in csv.DictReader(file))
    seconds, megabytes = process("train", bench.known, "--out", bench.fresh("bundle"))
    return [row("train", count, count / seconds, MB=round(megabytes), note=f"{seconds:.0f} s")]


def encoders(bench: Bench) -> list[dict]:
    """The paper's encoders alone. Speed does not depend on weights, so the stacks are untrained."""
    (vectors := bench.work / "vectors.txt").write_text(f"the{' 0.1' * 300}")
    sources = {
        "MiniLM": load_bundle().encoder,
        "BERT": EncoderSource(name="google-bert/bert-base-uncased"),
    }
    for stack in ("cnn", "rnn"):
        StackNetwork.start(vectors, stack, 0).save(bench.work / stack)
        sources[stack] = EncoderSource(name=str(bench.work / stack))
    texts = bench.texts[::57]
    loaded = ((name, Encoder(Checkpoint.fetch(source))) for name, source in sources.items())
    return [row(name, len(texts), len(texts) / timed(each.embed, texts)) for name, each in loaded]


def gpu(bench: Bench) -> list[dict]:
    """The encoder alone, on the device that it and the baseline choose."""
    import torch

    texts = bench.texts if torch.cuda.is_available() else bench.texts[:20_000]
    encoder = Models(Settings()).embedder("default").encoder
    cosines = (encoder.embed(texts[:2000]) * bench.peer.encode(texts[:2000])).sum(axis=1)
    note = f"cosine with the baseline's: mean {cosines.mean():.4f}, least {cosines.min():.4f}"
    rate, name = len(texts) / timed(encoder.embed, texts), "all" if texts is bench.texts else "api"
    return [
        row(
            f"the encoder alone, on {bench.peer.device}",
            len(texts),
            rate,
            bench.baseline(name, texts),
            note=note,
        )
    ]


PARTS = {
    part.__name__: part
    for part in (files, kafka, shapes, gpu, engine, extremes, million, inbox, train, encoders)
}

if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    given = options.parse_args()
    bench = Bench(given.data, given.work)
    for part in given.parts or PARTS:
        print_table(PARTS[part](bench))
