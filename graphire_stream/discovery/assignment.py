"""Say where an utterance belongs, when somebody asks.

The engine itself goes by centres alone, which is cheap. Here the nearest few intents are also
compared by their closest examples, since an intent is seldom round.
"""

from typing import Literal, NamedTuple

import numpy as np

from graphire_stream.contracts.events import NovelIntent
from graphire_stream.discovery.evidence.measures import spaced
from graphire_stream.discovery.intents import NovelIntents
from graphire_stream.model.arrays import Vectors

CONTENDERS, EXEMPLARS, CLOSEST = 3, 60, 3
NOVEL_BONUS = 0.03
"""Novel intents are looser than known ones. From a sweep of accuracy on development seeds."""

ITSELF = 0.995
"""A member must not vouch for itself."""


class Assignment(NamedTuple):
    intent: str
    """A known intent's name, a novel intent's id, or empty."""
    status: Literal["known", "novel", "unassigned"]


NOWHERE = Assignment("", "unassigned")


def assign(intents: NovelIntents, vectors: Vectors, floor: float) -> list[Assignment]:
    space = intents.space
    if not len(space.centres):
        return [NOWHERE] * len(vectors)
    cosines = vectors @ space.centres.vectors.T
    contenders = np.argsort(-cosines, axis=1)[:, :CONTENDERS]
    scores = np.take_along_axis(cosines, contenders, axis=1)
    scores[scores < max(floor, 1e-6)] = -np.inf
    for intent in np.unique(contenders[scores > 0]).tolist():
        rows, places = np.nonzero(contenders == intent)
        nearness = vectors[rows] @ _exemplars(intents, intent).T
        if intent >= len(space.known):
            nearness[nearness > ITSELF] = 0
        scores[rows, places] += np.sort(nearness, axis=1)[:, -CLOSEST:].mean(axis=1)
    scores += NOVEL_BONUS * (contenders >= len(space.known))
    table = [*(Assignment(name, "known") for name in space.known.names), *map(_of, intents)]
    best = np.take_along_axis(contenders, scores.argmax(axis=1)[:, None], axis=1)[:, 0].tolist()
    placed = np.isfinite(scores.max(axis=1)).tolist()
    return [table[intent] if found else NOWHERE for intent, found in zip(best, placed, strict=True)]


def _exemplars(intents: NovelIntents, intent: int) -> Vectors:
    space, number = intents.space, intent - len(intents.space.known)
    if number < 0:
        return spaced(space.known.vectors[space.known.slices[intent]], EXEMPLARS)
    if len(core := intents.core(number)) <= CLOSEST:
        return space.centres.vectors[intent : intent + 1]
    return spaced(space.graph.vectors[core], EXEMPLARS)


def _of(intent: NovelIntent) -> Assignment:
    if intent.name and intent.status.is_known:
        return Assignment(intent.name, "known")
    return Assignment(intent.intent_id, "novel")
