"""The utterance graph: one node for each wording, linked to its likeliest older neighbours."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

from graphire_stream.discovery import wording
from graphire_stream.discovery.arrivals import Arrival
from graphire_stream.discovery.neighbours import (
    FIRST_PARTITION,
    NeighbourIndex,
    Neighbours,
    cells_of,
    partition,
)
from graphire_stream.discovery.nodes import DEGREE, NO_EDGE, NODE, Column, Nodes, Rows, describe
from graphire_stream.model.arrays import Indices, Mask, Vectors
from graphire_stream.model.pair_head import PairHead

SUSPECTS = 4
"""How many of a new wording's nearest neighbours it is compared with, letter by letter."""

Quote = tuple[str, str]
"""The id and the text of a node's first utterance."""


class Graph:
    """A node's number is its place in the order of arrival.

    Nodes are only appended, until `keep` drops some and starts a new generation.
    """

    def __init__(
        self, rows: Rows, vectors: Vectors, quotes: list[Quote], centroids: Vectors
    ) -> None:
        self.generation, self._vectors = 0, Column(vectors)
        self._fill(rows, quotes, [wording.wording(text) for _, text in quotes])
        self.index = NeighbourIndex(centroids, vectors, self.nodes["cell"])

    @classmethod
    def empty(cls, dimension: int) -> Self:
        vectors = np.empty((0, dimension), np.float32)
        return cls(np.empty(0, NODE), vectors, [], partition(vectors))

    def __len__(self) -> int:
        return len(self.quotes)

    @property
    def vectors(self) -> Vectors:
        return self._vectors.values

    def link(
        self,
        arrivals: Sequence[Arrival],
        vectors: Vectors,
        position: int,
        pair_head: PairHead,
        alike: float,
    ) -> Indices:
        """Take in one step's arrivals, and return the node of each.

        A wording that the graph has already, or a variant of one, only raises that node's count.
        Added words may change the meaning, so a variant's cosine must also reach `alike`.
        """
        start, wordings = len(self), [wording.wording(arrival.text) for arrival in arrivals]
        unseen: dict[str, int] = {}
        for place, text in enumerate(wordings):
            if text not in self._node_of:
                unseen.setdefault(text, place)
        places = np.array(list(unseen.values()), np.int64)

        cosines, neighbours, cells = self._older_neighbours(vectors[places])
        originals = self._originals(list(unseen), np.where(cosines > alike, neighbours, NO_EDGE))
        distinct = originals == start + np.arange(len(places))
        # So far the variants have had numbers too. Close the gaps that they leave.
        final = np.concatenate([np.arange(start), start + np.cumsum(distinct) - 1, [NO_EDGE]])
        final[start:-1] = final[originals]
        edges = final[np.where(pair_head(cosines) > 0.5, neighbours, NO_EDGE)]

        kept = places[distinct].tolist()
        new = describe([arrivals[i] for i in kept], [wordings[i] for i in kept])
        new["edges"], new["cell"] = edges[distinct], cells[distinct]
        new["first"] = position + places[distinct]
        self._append(new, vectors[kept], [arrivals[i] for i in kept], [wordings[i] for i in kept])

        node_of = dict(zip(unseen, final[start:-1].tolist(), strict=True))
        rows = np.array([node_of.get(text, self._node_of.get(text)) for text in wordings], np.int64)
        self._count(rows, arrivals, position)
        return rows

    def find(self, texts: Iterable[str]) -> list[int]:
        """The nodes of those texts whose wording the graph has."""
        rows = (self._node_of.get(wording.wording(text)) for text in texts)
        return [row for row in rows if row is not None]

    def keep(self, kept: Mask) -> None:
        """Drop every other node, with the edges to it. The rest stay in their cells."""
        rows, places = self.nodes.rows(kept), np.flatnonzero(kept).tolist()
        rows["edges"] = np.append(np.where(kept, np.cumsum(kept) - 1, NO_EDGE), NO_EDGE)[
            rows["edges"]
        ]
        quotes, wordings = [self.quotes[i] for i in places], [self.wordings[i] for i in places]
        self._vectors.keep(kept)
        self._fill(rows, quotes, wordings)
        self.index = NeighbourIndex(self.index.centroids, self.vectors, self.nodes["cell"])

    def repartition(self) -> None:
        """Fit the index's cells to the nodes that there are now."""
        centroids = partition(self.vectors)
        self.nodes["cell"][:] = cells_of(self.vectors, centroids)
        self.index = NeighbourIndex(centroids, self.vectors, self.nodes["cell"])

    def with_vectors(self, vectors: Vectors) -> Self:
        """The same nodes, with another encoder's vectors."""
        rows, centroids = self.nodes.rows(), partition(vectors)
        rows["cell"] = cells_of(vectors, centroids)
        return type(self)(rows, vectors, self.quotes, centroids)

    def _older_neighbours(self, vectors: Vectors) -> Neighbours:
        """Search the index, and the earlier of these vectors, as if they came one by one."""
        indexed = self.index.search(vectors, DEGREE)
        earlier = np.where(np.tri(len(vectors), k=-1, dtype=bool), vectors @ vectors.T, -1)
        cosines = np.hstack([indexed.cosines, earlier])
        best = np.argpartition(cosines, -DEGREE, axis=1)[:, -DEGREE:]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(cosines, best, 1)), 1)
        cosines = np.take_along_axis(cosines, best, 1)
        numbers = np.where(
            best < DEGREE,
            np.take_along_axis(indexed.numbers, best % DEGREE, 1),
            len(self) + best - DEGREE,
        )
        return Neighbours(cosines, np.where(cosines > -1, numbers, NO_EDGE), indexed.cells)

    def _originals(self, wordings: list[str], neighbours: Indices) -> Indices:
        """For each new wording, the number of the one that it is a variant of, or its own."""
        start = len(self)
        originals = start + np.arange(len(wordings))
        suspects, ranks = np.nonzero(neighbours[:, :SUSPECTS] != NO_EDGE)
        others = neighbours[suspects, ranks]
        variants = wording.are_variants(
            [wordings[i] for i in suspects.tolist()],
            [self.wordings[i] if i < start else wordings[i - start] for i in others.tolist()],
        )
        for suspect, other in zip(
            suspects[variants].tolist(), others[variants].tolist(), strict=True
        ):
            if originals[suspect] == start + suspect:
                originals[suspect] = other if other < start else originals[other - start]
        return originals

    def _count(self, rows: Indices, arrivals: Sequence[Arrival], position: int) -> None:
        nodes = self.nodes
        np.add.at(nodes["count"], rows, 1)
        np.maximum.at(nodes["last"], rows, position + np.arange(len(rows)))
        np.minimum.at(nodes["time"], rows, np.array([a.time for a in arrivals], np.float64))
        nodes["shared"][rows[nodes["user"][rows] != [arrival.user for arrival in arrivals]]] = True

    def _append(
        self, rows: Rows, vectors: Vectors, arrivals: list[Arrival], wordings: list[str]
    ) -> None:
        start, end = len(self), len(self) + len(rows)
        self.nodes.extend(rows)
        self._vectors.extend(vectors)
        self.quotes += [(arrival.id, arrival.text) for arrival in arrivals]
        self.wordings += wordings
        self._node_of.update(zip(wordings, range(start, end), strict=True))
        self.index.add(vectors, rows["cell"])
        if end >= FIRST_PARTITION and end.bit_length() > start.bit_length():
            self.repartition()

    def _fill(self, rows: Rows, quotes: list[Quote], wordings: list[str]) -> None:
        self.generation += 1
        self.nodes, self.quotes, self.wordings = Nodes(rows), quotes, wordings
        self._node_of = {text: row for row, text in enumerate(wordings)}
