"""Keep the graph bounded, so that an utterance costs the same however long the stream has run."""

import numpy as np

from graphire_stream.discovery.nodes import NO_EDGE
from graphire_stream.discovery.space import Space
from graphire_stream.model.arrays import in_parts
from graphire_stream.model.gate import UNSURE
from graphire_stream.model.scale import Scale

CAPACITY, SURVIVING = 49_152, 5 / 8
"""The nodes of a full graph, and the share of them that stay.

That is a little under a power of two, at which the graph is partitioned afresh. So one step pays
for dropping and a later one for partitioning, and neither holds up live traffic for long.
"""

STRAY_LIFE = 8
"""How much longer a node that fits no intent stays, and as much again if it has a close fellow.

This is what lets an intent of a few utterances a day gather in a busy stream.
"""

PORTRAIT = 12
"""The best members of each novel intent stay for good, as long as there is room."""


def make_room(space: Space, scale: Scale, capacity: int) -> None:
    graph, centres = space.graph, space.centres
    if len(graph) < capacity:
        return
    nodes, rows = graph.nodes, np.arange(len(graph))
    fits = np.concatenate([centres.fit(part) for part in in_parts(rows)])
    stray = (fits < scale.reach) & (nodes["request"] >= UNSURE)
    nearest = nodes["edges"][:, 0]
    linked = np.flatnonzero(stray & (nearest != NO_EDGE) & stray[nearest])
    cosines = np.einsum("ni,ni->n", graph.vectors[linked], graph.vectors[nearest[linked]])
    linked = linked[cosines > 1 - scale.spread]
    age = (space.position - nodes["last"]) / np.where(stray, STRAY_LIFE, 1)
    age[np.union1d(linked, nearest[linked])] /= STRAY_LIFE

    novel = np.flatnonzero(nodes["intent"] >= centres.known)
    novel = novel[np.lexsort((-fits[novel], nodes["intent"][novel]))]
    intents = nodes["intent"][novel]
    places = np.arange(len(novel)) - np.searchsorted(intents, intents)
    age[novel[places < min(PORTRAIT, capacity // 4 // max(1, len(space.dossiers)))]] = -1

    gone = np.ones(len(graph), bool)
    gone[np.argsort(age, kind="stable")[: int(capacity * SURVIVING)]] = False
    space.drop(gone, still_counted=True)


def expire(space: Space, position: int) -> None:
    """Drop the nodes not heard since this position, but for the novel intents' examples."""
    gone = space.graph.nodes["last"] < position
    examples = {example.text for dossier in space.dossiers for example in dossier.intent.examples}
    space.conversations.expire(position)
    space.graph.drop_repeats(lambda each: each.position < position and each.text not in examples)
    gone[space.graph.find(examples)] = False
    if gone.any():
        space.drop(gone, still_counted=True)
        space.graph.repartition()
