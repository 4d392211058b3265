"""Where each intent lies, and which intent each node is nearest to.

The nodes that are nearest to an intent are its territory. That is generous, and serves mining and
judging. What users are told is the stricter `Membership`.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csc_array

from graphire_stream import tuning
from graphire_stream.columnar.catalogue import Catalogue
from graphire_stream.columnar.columns import Columns, column
from graphire_stream.columnar.groups import Groups
from graphire_stream.discovery.graph.graph import Graph
from graphire_stream.discovery.graph.nodes import NO_NODE
from graphire_stream.discovery.intents.table import NO_INTENT
from graphire_stream.model.arrays import Floats, Indices, Mask, Vectors, in_parts, unit

ATTRACTED, ATTRACTING_EFFORT = 2048, 8
"""The nodes that a new intent is offered, and how hard the index looks for them."""


class Territories(Columns):
    intent = column(np.int32, NO_INTENT)


class Anchors(Columns):
    vector = column(np.float32, width=0)


class Centres:
    """A centre is an intent's anchor, the sum of its defining examples, pulled by its territory."""

    known: int
    """How many of the intents are."""
    anchors: Vectors
    sums: Floats
    """Of each territory's vectors."""
    counts: Indices
    _centres: Vectors

    def __init__(self, catalogue: Catalogue, graph: Graph, known: Vectors) -> None:
        self._graph = graph
        self._territories = catalogue.table("territories", Territories)
        self._novel = catalogue.table("anchors", Anchors)
        self._start(known)

    def __len__(self) -> int:
        return len(self.anchors)

    @property
    def vectors(self) -> Vectors:
        return self._centres[:-1]

    @property
    def nearest(self) -> Indices:
        """For each node, the intent in whose territory it is."""
        return self._territories.rows.intent

    def territory(self, intent: int) -> Indices:
        return self._groups.rows(intent, self.nearest)

    def fit(self, rows: Indices) -> Floats:
        """Each node's cosine with its nearest intent's centre, or zero if none is near."""
        centres = self._centres[self.nearest[rows]]
        fits: Floats = np.einsum("...i,...i->...", self._graph.vectors[rows], centres)
        return fits

    def nearest_to(self, vectors: Vectors, floor: float) -> Indices:
        """The intent with the nearest centre, if that reaches `floor`."""
        cosines = vectors @ self._centres.T
        cosines[:, -1] = max(floor, 1e-6)
        best: Indices = cosines.argmax(axis=1)
        return np.where(best == len(self), NO_INTENT, best)

    def nearest_novel(self, vector: Vectors, but: Sequence[int] = ()) -> int | None:
        cosines = self.vectors @ vector
        cosines[: self.known] = 0
        cosines[list(but)] = 0
        return int(cosines.argmax()) if cosines.max(initial=0) > 0 else None

    def largest_novel_share(self, rows: Indices) -> tuple[int, float]:
        """The novel intent whose territory has most of these nodes, and its share of them."""
        intents, counts = np.unique(self.nearest[rows], return_counts=True)
        counts[intents < self.known] = 0
        return int(intents[counts.argmax()]), float(counts.max() / len(rows))

    def grow(self) -> None:
        """Take in the graph's new nodes, in no territory yet."""
        self._territories.extend(Territories(len(self._graph) - len(self._territories)))

    def keep(self, kept: Mask) -> None:
        self._territories.keep(kept)
        self._recount()

    def assign(self, rows: Indices, floor: float) -> None:
        self._move(rows, self.nearest_to(self._graph.vectors[rows], floor))

    def found(self, rows: Indices) -> None:
        """Add a novel intent that these nodes define."""
        anchor = self._graph.vectors[rows].sum(axis=0, keepdims=True)
        self._novel.extend(Anchors(vector=anchor))
        self.anchors = np.concatenate([self.anchors, anchor])
        self.sums = np.concatenate([self.sums, 0 * anchor])
        self._centres = np.concatenate([self._centres, 0 * anchor])
        self.counts = np.append(self.counts, 0)
        self._move(rows, len(self) - 1)

    def attract(self, intent: int, reach: float) -> None:
        """Move to an intent the nodes within its reach that prefer it. Revisits find the rest."""
        centre = self._centres[intent]
        near = self._graph.index.search(centre[None], ATTRACTED, ATTRACTING_EFFORT).rows[0]
        near = np.sort(near[near != NO_NODE])
        cosines = self._graph.vectors[near] @ centre
        self._move(near[cosines > np.maximum(self.fit(near), reach)], intent)

    def reanchor(self, intent: int) -> None:
        """Turn a novel intent's anchor to its present territory."""
        self._set_anchor(intent, np.linalg.norm(self.anchors[intent]) * unit(self.sums[intent]))

    def retire(self, intent: int) -> None:
        """Leave a novel intent without a centre, so that no node is near it."""
        self._move(self.territory(intent), NO_INTENT)
        self._set_anchor(intent, 0 * self.anchors[intent])

    def replace(self, known: Vectors, novel: Vectors, nearest: Indices) -> None:
        """Start afresh with other anchors and territories."""
        self._novel.replace(Anchors(vector=novel))
        self._territories.replace(Territories(intent=nearest))
        self._start(known)

    def _set_anchor(self, intent: int, anchor: Vectors) -> None:
        self._novel.set(np.array([intent - self.known]), vector=anchor)
        self.anchors = self.anchors.copy()  # A view may hold the old one.
        self.anchors[intent] = anchor
        self._place(np.array([intent]))

    def _start(self, known: Vectors) -> None:
        self.known = len(known)
        self.anchors = np.concatenate([known, self._novel.rows.vector.reshape(-1, known.shape[1])])
        self._recount()

    def _recount(self) -> None:
        """Sum the territories. Half-precision values add up exactly in float64, in any order."""
        self._groups = Groups(self.nearest)
        self.sums = np.zeros(self.anchors.shape, np.float64)
        self.counts = np.zeros(len(self), np.int64)
        for rows in in_parts(np.arange(len(self._territories))):
            self._tally(rows, np.full(len(rows), NO_INTENT), self.nearest[rows])
        # One more row, of zeros, answers for NO_INTENT.
        self._centres = np.zeros((len(self) + 1, self.anchors.shape[1]), np.float32)
        self._place(np.arange(len(self)))

    def _move(self, rows: Indices, intents: Indices | int) -> None:
        """Put distinct nodes in the given intents' territories."""
        targets = np.broadcast_to(intents, rows.shape)
        moving = self.nearest[rows] != targets
        rows, targets = rows[moving], targets[moving]
        self._place(self._tally(rows, self.nearest[rows], targets))
        self._territories.set(rows, intent=targets)
        self._groups.join(rows, targets)

    def _tally(self, rows: Indices, old: Indices, new: Indices) -> Indices:
        """Carry nodes from one intent's totals to another's. Return the intents that changed."""
        intents, places = np.unique(np.column_stack([old, new]), return_inverse=True)
        signs = csc_array(
            (np.tile([-1.0, 1.0], len(rows)), places.ravel(), 2 * np.arange(len(rows) + 1)),
            (len(intents), len(rows)),
        )
        real = intents != NO_INTENT
        changed: Indices = intents[real]
        self.sums[changed] += (signs @ self._graph.vectors[rows].astype(np.float64))[real]
        self.counts[changed] += (signs @ np.ones(len(rows)))[real].astype(np.int64)
        return changed

    def _place(self, intents: Indices) -> None:
        pull = np.where(intents < self.known, tuning.KNOWN_PULL, tuning.NOVEL_PULL)
        weights = np.minimum(1, pull / np.maximum(1, self.counts[intents]))
        self._centres[intents] = unit(self.anchors[intents] + weights[:, None] * self.sums[intents])
