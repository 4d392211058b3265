"""What the graph knows of each node, in columns that grow as nodes arrive."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphire_stream.discovery import wording
from graphire_stream.discovery.arrivals import ANYONE, FALLBACK, NO_PREDICTION, Arrival
from graphire_stream.model.arrays import Floats, Indices, Mask, in_parts

DEGREE = 12
"""Edges from a node. Uncapped, nearly all traffic is one component with millions of cliques."""

UNASSIGNED = NO_EDGE = -1

UNJUDGED = 0.15
"""`p_new` for a node that has been in no candidate: about the share of candidates that are new."""

OPENING, PREVIOUS = range(2)
"""The fields of a `Place`."""

LATEST_USERS = 4
"""A user among a node's latest is not counted again, so bots that take turns make no crowd."""

BURST_SPAN = 200
"""Utterances, over which a node's `burst` falls to 1/e."""

NODE = np.dtype(
    [
        ("intent", "<i4"),
        ("count", "<i8"),  # utterances with this wording
        ("first", "<i8"),  # the stream's position at the first of them
        ("last", "<i8"),  # and at the latest
        ("burst", "<f4"),  # the count, with each utterance fading, as of `last`
        ("time", "<f8"),  # of the earliest
        ("user", "<i8"),  # of the first
        ("shared", "?"),  # whether somebody else has said it too
        ("users", "<i4"),  # how many named users have
        ("latest_users", "<i8", LATEST_USERS),
        ("prediction", "<i8"),  # the assistant's, for the first
        ("predicted", "<i4"),  # utterances that came with a prediction
        ("fallbacks", "<i4"),  # and those for which it was the fallback
        ("placed", "<i4"),  # utterances that came in a conversation
        ("places", "<f4", 2),  # the sums of their `Place`s
        ("priority", "<f4"),  # above zero while the node's neighbourhood waits to be mined
        ("p_new", "<f4"),  # how likely the latest candidate that held it was to be new
        ("request", "<f4"),  # the mean probability that its utterances ask for something
        ("cell", "<i4"),
        ("edges", "<i4", DEGREE),  # nearest first
        ("stems", "<u2", wording.STEMS),
    ]
)
Rows = NDArray[np.void]

SETTLED = ("first", "prediction", "edges", "stems")
"""The columns that change only when the graph starts a new generation."""


def describe(arrivals: Sequence[Arrival], wordings: Sequence[str]) -> Rows:
    """New nodes, on which no utterance has been counted yet."""
    rows = np.zeros(len(arrivals), NODE)
    rows["intent"], rows["p_new"] = UNASSIGNED, UNJUDGED
    rows["time"] = [arrival.time for arrival in arrivals]
    rows["user"] = [arrival.user for arrival in arrivals]
    rows["prediction"] = [arrival.prediction for arrival in arrivals]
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

    def count(self, rows: Indices, arrivals: Sequence[Arrival], position: int) -> list[int]:
        """Count each arrival on its node. Return the places of those that bring it a new user."""
        positions, touched = position + np.arange(len(rows)), np.unique(rows)
        before = self["last"][touched]
        self["request"][touched] *= self["count"][touched]
        np.add.at(self["request"], rows, np.array([a.request for a in arrivals], np.float32))
        np.add.at(self["count"], rows, 1)
        self["request"][touched] /= self["count"][touched]
        np.maximum.at(self["last"], rows, positions)
        self["burst"][touched] *= np.exp((before - self["last"][touched]) / BURST_SPAN)
        np.add.at(self["burst"], rows, np.exp((positions - self["last"][rows]) / BURST_SPAN))
        np.minimum.at(self["time"], rows, np.array([a.time for a in arrivals], np.float64))

        predictions = np.array([arrival.prediction for arrival in arrivals])
        np.add.at(self["predicted"], rows[predictions != NO_PREDICTION], 1)
        np.add.at(self["fallbacks"], rows[predictions == FALLBACK], 1)

        placed = rows[[arrival.place is not None for arrival in arrivals]]
        places = np.array([a.place for a in arrivals if a.place], np.float32).reshape(-1, 2)
        np.add.at(self["placed"], placed, 1)
        np.add.at(self["places"], placed, places)
        return self._count_users(rows, [arrival.user for arrival in arrivals])

    def bursts(self, rows: Indices, position: int) -> Floats:
        faded: Floats = self["burst"][rows] * np.exp((self["last"][rows] - position) / BURST_SPAN)
        return faded

    def _count_users(self, rows: Indices, users: list[int]) -> list[int]:
        self["shared"][rows[self["user"][rows] != users]] = True
        latest, newcomers = self["latest_users"], []
        for place, (row, user) in enumerate(zip(rows.tolist(), users, strict=True)):
            if user != ANYONE:
                others = [other for other in latest[row].tolist() if other != user]
                if len(others) == LATEST_USERS:
                    newcomers.append(place)
                latest[row] = [user, *others[: LATEST_USERS - 1]]
        np.add.at(self["users"], rows[newcomers], 1)
        return newcomers
