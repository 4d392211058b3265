"""Judge a candidate: new, part of a known intent, part of one already announced, or noise."""

from math import exp, log, nan

import numpy as np

from graphire_stream.discovery.candidates import Candidate
from graphire_stream.discovery.evidence import Evidence
from graphire_stream.model.arrays import Floats
from graphire_stream.model.novelty import NoveltyModel, Verdict

DEFAULT_BAR = 1.4
BAR_RANGE = 5.0
"""The log-odds that an alert needs at sensitivity 0.5, and how far they move from 0 to 1."""

PATIENCE = 1.5
RIPE = 24
MERGE_BAR = 0.9


class Judge:
    def __init__(self, model: NoveltyModel, sensitivity: float) -> None:
        self._model = model
        self._bar = DEFAULT_BAR - BAR_RANGE * (sensitivity - 0.5)

    def weigh(self, candidate: Candidate, evidence: Evidence) -> Floats:
        return self._model(np.array([evidence.get(name, nan) for name in self._model.features]))

    def confidence_if_new(self, candidate: Candidate, evidence: Evidence) -> float | None:
        probability = float(self.weigh(candidate, evidence)[Verdict.NEW])
        return (
            probability
            if probability
            >= 1 / (1 + exp(-self._bar + PATIENCE * log(min(candidate.inside.sum(), RIPE) / 12)))
            else None
        )

    def is_repeat(self, candidate: Candidate, evidence: Evidence) -> bool:
        """Whether an announced intent turns out to be the same as its nearest announced rival."""
        return bool(self.weigh(candidate, evidence)[Verdict.ANNOUNCED] >= MERGE_BAR)
