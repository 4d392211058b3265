"""All that the engine remembers of one assistant or locale, and so all that state must keep."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from graphire_stream.contracts.events import EventType, NovelIntent, Status
from graphire_stream.discovery.activity import ACTIVITY
from graphire_stream.discovery.arrivals import Arrival
from graphire_stream.discovery.budget import Budget
from graphire_stream.discovery.centres import Centres
from graphire_stream.discovery.clock import Clock
from graphire_stream.discovery.conversations import Conversations
from graphire_stream.discovery.graph import Graph
from graphire_stream.discovery.nodes import UNASSIGNED
from graphire_stream.discovery.trends import TREND
from graphire_stream.model.arrays import Indices, Mask, Vectors
from graphire_stream.model.known import KnownIntents


class Lane(IntEnum):
    """Live traffic and backfill share one graph. Each has its own clock, steps and trends."""

    LIVE = 0
    BACKFILL = 1


LEDGER = np.dtype(
    [
        ("retired", "<i8"),  # utterances whose nodes have left the graph
        ("reported_size", "<i8"),
        ("wordings_since_judged", "<i8"),
        ("trends", TREND, len(Lane)),
        ("activity", ACTIVITY),
    ]
)
"""A novel intent's counters, which change with every step."""


class Precedent(BaseModel):
    """How an intent stood before a decision, so that the decision can be undone."""

    model_config = ConfigDict(frozen=True)

    status: Status
    name: str | None
    silent_until: int | None
    absorbed: str | None = None
    """The intent that the decision merged into this one, with its anchor below."""
    anchor: list[float] = []


class Moment(BaseModel):
    """An event, in brief."""

    model_config = ConfigDict(frozen=True)

    type: EventType
    time: datetime
    size: int
    status: Status


class Dossier(BaseModel):
    """A novel intent as last told to users, and what is kept about it behind the scenes."""

    model_config = ConfigDict(frozen=True)

    intent: NovelIntent
    quoted: dict[str, int] = {}
    """Who said each text that its latest events quote, so that it can be forgotten."""
    timeline: list[Moment] = []
    silent_until: int | None = None
    """The size at which a dismissed intent is reopened."""
    precedents: list[Precedent] = []


@dataclass
class Space:
    name: str
    known: KnownIntents
    graph: Graph
    centres: Centres
    dossiers: list[Dossier] = field(default_factory=list)
    ledger: NDArray[np.void] = field(default_factory=lambda: np.empty(0, LEDGER))
    clocks: list[Clock] = field(default_factory=lambda: [Clock() for _ in Lane])
    pending: list[list[tuple[Arrival, Vectors]]] = field(default_factory=lambda: [[] for _ in Lane])
    """Each lane's arrivals that do not yet fill a step."""
    conversations: Conversations = field(default_factory=Conversations)
    budget: Budget = field(default_factory=Budget)
    chatter: int = 0
    """Turns that the gate has stopped."""

    @classmethod
    def empty(cls, name: str, known: KnownIntents) -> Self:
        graph = Graph.empty(known.vectors.shape[1])
        return cls(name, known, graph, Centres(graph, known.sums, known.sums[:0]))

    @property
    def position(self) -> int:
        """Utterances so far, in both lanes, less chatter."""
        return sum(clock.position for clock in self.clocks)

    def per_novel(self, rows: Indices | slice, weights: Indices | None = None) -> Indices:
        """Count these nodes, or add up their weights, for each novel intent."""
        totals = np.bincount(self.graph.nodes["intent"][rows] + 1, weights, len(self.centres) + 1)
        return totals[self.centres.known + 1 :].astype(np.int64)

    def sizes(self) -> Indices:
        sizes = self.per_novel(slice(None), self.graph.nodes["count"])
        sizes += self.ledger["retired"]
        return sizes

    def drop(self, gone: Mask, *, still_counted: bool) -> None:
        """Take nodes out of the graph."""
        if still_counted:
            rows = np.flatnonzero(gone)
            self.ledger["retired"] += self.per_novel(rows, self.graph.nodes["count"][rows])
        self.graph.keep(~gone)
        self.centres.recount()

    def replace_known(self, known: KnownIntents, floor: float) -> None:
        """Adopt a changed list of known intents, and assign every node afresh."""
        self.graph.nodes["intent"][:] = UNASSIGNED
        self.centres = Centres(self.graph, known.sums, self.centres.anchors[len(self.known) :])
        self.known = known
        self.centres.assign(np.arange(len(self.graph)), floor)
