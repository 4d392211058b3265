"""The messages of the two internal topics: a line of JSON, then any vectors in half precision."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel

from graphire_stream.contracts.commands import Command
from graphire_stream.contracts.utterances import SpaceName
from graphire_stream.discovery.arrivals import Arrival
from graphire_stream.discovery.space import Lane
from graphire_stream.pipeline.batch import Batch, requests_among
from graphire_stream.store.snapshot import from_half, to_half

MAX_MESSAGE_BYTES = 900_000
"""Under Kafka's default limit of one megabyte."""

Sources = list[tuple[str, int, int, int]]
"""The topic, partition, and first and last offset of the records that a batch came from."""


class Envelope(BaseModel):
    """A batch of a space's utterances, or one command for it."""

    format: Literal[1, 2] = 2
    """The arrivals of format 1 lack their last fields, and passed no gate."""
    space: SpaceName
    time: float
    arrivals: list[Arrival] = []
    lane: Lane = Lane.LIVE
    encoder: str = ""
    dimension: int = 0
    """Of the vectors that follow, one for each arrival that is not chatter."""
    sources: Sources = []
    command: Command | None = None
    ticket: str = ""
    """By which the sender of a command learns its result."""

    @classmethod
    def read(cls, value: bytes) -> tuple[Self, bytes]:
        head, _, vectors = value.partition(b"\n")
        return cls.model_validate_json(head), vectors

    def write(self, vectors: bytes = b"") -> bytes:
        return self.model_dump_json().encode() + b"\n" + vectors

    def batch(self, vectors: bytes) -> Batch:
        places = requests_among(self.arrivals)
        dimension = self.dimension or len(vectors) // 2 // len(places)
        table = np.zeros((len(self.arrivals), dimension), np.float32)
        table[places] = from_half(vectors, dimension)
        return Batch(self.space, self.arrivals, table, self.encoder, self.time, self.lane)


def sources_of(records: Iterable[Any]) -> Sources:
    offsets = defaultdict(list)
    for record in records:
        offsets[record.topic, record.partition].append(record.offset)
    return [(*place, min(found), max(found)) for place, found in offsets.items()]


def unembedded(space: str, arrivals: list[Arrival]) -> Batch:
    return Batch(space, arrivals, np.empty((len(arrivals), 0), np.float32), "", 0, Lane.BACKFILL)


def encode(batch: Batch, sources: Sources) -> Iterator[bytes]:
    """One message, or as many as it takes for each to fit."""
    value = Envelope.model_construct(
        space=batch.space,
        time=batch.time,
        arrivals=batch.arrivals,
        lane=batch.lane,
        encoder=batch.encoder,
        dimension=batch.vectors.shape[1],
        sources=sources,
    ).write(to_half(batch.vectors[requests_among(batch.arrivals)]))
    if len(value) <= MAX_MESSAGE_BYTES or len(batch.arrivals) == 1:
        yield value
        return
    middle = len(batch.arrivals) // 2
    for half in (slice(middle), slice(middle, None)):
        part = replace(batch, arrivals=batch.arrivals[half], vectors=batch.vectors[half])
        yield from encode(part, sources)
