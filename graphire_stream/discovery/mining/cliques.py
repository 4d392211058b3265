"""Find cliques, but only around the nodes that wait in the queue, and within a budget."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from graphire_stream.discovery.graph.graph import Graph
from graphire_stream.discovery.graph.nodes import NO_NODE
from graphire_stream.discovery.mining.candidates import MIN_WORDINGS
from graphire_stream.discovery.mining.queue import MiningQueue
from graphire_stream.model.arrays import Indices

MIN_CLIQUE = 3
MAX_CLIQUES = 8
"""Maximal cliques listed around one node. Pivoting tends to yield the large ones first."""


def mine(graph: Graph, queue: MiningQueue, seeds: int) -> Iterator[Indices]:
    """Mine around this many of the queue's nodes. One that is settled meanwhile costs nothing."""
    for row in islice(iter(queue.pop, None), seeds):
        if graph.counts.users[row] >= MIN_WORDINGS:
            yield np.array([row])  # Its users' utterances are a clique already.
        elif (clique := clique_around(graph.nodes.edges, row)) is not None:
            yield clique


def clique_around(edges: Indices, row: int) -> Indices | None:
    """The largest clique found among a node and its neighbours, if it is large enough."""
    import networkx as nx

    neighbours = edges[row][edges[row] != NO_NODE]
    sources, _, targets = np.nonzero(edges[neighbours][:, :, None] == neighbours)
    around: nx.Graph[int] = nx.Graph()
    around.add_edges_from(neighbours[np.column_stack([sources, targets])].tolist())
    largest = max(islice(nx.find_cliques(around), MAX_CLIQUES), key=len, default=[])
    return np.array([row, *largest]) if len(largest) + 1 >= MIN_CLIQUE else None
