"""What the graph knows of each node, in columns that grow as nodes arrive."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphire_stream.discovery import wording
from graphire_stream.discovery.arrivals import Arrival
from graphire_stream.model.arrays import Indices, Mask, in_parts

DEGREE = 12
"""Edges from a node. Uncapped, nearly all traffic is one component with millions of cliques."""

UNASSIGNED = NO_EDGE = -1

UNJUDGED = 0.15
"""The hope for a node that has been in no candidate: about the share of candidates that are new."""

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
        ("hope", "<f4"),  # how likely the latest candidate that held it was to be new
        ("turn", "?"),
        ("cell", "<i4"),
        ("edges", "<i4", DEGREE),  # nearest first
        ("stems", "<u2", wording.STEMS),
    ]
)
Rows = NDArray[np.void]

SETTLED = ("first", "prediction", "turn", "edges", "stems")
"""The columns that change only when the graph starts a new generation."""


def describe(arrivals: Sequence[Arrival], wordings: Sequence[str]) -> Rows:
    rows = np.zeros(len(arrivals), NODE)
    rows["intent"], rows["hope"] = UNASSIGNED, UNJUDGED
    rows["time"] = [arrival.time for arrival in arrivals]
    rows["user"] = [arrival.user for arrival in arrivals]
    rows["prediction"] = [arrival.prediction for arrival in arrivals]
    rows["turn"] = [wording.is_turn(text) for text in wordings]
    rows["stems"] = wording.stems(wordings)
    return rows


class Column:
    """An array that can be appended to cheaply."""

    def __init__(self, values: NDArray[Any]) -> None:
        self.values = self._room = np.ascontiguousarray(values)

    def extend(self, more: NDArray[Any]) -> None:
        start, end = len(self.values), len(self.values) + len(more)
        if end > len(self._room):  # Room that is never written takes no memory.
            self._room = np.empty((end * 4, *more.shape[1:]), self.values.dtype)
            self._room[:start] = self.values
        self._room[start:end] = more
        self.values = self._room[:end]

    def keep(self, kept: Mask) -> None:
        """Close the gaps in place, since fresh memory is slow to touch."""
        end = 0
        for rows in in_parts(np.flatnonzero(kept)):
            self._room[end : end + len(rows)] = self._room[rows]
            end += len(rows)
        self.values = self._room[:end]


class Nodes:
    """Columns by name. Each is contiguous, since the engine scans them one at a time."""

    def __init__(self, rows: Rows) -> None:
        self._columns = {name: Column(rows[name].copy()) for name in NODE.names or ()}

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._columns[name].values

    def extend(self, rows: Rows) -> None:
        for name, column in self._columns.items():
            column.extend(rows[name])

    def rows(self, which: Indices | Mask | slice = slice(None)) -> Rows:
        rows = np.empty(len(self["intent"][which]), NODE)
        for name, column in self._columns.items():
            rows[name] = column.values[which]
        return rows
