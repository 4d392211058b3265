"""One node for each wording, linked to its likeliest older neighbours."""

from collections.abc import Callable, Iterable
from itertools import filterfalse
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter

from graphire_stream.columnar.catalogue import Catalogue
from graphire_stream.columnar.columns import Columns, column
from graphire_stream.columnar.table import renumbering
from graphire_stream.discovery.graph import counts, neighbours
from graphire_stream.discovery.graph.counts import Counts
from graphire_stream.discovery.graph.neighbours import NeighbourIndex, Neighbours
from graphire_stream.discovery.graph.nodes import DEGREE, NO_NODE, Nodes
from graphire_stream.discovery.graph.placeholder import placeholder
from graphire_stream.intake import wording
from graphire_stream.intake.batch import Batch
from graphire_stream.intake.hashes import ANYONE
from graphire_stream.model.arrays import Indices, Mask, Vectors
from graphire_stream.model.pair_head import PairHead

SUSPECTS = 4
"""How many of a new wording's nearest neighbours it is compared with, letter by letter."""

REPEATS = 4
"""Of a node's next users, this many are kept with their words: an alert on a crowd quotes five."""


class Said(NamedTuple):
    """One utterance of a node."""

    node: int
    """Its node's key."""
    id: str
    text: str
    user: int


_REPEATS = TypeAdapter(tuple[Said, ...])


class Cells(Columns):
    centroid = column(np.float32, width=0)


class Graph:
    """A node's row is its place in the order of arrival. `keep` closes the gaps that it makes."""

    def __init__(self, catalogue: Catalogue, dimension: int) -> None:
        self._nodes = catalogue.table("nodes", Nodes)
        self._counts = catalogue.table("counts", Counts)
        self._cells = catalogue.table("cells", Cells)
        self._repeats = catalogue.journal("repeats", _REPEATS)
        self._on_gpu = False
        if not len(self._nodes):
            self.replace_vectors(np.empty((0, dimension), np.float32))
        self._reindex()

    def __len__(self) -> int:
        return len(self._nodes)

    @property
    def nodes(self) -> Nodes:
        return self._nodes.rows

    @property
    def counts(self) -> Counts:
        return self._counts.rows

    @property
    def vectors(self) -> Vectors:
        return self._nodes.rows.vector

    def link(
        self, batch: Batch, position: int, pair_head: PairHead, alike: float
    ) -> tuple[Indices, Indices]:
        """Take in one step's requests. Return the row of each, and those whose users have grown.

        A wording that the graph has already, or a variant of one, only raises that node's counts.
        Added words may change the meaning, so a variant's cosine must also reach `alike`.
        """
        start, wordings = len(self), batch.wording.tolist()
        unseen: dict[str, int] = {}
        for place, text in enumerate(wordings):
            if text not in self._row_of:
                unseen.setdefault(text, place)
        places = np.array(list(unseen.values()), np.int64)

        cosines, nearest, cells = self._older_neighbours(batch.vector[places].astype(np.float32))
        originals = self._originals(list(unseen), np.where(cosines > alike, nearest, NO_NODE))
        distinct = originals == start + np.arange(len(places))
        # So far the variants have had rows too. Close the gaps that they leave.
        final = np.concatenate([np.arange(start), start + np.cumsum(distinct) - 1, [NO_NODE]])
        final[start:-1] = final[originals]
        edges = final[np.where(pair_head(cosines) > 0.5, nearest, NO_NODE)]
        kept = places[distinct]
        self._append(batch[kept], position + kept, edges[distinct], cells[distinct])

        row_of = dict(zip(unseen, final[start:-1].tolist(), strict=True))
        rows = np.array([row_of.get(text, self._row_of.get(text)) for text in wordings], np.int64)
        return rows, self._count(rows, batch, position)

    def find(self, wordings: Iterable[str]) -> Indices:
        """The row of each wording, or `NO_NODE`."""
        return np.array([self._row_of.get(text, NO_NODE) for text in wordings], np.int64)

    def rows_of(self, keys: Indices) -> Indices:
        """The row of each key, or `NO_NODE` if that node has gone."""
        return look_up(self.nodes.key, keys)

    def first_said(self, row: int) -> Said:
        nodes = self.nodes
        return Said(int(nodes.key[row]), nodes.id[row], nodes.text[row], int(nodes.user[row]))

    def repeats(self, key: int) -> tuple[Said, ...]:
        return self._repeats.get(key, ())

    def drop_repeats(self, is_gone: Callable[[Said], bool]) -> int:
        """Return how many there were."""
        gone = [said for repeats in self._repeats.values() for said in repeats if is_gone(said)]
        for key in {said.node for said in gone}:
            self._repeats[key] = tuple(filterfalse(is_gone, self._repeats[key]))
        return len(gone)

    def drop_user(self, user: int) -> None:
        """Take a user's hash out of the nodes that others began."""
        latest = self.counts.latest_users
        self._counts.replace(
            self.counts.replace(latest_users=np.where(latest == user, ANYONE, latest))
        )

    def keep(self, kept: Mask) -> None:
        """Drop every other node, with the edges to it. The rest stay in their cells."""
        for key in self.nodes.key[~kept].tolist():
            self._repeats.pop(key, None)
        self._nodes.keep(kept)
        self._nodes.set(np.arange(len(self)), edges=renumbering(kept)[self.nodes.edges])
        self._counts.keep(kept)
        self._reindex()

    def repartition(self) -> None:
        """Fit the index's cells to the nodes that there are now."""
        centroids = neighbours.partition(self.vectors)
        self._cells.replace(Cells(centroid=centroids))
        self._nodes.set(np.arange(len(self)), cell=neighbours.cells_of(self.vectors, centroids))
        self._build_index()

    def replace_vectors(self, vectors: Vectors) -> None:
        """Give the same nodes another encoder's vectors."""
        self._nodes.replace(self.nodes.replace(vector=vectors))
        self.repartition()

    def use_gpu(self) -> None:
        if neighbours.has_gpu():
            self._on_gpu = True
            self._build_index()

    def _older_neighbours(self, vectors: Vectors) -> Neighbours:
        """Search the index, and the earlier of these vectors, as if they came one by one."""
        indexed = self.index.search(vectors, DEGREE)
        earlier = np.where(np.tri(len(vectors), k=-1, dtype=bool), vectors @ vectors.T, -1)
        cosines = np.hstack([indexed.cosines, earlier])
        best = np.argpartition(cosines, -DEGREE, axis=1)[:, -DEGREE:]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(cosines, best, 1)), 1)
        cosines = np.take_along_axis(cosines, best, 1)
        rows = np.where(
            best < DEGREE,
            np.take_along_axis(indexed.rows, best % DEGREE, 1),
            len(self) + best - DEGREE,
        )
        return Neighbours(cosines, np.where(cosines > -1, rows, NO_NODE), indexed.cells)

    def _originals(self, wordings: list[str], nearest: Indices) -> Indices:
        """For each new wording, the row of the one that it is a variant of, or its own."""
        start, older = len(self), self.nodes.wording
        originals = start + np.arange(len(wordings))
        suspects, ranks = np.nonzero(nearest[:, :SUSPECTS] != NO_NODE)
        others = nearest[suspects, ranks]
        variants = wording.are_variants(
            [wordings[i] for i in suspects.tolist()],
            [older[i] if i < start else wordings[i - start] for i in others.tolist()],
        )
        for suspect, other in np.column_stack([suspects, others])[variants].tolist():
            if originals[suspect] == start + suspect:
                originals[suspect] = other if other < start else originals[other - start]
        return originals

    def _append(self, batch: Batch, keys: Indices, edges: Indices, cells: Indices) -> None:
        start, end = len(self), len(self) + len(batch)
        shared = {name: vars(batch)[name] for name in Nodes.SCHEMA.keys() & Batch.SCHEMA.keys()}
        self._nodes.extend(Nodes(**shared, key=keys, edges=edges, cell=cells))
        self._counts.extend(Counts(len(batch)))
        self._row_of.update(zip(batch.wording.tolist(), range(start, end), strict=True))
        self.index.add(self.vectors[start:], cells)
        if end >= neighbours.FIRST_PARTITION and end.bit_length() > start.bit_length():
            self.repartition()

    def _count(self, rows: Indices, batch: Batch, position: int) -> Indices:
        """Return the rows whose users have grown by about a half."""
        touched, places = np.unique(rows, return_inverse=True)
        theirs, before = self.counts[touched], _level(self.counts.users[touched])
        firsts, nobody = self.nodes.user[rows], placeholder(self.nodes)
        newcomers = counts.add(theirs, places, batch, position, firsts, nobody)
        self._counts.set(touched, **vars(theirs))
        keys = self.nodes.key[rows]
        for place in np.flatnonzero(newcomers & (keys != position + np.arange(len(rows)))).tolist():
            if len(kept := self.repeats(key := int(keys[place]))) < REPEATS:
                said = Said(key, batch.id[place], batch.text[place], int(batch.user[place]))
                self._repeats[key] = (*kept, said)
        return touched[_level(theirs.users) > before]

    def _reindex(self) -> None:
        self._row_of = {text: row for row, text in enumerate(self.nodes.wording.tolist())}
        self._build_index()

    def _build_index(self) -> None:
        centroids = self._cells.rows.centroid
        self.index = NeighbourIndex(centroids, self.vectors, self.nodes.cell, on_gpu=self._on_gpu)


def look_up(ascending: Indices, keys: Indices) -> Indices:
    """Each key's place among ascending ones, or `NO_NODE`."""
    if not len(ascending):
        return np.full(len(keys), NO_NODE)
    places = np.searchsorted(ascending, keys) % len(ascending)
    return np.where(ascending[places] == keys, places, NO_NODE)


def _level(users: Indices) -> Indices:
    """One more each time that the users have grown by about a half."""
    return (2 * np.log2(np.maximum(users, 1))).astype(np.int64)
