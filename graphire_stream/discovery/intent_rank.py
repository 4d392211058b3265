"""Rank: choose the utterances and the words that stand for an intent."""

from collections import Counter
from itertools import chain
from math import log

import numpy as np

from graphire_stream.discovery import wording
from graphire_stream.discovery.graph import Graph
from graphire_stream.discovery.nodes import OPENING
from graphire_stream.model.arrays import Floats, Indices
from graphire_stream.model.pair_head import PairHead

ITERATIONS = 20
FOLLOWING = 0.5
"""A later turn's weight, to which opening a conversation adds one. It often leans on the others."""

KEYWORDS = 5
BACKGROUND_NODES = 1024
ROOT_CHARS = 4
"""Words that begin alike, as "work" and "working" do, give one keyword."""

UNTELLING = wording.FUNCTION_WORDS | frozenset(
    "0 why where when which who get got want need like any some through both also tell know".split()
)


def intent_rank(weights: Floats) -> Floats:
    """Rank a group's utterances by how central each is (equation 2 of the paper).

    The equation has no normalisation, so its fixed point is the leading eigenvector of `weights`.
    A loop at each node leaves that vector as it is, and stops the iteration from oscillating.
    """
    step = weights + np.eye(len(weights))
    ranks: Floats = np.linalg.matrix_power(step / step.sum(axis=1).max(), ITERATIONS).sum(axis=1)
    ranks /= ranks.sum()
    return ranks


def rank(graph: Graph, rows: Indices, pair_head: PairHead) -> Indices:
    """Order nodes by IntentRank, best first, with the pair head's probabilities as weights.

    Each is discounted by the chance that either of its two nodes is no request by itself.
    """
    vectors = graph.vectors[rows]
    weights = pair_head((vectors @ vectors.T).astype(np.float64))
    nodes, placed = graph.nodes, graph.nodes["placed"][rows]
    opening = np.where(placed, nodes["places"][rows, OPENING] / np.maximum(placed, 1), 1)
    weights *= np.outer(*[nodes["request"][rows] ** 2 * (FOLLOWING + opening)] * 2)
    np.fill_diagonal(weights, 0)
    return rows[np.argsort(-intent_rank(weights), kind="stable")]


def keywords(graph: Graph, rows: Indices) -> list[str]:
    """The words that these nodes use often and other traffic seldom does."""
    usual = wording.stem_shares(graph.nodes["stems"][-BACKGROUND_NODES:])
    texts = (dict.fromkeys(graph.wordings[row].split()) for row in rows.tolist())
    uses = Counter(chain.from_iterable(texts))
    scores = {
        word: count * -log(0.5 * usual[wording.stem(word)] + 0.001)
        for word, count in uses.items()
        if count > 1 and word not in UNTELLING
    }
    by_root: dict[str, str] = {}
    for word in sorted(scores, key=lambda word: -scores[word]):
        by_root.setdefault(word[:ROOT_CHARS].rstrip("s"), word)
    return list(by_root.values())[:KEYWORDS]
