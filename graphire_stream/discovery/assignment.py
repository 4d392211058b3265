"""Say where an utterance belongs, when somebody asks.

The engine itself goes by centres alone, which is cheap and generous. Here the nearest few intents
are compared by their examples, and what fits none of them well is left unassigned.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from graphire_stream.contracts.events import NovelIntent
from graphire_stream.discovery.arrivals import Arrival
from graphire_stream.discovery.evidence.measures import spaced
from graphire_stream.discovery.intents import EXAMPLES, NovelIntents
from graphire_stream.discovery.nodes import NO_EDGE
from graphire_stream.model.arrays import Floats, Mask, Vectors
from graphire_stream.model.bundle import Bundle
from graphire_stream.model.classifier import FITS, NEIGHBOURS, Classifier
from graphire_stream.model.gate import UNSURE
from graphire_stream.model.scale import Scale

CONTENDERS, EXEMPLARS = 3, 60

SURE_REQUEST = 0.88
"""The score that a turn of a conversation needs, to count for a novel intent. The answers that
follow a request are on its topic too."""

NOVEL_DISCOUNT, PLAINLY_KNOWN = 0.2, FITS + 0.2
"""A novel intent's examples are unchecked, so its score counts for less, and those of them that
fit a known intent this well are left out. Like the above, from development seeds."""


class Assignment(NamedTuple):
    intent: str
    """A known intent's name, a novel intent's id, or empty."""
    status: Literal["known", "novel", "unassigned"]


NOWHERE = Assignment("", "unassigned")


def assign(
    intents: NovelIntents,
    bundle: Bundle,
    scale: Scale,
    arrivals: Sequence[Arrival],
    vectors: Vectors,
    barred: Mask,
) -> list[Assignment]:
    """`barred` says, for each utterance, which known intents it cannot be of."""
    if not len(intents.space.centres):
        return [NOWHERE] * len(vectors)
    known, cosines = len(bundle.known), _eligible_cosines(intents, bundle, arrivals, vectors)
    cosines[:, :known][barred] = 0
    contenders = np.argsort(-cosines, axis=1)[:, :CONTENDERS]
    plausible = np.take_along_axis(cosines, contenders, axis=1) > max(scale.floor / 2, 1e-6)
    scores = np.full(contenders.shape, -np.inf)
    for intent in np.unique(contenders[plausible]).tolist():
        rows, places = np.nonzero(plausible & (contenders == intent))
        if intent < known:
            scores[rows, places] = bundle.classifier(intent)(vectors[rows])
        else:
            classifier = _novel_classifier(intents, intent - known, bundle, scale)
            scores[rows, places] = classifier(vectors[rows]) - NOVEL_DISCOUNT
    table = [*(Assignment(name, "known") for name in bundle.known.names), *map(_of, intents)]
    best = np.take_along_axis(contenders, scores.argmax(axis=1)[:, None], axis=1)[:, 0].tolist()
    placed = (scores.max(axis=1) >= FITS).tolist()
    return [table[intent] if found else NOWHERE for intent, found in zip(best, placed, strict=True)]


def _eligible_cosines(
    intents: NovelIntents, bundle: Bundle, arrivals: Sequence[Arrival], vectors: Vectors
) -> Floats:
    """Each utterance's cosine with each intent's centre, or zero where it cannot belong."""
    cosines = vectors @ intents.space.centres.vectors.T
    doubtful = [each.request < (SURE_REQUEST if each.place else UNSURE) for each in arrivals]
    cosines[np.flatnonzero(doubtful), len(bundle.known) :] = 0
    chatter = np.flatnonzero([each.is_chatter for each in arrivals])
    cosines[np.ix_(chatter, np.flatnonzero(~bundle.small_talk))] = 0
    return cosines


def _novel_classifier(
    intents: NovelIntents, number: int, bundle: Bundle, scale: Scale
) -> Classifier:
    """A novel intent's surest members stand for its examples, against the nodes around them."""
    graph, centres = intents.space.graph, intents.space.centres
    centre, core = centres.vectors[centres.known + number], intents.core(number)
    if len(core) > EXAMPLES:
        core = core[graph.nodes["request"][core] >= UNSURE]
    if len(core) > EXAMPLES and centres.known:
        rivals = np.argsort(centres.vectors[: centres.known] @ -centre)[:CONTENDERS].tolist()
        fits = np.max([bundle.classifier(rival)(graph.vectors[core]) for rival in rivals], axis=0)
        core = core[fits <= max(PLAINLY_KNOWN, np.median(fits))]
    near = graph.index.search(centre[None], 2 * NEIGHBOURS, effort=2).numbers[0]
    near = near[near != NO_EDGE]
    outside = graph.nodes["intent"][near] != centres.known + number
    others = graph.vectors[near[outside | (graph.nodes["request"][near] < UNSURE)]]
    own = np.concatenate([centre[None], spaced(graph.vectors[core], EXEMPLARS)])
    return Classifier(own, np.concatenate([others, bundle.known.vectors]), scale)


def _of(intent: NovelIntent) -> Assignment:
    if intent.name and intent.status.is_known:
        return Assignment(intent.name, "known")
    return Assignment(intent.intent_id, "novel")
