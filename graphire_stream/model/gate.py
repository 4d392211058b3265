"""The request gate: how likely a turn is to ask for something, told before the encoder sees it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from graphire_stream import tuning
from graphire_stream.model.arrays import Floats, Indices, Mask
from graphire_stream.model.phrases import UNKNOWN, Hashes, Words

UNSURE = 0.5

LONGEST_CHATTER = 24
"""Words. A longer text may hold a request among its pleasantries, so it is always let through."""

PRIOR_PRECISION = 2.0
"""Of the weight of a phrase that has never been seen."""


@dataclass(frozen=True)
class Gate:
    """Bayesian logistic regression on hashed phrases, with an independent Gaussian for each weight.

    So further examples move the weights of rare and new phrases, and hardly those of common ones.
    """

    phrases: Hashes
    """Ascending."""
    weights: Floats
    precisions: Floats

    @classmethod
    def blank(cls) -> Self:
        """A gate that is unsure of everything."""
        return cls(np.array([UNKNOWN], np.uint32), np.zeros(1), np.full(1, PRIOR_PRECISION))

    def __call__(self, texts: Sequence[str]) -> Floats:
        """Each text's probability of being a request. One that it cannot read is never stopped."""
        scores, unread, lengths = self._scores(texts)
        passes = unread | (lengths > LONGEST_CHATTER)
        rounded: Floats = np.maximum(scores, tuning.CHATTER_BELOW * passes).round(3)
        return rounded

    def as_read(self, texts: Sequence[str]) -> Floats:
        """The same with no benefit of the doubt, and NaN for a text that it cannot read."""
        scores, unread, _ = self._scores(texts)
        return np.where(unread, np.nan, scores)

    def knows(self, texts: Sequence[str]) -> Mask:
        """Whether it has met every word of each text."""
        words = self._read(Words.of(texts))
        known: Mask = np.bincount(words.rows, words.hashes == UNKNOWN, len(texts)) == 0
        return known

    def knowing(self, intents: Iterable[Sequence[str]]) -> Self:
        """This gate, adapted to the examples of a team's intents.

        Intents such as `greet` and `affirm` are left out, or they would let all chatter through.
        """
        texts = [text for group in intents if not self.is_small_talk(group) for text in group]
        return self.taught(Words.of(texts), np.ones(len(texts)), np.ones(len(texts)))

    def is_small_talk(self, examples: Sequence[str]) -> bool:
        return bool(np.median(self(examples)) < tuning.CHATTER_BELOW)

    def taught(self, words: Words, targets: Floats, counts: Floats, fewest: int = 1) -> Self:
        """The posterior after these examples. A new phrase needs `fewest` uses to get a weight."""
        if not len(targets):
            return self
        gate = self._with(_common(words.hashes, fewest))
        rows, phrases = gate._read(words).phrases()
        gate = gate._with(_common(phrases, fewest))
        places, found = gate._find(phrases)
        used, columns = np.unique(places[found], return_inverse=True)
        design = csr_array(
            (np.ones(len(columns)), (rows[found], columns)), (len(counts), len(used))
        )
        weights, precisions = gate.weights.copy(), gate.precisions.copy()
        weights[used], precisions[used] = _posterior(
            design, targets, counts, weights[used], precisions[used]
        )
        return type(self)(gate.phrases, weights, precisions)

    def _scores(self, texts: Sequence[str]) -> tuple[Floats, Mask, Indices]:
        """With whether half of each text's words are unknown, and how many it has."""
        words = self._read(Words.of(texts))
        rows, phrases = words.phrases()
        places, found = self._find(phrases)
        scores = expit(np.bincount(rows, self.weights[places] * found, len(texts)))
        unknown = np.bincount(words.rows, words.hashes == UNKNOWN, len(texts))
        return scores, 2 * unknown >= np.maximum(1, words.lengths), words.lengths

    def _read(self, words: Words) -> Words:
        return words.hiding(~self._find(words.hashes)[1])

    def _find(self, phrases: Hashes) -> tuple[Indices, Mask]:
        places = np.searchsorted(self.phrases, phrases) % len(self.phrases)
        return places, self.phrases[places] == phrases

    def _with(self, more: Hashes) -> Self:
        phrases = np.union1d(self.phrases, more)
        places, found = self._find(phrases)
        precisions = np.where(found, self.precisions[places], PRIOR_PRECISION)
        return type(self)(phrases, self.weights[places] * found, precisions)


def _common(hashes: Hashes, fewest: int) -> Hashes:
    distinct, uses = np.unique(hashes, return_counts=True)
    return distinct[uses >= fewest]


def _posterior(
    design: csr_array, targets: Floats, counts: Floats, prior: Floats, precisions: Floats
) -> tuple[Floats, Floats]:
    """Laplace's approximation: the likeliest weights, and the curvature there."""
    from scipy.optimize import minimize

    squares = design.power(2).T
    steps = (precisions + squares @ counts / 16) ** -0.5  # Scaling by curvature speeds the search.

    def loss(scaled: Floats) -> tuple[float, Floats]:
        change = scaled * steps
        logits = design @ (prior + change)
        value = counts @ (np.logaddexp(0, logits) - targets * logits) + precisions @ change**2 / 2
        slope = design.T @ (counts * (expit(logits) - targets)) + precisions * change
        return float(value), slope * steps

    found = minimize(loss, np.zeros(len(prior)), jac=True, method="L-BFGS-B", tol=1e-5)
    weights = prior + found.x * steps
    fitted = expit(design @ weights)
    return weights, precisions + squares @ (counts * fitted * (1 - fitted))
