"""The utterance graph: one node for each wording, linked to its likeliest older neighbours."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from graphire_stream.discovery import wording
from graphire_stream.discovery.arrivals import Arrival
from graphire_stream.discovery.neighbours import FIRST_PARTITION, NeighbourIndex, partition
from graphire_stream.model.arrays import Floats, Indices, Mask, Vectors
from graphire_stream.model.pair_head import PairHead

DEGREE = 12
"""Edges from a node. Uncapped, nearly all traffic is one component with millions of cliques."""

TYPO_SUSPECTS = 4
"""How many of a new wording's nearest neighbours it is compared with, letter by letter."""

UNASSIGNED = NO_EDGE = -1

NODE = np.dtype(
    [
        ("intent", "<i4"),
        ("count", "<i8"),  # utterances with this wording
        ("first", "<i8"),  # the stream's position at the first of them
        ("last", "<i8"),  # and at the latest
        ("time", "<f8"),  # of the earliest
        ("user", "<i8"),  # of the first
        ("shared", "?"),  # whether somebody else has said it too
        ("prediction", "<i8"),
        ("promise", "<f4"),  # above zero while the node's neighbourhood waits to be mined
        ("turn", "?"),
        ("cell", "<i4"),
        ("edges", "<i4", DEGREE),  # nearest first
        ("stems", "<u2", wording.STEMS),
    ]
)
Nodes = NDArray[np.void]


class Graph:
    """Nodes in order of arrival, as parallel columns. A node's number is its row.

    Rows are only appended, until `keep` drops some and starts a new generation.
    """

    def __init__(
        self,
        nodes: Nodes,
        vectors: Vectors,
        quotes: list[tuple[str, str]],
        centroids: Vectors,
    ) -> None:
        self.generation = 0
        self._fill(nodes, vectors, quotes, [wording.wording(text) for _, text in quotes])
        self._index(centroids)

    @classmethod
    def empty(cls, dimension: int) -> "Graph":
        vectors = np.empty((0, dimension), np.float32)
        return cls(np.empty(0, NODE), vectors, [], partition(vectors))

    def __len__(self) -> int:
        return len(self.quotes)

    @property
    def nodes(self) -> Nodes:
        return self._nodes[: len(self)]

    @property
    def vectors(self) -> Vectors:
        return self._vectors[: len(self)]

    def link(
        self, arrivals: Sequence[Arrival], vectors: Vectors, position: int, pair_head: PairHead
    ) -> Indices:
        """Take in one step's arrivals, and return the node of each.

        A wording that the graph has already, give or take a typo, only raises that node's count.
        """
        start = len(self)
        wordings = [wording.wording(arrival.text) for arrival in arrivals]
        unseen: dict[str, int] = {}
        for place, text in enumerate(wordings):
            if text not in self._node_of:
                unseen.setdefault(text, place)
        places = np.array(list(unseen.values()), np.int64)

        cosines, neighbours = self._older_neighbours(vectors[places])
        originals = self._originals(list(unseen), neighbours)
        distinct = originals == start + np.arange(len(places))
        # Provisional numbers count the variants too. Close the gaps that those leave.
        final = np.concatenate([np.arange(start), start + np.cumsum(distinct) - 1, [NO_EDGE]])
        final[start:-1] = final[originals]
        likely = pair_head(cosines) > 0.5
        edges = final[np.where(likely, neighbours, NO_EDGE)]

        kept = places[distinct]
        new = _describe([arrivals[i] for i in kept], [wordings[i] for i in kept])
        new["edges"], new["first"] = edges[distinct], position + kept
        self._append(new, vectors[kept], [arrivals[i] for i in kept], [wordings[i] for i in kept])

        node_of = dict(zip(unseen, final[start:-1].tolist(), strict=True))
        rows = np.array([node_of.get(text, self._node_of.get(text)) for text in wordings], np.int64)
        np.add.at(self._nodes["count"], rows, 1)
        np.maximum.at(self._nodes["last"], rows, position + np.arange(len(rows)))
        others = self._nodes["user"][rows] != [arrival.user for arrival in arrivals]
        self._nodes["shared"][rows[others]] = True
        np.minimum.at(self._nodes["time"], rows, [arrival.time for arrival in arrivals])
        return rows

    def find(self, texts: Iterable[str]) -> list[int]:
        """The nodes of those texts whose wording the graph has."""
        rows = (self._node_of.get(wording.wording(text)) for text in texts)
        return [row for row in rows if row is not None]

    def keep(self, kept: Mask) -> None:
        """Drop every other node, with the edges to it, and index the rest afresh."""
        rows = np.flatnonzero(kept)
        numbers = np.append(np.where(kept, np.cumsum(kept) - 1, NO_EDGE), NO_EDGE)
        nodes = self.nodes[rows]
        nodes["edges"] = numbers[nodes["edges"]]
        quotes, wordings = [self.quotes[i] for i in rows], [self.wordings[i] for i in rows]
        self.generation += 1
        self._fill(nodes, self.vectors[rows], quotes, wordings)
        self._repartition()

    def replace_vectors(self, vectors: Vectors) -> None:
        """Take another encoder's vectors for the same nodes."""
        self.generation += 1
        self._fill(self.nodes, vectors, self.quotes, self.wordings)
        self._repartition()

    def _older_neighbours(self, vectors: Vectors) -> tuple[Floats, Indices]:
        """Search the index, and the earlier of these vectors, as if they came one by one."""
        cosines, numbers = self.index.search(vectors, DEGREE)
        earlier = np.tri(len(vectors), k=-1, dtype=bool)
        cosines = np.hstack([cosines, np.where(earlier, vectors @ vectors.T, -1)])
        mates = np.where(earlier, len(self) + np.arange(len(vectors)), NO_EDGE)
        best = np.argpartition(-cosines, DEGREE - 1, axis=1)[:, :DEGREE]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(cosines, best, 1)), 1)
        numbers = np.hstack([numbers, mates])
        return np.take_along_axis(cosines, best, 1), np.take_along_axis(numbers, best, 1)

    def _originals(self, wordings: list[str], neighbours: Indices) -> Indices:
        """For each new wording, the provisional number of the one it is a typo of, or its own."""
        start = len(self)
        originals = start + np.arange(len(wordings))
        suspects, ranks = np.nonzero(neighbours[:, :TYPO_SUSPECTS] != NO_EDGE)
        others = neighbours[suspects, ranks]
        typos = wording.differ_by_typos(
            [wordings[i] for i in suspects.tolist()],
            [self.wordings[i] if i < start else wordings[i - start] for i in others.tolist()],
        )
        for suspect, other in zip(suspects[typos], others[typos], strict=True):
            if originals[suspect] == start + suspect:
                originals[suspect] = other if other < start else originals[other - start]
        return originals

    def _append(
        self, nodes: Nodes, vectors: Vectors, arrivals: list[Arrival], wordings: list[str]
    ) -> None:
        start, end = len(self), len(self) + len(nodes)
        if end > len(self._nodes):
            self._nodes, self._vectors = _with_room(self.nodes, end), _with_room(self.vectors, end)
        nodes["cell"] = self.index.cells_of(vectors)
        self._nodes[start:end], self._vectors[start:end] = nodes, vectors
        self.quotes += [(arrival.id, arrival.text) for arrival in arrivals]
        self.wordings += wordings
        self._node_of.update(zip(wordings, range(start, end), strict=True))
        self.index.add(vectors, nodes["cell"])
        if end >= FIRST_PARTITION and end.bit_length() > start.bit_length():
            self._repartition()

    def _fill(
        self, nodes: Nodes, vectors: Vectors, quotes: list[tuple[str, str]], wordings: list[str]
    ) -> None:
        self._nodes, self._vectors = nodes, vectors
        self.quotes = quotes
        """The id and text of each node's first utterance."""
        self.wordings = wordings
        self._node_of = {text: row for row, text in enumerate(wordings)}

    def _repartition(self) -> None:
        centroids = partition(self.vectors)
        self.nodes["cell"] = NeighbourIndex(centroids).cells_of(self.vectors)
        self._index(centroids)

    def _index(self, centroids: Vectors) -> None:
        self.index = NeighbourIndex(centroids)
        self.index.add(self.vectors, self.nodes["cell"])


def _describe(arrivals: list[Arrival], wordings: list[str]) -> Nodes:
    nodes = np.zeros(len(arrivals), NODE)
    nodes["intent"] = UNASSIGNED
    nodes["time"] = [arrival.time for arrival in arrivals]
    nodes["user"] = [arrival.user for arrival in arrivals]
    nodes["prediction"] = [arrival.prediction for arrival in arrivals]
    nodes["turn"] = [wording.is_turn(text) for text in wordings]
    nodes["stems"] = wording.stems(wordings)
    return nodes


def _with_room(rows: NDArray[np.generic], needed: int) -> NDArray:  # type: ignore[type-arg]
    grown = np.zeros((needed * 3 // 2, *rows.shape[1:]), rows.dtype)
    grown[: len(rows)] = rows
    return grown
