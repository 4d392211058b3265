"""The novelty model: a small network that reads a candidate's evidence and says what it is."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from graphire_stream.model.arrays import Floats

CLIP = 4.0
"""Standardised evidence is held within this many deviations, so odd traffic cannot run away."""


class Verdict(IntEnum):
    NEW = 0
    KNOWN = 1
    """Part of a known intent."""
    ANNOUNCED = 2
    """Part of a novel intent that has had its alert."""
    NOISE = 3


@dataclass(frozen=True)
class NoveltyModel:
    """One hidden layer. An ensemble is stored as one wide layer whose logits are averaged."""

    features: list[str]
    mean: Floats
    deviation: Floats
    hidden_weights: Floats
    hidden_bias: Floats
    output_weights: Floats
    output_bias: Floats

    def __call__(self, evidence: Floats) -> Floats:
        """Return each verdict's probability, for one candidate or for one in each row."""
        hidden = standardise(evidence, self.mean, self.deviation) @ self.hidden_weights
        logits = np.maximum(hidden + self.hidden_bias, 0) @ self.output_weights + self.output_bias
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        probabilities: Floats = odds / odds.sum(axis=-1, keepdims=True)
        return probabilities


def standardise(evidence: Floats, mean: Floats, deviation: Floats) -> Floats:
    """Evidence that is missing (NaN) takes its usual value."""
    scores = np.clip((evidence - mean) / deviation, -CLIP, CLIP)
    return np.where(np.isnan(scores), 0, scores).astype(np.float32)
