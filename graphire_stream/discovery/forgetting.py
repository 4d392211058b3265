"""Remove one person's utterances from a space."""

from collections import Counter
from collections.abc import Container

import numpy as np

from graphire_stream.contracts.events import NovelIntent
from graphire_stream.discovery import wording
from graphire_stream.discovery.arrivals import ANYONE
from graphire_stream.discovery.intents import NovelIntents

FORGOTTEN = "[forgotten]"


def forget(intents: NovelIntents, user: int) -> set[str]:
    """Drop the nodes that quote a person. Return the texts of theirs that events have quoted."""
    space = intents.space
    for pending in space.pending:
        pending[:] = [(arrival, vector) for arrival, vector in pending if arrival.user != user]
    graph, nodes = space.graph, space.graph.nodes
    theirs = nodes["user"] == user
    texts = {graph.quotes[row][1] for row in np.flatnonzero(theirs).tolist()}
    texts |= {r.text for repeats in graph.repeats.values() for r in repeats if r.user == user}
    texts &= {text for dossier in space.dossiers for text in dossier.quoted}
    nodes["latest_users"][nodes["latest_users"] == user] = ANYONE
    graph.drop_repeats(lambda repeat: repeat.user == user)
    space.conversations.open.pop(user, None)
    repeated = np.flatnonzero(theirs & nodes["shared"])
    space.ledger["retired"] += space.per_novel(repeated, nodes["count"][repeated] - 1)
    space.drop(theirs, still_counted=False)
    graph.repartition()  # A small cell's centroid could give a forgotten vector away.

    texts |= {text for d in space.dossiers for text, who in d.quoted.items() if who == user}
    for number, dossier in enumerate(space.dossiers):
        quoted = {text: who for text, who in dossier.quoted.items() if text not in texts}
        intents.revise(number, intent=without(dossier.intent, texts), quoted=quoted)
    return texts


def without(intent: NovelIntent, texts: Container[str]) -> NovelIntent:
    """An intent's description less these texts, and less the keywords that only they support."""
    examples = [example for example in intent.examples if example.text not in texts]
    if len(examples) == len(intent.examples):
        return intent
    words = Counter(word for example in examples for word in wording.wording(example.text).split())
    return intent.model_copy(
        update={
            "examples": examples,
            "label": examples[0].text if examples else FORGOTTEN,
            "keywords": [keyword for keyword in intent.keywords if words[keyword]],
        }
    )
