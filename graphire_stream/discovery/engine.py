"""The engine: embedded utterances in, changes to a space and events out."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from graphire_stream.contracts.events import Event
from graphire_stream.discovery import activity, candidates, cliques, eviction, screens
from graphire_stream.discovery.arrivals import Arrival
from graphire_stream.discovery.assignment import NOWHERE, Assignment, assign
from graphire_stream.discovery.candidates import Candidate
from graphire_stream.discovery.clock import DAY
from graphire_stream.discovery.evidence.examiner import RECENT, Examiner
from graphire_stream.discovery.intents import NovelIntents
from graphire_stream.discovery.judge import Judge, confidence
from graphire_stream.discovery.space import Lane, Space
from graphire_stream.discovery.wording import is_turn, wording
from graphire_stream.model.arrays import Floats, Indices, Vectors
from graphire_stream.model.bundle import Bundle
from graphire_stream.model.novelty import Verdict
from graphire_stream.model.scale import Scale

SMALLEST_STEP, LARGEST_STEP = 16, 256
STEP_SHARE = 0.015
"""A step is this share of the stream so far: early ones are prompt, and later ones are cheap."""

SEEDS_PER_STEP = 8
"""The mining budget. Affected nodes beyond it are carried over to later steps."""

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
    ) -> None:
        if space.known.fingerprint != bundle.known.fingerprint:
            space.replace_known(bundle.known, bundle.scale.floor)
        self.space, self.bundle, self._judge, self._capacity = space, bundle, judge, capacity
        self.intents = NovelIntents(space, bundle.pair_head)
        self._ignores = screens.ignore_rules(ignore)
        self._graph, self._centres = space.graph, space.centres
        self._examiner = Examiner(space, tuned=bundle.tuned)

    def ingest(
        self, arrivals: Iterable[Arrival], vectors: Vectors, lane: Lane = Lane.LIVE
    ) -> list[Event]:
        events: list[Event] = []
        pending = self.space.pending[lane]
        for arrival, vector in zip(arrivals, vectors, strict=True):
            if self._ignores(arrival.text):
                continue
            since = pending[0][0].time if pending else None
            if since and arrival.time and arrival.time - since > DAY:
                events += self._step(lane)
            pending.append((arrival, vector))
            if len(pending) >= SMALLEST_STEP and len(pending) >= self._step_size():
                events += self._step(lane)
        return events

    def tick(self) -> list[Event]:
        """Take a step with what is pending, as when traffic pauses or a file ends."""
        return [event for lane in Lane if self.space.pending[lane] for event in self._step(lane)]

    def _step(self, lane: Lane) -> Iterator[Event]:
        start, position = len(self._graph), self.space.position
        arrivals, rows = self._link(lane)
        new, scale = np.arange(start, len(self._graph)), self.scale()
        self._centres.assign(np.union1d(new, self._revisited(position)), scale.floor)
        yield from self.intents.follow(self._hear(rows, arrivals, scale), lane)
        cliques.mark_affected(self._graph, self._centres, new, scale)
        self._examiner.begin_step(scale)
        for candidate in self._mine(min(SEEDS_PER_STEP, len(arrivals) // 4 + 1), scale):
            yield from self._announce_if_new(candidate, scale, lane)
        yield from self._rejudge(new, lane)
        eviction.make_room(self.space, scale, self._capacity)

    def _link(self, lane: Lane) -> tuple[list[Arrival], Indices]:
        """Take a lane's pending arrivals into the graph. Return them, and the node of each."""
        space, position = self.space, self.space.position
        stamped, vectors = zip(*space.pending[lane], strict=True)
        space.pending[lane].clear()
        arrivals = space.clocks[lane].advance(stamped, may_rewind=lane == Lane.BACKFILL)
        head, alike = self.bundle.pair_head, self.bundle.scale.alike
        return arrivals, self._graph.link(arrivals, np.array(vectors), position, head, alike)

    def _revisited(self, since: int) -> Indices:
        return np.arange(since * REVISITS, self.space.position * REVISITS) % len(self._graph)

    def _announce_if_new(self, candidate: Candidate, scale: Scale, lane: Lane) -> list[Event]:
        verdicts = self._weigh(candidate)
        self._graph.nodes["hope"][candidate.members] = verdicts[Verdict.NEW]
        if not self._judge.is_new(candidate, verdicts, self.space):
            return []
        return self.intents.announce(candidate.members, confidence(verdicts), scale.reach, lane)

    def _step_size(self) -> float:
        return min(STEP_SHARE * self.space.position, LARGEST_STEP)

    def _hear(self, rows: Indices, arrivals: Sequence[Arrival], scale: Scale) -> Indices:
        """Record the novel intents' arrivals. Count them, less doubtful ones and users' repeats."""
        numbers = self._graph.nodes["intent"][rows] - self._centres.known
        novel = np.flatnonzero(numbers >= 0)
        times = np.array([arrivals[place].time for place in novel.tolist()], np.float64)
        activity.record(self.space.ledger["activity"], numbers[novel], times, 1)
        sure = novel[self._centres.fit(rows[novel]) >= scale.reach].tolist()
        voices = {(numbers[place], arrivals[place].user or -place): place for place in sure}
        return self.space.per_novel(rows[list(voices.values())])

    def _mine(self, budget: int, scale: Scale) -> Iterator[Candidate]:
        graph = self._graph
        for clique in cliques.mine(graph, budget):
            if candidate := candidates.grow(graph, self._centres, clique, scale):
                graph.nodes["promise"][candidate.members] = 0
                if screens.asks_for_nothing(graph, candidate.members):
                    graph.nodes["hope"][candidate.members] = 0  # or turns would use up the budget
                else:
                    yield candidate

    def _weigh(self, candidate: Candidate) -> Floats:
        return self._judge.weigh(candidate, self._examiner.examine(candidate))

    def _rejudge(self, new: Indices, lane: Lane) -> Iterator[Event]:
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

    def assignments(self, texts: Sequence[str], vectors: Vectors) -> list[Assignment]:
        """Where these utterances belong now."""
        found = zip(texts, assign(self.intents, vectors, self.scale().floor), strict=True)
        return [
            NOWHERE
            if self._ignores(text) or (given.status == "novel" and is_turn(wording(text)))
            else given
            for text, given in found
        ]
