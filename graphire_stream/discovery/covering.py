"""Close the novel intents that a team has since added to its known ones."""

from collections.abc import Iterator

import numpy as np

from graphire_stream.contracts.commands import Fold, Review
from graphire_stream.contracts.events import Event
from graphire_stream.discovery import review
from graphire_stream.discovery.intents import NovelIntents
from graphire_stream.model.arrays import unit
from graphire_stream.model.bundle import Bundle
from graphire_stream.model.classifier import FITS
from graphire_stream.model.known import KnownIntents


def fold_covered(intents: NovelIntents, bundle: Bundle, before: KnownIntents) -> Iterator[Event]:
    """Fold each open intent into the known one whose new examples it is, if there is one.

    New examples must lie within it, and most of its own must fit that intent. The second alone
    would close a mere sibling whenever the team edits the intent beside it.
    """
    known, space, old = bundle.known, intents.space, set(before.texts)
    scale = bundle.scale
    added = np.flatnonzero([text not in old for text in known.texts])
    for intent in list(intents):
        if not intent.status.is_open:
            continue
        members = space.graph.vectors[space.graph.find(example.text for example in intent.examples)]
        if not len(members):
            continue
        centre = unit(members.sum(axis=0))
        usual = np.median(members @ centre)
        within = known.labels[added[known.vectors[added] @ centre >= (usual + scale.reach) / 2]]
        if not len(within):
            continue
        covering = int(np.bincount(within).argmax())
        if np.median(bundle.classifier(covering)(members)) >= FITS:
            fold = Review(intent_id=intent.intent_id, decision=Fold(name=known.names[covering]))
            yield from review.decide(intents, fold, scale.floor)
