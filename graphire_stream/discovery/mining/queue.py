"""The nodes whose neighbourhoods wait to be mined, most promising first."""

import heapq
from enum import IntEnum

import numpy as np

from graphire_stream import tuning
from graphire_stream.columnar.catalogue import Catalogue
from graphire_stream.columnar.columns import Columns, column
from graphire_stream.discovery.graph.graph import Graph
from graphire_stream.discovery.graph.nodes import NO_NODE
from graphire_stream.discovery.mining.centres import Centres
from graphire_stream.model.arrays import Floats, Indices, Mask
from graphire_stream.model.scale import Scale

CLOSEST = 4
"""The neighbours that speak for a node when its priority is worked out."""


class Hold(IntEnum):
    """Why a candidate raised no alert."""

    NONE = 0
    FEW = 1
    UNSURE = 2
    LIKE_KNOWN = 3
    LIKE_ANNOUNCED = 4
    NOISE = 5
    NO_TOPIC = 6
    SCREENED = 7


class Prospects(Columns):
    priority = column(np.float32)  # above zero while the node waits

    # Of the latest candidate that held it
    p_new = column(np.float32, tuning.UNJUDGED)
    candidate = column(np.int64)  # a serial number, from one
    size = column(np.int32)
    hold = column(np.uint8, Hold.NONE)


class MiningQueue:
    def __init__(self, catalogue: Catalogue, graph: Graph, centres: Centres) -> None:
        self._graph, self._centres = graph, centres
        self._table = catalogue.table("queue", Prospects)
        self._candidates = int(self._table.rows.candidate.max(initial=0))
        self._rebuild()

    @property
    def prospects(self) -> Prospects:
        return self._table.rows

    @property
    def p_new(self) -> Floats:
        return self._table.rows.p_new

    def grow(self) -> None:
        """Take in the graph's new nodes, which do not wait yet."""
        self._table.extend(Prospects(len(self._graph) - len(self._table)))

    def keep(self, kept: Mask) -> None:
        self._table.keep(kept)
        self._rebuild()

    def push(self, rows: Indices, scale: Scale) -> None:
        """First comes a close-knit group of likely requests that fits no intent, unless it has
        been judged before and found nothing like new.

        Each further user of a node's wording takes the place of one neighbour.
        """
        counts, vectors = self._graph.counts, self._graph.vectors
        repeated = np.arange(CLOSEST, 0, -1) < counts.users[rows, None]
        closest = self._graph.nodes.edges[rows, :CLOSEST]
        edges = np.where(repeated, rows[:, None], closest).astype(np.int64)
        linked = (edges != NO_NODE).all(axis=1)
        rows, edges = rows[linked], edges[linked]
        group: Indices = np.column_stack([rows, edges])
        misfit = 1 - np.maximum(self._centres.fit(group), scale.floor).mean(axis=1)
        apart = 1 - np.einsum("ni,nki->nk", vectors[rows], vectors[edges]).mean(axis=1)
        priority = misfit / (np.maximum(apart, 0) + scale.spread / 2) ** tuning.DENSITY_WEIGHT
        priority *= counts.request[group].mean(axis=1)
        priority *= self.p_new[group].mean(axis=1) ** tuning.P_NEW_WEIGHT
        self._table.set(rows, priority=np.maximum(priority, 1e-6))
        for entry in self._entries(rows):
            heapq.heappush(self._heap, entry)
        if len(self._heap) > 2 * len(self._table):
            self._rebuild()

    def pop(self) -> int | None:
        while self._heap:
            negated, row = heapq.heappop(self._heap)
            if self._table.rows.priority[row] == -negated:  # Otherwise the entry is out of date.
                self._table.set(np.array([row]), priority=0)
                return row
        return None

    def settle(self, rows: Indices, p_new: float, hold: Hold) -> None:
        """These nodes have been judged as part of a candidate, and need not wait any more."""
        self._candidates += 1
        self._table.set(
            rows, priority=0, p_new=p_new, candidate=self._candidates, size=len(rows), hold=hold
        )

    def _rebuild(self) -> None:
        self._heap = self._entries(np.flatnonzero(self._table.rows.priority))
        heapq.heapify(self._heap)

    def _entries(self, rows: Indices) -> list[tuple[float, int]]:
        return list(zip((-self._table.rows.priority[rows]).tolist(), rows.tolist(), strict=True))
