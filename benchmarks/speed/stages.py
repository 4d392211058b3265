"""The two halves of the pipeline, each alone: the encoder, and everything after it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from threadpoolctl import threadpool_limits

from benchmarks.speed.bench import SAMPLE, Bench, arrivals, rate
from benchmarks.speed.clocks import timed
from benchmarks.speed.inputs import Texts
from graphire_stream.model.checkpoint import EncoderSource
from graphire_stream.model.encoder import Encoder
from graphire_stream.pipeline.spaces import CHUNK, drain


def engine(bench: Bench) -> list[dict]:
    """From vectors to durable state and events, with every thread on one core."""
    with bench.spaces() as spaces:
        discoverer, given = spaces.open("default"), arrivals(bench.texts)
        batches = [discoverer.embed(given[n : n + CHUNK]) for n in range(0, len(given), CHUNK)]
        with _one_core():
            seconds = sum(
                timed(discoverer.apply, batch) + timed(drain, discoverer, lambda events: None)
                for batch in batches
            )
    return [rate(len(given), seconds)]


def encoders(bench: Bench) -> list[dict]:
    """The paper's encoders. Speed does not depend on weights, so the stacks are untrained."""
    from graphire_stream.model.stacks.network import StackNetwork

    (vectors := bench.work / "vectors.txt").write_text(f"the{' 0.1' * 300}")
    names = {
        "MiniLM": bench.encoder.checkpoint.source.name,
        "BERT": "google-bert/bert-base-uncased",
    }
    for stack in ("cnn", "rnn"):
        StackNetwork.start(vectors, stack, 0).save(bench.work / stack)
        names[stack] = str(bench.work / stack)
    texts = bench.texts[::57]
    loaded = ((kind, Encoder.of(EncoderSource(name=name))) for kind, name in names.items())
    return [{"encoder": kind, **rate(len(texts), embedding(each, texts))} for kind, each in loaded]


def gpu(bench: Bench) -> list[dict]:
    """The encoder, on the device that it and the baseline choose, and against the CPU's fp32."""
    on_gpu = bench.peer.device.type == "cuda"
    texts = bench.texts if on_gpu else bench.texts[::SAMPLE]
    exact = Encoder(bench.encoder.checkpoint, "cpu", "fp32").embed(texts[:2000])
    cosines = (bench.encoder.embed(texts[:2000]) * exact).sum(axis=1)
    figures = rate(len(texts), embedding(bench.encoder, texts), bench.baseline(texts))
    agreement = {"mean cosine": f"{cosines.mean():.4f}", "least": f"{cosines.min():.4f}"}
    return [{"device": str(bench.peer.device), **figures, **agreement}]


def embedding(encoder: Encoder, texts: Texts) -> float:
    """Seconds, when the texts come as many at a time as the pipeline hands over."""
    return sum(timed(encoder.embed, texts[n : n + CHUNK]) for n in range(0, len(texts), CHUNK))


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
