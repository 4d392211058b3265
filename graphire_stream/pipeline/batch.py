"""What an embedder hands to a discoverer."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from graphire_stream.discovery.arrivals import Arrival
from graphire_stream.discovery.space import Lane
from graphire_stream.model.arrays import Vectors


@dataclass(frozen=True)
class Batch:
    space: str
    arrivals: list[Arrival]
    vectors: Vectors
    """Zero for chatter."""
    encoder: str
    """The fingerprint of the encoder that made the vectors."""
    time: float
    """When it was taken in. Retention counts from here."""
    lane: Lane = Lane.LIVE


def requests_among(arrivals: Iterable[Arrival]) -> list[int]:
    """The places of the arrivals that the gate let through."""
    return [place for place, arrival in enumerate(arrivals) if not arrival.is_chatter]


def by_space(addressed: Iterable[tuple[str, Arrival]]) -> dict[str, list[Arrival]]:
    groups = defaultdict(list)
    for space, arrival in addressed:
        groups[space].append(arrival)
    return groups
