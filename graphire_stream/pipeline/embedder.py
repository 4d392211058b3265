"""Screen and embed batches, so that neither chatter nor a repeated text reaches the encoder."""

import threading
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from cachetools import LRUCache

from graphire_stream.columnar.columns import Array
from graphire_stream.intake.batch import Batch
from graphire_stream.intake.boilerplate import Boilerplate, Learned
from graphire_stream.intake.ignoring import IgnoreRules
from graphire_stream.intake.screening import screen
from graphire_stream.intake.sentences import asks
from graphire_stream.model.arrays import Mask, Vectors
from graphire_stream.model.encoder import Encoder
from graphire_stream.model.gate import Gate
from graphire_stream.pipeline.late_turns import LateTurns
from graphire_stream.pipeline.message import Message

RECENT_TEXTS = 50_000
MAX_CHARS = 1024
"""The encoder reads 128 tokens at most, so the rest of a long text need not be tokenised."""

Recall = Callable[[Sequence[str]], Mapping[str, Vectors]]
"""Finds the vectors of those texts that were embedded before."""


class CachedEncoder:
    def __init__(self, encoder: Encoder) -> None:
        self.name, self.fingerprint, self._encoder = encoder.name, encoder.fingerprint, encoder
        self.dimension = encoder.dimension
        self._recent: LRUCache[str, bytes] = LRUCache(RECENT_TEXTS)
        self._lock = threading.Lock()

    def embed(self, texts: Sequence[str], recall: Recall | None = None) -> Vectors:
        with self._lock:
            found = {text: self._recent.get(text[:MAX_CHARS], b"") for text in texts}
        missing = [text for text, vector in found.items() if not vector]
        fresh = dict(recall(missing)) if recall else {}
        missing = [text for text in missing if text not in fresh]
        fresh.update(
            zip(missing, self._encoder.embed([t[:MAX_CHARS] for t in missing]), strict=True)
        )
        halves = {text: vector.astype(np.float16).tobytes() for text, vector in fresh.items()}
        with self._lock:
            self._recent.update({text[:MAX_CHARS]: half for text, half in halves.items()})
        found |= halves
        vectors = np.frombuffer(b"".join([found[text] for text in texts]), np.float16)
        return vectors.astype(np.float32).reshape(len(texts), self.dimension)


class Embedder:
    """For one space."""

    def __init__(
        self,
        encoder: CachedEncoder,
        gate: Gate,
        ignore: Sequence[str] = (),
        learned: Learned | None = None,
        languages: frozenset[str] | None = None,
    ) -> None:
        self.encoder, self._gate, self._ignores = encoder, gate, IgnoreRules(ignore)
        self.boilerplate, self._languages = Boilerplate(gate, learned), languages
        self._late_turns = LateTurns()

    def __call__(self, message: Message, recall: Recall | None = None) -> Message:
        batch = message.batch
        if not message.encoder:  # Otherwise another embedder has trimmed it.
            texts = self.boilerplate.learn(batch.text.tolist(), batch.user.tolist())
            batch = self._with_texts(batch, texts)
        batch = self.screen(batch)
        batch = batch.replace(late=self._late_turns(batch))
        try:
            vectors = self.vectors(batch, batch.needs_vector, recall)
        except Exception:
            self._late_turns = LateTurns()  # Or, tried again, the turn at fault would pass as late.
            raise
        changes = {"batch": batch.replace(vector=vectors), "encoder": self.encoder.fingerprint}
        return message.model_copy(update=changes)

    def trim(self, batch: Batch) -> Batch:
        """With the texts that would be embedded now. Nothing is learned from them."""
        return self._with_texts(batch, self.boilerplate.trim(batch.text.tolist()))

    def screen(self, batch: Batch) -> Batch:
        return screen(batch, self._gate, self._ignores, self._languages)

    def vectors(self, batch: Batch, wanted: Mask, recall: Recall | None = None) -> Array:
        """In half precision, and zero where none is wanted."""
        vectors = np.zeros((len(batch), self.encoder.dimension), np.float16)
        vectors[wanted] = self.encoder.embed(batch.text[wanted].tolist(), recall)
        return vectors

    def _with_texts(self, batch: Batch, texts: list[str]) -> Batch:
        """A text that is ignored stays whole, since the pattern may match what would be cut."""
        changes = zip(batch.text.tolist(), asks(texts, self._gate), strict=True)
        return batch.replace(
            text=[old if new != old and self._ignores(old) else new for old, new in changes]
        )
