"""What the parts share: the texts, the known intents, the baseline and a broker."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks.runs import Run, read_set, write_csv
from benchmarks.speed.clocks import timed
from benchmarks.speed.inputs import Texts
from graphire_stream import Graphire
from graphire_stream.contracts.settings import Settings
from graphire_stream.intake.batch import Batch
from graphire_stream.model.bundle_files import load_bundle
from graphire_stream.model.encoder import NetworkEncoder
from graphire_stream.model.languages import ENGLISH_ENCODER
from graphire_stream.pipeline.models import Models
from graphire_stream.pipeline.spaces import CHUNK, Spaces
from graphire_stream.training.episodes import START
from graphire_stream.training.scenarios import Labelled, Plan, build_scenario
from tests.support.brokers import Deployment, best_broker, running

BASELINE_TEXTS = 10_000


class Bench:
    def __init__(self, data: Path, work: Path, onnx_python: Path | None = None) -> None:
        self.data, self.work, self.onnx_python = data, work, onnx_python
        self.texts = [row.text for row in read_set(data, "load_sgd")]
        self.run = Run(work / "speed", build_scenario(read_set(data, "clinc150"), Plan(), 0))
        self.known = self.run.write().folder / "known.csv"
        Graphire(known=self.known).close()  # Download and convert, outside any timing.

    @cached_property
    def encoder(self) -> NetworkEncoder:
        return NetworkEncoder.of(load_bundle().encoder)

    @cached_property
    def live(self) -> Path:
        """The known intents of a live bot."""
        rows = read_set(self.data, "hint3_curekart")
        return self.knowing("live", [row for row in rows if row.split == "train"])

    def knowing(self, name: str, examples: list[Labelled]) -> Path:
        """A file of known intents. They are embedded now, outside any timing."""
        path = self.work / f"known-{name}.csv"
        write_csv(path, ("text", "intent"), *(row[:2] for row in examples))
        Graphire(known=path).close()
        return path

    def peer(self, name: str = ENGLISH_ENCODER):
        """The baseline's model, loaded and warm."""
        from sentence_transformers import SentenceTransformer

        (model := SentenceTransformer(name)).encode(self.texts[:256])
        return model

    def baseline(self, texts: Texts, model: str = ENGLISH_ENCODER) -> float:
        """Its seconds for the distinct ones. Of very many, an evenly spaced part is timed."""
        distinct = list(dict.fromkeys(texts))
        part = distinct[:: -(-len(distinct) // BASELINE_TEXTS)]
        return timed(self.peer(model).encode, part) * len(distinct) / len(part)

    def fresh(self, name: str) -> Path:
        shutil.rmtree(self.work / name, ignore_errors=True)
        return self.work / name

    def file(self, texts: Texts) -> Path:
        path = self.work / "texts.csv"
        write_csv(path, ("id", "text", "timestamp"), *(tuple(r.values()) for r in records(texts)))
        return path

    def spaces(self, name: str = "state", known: Path | None = None) -> Spaces:
        settings = Settings(known=known or self.known, state=self.fresh(name))
        return Spaces(settings, Models(settings))

    @contextmanager
    def kafka(self) -> Iterator[Deployment]:
        """The broker runs on the same cores as everything else."""
        with (
            running(best_broker(self.fresh("kafka"))) as broker,
            closing(Deployment(broker, broker.address, "graphire", broker.folder)) as deployment,
        ):
            yield deployment


def records(texts: Texts) -> list[dict]:
    return [{"id": n, "text": text, "timestamp": int(START) + n} for n, text in enumerate(texts)]


def batches(texts: Texts, size: int = CHUNK) -> list[Batch]:
    numbers = np.arange(len(texts))
    keys = list(map(str, numbers))
    whole = Batch(id=keys, text=texts, time=START + numbers, identity=list(map(str.encode, keys)))
    return [whole[start : start + size] for start in range(0, len(texts), size)]


def rate(count: float, seconds: float, baseline: float | None = None) -> dict:
    """A row's figures. `baseline` is its seconds for the same texts."""
    ratio = {"times the baseline": f"{baseline / seconds:.2f}"} if baseline else {}
    return {"utterances": round(count), "a second": round(count / seconds), **ratio}
