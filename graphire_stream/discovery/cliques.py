"""Mine: find cliques, but only around the nodes that changed, and within a budget."""

from collections.abc import Iterator
from itertools import islice

import networkx as nx
import numpy as np

from graphire_stream.discovery.centres import Centres
from graphire_stream.discovery.graph import Graph
from graphire_stream.discovery.nodes import NO_EDGE
from graphire_stream.model.arrays import Floats, Indices
from graphire_stream.model.scale import Scale

MIN_CLIQUE = 3
MAX_CLIQUES = 8
"""Maximal cliques listed around one node. Pivoting tends to yield the large ones first."""

CLOSEST = 4
"""The neighbours that speak for a node when its promise is estimated."""

DENSITY_WEIGHT, HOPE_WEIGHT = 0.5, 0.4
"""From a sweep of alert F1 under a tight budget, on development seeds."""


def mark_affected(graph: Graph, centres: Centres, rows: Indices, scale: Scale) -> None:
    """Queue new nodes for mining. First comes a close-knit group that fits no intent, unless it
    has been judged before and found nothing like new.
    """
    edges = graph.nodes["edges"][rows, :CLOSEST]
    linked = (edges != NO_EDGE).all(axis=1) & ~graph.nodes["turn"][rows]
    rows, edges = rows[linked], edges[linked]
    group = np.column_stack([rows, edges])
    misfit = 1 - np.maximum(centres.fit(group), scale.floor).mean(axis=1)
    apart = 1 - np.einsum("ni,nki->nk", graph.vectors[rows], graph.vectors[edges]).mean(axis=1)
    promise: Floats = misfit / (np.maximum(apart, 0) + scale.spread / 2) ** DENSITY_WEIGHT
    hope = graph.nodes["hope"][group].mean(axis=1)
    graph.nodes["promise"][rows] = np.maximum(promise * hope**HOPE_WEIGHT, 1e-6)


def mine(graph: Graph, budget: int) -> Iterator[Indices]:
    """Mine around this many affected nodes. One that a candidate has taken in meanwhile is free."""
    promise = graph.nodes["promise"]
    waiting = (row for row in most_promising(graph, 2 * budget).tolist() if promise[row])
    for row in islice(waiting, budget):
        promise[row] = 0
        if (clique := clique_around(graph, row)) is not None:
            yield clique


def most_promising(graph: Graph, count: int) -> Indices:
    """The affected nodes to mine now, best first. The rest wait for a later step."""
    promise = graph.nodes["promise"]
    waiting = np.flatnonzero(promise > 0)
    if len(waiting) > count:
        waiting = np.sort(waiting[np.argpartition(-promise[waiting], count)[:count]])
    return waiting[np.argsort(-promise[waiting], kind="stable")]


def clique_around(graph: Graph, row: int) -> Indices | None:
    """The largest clique found among a node and its neighbours, if it is large enough."""
    edges = graph.nodes["edges"]
    neighbours = edges[row][edges[row] != NO_EDGE]
    sources, _, targets = np.nonzero(edges[neighbours][:, :, None] == neighbours)
    around: nx.Graph[int] = nx.Graph()
    around.add_edges_from(neighbours[np.column_stack([sources, targets])].tolist())
    largest = max(islice(nx.find_cliques(around), MAX_CLIQUES), key=len, default=[])
    return np.array([row, *largest]) if len(largest) + 1 >= MIN_CLIQUE else None
