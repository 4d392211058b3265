"""The engine: embedded utterances in, changes to a space and events out."""

from collections.abc import Iterator

import numpy as np

from graphire_stream import tuning
from graphire_stream.contracts.commands import Create, Review
from graphire_stream.contracts.events import Event, EventType
from graphire_stream.contracts.settings import GRAPH_CAPACITY
from graphire_stream.discovery import retention
from graphire_stream.discovery.clock import Lane
from graphire_stream.discovery.intents.assignment import Assignment, assign
from graphire_stream.discovery.intents.coverage import fates_of
from graphire_stream.discovery.intents.covering import covered
from graphire_stream.discovery.intents.grounds import Origin
from graphire_stream.discovery.intents.lifecycle import Lifecycle
from graphire_stream.discovery.intents.recognition import recognise
from graphire_stream.discovery.intents.review import Reviewer
from graphire_stream.discovery.judging import screens
from graphire_stream.discovery.judging.examiner import Examiner
from graphire_stream.discovery.judging.judge import Judge, confidence
from graphire_stream.discovery.judging.statistics import RECENT
from graphire_stream.discovery.mining import candidates, cliques, opposites
from graphire_stream.discovery.mining.budget import next_step
from graphire_stream.discovery.mining.candidates import Candidate
from graphire_stream.discovery.mining.queue import Hold
from graphire_stream.discovery.space import Space
from graphire_stream.intake.batch import Batch
from graphire_stream.model.arrays import Floats, Indices, in_parts
from graphire_stream.model.bundle import Bundle, Embed
from graphire_stream.model.known import KnownIntents
from graphire_stream.model.novelty import Verdict
from graphire_stream.model.scale import Scale

RECOGNISED_AT_ONCE = 4096

FEWEST_UNJUDGED = 4
"""New wordings, before an announced intent is judged again."""


class Engine:
    """Steps by utterance count and event time, so how the input was batched makes no difference."""

    def __init__(
        self,
        space: Space,
        bundle: Bundle,
        judge: Judge,
        capacity: int = GRAPH_CAPACITY,
        effort: float = 1.0,
    ) -> None:
        """`effort` scales the mining budget."""
        if space.known.fingerprint != bundle.known.fingerprint:
            space.replace_known(
                bundle.known, space.centres.anchors[len(space.known) :], bundle.scale
            )
        self.space, self.bundle, self._judge = space, bundle, judge
        self._capacity, self._effort = capacity, effort
        self._graph, self._centres = space.graph, space.centres
        self.lifecycle = Lifecycle(space, bundle)
        self.lifecycle.namer.catch_up(bundle.scale)
        self._reviewer = Reviewer(self.lifecycle)
        self._opposites = opposites.Opposites(space)
        self._examiner = Examiner(space, bundle)
        self._recognise()

    def ingest(
        self, batch: Batch, lane: Lane = Lane.LIVE, embed: Embed | None = None
    ) -> list[Event]:
        """Take in a batch that is screened and embedded. Its last requests may wait for a step.

        `embed` is for the requests that their embedder took for late turns.
        """
        space, pending = self.space, self.space.pending[lane]
        batch = space.conversations.place(batch, space.position + len(pending))
        requests = batch[~batch.is_chatter]
        if requests.late.any():
            assert embed, "some requests have no vector"
            requests.vector[requests.late] = embed(requests.text[requests.late].tolist())
        waiting = Batch.concatenate([pending.rows, requests])
        self._count_chatter(batch, lane)
        # A step must see the chatter that came before it, and none that came after.
        chatter = space.progress.chatter + np.cumsum(np.append(0, batch.count * batch.is_chatter))
        before = np.append([space.progress.chatter] * len(pending), chatter[1:][~batch.is_chatter])
        events: list[Event] = []
        while (cut := next_step(waiting.time, space.position)) is not None:
            length, space.progress.chatter = cut.length, int(before[cut.last_seen])
            events += self._step(waiting[:length], lane)
            waiting, before = waiting[length:], before[length:]
        space.progress.chatter = int(chatter[-1])
        pending.replace(waiting[np.arange(len(waiting))])  # A copy, or it would hold all the rest.
        self._recognise()
        return events

    def tick(self) -> list[Event]:
        """Take a step with what is pending, as when traffic pauses."""
        events: list[Event] = []
        for lane, pending in zip(Lane, self.space.pending, strict=True):
            if len(pending):
                events += self._step(pending.rows, lane)
                pending.replace(Batch())
        self._recognise()
        return events

    def sweep(self, lane: Lane = Lane.LIVE) -> list[Event]:
        """Step, then look once more at the whole graph, as when a file or a backfill ends."""
        events, space = self.tick(), self.space
        if seeds := space.progress.budget.spend_on_sweep():
            scale, rows = self.scale(), np.arange(len(self._graph))
            space.assign(rows, scale)
            self._examiner.begin(scale)
            for part in in_parts(rows):
                space.queue.push(part, scale)
            events += self._discover(seeds, scale, lane)
            for number in space.intents.standing():
                self.lifecycle.refresh(number)
        return events

    def decide(self, command: Review | Create, time: float | None) -> list[Event]:
        if isinstance(command, Create):
            return self._reviewer.create(command, time)
        return self._reviewer.decide(command, self.scale(), time)

    def fold_covered(self, before: KnownIntents) -> list[Event]:
        """Bring the novel intents up to date with the known ones, which used to be these."""
        if before.fingerprint == self.bundle.known.fingerprint:
            return []
        for number in self.space.intents.novel:
            self.space.intents.update(number, nearest_known=self.lifecycle.nearest_known(number))
        reviews = list(covered(self.space, self.bundle, before))
        events = [event for review in reviews for event in self.decide(review, None)]
        self.lifecycle.namer.avoid_known()
        return events

    def assignments(self, batch: Batch, nodes: Indices) -> list[Assignment]:
        """Where these utterances belong now. They are screened, embedded and placed."""
        barred = self._opposites.contradicted(batch.stems)
        return assign(self.space, self.bundle, self.scale(), batch, nodes, barred)

    def scale(self) -> Scale:
        """The known intents' scale. Without any, the bundle's, fitted to the traffic's breadth."""
        scale = self.bundle.scale
        if len(self.bundle.known) > 1 or len(self._graph) < 2:
            return scale
        mean = self._graph.vectors[-RECENT:].mean(axis=0)
        # One dominant topic must not shrink the scale until its own parts look like intents.
        return scale.with_background(max(1 - float(mean @ mean), 0.75 * scale.background))

    def _step(self, batch: Batch, lane: Lane) -> Iterator[Event]:
        space, start, position = self.space, len(self._graph), self.space.position
        batch, rows, crowded = self._link(batch, lane)
        new, scale = np.arange(start, len(self._graph)), self.scale()
        revisited = np.arange(position * tuning.REVISITS, space.position * tuning.REVISITS)
        space.assign(np.union1d(rows, revisited % len(self._graph)), scale)
        self._examiner.begin(scale)
        yield from self.lifecycle.follow(rows, batch, lane)
        space.queue.push(np.union1d(new, crowded), scale)
        space.progress.budget.earn(self._effort * len(batch), position)
        yield from self._discover(space.progress.budget.spend(), scale, lane)
        for opposite in self._opposites.among(new):
            yield from self._announce(opposite, opposites.P_NEW, scale, lane, "opposite")
        yield from self._rejudge(new, lane)
        if len(self._graph) >= self._capacity:
            self._recognise()
            retention.make_room(space, scale, self._capacity)

    def _count_chatter(self, batch: Batch, lane: Lane) -> None:
        if (chatter := batch.is_chatter).any():
            times = self.space.progress.clocks[lane].believed(batch.time)
            self.space.coverage.count(
                fates_of(batch)[chatter], times[chatter], batch.count[chatter]
            )

    def _recognise(self) -> None:
        """Find the newest nodes' known intents. No step needs them, so many are done at once."""
        coverage, nodes = self.space.coverage, self._graph.nodes
        for start in range(len(coverage.recognised), len(nodes), RECOGNISED_AT_ONCE):
            new = nodes[start : start + RECOGNISED_AT_ONCE]
            coverage.extend(
                recognise(self.bundle, new.vector, self._opposites.contradicted(new.stems))
            )

    def _link(self, batch: Batch, lane: Lane) -> tuple[Batch, Indices, Indices]:
        """Take requests into the graph. Return them with believable times, and what `link` does."""
        position, clock = self.space.position, self.space.progress.clocks[lane]
        batch = batch.replace(time=clock.advance(batch.time, int(batch.count.sum())))
        head, alike = self.bundle.pair_head, self.bundle.scale.alike
        rows, crowded = self._graph.link(batch, position, head, alike)
        self.space.record_arrivals(rows, batch)
        return batch, rows, crowded

    def _discover(self, seeds: int, scale: Scale, lane: Lane) -> Iterator[Event]:
        """Mine around this many seeds, judge each candidate, and announce the new ones."""
        graph, queue = self._graph, self.space.queue
        for clique in cliques.mine(graph, queue, seeds):
            if not (candidate := candidates.grow(graph, self._centres, clique, scale)):
                continue
            if not candidate.is_crowd and screens.has_no_topic(graph, candidate.members):
                queue.settle(candidate.members, 0, Hold.NO_TOPIC)  # or it would use up the budget
                continue
            verdicts = self._weigh(candidate)
            if self._judge.is_new(candidate, p_new := float(verdicts[Verdict.NEW]), self.space):
                queue.settle(candidate.members, p_new, Hold.NONE)
                yield from self._announce(candidate, p_new, scale, lane, "mined")
            else:
                hold = self._judge.why_held(candidate, verdicts, self.space)
                queue.settle(candidate.members, p_new, hold)

    def _announce(
        self, found: Candidate, p_new: float, scale: Scale, lane: Lane, origin: Origin
    ) -> list[Event]:
        """What reviewers have put into an intent founds no other."""
        free = found.members[~self.space.membership.is_held(found.members)]
        if 2 * len(free) <= len(found.members):
            return []
        return self.lifecycle.announce(free, confidence(p_new), scale, lane, origin)

    def _weigh(self, candidate: Candidate) -> Floats:
        return self._judge.weigh(candidate, self._examiner.examine(candidate))

    def _rejudge(self, new: Indices, lane: Lane) -> Iterator[Event]:
        """Rank the intents that have grown again, and merge one that turns out to be its rival."""
        centres, intents, nearest = self._centres, self.space.intents, self._centres.nearest[new]
        enough = np.maximum(FEWEST_UNJUDGED, tuning.REJUDGED_AT * centres.counts)
        due = self.space.trends.due_for_judging(nearest[nearest >= centres.known], enough)
        for number in due.tolist():
            self.lifecycle.refresh_part(number)
            rival = centres.nearest_novel(centres.vectors[number], but=intents.parts(number))
            if rival is None:
                continue
            older, younger = sorted(intents.survivors[[number, rival]].tolist())
            pair = intents[older], intents[younger]
            if any(each.is_by_hand or not each.status.is_open for each in pair):
                continue
            candidate = candidates.reconsider(self._graph, centres, number)
            if candidate and self._judge.is_repeat(self._weigh(candidate)):
                self.lifecycle.merge(older, younger)
                yield self.lifecycle.emit(older, EventType.MERGED, lane)
