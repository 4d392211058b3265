"""Fit the pair head and the scale to a team's known intents. No encoder weight changes."""

import numpy as np
from scipy.special import expit

from graphire_stream.model.arrays import Floats, Indices
from graphire_stream.model.known import KnownIntents
from graphire_stream.model.pair_head import PairHead
from graphire_stream.model.scale import Scale

NEGATIVES_PER_POSITIVE = 2
"""The paper's sampling (its Table 2)."""

PAIRS = 4000
PRIOR_INTENTS = 1.0
"""A prior counts as this many intents, which steadies a fit to two or three of them."""


def sample_pairs(labels: Indices, positives: int, seed: int = 0) -> tuple[Indices, Indices]:
    """Turn intent membership into pairs (the paper's Table 1): those that match, those that don't.

    `labels` ascend. Every intent is drawn equally often, however many examples it has.
    """
    rng = np.random.default_rng(seed)
    _, starts, sizes = np.unique(labels, return_index=True, return_counts=True)
    same, different = np.empty((0, 2), np.int64), np.empty((0, 2), np.int64)
    if (sizes > 1).any():
        intents = rng.choice(np.flatnonzero(sizes > 1), positives)
        first = rng.integers(sizes[intents])
        second = (first + rng.integers(1, sizes[intents])) % sizes[intents]
        same = starts[intents, None] + np.column_stack([first, second])
    if len(sizes) > 1:
        first = rng.integers(len(sizes), size=positives * NEGATIVES_PER_POSITIVE)
        second = (first + rng.integers(1, len(sizes), len(first))) % len(sizes)
        pairs = np.column_stack([first, second])
        different = starts[pairs] + rng.integers(sizes[pairs])
    return same, different


def calibrate(known: KnownIntents, prior: Scale | None) -> tuple[PairHead, Scale] | None:
    """Return nothing if there are no matching pairs, or no others, to learn from."""
    same, different = (
        np.einsum("ni,ni->n", known.vectors[pairs[:, 0]], known.vectors[pairs[:, 1]])
        for pairs in sample_pairs(known.labels, PAIRS)
    )
    if not len(same) or not len(different):
        return None
    background = max(1 - float(different.mean()), 1e-2)
    spread = float(np.clip(1 - same.mean(), 0.05 * background, 0.95 * background))
    scale = Scale(background=background, spread=spread, gap=_usual_gap(known, spread))
    if prior:
        share = PRIOR_INTENTS / (PRIOR_INTENTS + len(known))
        scale = Scale(**{k: (1 - share) * v + share * getattr(prior, k) for k, v in scale})
    return fit_pair_head(same, different), scale


def fit_pair_head(same: Floats, different: Floats) -> PairHead:
    """Logistic regression on the cosine, with a ridge that keeps separable pairs finite."""
    from scipy.optimize import minimize

    cosines = np.concatenate([same, different]).astype(np.float64)
    truth = np.arange(len(cosines)) < len(same)
    mean, deviation = cosines.mean(), cosines.std() + 1e-6
    design = np.column_stack([(cosines - mean) / deviation, np.ones(len(cosines))])

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = design @ weights
        value = np.logaddexp(0, np.where(truth, -logits, logits)).mean() + 2e-3 * weights @ weights
        return float(value), design.T @ (expit(logits) - truth) / len(truth) + 4e-3 * weights

    slope, bias = minimize(loss, np.ones(2), jac=True, bounds=[(0.1, None), (None, None)]).x
    return PairHead(slope=slope / deviation, threshold=mean - bias / slope * deviation)


def _usual_gap(known: KnownIntents, spread: float) -> float:
    """The median distance to the nearest other centre, corrected for each intent's few examples."""
    sizes = np.bincount(known.labels)
    means = known.sums / sizes[:, None]
    within = np.einsum("ni,ni->n", means, means) * sizes - 1
    cohesion = (within + 2 * (1 - spread)) / (sizes + 1)  # the usual value counts as two examples
    cosines = means @ means.T / np.sqrt(np.outer(*[np.maximum(cohesion, 0.02)] * 2))
    np.fill_diagonal(cosines, -1)
    return max(float(np.median(1 - cosines.max(axis=1))), spread / 10)
