"""Embed texts: tokenise, batch by length so that nothing is padded, and run the batches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np

from graphire_stream.model.arrays import Vectors, unit
from graphire_stream.model.checkpoint import Checkpoint, EncoderSource
from graphire_stream.model.runners import Device, Precision, choose_runner
from graphire_stream.model.tokens import tokeniser


class Encoder:
    """The siamese network's shared branch. On a CPU, a text's vector owes nothing to its batch."""

    def __init__(
        self, checkpoint: Checkpoint, device: Device = "auto", precision: Precision = "auto"
    ) -> None:
        self.checkpoint = checkpoint
        self.fingerprint = checkpoint.fingerprint
        self._tokenise = tokeniser(checkpoint)
        self._runner = choose_runner(checkpoint, device, precision)
        self._workers = ThreadPoolExecutor(self._runner.threads, thread_name_prefix="encoder")
        self.dimension: int = self._runner.run(np.array(self._tokenise(["hello"]))).shape[1]

    @classmethod
    def of(
        cls, source: EncoderSource, device: Device = "auto", precision: Precision = "auto"
    ) -> Self:
        return cls(Checkpoint.fetch(source), device, precision)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return a unit vector for each text, rounded to the half precision that state keeps."""
        ids = self._tokenise(texts)
        batches = list(_equal_length_batches(ids, self._runner.batch_tokens))
        inputs = (np.array([ids[place] for place in batch]) for batch in batches)
        vectors = np.empty((len(texts), self.dimension), np.float32)
        for batch, result in zip(batches, self._workers.map(self._runner.run, inputs), strict=True):
            vectors[batch] = result
        return unit(vectors).astype(np.float16).astype(np.float32)


def _equal_length_batches(ids: list[list[Any]], tokens: int) -> Iterator[list[int]]:
    by_length = defaultdict(list)
    for position, text in enumerate(ids):
        by_length[len(text)].append(position)
    for length, positions in sorted(by_length.items(), reverse=True):
        size = max(1, tokens // length)
        yield from (positions[start : start + size] for start in range(0, len(positions), size))
