"""Move a space to another bundle, with its intents' ids, decisions and history."""

import numpy as np

from graphire_stream.contracts.events import Status
from graphire_stream.discovery.centres import Centres
from graphire_stream.discovery.nodes import UNASSIGNED
from graphire_stream.discovery.space import Space
from graphire_stream.model.arrays import Vectors
from graphire_stream.model.bundle import Bundle, Embed


def migrate(space: Space, bundle: Bundle, embed: Embed) -> None:
    """Embed the graph again, and anchor each novel intent on its examples' new vectors."""
    graph = space.graph = space.graph.with_vectors(embed([text for _, text in space.graph.quotes]))
    old = len(space.known)
    for lane in space.pending:
        arrivals = [arrival for arrival, _ in lane]
        lane[:] = zip(arrivals, embed([arrival.text for arrival in arrivals]), strict=True)

    def anchor(number: int) -> Vectors:
        examples = space.dossiers[number].intent.examples
        total: Vectors = embed([example.text for example in examples]).sum(axis=0)
        return total

    anchors = np.zeros((len(space.dossiers), graph.vectors.shape[1]), np.float32)
    numbers = {dossier.intent.intent_id: n for n, dossier in enumerate(space.dossiers)}
    for number, dossier in enumerate(space.dossiers):
        absorbed = {
            p.absorbed: anchor(numbers[p.absorbed]) for p in dossier.precedents if p.absorbed
        }
        precedents = [
            p.model_copy(update={"anchor": absorbed[p.absorbed].tolist()}) if p.absorbed else p
            for p in dossier.precedents
        ]
        space.dossiers[number] = dossier.model_copy(update={"precedents": precedents})
        if dossier.intent.status != Status.MERGED:
            anchors[number] = anchor(number) + sum(absorbed.values())

    intents = graph.nodes["intent"]
    intents[:] = np.where(intents >= old, intents - old + len(bundle.known), UNASSIGNED)
    space.known, space.centres = bundle.known, Centres(graph, bundle.known.sums, anchors)
    space.centres.assign(np.flatnonzero(intents == UNASSIGNED), bundle.scale.floor)
