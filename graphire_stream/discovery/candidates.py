"""Grow a clique into a candidate. A clique is only a seed: an intent holds dozens of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphire_stream.discovery.arrivals import ANYONE
from graphire_stream.discovery.centres import Centres
from graphire_stream.discovery.graph import Graph
from graphire_stream.discovery.nodes import NO_EDGE
from graphire_stream.model.arrays import Floats, Indices, Mask, Vectors, unit
from graphire_stream.model.scale import Scale

REGION = 160
"""The nodes nearest to a seed, among which it grows. This bounds the cost of a candidate."""

ROUNDS = 2
"""More let a candidate drift into its rival, and measured no better."""

MIN_WORDINGS = 5
WORDINGS_PER_USER = 2
"""So an intent takes three users at least, and a bot that rephrases itself weighs as one does."""


@dataclass(frozen=True)
class Candidate:
    """A group of nodes that may be an intent, within the region around it."""

    region: Indices
    vectors: Vectors
    """The region's vectors. `closeness` and `inside` are about the region too."""
    present: Floats
    """Each member's fit to its present intent."""
    closeness: Floats
    """Each node's cosine with the group's centre, leaving the node itself out."""
    inside: Mask
    intent: int | None = None
    """Set when the group is an announced intent, looked at again."""

    @cached_property
    def ranked(self) -> Indices:
        """Places in the region of the members, most central first."""
        places = np.flatnonzero(self.inside)
        return places[np.argsort(-self.closeness[places], kind="stable")]

    @cached_property
    def members(self) -> Indices:
        return self.region[self.ranked]


def grow(graph: Graph, centres: Centres, clique: Indices, scale: Scale) -> Candidate | None:
    """Take in the nodes that are closer to the group than to their present intent, and repeat."""
    region = _region(graph, unit(graph.vectors[clique].sum(axis=0)), clique)
    vectors, present = graph.vectors[region], centres.fit(region)
    bar = np.maximum(present, scale.reach)
    inside = (region[:, None] == clique).any(axis=1)
    closeness = leave_one_out(vectors, inside)
    for _ in range(ROUNDS):
        grown = closeness > bar
        if grown.sum() < 2:
            return None
        if (grown == inside).all():
            break
        inside, closeness = grown, leave_one_out(vectors, grown)
    if inside.sum() < MIN_WORDINGS:
        return None
    return Candidate(region, vectors, present[inside], closeness, inside)


def reconsider(graph: Graph, centres: Centres, intent: int) -> Candidate | None:
    """Present an announced intent as a candidate, as if it had never been announced."""
    region = _region(graph, centres.vectors[intent], np.empty(0, np.int64))
    vectors, inside = graph.vectors[region], graph.nodes["intent"][region] == intent
    if inside.sum() < MIN_WORDINGS:
        return None
    others = vectors[inside] @ centres.vectors.T
    others[:, intent] = 0
    closeness = leave_one_out(vectors, inside)
    return Candidate(region, vectors, others.max(axis=1), closeness, inside, intent)


def leave_one_out(vectors: Vectors, inside: Mask) -> Floats:
    """Each vector's cosine with the sum of those inside, less itself."""
    total = inside.astype(np.float32) @ vectors
    dots, square = vectors @ total, float(total @ total)
    squares = np.where(inside, square - 2 * dots + 1, square)
    cosines: Floats = (dots - inside) / np.sqrt(np.maximum(squares, 1e-6))
    return cosines


def _region(graph: Graph, centre: Vectors, first: Indices) -> Indices:
    near = graph.index.search(centre[None], REGION, effort=2).numbers[0]
    near = near[(near != NO_EDGE) & (near[:, None] != first).all(axis=1)]
    region = np.concatenate([first, near])
    users = np.where(graph.nodes["shared"][region], ANYONE, graph.nodes["user"][region])
    if users.any():
        earlier = np.tril(users[:, None] == users, k=-1).sum(axis=1)
        region = region[(users == ANYONE) | (earlier < WORDINGS_PER_USER)]
    return region
