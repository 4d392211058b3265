"""The engine: embedded utterances in, changes to a space and events out."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from graphire_stream.contracts.events import Event
from graphire_stream.discovery import activity, candidates, cliques, eviction, opposites, screens
from graphire_stream.discovery.arrivals import Arrival
from graphire_stream.discovery.assignment import NOWHERE, Assignment, assign
from graphire_stream.discovery.budget import step_size
from graphire_stream.discovery.candidates import Candidate
from graphire_stream.discovery.clock import DAY
from graphire_stream.discovery.evidence.examiner import Examiner
from graphire_stream.discovery.evidence.measures import RECENT
from graphire_stream.discovery.intents import NovelIntents
from graphire_stream.discovery.judge import Judge, confidence
from graphire_stream.discovery.space import Lane, Space
from graphire_stream.model.arrays import Floats, Indices, Vectors, in_parts
from graphire_stream.model.bundle import Bundle
from graphire_stream.model.novelty import Verdict
from graphire_stream.model.scale import Scale

REVISITS = 2
"""Older nodes that are assigned afresh, in turn, for each utterance that arrives."""

REJUDGED_AT = 0.35
"""An announced intent is ranked and judged again when this share of its wordings is new."""


class Engine:
    """Steps by utterance count and event time, so how the input was batched makes no difference."""

    def __init__(
        self,
        space: Space,
        bundle: Bundle,
        judge: Judge,
        ignore: Sequence[str] = (),
        capacity: int = eviction.CAPACITY,
        effort: float = 1.0,
    ) -> None:
        """`effort` scales the mining budget."""
        self._effort = effort
        if space.known.fingerprint != bundle.known.fingerprint:
            space.replace_known(bundle.known, bundle.scale.floor)
        self.space, self.bundle, self._judge, self._capacity = space, bundle, judge, capacity
        self.intents = NovelIntents(space, bundle.pair_head)
        self._ignores = screens.ignore_rules(ignore)
        self._graph, self._centres = space.graph, space.centres
        self._opposites = opposites.Opposites(space)
        self._examiner = Examiner(space, bundle)

    def ingest(
        self, arrivals: Iterable[Arrival], vectors: Vectors, lane: Lane = Lane.LIVE
    ) -> list[Event]:
        events: list[Event] = []
        space, pending = self.space, self.space.pending[lane]
        for arrival, vector in zip(arrivals, vectors, strict=True):
            if arrival.text and self._ignores(arrival.text):
                arrival = arrival._replace(request=0)
            arrival = space.conversations.place(arrival, space.position + len(pending))
            if arrival.is_chatter:
                space.chatter += 1
                continue
            since = pending[0][0].time if pending else None
            if since and arrival.time and arrival.time - since > DAY:
                events += self._step(lane)
            pending.append((arrival, vector))
            if len(pending) >= step_size(space.position):
                events += self._step(lane)
        return events

    def tick(self) -> list[Event]:
        """Take a step with what is pending, as when traffic pauses."""
        return [event for lane in Lane if self.space.pending[lane] for event in self._step(lane)]

    def sweep(self, lane: Lane = Lane.LIVE) -> list[Event]:
        """Step, then look once more at the whole graph, as when a file or a backfill ends."""
        events, graph = self.tick(), self._graph
        if seeds := self.space.budget.spend_on_sweep():
            scale = self.scale()
            for rows in in_parts(np.arange(len(graph))):
                self._centres.assign(rows, scale.floor)
            for rows in in_parts(np.arange(len(graph))):
                cliques.mark_affected(graph, self._centres, rows, scale)
            events += self._discover(seeds, scale, lane)
        return events

    def _step(self, lane: Lane) -> Iterator[Event]:
        start, position = len(self._graph), self.space.position
        arrivals, rows, crowded = self._link(lane)
        new, scale = np.arange(start, len(self._graph)), self.scale()
        self._centres.assign(np.union1d(new, self._revisited(position)), scale.floor)
        yield from self.intents.follow(self._hear(rows, arrivals, scale), lane)
        cliques.mark_affected(self._graph, self._centres, np.union1d(new, crowded), scale)
        self.space.budget.earn(self._effort * len(arrivals), position)
        yield from self._discover(self.space.budget.spend(), scale, lane)
        for opposite in self._opposites.among(new):
            yield from self._announce(opposite, opposites.P_NEW, scale, lane)
        yield from self._rejudge(new, scale, lane)
        eviction.make_room(self.space, scale, self._capacity)

    def _link(self, lane: Lane) -> tuple[list[Arrival], Indices, Indices]:
        """Take a lane's pending arrivals into the graph. Return them, and what `link` does."""
        space, position = self.space, self.space.position
        stamped, vectors = zip(*space.pending[lane], strict=True)
        space.pending[lane].clear()
        arrivals = space.clocks[lane].advance(stamped, may_rewind=lane == Lane.BACKFILL)
        head, alike = self.bundle.pair_head, self.bundle.scale.alike
        return arrivals, *self._graph.link(arrivals, np.array(vectors), position, head, alike)

    def _revisited(self, since: int) -> Indices:
        return np.arange(since * REVISITS, self.space.position * REVISITS) % len(self._graph)

    def _discover(self, seeds: int, scale: Scale, lane: Lane) -> Iterator[Event]:
        """Mine around this many seeds, judge each candidate, and announce the new ones."""
        if not seeds:
            return
        self._examiner.survey(scale)
        for candidate in self._mine(seeds, scale):
            p_new = float(self._weigh(candidate)[Verdict.NEW])
            self._graph.nodes["p_new"][candidate.members] = p_new
            if self._judge.is_new(candidate, p_new, self.space):
                yield from self._announce(candidate, p_new, scale, lane)

    def _announce(self, found: Candidate, p_new: float, scale: Scale, lane: Lane) -> list[Event]:
        return self.intents.announce(found.members, confidence(p_new), scale.reach, lane)

    def _hear(self, rows: Indices, arrivals: Sequence[Arrival], scale: Scale) -> Indices:
        """Record the novel intents' arrivals. Count them, less doubtful ones and users' repeats."""
        numbers = self._graph.nodes["intent"][rows] - self._centres.known
        novel = np.flatnonzero(numbers >= 0)
        times = np.array([arrivals[place].time for place in novel.tolist()], np.float64)
        activity.record(self.space.ledger["activity"], numbers[novel], times, 1)
        sure = novel[self._centres.fit(rows[novel]) >= scale.reach].tolist()
        voices = {(numbers[place], arrivals[place].user or -place): place for place in sure}
        return self.space.per_novel(rows[list(voices.values())])

    def _mine(self, seeds: int, scale: Scale) -> Iterator[Candidate]:
        graph = self._graph
        for clique in cliques.mine(graph, seeds):
            if candidate := candidates.grow(graph, self._centres, clique, scale):
                graph.nodes["priority"][candidate.members] = 0
                if candidate.is_crowd or not screens.has_no_topic(graph, candidate.members):
                    yield candidate
                else:
                    graph.nodes["p_new"][candidate.members] = 0  # or it would use up the budget

    def _weigh(self, candidate: Candidate) -> Floats:
        return self._judge.weigh(candidate, self._examiner.examine(candidate))

    def _rejudge(self, new: Indices, scale: Scale, lane: Lane) -> Iterator[Event]:
        centres, growth = self._centres, self.space.ledger["wordings_since_judged"]
        growth += self.space.per_novel(new)
        due = growth >= np.maximum(4, REJUDGED_AT * centres.counts[centres.known :])
        growth[due] = 0
        for intent in (centres.known + np.flatnonzero(due)).tolist():
            self.intents.refresh(intent - centres.known)
            if (rival := centres.nearest_novel(centres.vectors[intent], but=intent)) is None:
                continue
            older, younger = sorted((intent - centres.known, rival - centres.known))
            if not (self.intents[older].status.is_open and self.intents[younger].status.is_open):
                continue
            self._examiner.survey(scale)
            candidate = candidates.reconsider(self._graph, centres, intent)
            if candidate and self._judge.is_repeat(self._weigh(candidate)):
                yield self.intents.merge(older, younger, lane)

    def scale(self) -> Scale:
        """The known intents' scale. Without any, the bundle's, fitted to the traffic's breadth."""
        scale = self.bundle.scale
        if len(self.bundle.known) > 1 or len(self._graph) < 2:
            return scale
        mean = self._graph.vectors[-RECENT:].mean(axis=0)
        # One dominant topic must not shrink the scale until its own parts look like intents.
        return scale.with_background(max(1 - float(mean @ mean), 0.75 * scale.background))

    def assignments(self, arrivals: Sequence[Arrival], vectors: Vectors) -> list[Assignment]:
        """Where these utterances belong now. They have been through the gate, and placed."""
        barred = self._opposites.contradicted([arrival.text for arrival in arrivals])
        found = assign(self.intents, self.bundle, self.scale(), arrivals, vectors, barred)
        return [
            NOWHERE if arrival.text and self._ignores(arrival.text) else given
            for arrival, given in zip(arrivals, found, strict=True)
        ]
