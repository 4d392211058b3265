"""Mine: find cliques, but only around the nodes that changed, and within a budget."""

from collections.abc import Iterator
from itertools import islice

import networkx as nx
import numpy as np

from graphire_stream.discovery.candidates import MIN_WORDINGS
from graphire_stream.discovery.centres import Centres
from graphire_stream.discovery.graph import Graph
from graphire_stream.discovery.nodes import NO_EDGE
from graphire_stream.model.arrays import Floats, Indices
from graphire_stream.model.scale import Scale

MIN_CLIQUE = 3
MAX_CLIQUES = 8
"""Maximal cliques listed around one node. Pivoting tends to yield the large ones first."""

CLOSEST = 4
"""The neighbours that speak for a node when its priority is worked out."""

DENSITY_WEIGHT, P_NEW_WEIGHT = 0.5, 0.4
"""From a sweep of alert F1 under a tight budget, on development seeds."""


def mark_affected(graph: Graph, centres: Centres, rows: Indices, scale: Scale) -> None:
    """Queue nodes for mining. First comes a close-knit group of likely requests that fits no
    intent, unless it has been judged before and found nothing like new.

    Each further user of a node's wording takes the place of one neighbour.
    """
    nodes = graph.nodes
    repeated = np.arange(CLOSEST, 0, -1) < nodes["users"][rows, None]
    edges = np.where(repeated, rows[:, None], nodes["edges"][rows, :CLOSEST])
    linked = (edges != NO_EDGE).all(axis=1)
    rows, edges = rows[linked], edges[linked]
    group = np.column_stack([rows, edges])
    misfit = 1 - np.maximum(centres.fit(group), scale.floor).mean(axis=1)
    apart = 1 - np.einsum("ni,nki->nk", graph.vectors[rows], graph.vectors[edges]).mean(axis=1)
    priority: Floats = misfit / (np.maximum(apart, 0) + scale.spread / 2) ** DENSITY_WEIGHT
    priority *= nodes["request"][group].mean(axis=1)
    priority *= nodes["p_new"][group].mean(axis=1) ** P_NEW_WEIGHT
    nodes["priority"][rows] = np.maximum(priority, 1e-6)


def mine(graph: Graph, budget: int) -> Iterator[Indices]:
    """Mine around this many affected nodes. One that a candidate has taken in meanwhile is free."""
    priority = graph.nodes["priority"]
    waiting = (row for row in _next_in_queue(graph, 4 * budget + 4).tolist() if priority[row])
    for row in islice(waiting, budget):
        priority[row] = 0
        if graph.nodes["users"][row] >= MIN_WORDINGS:
            yield np.array([row])  # Its users' utterances are a clique already.
        elif (clique := clique_around(graph, row)) is not None:
            yield clique


def _next_in_queue(graph: Graph, count: int) -> Indices:
    priority = graph.nodes["priority"]
    waiting = np.flatnonzero(priority > 0)
    if len(waiting) > count:
        waiting = np.sort(waiting[np.argpartition(-priority[waiting], count)[:count]])
    return waiting[np.argsort(-priority[waiting], kind="stable")]


def clique_around(graph: Graph, row: int) -> Indices | None:
    """The largest clique found among a node and its neighbours, if it is large enough."""
    edges = graph.nodes["edges"]
    neighbours = edges[row][edges[row] != NO_EDGE]
    sources, _, targets = np.nonzero(edges[neighbours][:, :, None] == neighbours)
    around: nx.Graph[int] = nx.Graph()
    around.add_edges_from(neighbours[np.column_stack([sources, targets])].tolist())
    largest = max(islice(nx.find_cliques(around), MAX_CLIQUES), key=len, default=[])
    return np.array([row, *largest]) if len(largest) + 1 >= MIN_CLIQUE else None
