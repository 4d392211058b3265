"""The novel intents of one space: their births, merges and splits, and the events that tell."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from typing import Any

import numpy as np

from graphire_stream.contracts.events import (
    Event,
    EventType,
    Example,
    NearestKnown,
    NovelIntent,
    Status,
    short_hash,
)
from graphire_stream.discovery import activity, trends
from graphire_stream.discovery.candidates import MIN_WORDINGS
from graphire_stream.discovery.intent_rank import keywords, rank
from graphire_stream.discovery.space import LEDGER, Dossier, Lane, Moment, Space
from graphire_stream.model.arrays import Indices, unit
from graphire_stream.model.pair_head import PairHead

FIRST_EXAMPLES, EXAMPLES = 5, 7
"""An alert quotes fewer than later events do, since a young intent has few sure members."""

RANKED = 48
"""The most central members, among which IntentRank chooses."""

CORE_SHARE = 0.75
REMEMBERED = 64
"""Events, and quoted texts, that a dossier holds."""

SPLIT_SHARE = 0.5
"""A new intent that takes more than this share of its members from an announced one is a split."""


class NovelIntents:
    """Novel intents are numbered from zero here. In `Centres` they follow the known ones."""

    def __init__(self, space: Space, pair_head: PairHead) -> None:
        self.space, self._pair_head = space, pair_head
        self._graph, self._centres, self._known = space.graph, space.centres, len(space.known)

    def __getitem__(self, number: int) -> NovelIntent:
        return self.space.dossiers[number].intent

    def __iter__(self) -> Iterator[NovelIntent]:
        return (dossier.intent for dossier in self.space.dossiers)

    def announce(
        self, members: Indices, confidence: float, reach: float, lane: Lane
    ) -> list[Event]:
        """Found an intent on a candidate's members, which come most central first."""
        space, nodes = self.space, self._graph.nodes
        origins = space.per_novel(members)
        is_split = origins.max(initial=0) > SPLIT_SHARE * len(members)
        parent = int(origins.argmax()) if is_split else None
        number = self._centres.found(members) - self._known
        if parent is not None:
            self._reanchor(parent)
        self._centres.attract(self._known + number, reach)
        self._open_ledger(number, members, lane)
        intent = NovelIntent(
            intent_id=self._new_id(members),
            size=0,
            confidence=round(confidence, 3),
            first_seen=_datetime(nodes["time"][members].min()),
            split_from=None if parent is None else self[parent].intent_id,
            **self._portrait(number, members),
        )
        space.dossiers.append(Dossier(intent=intent))
        events = [self.emit(number, EventType.DISCOVERED, lane, members)]
        if parent is not None and self[parent].status.is_open:
            events.append(self.emit(parent, EventType.SPLIT, lane))
        return events

    def merge(self, older: int, younger: int, lane: Lane) -> Event:
        """Make two intents one. The older id survives, and the other becomes its alias."""
        kept, gone, ledger = self[older], self.current(younger), self.space.ledger
        self._centres.merge(self._known + younger, self._known + older)
        self.transfer_counts(younger, older, +1)
        for either in Lane:
            trends.absorb(ledger["trends"][older, either], ledger["trends"][younger, either])
        self.update(younger, size=gone.size, status=Status.MERGED, merged_into=kept.intent_id)
        self.update(
            older,
            aliases=[*kept.aliases, gone.intent_id, *gone.aliases],
            first_seen=min(kept.first_seen, gone.first_seen),
        )
        return self.emit(older, EventType.MERGED, lane)

    def transfer_counts(self, source: int, target: int, sign: int) -> None:
        """Add one intent's past to another's, or take it away again."""
        ledger = self.space.ledger
        for counter in ("retired", "reported_size"):
            ledger[counter][target] += sign * ledger[counter][source]
        times, counts = activity.series(ledger["activity"][source])
        activity.record(ledger["activity"], np.full(len(times), target), 1.0 * times, sign * counts)

    def follow(self, heard: Indices, lane: Lane) -> Iterator[Event]:
        """Take how often each intent was heard in one step, and report what has become of it."""
        ledger, sizes = self.space.ledger, self.space.sizes()
        surged, faded, reached = trends.follow(
            ledger["trends"][:, lane], heard, self.space.clocks[lane]
        )
        if lane == Lane.LIVE:
            surged |= reached  # An intent that was found in history has now been heard live.
        else:
            faded &= ledger["trends"]["history_span"][:, Lane.LIVE] == 0
        grew = sizes >= 2 * ledger["reported_size"]
        ledger["reported_size"][grew] = sizes[grew]
        for number in np.flatnonzero(heard).tolist():
            if sizes[number] >= (self.space.dossiers[number].silent_until or np.inf):
                self.revise(number, silent_until=None)
                self.update(number, status=Status.ACTIVE)
                surged[number] = True
        changes = {EventType.GREW: grew, EventType.SURGED: surged, EventType.FADED: faded}
        for kind, happened in changes.items():
            for number in np.flatnonzero(happened).tolist():
                if self[number].status.is_open:
                    yield self.emit(number, kind, lane)

    def members(self, number: int) -> Indices:
        """An intent's nodes, most central first."""
        rows = self._centres.members(self._known + number)
        return rows[np.argsort(-self._centres.fit(rows), kind="stable")]

    def core(self, number: int) -> Indices:
        """Its members less the fringe, which is where the wrong ones are."""
        rows = self.members(number)
        return rows[: max(EXAMPLES, round(CORE_SHARE * len(rows)))]

    def current(self, number: int, core: Indices | None = None) -> NovelIntent:
        """An intent with its size, status and ranking brought up to date."""
        stored, entry = self[number], self.space.ledger[number]
        if stored.status == Status.MERGED:
            return stored
        nodes, rows = self._graph.nodes, self._centres.members(self._known + number)
        changes: dict[str, Any] = {"size": int(nodes["count"][rows].sum() + entry["retired"])}
        if stored.status.is_open:
            live, history = entry["trends"]
            faded = (live if live["history_span"] else history)["faded"]
            changes["status"] = Status.FADED if faded else Status.ACTIVE
        core = self.core(number) if core is None else core
        if np.clip(nodes["users"][core], 1, None).sum() >= MIN_WORDINGS:
            changes |= self._portrait(number, core)
            changes["first_seen"] = min(stored.first_seen, _datetime(nodes["time"][core].min()))
        return stored.model_copy(update=changes)

    def refresh(self, number: int, core: Indices | None = None) -> list[int]:
        """Rank an intent's members again and keep the result. Return its examples' nodes."""
        intent, graph = self.current(number, core), self._graph
        texts = [example.text for example in intent.examples]
        rows = graph.find(texts)
        quoted = {
            text: user
            for _, text, user in graph.examples(np.array(rows, int), REMEMBERED)
            if text in texts
        }
        quoted |= self.space.dossiers[number].quoted
        self.revise(number, intent=intent, quoted=dict(islice(quoted.items(), REMEMBERED)))
        return rows

    def emit(self, number: int, kind: EventType, lane: Lane, core: Indices | None = None) -> Event:
        rows = self.refresh(number, core)
        self.update(number, revision=self[number].revision + 1, backfill=lane == Lane.BACKFILL)
        now = self.space.clocks[lane].now or max(clock.now for clock in self.space.clocks)
        intent, time = self[number], _datetime(self._graph.nodes["time"][rows].max(initial=now))
        moment = Moment(type=kind, time=time, size=intent.size, status=intent.status)
        self.revise(
            number, timeline=[*self.space.dossiers[number].timeline[1 - REMEMBERED :], moment]
        )
        return Event.about(intent, kind, self.space.name, time)

    def update(self, number: int, **changes: Any) -> None:
        self.revise(number, intent=self[number].model_copy(update=changes))

    def revise(self, number: int, **changes: Any) -> None:
        self.space.dossiers[number] = self.space.dossiers[number].model_copy(update=changes)

    def _portrait(self, number: int, core: Indices) -> dict[str, Any]:
        ranked = rank(self._graph, core[:RANKED], self._pair_head)
        is_first = number == len(self.space.dossiers) or not self[number].revision
        best = ranked[: FIRST_EXAMPLES if is_first else EXAMPLES]
        quotes = self._graph.examples(best, FIRST_EXAMPLES)
        return {
            "label": quotes[0][1],
            "examples": [Example(id=key, text=text) for key, text, _ in quotes],
            "keywords": keywords(self._graph, ranked),
            "nearest_known": next(iter(self.nearest_known(number, 1)), None),
        }

    def nearest_known(self, number: int, count: int) -> list[NearestKnown]:
        centres = self._centres.vectors
        cosines = centres[: self._known] @ centres[self._known + number]
        return [
            NearestKnown(intent=self.space.known.names[i], similarity=round(float(cosines[i]), 3))
            for i in np.argsort(-cosines, kind="stable")[:count]
        ]

    def _open_ledger(self, number: int, founders: Indices, lane: Lane) -> None:
        space, nodes, clock = self.space, self._graph.nodes, self.space.clocks[lane]
        space.ledger = ledger = np.concatenate([space.ledger, np.zeros(1, LEDGER)])
        # An early stray would make the intent seem rare until now, and its next lap a surge.
        span = min(2 * int(space.position - np.median(nodes["first"][founders])), clock.position)
        trends.start(ledger["trends"][:, lane], number, nodes["count"][founders].sum(), span, clock)
        rows = self.members(number)
        times, counts = nodes["time"][rows], nodes["count"][rows]
        activity.record(ledger["activity"], np.full(len(rows), number), times, counts)
        ledger["reported_size"][number] = max(counts.sum(), len(founders))

    def _reanchor(self, number: int) -> None:
        """Move an intent's anchor to the members that a split has left it."""
        if len(rows := self.members(number)) >= MIN_WORDINGS:
            intent = self._known + number
            weight = np.linalg.norm(self._centres.anchors[intent])
            self._centres.anchor(intent, weight * unit(self._graph.vectors[rows].sum(axis=0)))

    def _new_id(self, members: Indices) -> str:
        """Hash the space and the founding utterance. It may have founded an intent before."""
        taken = {intent.intent_id for intent in self}
        intent_id = short_hash(self.space.name, self._graph.quotes[members[0]][1])
        while intent_id in taken:
            intent_id = short_hash(intent_id)
        return intent_id


def _datetime(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
