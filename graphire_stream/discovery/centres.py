"""Where each intent lies, and which nodes belong to it. Known intents come first, then novel."""

import numpy as np
from scipy.sparse import csc_array

from graphire_stream.discovery.graph import Graph
from graphire_stream.discovery.nodes import UNASSIGNED
from graphire_stream.model.arrays import Floats, Indices, Vectors, in_parts, unit

KNOWN_PULL = 3
NOVEL_PULL = 60
"""Traffic moves an intent's centre as much as this many of its anchoring examples would, at most.

A known intent needs some pull, because labelled examples are tidier than traffic. With more, it
would slide over a novel neighbour and hide it.
"""


class Centres:
    """A centre is an intent's anchor, the sum of its defining examples, pulled by its members."""

    def __init__(self, graph: Graph, known: Vectors, novel: Vectors) -> None:
        self.known = len(known)
        self.anchors = np.concatenate([known, novel])
        self._graph = graph
        self.recount()

    def __len__(self) -> int:
        return len(self.anchors)

    def recount(self) -> None:
        """Sum the members afresh. Half-precision values add up exactly in float64, in any order."""
        self.sums = np.zeros(self.anchors.shape, np.float64)
        self.counts = np.zeros(len(self), np.int64)
        for rows in in_parts(np.arange(len(self._graph))):
            self._tally(rows, np.full(len(rows), UNASSIGNED), self._graph.nodes["intent"][rows])
        # One more row, of zeros, answers for UNASSIGNED.
        self._centres = np.zeros((len(self) + 1, self.anchors.shape[1]), np.float32)
        self._place(np.arange(len(self)))

    @property
    def vectors(self) -> Vectors:
        return self._centres[:-1]

    def members(self, intent: int) -> Indices:
        return np.flatnonzero(self._graph.nodes["intent"] == intent)

    def fit(self, rows: Indices) -> Floats:
        """Each node's cosine with its intent's centre, or zero if it has no intent."""
        centres = self._centres[self._graph.nodes["intent"][rows]]
        fits: Floats = np.einsum("...i,...i->...", self._graph.vectors[rows], centres)
        return fits

    def nearest(self, vectors: Vectors, floor: float) -> Indices:
        """The intent with the nearest centre, if that reaches `floor`."""
        cosines = vectors @ self._centres.T
        cosines[:, -1] = max(floor, 1e-6)
        best = cosines.argmax(axis=1)
        return np.where(best == len(self), UNASSIGNED, best)

    def nearest_novel(self, vector: Vectors, but: int | None) -> int | None:
        cosines = self.vectors @ vector
        cosines[: self.known] = 0
        if but is not None:
            cosines[but] = 0
        return int(cosines.argmax()) if cosines.max(initial=0) > 0 else None

    def assign(self, rows: Indices, floor: float) -> None:
        self.move(rows, self.nearest(self._graph.vectors[rows], floor))

    def move(self, rows: Indices, intents: Indices | int) -> None:
        """Make distinct nodes members of the given intents."""
        column, targets = self._graph.nodes["intent"], np.broadcast_to(intents, rows.shape)
        moving = column[rows] != targets
        rows, targets = rows[moving], targets[moving]
        self._place(self._tally(rows, column[rows], targets))
        column[rows] = targets

    def found(self, rows: Indices) -> int:
        """Add a novel intent that these nodes define, and return its number."""
        blank = np.zeros((1, self.anchors.shape[1]), np.float32)
        self.anchors = np.concatenate([self.anchors, blank])
        self.sums = np.concatenate([self.sums, blank])
        self._centres = np.concatenate([self._centres, blank])
        self.counts = np.append(self.counts, 0)
        intent = len(self) - 1
        self.anchor(intent, self._graph.vectors[rows].sum(axis=0))
        self.move(rows, intent)
        return intent

    def attract(self, intent: int, reach: float) -> None:
        """Move to an intent the nodes within its reach that prefer it. Revisits find the rest."""
        cosines = self._graph.vectors @ self._centres[intent]
        near = np.flatnonzero(cosines > reach)
        self.move(near[cosines[near] > self.fit(near)], intent)

    def anchor(self, intent: int, vector: Vectors) -> None:
        self.anchors[intent] = vector
        self._place(np.array([intent]))

    def merge(self, source: int, target: int) -> None:
        """Hand over an intent's anchor and members. Its centre, now zero, attracts nothing."""
        self.move(self.members(source), target)
        self.anchor(target, self.anchors[target] + self.anchors[source])
        self.anchor(source, np.zeros_like(self.anchors[source]))

    def unmerge(self, source: int, target: int, anchor: Vectors, floor: float) -> None:
        """Give `source` back the anchor that it had, and the members that prefer it."""
        members = self.members(target)
        self.move(members, UNASSIGNED)
        self.anchor(target, self.anchors[target] - anchor)
        self.anchor(source, anchor)
        self.assign(members, floor)

    def _tally(self, rows: Indices, old: Indices, new: Indices) -> Indices:
        """Carry nodes from one intent's totals to another's. Return the intents that changed."""
        intents, places = np.unique(np.column_stack([old, new]), return_inverse=True)
        signs = csc_array(
            (np.tile([-1.0, 1.0], len(rows)), places.ravel(), 2 * np.arange(len(rows) + 1)),
            (len(intents), len(rows)),
        )
        real = intents != UNASSIGNED
        changed: Indices = intents[real]
        self.sums[changed] += (signs @ self._graph.vectors[rows].astype(np.float64))[real]
        self.counts[changed] += (signs @ np.ones(len(rows)))[real].astype(np.int64)
        return changed

    def _place(self, intents: Indices) -> None:
        pull = np.where(intents < self.known, KNOWN_PULL, NOVEL_PULL)
        weights = np.minimum(1, pull / np.maximum(1, self.counts[intents]))
        self._centres[intents] = unit(self.anchors[intents] + weights[:, None] * self.sums[intents])
