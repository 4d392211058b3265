"""Replay a scenario through the engine, and note what each candidate looked like and truly was."""

import zlib
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from graphire_stream.contracts.events import Event
from graphire_stream.discovery.arrivals import NO_PREDICTION, Arrival
from graphire_stream.discovery.candidates import Candidate
from graphire_stream.discovery.engine import Engine
from graphire_stream.discovery.eviction import CAPACITY
from graphire_stream.discovery.evidence.measures import Evidence
from graphire_stream.discovery.intent_rank import rank
from graphire_stream.discovery.intents import EXAMPLES, RANKED
from graphire_stream.discovery.judge import Judge
from graphire_stream.discovery.space import Space
from graphire_stream.model.arrays import Floats, Indices, Vectors
from graphire_stream.model.bundle import Bundle, Embed
from graphire_stream.model.cleaning import clean_text
from graphire_stream.model.novelty import Verdict
from graphire_stream.training.labels import Examples
from graphire_stream.training.scenarios import Line, Scenario
from graphire_stream.training.verdicts import judge_alert

START = 1_767_225_600.0
SPACING = 10.0
"""Utterance number n arrives 10 n seconds into 2026."""

HOLD_BACK_ONE_IN, HOLD_BACK_UNTIL = 3, 30
"""Some right alerts are withheld. Otherwise every plain case would be announced while small, and
the model would learn that a large candidate is seldom new."""

VERDICTS = {
    "hit": Verdict.NEW,
    "repeat": Verdict.ANNOUNCED,
    "known": Verdict.KNOWN,
    "junk": Verdict.NOISE,
    "noise": Verdict.NOISE,
}


@dataclass(frozen=True)
class Episode:
    """A scenario's traffic, embedded, and a bundle that knows its known intents."""

    bundle: Bundle
    traffic: list[Line]
    vectors: Vectors
    predictions: Indices | None = None
    capacity: int = CAPACITY

    @classmethod
    def of(cls, scenario: Scenario, bundle: Bundle, embed: Embed) -> Self:
        """The bundle is calibrated to the scenario's known intents, unless it has its own."""
        if scenario.known and not bundle.known:
            bundle = bundle.knowing(Examples.prepare(scenario.known).embed(embed))
        traffic = [line._replace(text=clean_text(line.text)) for line in scenario.traffic]
        return cls(bundle, traffic, embed([line.text for line in traffic]))

    def play(self, judge: Judge, space: Space | None = None) -> tuple[Engine, list[Event]]:
        """An utterance's id is its place in `traffic`."""
        space = space or Space.empty("episode", self.bundle.known)
        engine = Engine(space, self.bundle, judge, capacity=self.capacity)
        predictions = self.predictions
        if predictions is None:
            predictions = np.full(len(self.traffic), NO_PREDICTION)
        arrivals = (
            Arrival(str(n), line.text, START + n * SPACING, prediction=int(predictions[n]))
            for n, line in enumerate(self.traffic)
        )
        return engine, engine.ingest(arrivals, self.vectors) + engine.tick()


class Lesson(NamedTuple):
    evidence: Evidence
    verdict: Verdict
    intent: str
    """The true intent of the candidate's majority."""


class Teacher(Judge):
    """A judge that knows the truth, and writes it down for every candidate.

    It decides as the bundle's model does, so the lessons are about the situations that the model's
    own mistakes lead to. Before there is a model, it decides by the truth.
    """

    def __init__(self, episode: Episode, bar: float, *, by_truth: bool) -> None:
        super().__init__(episode.bundle, sensitivity=0.5)
        self._bar = bar
        self.lessons: list[Lesson] = []
        self.space = Space.empty("episode", episode.bundle.known)
        self._episode, self._by_truth = episode, by_truth
        self._found: list[str] = []
        """For each announced intent, the hidden intent that it truly is, or nothing."""

    def is_new(self, candidate: Candidate, verdicts: Floats, space: Space) -> bool:
        _, verdict, intent = self.lessons[-1]
        held_back = (
            zlib.crc32(f"{intent} {len(self._episode.traffic)}".encode()) % HOLD_BACK_ONE_IN == 0
        )
        if verdict == Verdict.NEW and held_back and len(candidate.members) < HOLD_BACK_UNTIL:
            return False
        if announced := super().is_new(candidate, verdicts, space):
            self._found.append(intent if verdict in (Verdict.NEW, Verdict.ANNOUNCED) else "")
        return announced

    def weigh(self, candidate: Candidate, evidence: Evidence) -> Floats:
        graph, centres = self.space.graph, self.space.centres
        examples = rank(graph, candidate.members[:RANKED], self._episode.bundle.pair_head)
        lines = [self._episode.traffic[int(graph.quotes[row][0])] for row in examples[:EXAMPLES]]
        if candidate.intent is None:
            found = self._found
        else:  # It would be merged with its nearest rival, so only that one counts.
            rival = centres.nearest_novel(centres.vectors[candidate.intent], but=candidate.intent)
            found = [] if rival is None else [self._found[rival - centres.known]]
        outcome, intent = judge_alert(lines, found)
        self.lessons.append(Lesson(evidence, VERDICTS[outcome], intent))
        if not self._by_truth:
            return super().weigh(candidate, evidence)
        # A real judge needs a dozen utterances or so, and so the truth waits for as many.
        patient = candidate.inside.sum() >= 12 or outcome != "hit"
        return np.where(np.arange(len(Verdict)) == VERDICTS[outcome], 1 if patient else 0.3, 0)


def lessons_of(episode: Episode, bar: float, *, by_truth: bool = False) -> list[Lesson]:
    teacher = Teacher(episode, bar, by_truth=by_truth)
    episode.play(teacher, teacher.space)
    return teacher.lessons
