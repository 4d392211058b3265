"""The two halves of the pipeline, each alone: the encoder, and everything after it."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import cycle, takewhile
from random import Random
from statistics import fmean

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.speed.bench import Bench, batches, rate
from benchmarks.speed.clocks import timed
from benchmarks.speed.inputs import Texts
from benchmarks.speed.loads import chats, load_sgd
from graphire_stream.cli.discover import spool
from graphire_stream.contracts.settings import GRAPH_CAPACITY
from graphire_stream.discovery.clock import Lane
from graphire_stream.discovery.mining.budget import step_size
from graphire_stream.files.problems import Problems
from graphire_stream.files.traffic import read_file
from graphire_stream.intake.batch import Batch
from graphire_stream.model.arrays import unit
from graphire_stream.model.encoder import NetworkEncoder
from graphire_stream.model.encoder_files import EncoderSource
from graphire_stream.model.runners import choose_device, torch_runner
from graphire_stream.pipeline.discoverer import Discoverer
from graphire_stream.pipeline.message import Message
from graphire_stream.pipeline.spaces import CHUNK
from graphire_stream.tuning import LARGEST_STEP

STEPS = 10

FEW = 57
"""One text in this many makes 2,003."""


def engine(bench: Bench) -> list[dict]:
    """From vectors to durable state and events, with every thread on one core."""
    rows = []
    for make in (chats, load_sgd):
        load = make(bench)
        with bench.spaces(known=load.known) as spaces:
            space, path = spaces.open("default"), load.write(bench.work / "load.jsonl")
            with spool(spaces.settings, [read_file(path, spaces.settings, Problems())]) as traffic:
                messages = [_embedded(space, batch) for batch in traffic.in_time_order(CHUNK)]
            with _one_core():
                seconds = sum(timed(space.handle, each, lambda events: None) for each in messages)
            requests = {"requests a second": round(space.view.totals.requests / seconds)}
        rows.append({"input": make.__name__, **rate(len(load.rows), seconds), **requests})
    return rows


def flat(bench: Bench) -> list[dict]:
    """The same steps and commits on a young space and on a full one, taking turns."""
    probes, rows = bench.texts[-2 * STEPS * LARGEST_STEP :], []
    with ExitStack() as stack:
        for nodes, intents in ((5000, 50), (GRAPH_CAPACITY - len(probes), 2000)):
            discoverer = stack.enter_context(bench.spaces(f"flat-{nodes}")).open("default")
            fill(discoverer, bench.texts, nodes, intents)
            rows.append((discoverer, [], []))
        said = Batch.concatenate(message.batch for message in embedded(discoverer, probes))
        for step in np.arange(STEPS * LARGEST_STEP).reshape(STEPS, -1):
            batch = said[~said.is_chatter][step]
            for each, steps, commits in rows:
                with _one_core():
                    steps.append(timed(each._engine.ingest, batch))
                    commits.append(timed(each.note))
        return [
            {
                "nodes at the end": len(each.view.nodes),
                "intents": len(each.view.table.novel),
                "step, ms": 1000 * fmean(steps),
                "commit, ms": 1000 * fmean(commits),
            }
            for each, steps, commits in rows
        ]


def fill(discoverer: Discoverer, texts: Texts, nodes: int, intents: int) -> None:
    """Give a space about this many nodes and, by decree, this many intents.

    Its stream is made long enough for steps of the largest size, by repeating its traffic.
    """
    engine, rng, said = discoverer._engine, Random(0), []
    for message in embedded(discoverer, texts, nodes // 40):
        said.append(message.batch)
        engine.ingest(message.batch)
        if len(engine.space.graph) >= nodes:
            break
    for batch in takewhile(lambda _: step_size(engine.space.position) < LARGEST_STEP, cycle(said)):
        engine.ingest(batch)
    graph = engine.space.graph
    while len(engine.space.intents.novel) < intents:
        around = graph.index.search(graph.vectors[rng.randrange(len(graph))][None], 7).rows[0]
        engine.lifecycle.announce(around, 0.5, engine.scale(), Lane.LIVE)
    discoverer.note()


def embedded(discoverer: Discoverer, texts: Texts, size: int = CHUNK) -> Iterator[Message]:
    return (_embedded(discoverer, batch) for batch in batches(texts, size))


def encoders(bench: Bench) -> list[dict]:
    """The paper's encoders. Speed does not depend on weights, so the stacks are untrained."""
    from graphire_stream.model.stacks.network import StackNetwork

    (vectors := bench.work / "vectors.txt").write_text(f"the{' 0.1' * 300}")
    names = {
        "MiniLM": bench.encoder.files.source.name,
        "BERT": "google-bert/bert-base-uncased",
    }
    for stack in ("cnn", "rnn"):
        StackNetwork.start(vectors, stack, 0).save(bench.work / stack)
        names[stack] = str(bench.work / stack)
    texts = bench.texts[::FEW]
    loaded = ((kind, NetworkEncoder.of(EncoderSource(name=name))) for kind, name in names.items())
    return [{"encoder": kind, **rate(len(texts), embedding(each, texts))} for kind, each in loaded]


def gpu(bench: Bench) -> list[dict]:
    """The GPU's encoder beside the baseline on that GPU. Without one, both run on the CPU."""
    files, device = bench.encoder.files, choose_device("auto")
    probes = bench.texts[::FEW]
    texts = bench.texts if device == "cuda" else probes
    ours = NetworkEncoder(files, torch_runner(files, device, "auto"))
    vectors, agreement = ours.embed(probes), {}
    for precision in ("fp32", "auto"):
        on_cpu = NetworkEncoder.of(files.source, "cpu", precision).embed(probes)
        cosines = (unit(vectors) * unit(on_cpu)).sum(axis=1)
        agreement[f"cosine with the CPU's {precision}"] = (
            f"mean {cosines.mean():.4f}, least {cosines.min():.4f}"
        )
    figures = rate(len(texts), embedding(ours, texts), bench.baseline(texts))
    return [{"device": device, **figures, **agreement}]


def embedding(encoder: NetworkEncoder, texts: Texts) -> float:
    """Seconds, when the texts come as many at a time as the pipeline hands over."""
    return sum(timed(encoder.embed, texts[n : n + CHUNK]) for n in range(0, len(texts), CHUNK))


def _embedded(discoverer: Discoverer, batch: Batch) -> Message:
    return discoverer.embed(Message(space=discoverer.name, time=time.time(), batch=batch))


@contextmanager
def _one_core() -> Iterator[None]:
    def confine(cores: set[int]) -> None:
        for thread in os.listdir("/proc/self/task"):
            with suppress(ProcessLookupError):
                os.sched_setaffinity(int(thread), cores)

    cores = os.sched_getaffinity(0)
    confine({min(cores)})
    try:
        with threadpool_limits(1):
            yield
    finally:
        confine(cores)
