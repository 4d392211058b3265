"""Choose training examples for a reviewed intent: sure members, as varied as they come."""

import numpy as np

from graphire_stream.discovery.intents import NovelIntents
from graphire_stream.model.scale import Scale


def varied_examples(intents: NovelIntents, number: int, scale: Scale, count: int) -> list[str]:
    """The examples that the reviewer saw, then each time the member least like those chosen."""
    graph, seen = intents.space.graph, [e.text for e in intents.current(number).examples]
    rows = intents.core(number)
    rows = rows[intents.space.centres.fit(rows) >= scale.reach]
    vectors = graph.vectors[rows]
    likeness = (vectors @ graph.vectors[graph.find(seen)].T).max(axis=1, initial=-1)
    chosen = dict.fromkeys(seen[:count])
    for _ in rows:
        if len(chosen) >= count:
            break
        farthest = int(likeness.argmin())
        chosen[graph.quotes[rows[farthest]][1]] = None
        likeness = np.maximum(likeness, vectors @ vectors[farthest])
    return list(chosen)
