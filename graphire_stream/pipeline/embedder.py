"""Gate and embed arrivals, so that neither chatter nor a repeated text reaches the encoder."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from graphire_stream.discovery.arrivals import Arrival, through_gate
from graphire_stream.discovery.space import Lane
from graphire_stream.model.arrays import Vectors
from graphire_stream.model.encoder import Encoder
from graphire_stream.model.gate import Gate
from graphire_stream.pipeline.batch import Batch, requests_among

RECENT_TEXTS = 50_000
MAX_CHARS = 1024
"""The encoder reads 128 tokens at most, so the rest of a long text need not be tokenised."""

Recall = Callable[[Sequence[str]], dict[str, Vectors]]
"""Finds the vectors of those texts that were embedded before."""


class Embedder:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._recent: OrderedDict[str, NDArray[np.float16]] = OrderedDict()
        self._lock = threading.Lock()

    def batch(
        self,
        space: str,
        arrivals: list[Arrival],
        gate: Gate,
        lane: Lane = Lane.LIVE,
        recall: Recall | None = None,
    ) -> Batch:
        arrivals = through_gate(arrivals, gate)
        places = requests_among(arrivals)
        vectors = np.zeros((len(arrivals), self.encoder.dimension), np.float32)
        vectors[places] = self.embed([arrivals[place].text for place in places], recall)
        return Batch(space, arrivals, vectors, self.encoder.fingerprint, time.time(), lane)

    def embed(self, texts: Sequence[str], recall: Recall | None = None) -> Vectors:
        with self._lock:
            found = {text: self._recent.get(text[:MAX_CHARS]) for text in texts}
        missing = [text for text, vector in found.items() if vector is None]
        fresh = recall(missing) if recall else {}
        missing = [text for text in missing if text not in fresh]
        fresh.update(
            zip(missing, self.encoder.embed([t[:MAX_CHARS] for t in missing]), strict=True)
        )
        found |= {text: vector.astype(np.float16) for text, vector in fresh.items()}
        with self._lock:
            for text, vector in found.items():
                assert vector is not None
                self._recent[text[:MAX_CHARS]] = vector
                self._recent.move_to_end(text[:MAX_CHARS])
            while len(self._recent) > RECENT_TEXTS:
                self._recent.popitem(last=False)
        vectors = np.array([found[text] for text in texts], np.float16)
        return vectors.astype(np.float32).reshape(len(texts), self.encoder.dimension)
