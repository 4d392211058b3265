"""The utterance graph: one node for each wording, linked to its likeliest older neighbours."""

from collections.abc import Callable, Iterable, Sequence
from itertools import filterfalse
from typing import NamedTuple, Self

import numpy as np

from graphire_stream.discovery import wording
from graphire_stream.discovery.arrivals import Arrival
from graphire_stream.discovery.journal import Journalled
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


REPEATS = 4


class Repeat(NamedTuple):
    """A node's wording, or a variant of it, from another user than its first."""

    id: str
    text: str
    user: int
    position: int


Repeats = Journalled[tuple[Repeat, ...]]
"""By the position of their node's first utterance."""


class Graph:
    """A node's number is its place in the order of arrival.

    Nodes are only appended, until `keep` drops some and starts a new generation.
    """

    def __init__(
        self,
        rows: Rows,
        vectors: Vectors,
        quotes: list[Quote],
        repeats: Repeats,
        centroids: Vectors,
    ) -> None:
        self.generation, self._vectors, self.repeats = 0, Column(vectors), repeats
        self._fill(rows, quotes, [wording.wording(text) for _, text in quotes])
        self.index = NeighbourIndex(centroids, vectors, self.nodes["cell"])

    @classmethod
    def empty(cls, dimension: int) -> Self:
        vectors = np.empty((0, dimension), np.float32)
        return cls(np.empty(0, NODE), vectors, [], Journalled(), partition(vectors))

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
    ) -> tuple[Indices, Indices]:
        """Take in one step's arrivals. Return the node of each, and those whose users have grown.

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
        touched = np.unique(rows)
        users = self.nodes["users"][touched]
        for place in self.nodes.count(rows, arrivals, position):
            self._keep_repeat(rows[place], arrivals[place], position + place)
        return rows, touched[_level(self.nodes["users"][touched]) > _level(users)]

    def find(self, texts: Iterable[str]) -> list[int]:
        """The nodes of those texts whose wording the graph has."""
        rows = (self._node_of.get(wording.wording(text)) for text in texts)
        return [row for row in rows if row is not None]

    def examples(self, rows: Indices, count: int) -> list[tuple[str, str, int]]:
        """The id, text and user of each node's first utterance, and then, to make up `count`,
        of their repeats. Repeats that differ from the others come first.
        """
        users, firsts = self.nodes["user"][rows].tolist(), self.nodes["first"][rows].tolist()
        examples = [(*self.quotes[row], user) for row, user in zip(rows, users, strict=True)]
        spare = [repeat[:3] for first in firsts for repeat in self.repeats.get(first, ())]
        while spare and len(examples) < count:
            shown = [text for _, text, _ in examples]
            examples.append(min(spare, key=lambda repeat: shown.count(repeat[1])))
            spare.remove(examples[-1])
        return examples

    def drop_repeats(self, is_gone: Callable[[Repeat], bool]) -> None:
        for first, repeats in list(self.repeats.items()):
            if any(map(is_gone, repeats)):
                self.repeats[first] = tuple(filterfalse(is_gone, repeats))

    def keep(self, kept: Mask) -> None:
        """Drop every other node, with the edges to it. The rest stay in their cells."""
        rows, places = self.nodes.rows(kept), np.flatnonzero(kept).tolist()
        rows["edges"] = np.append(np.where(kept, np.cumsum(kept) - 1, NO_EDGE), NO_EDGE)[
            rows["edges"]
        ]
        quotes, wordings = [self.quotes[i] for i in places], [self.wordings[i] for i in places]
        for first in self.nodes["first"][~kept].tolist():
            self.repeats.pop(first, None)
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
        return type(self)(rows, vectors, self.quotes, self.repeats, centroids)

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

    def _keep_repeat(self, row: int, arrival: Arrival, position: int) -> None:
        """Keep what a node's next few users said, since an alert on a crowd quotes five."""
        first = int(self.nodes["first"][row])
        if position != first and len(kept := self.repeats.get(first, ())) < REPEATS:
            self.repeats[first] = (*kept, Repeat(arrival.id, arrival.text, arrival.user, position))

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


def _level(users: Indices) -> Indices:
    """One more each time that the users have grown by about a half."""
    return (2 * np.log2(np.maximum(users, 1))).astype(np.int64)
