"""How a candidate's wordings were used: by how many, where in a chat, and to what effect."""

from math import log, nan

import numpy as np

from graphire_stream.discovery.arrivals import FALLBACK
from graphire_stream.discovery.candidates import Candidate
from graphire_stream.discovery.evidence.measures import RECENT, Evidence, mean
from graphire_stream.discovery.nodes import BURST_SPAN, OPENING, PREVIOUS
from graphire_stream.discovery.space import Space
from graphire_stream.model.arrays import Floats, Indices
from graphire_stream.model.gate import UNSURE

CORE = 7


class Usage:
    """Holds what is usual in recent traffic, for all the candidates of one step."""

    def __init__(self, space: Space) -> None:
        self._nodes = nodes = space.graph.nodes
        self._position = space.position
        self._chatter = space.chatter / max(1, space.chatter + space.position)
        self._fallbacks = _share(nodes["fallbacks"][-RECENT:], nodes["predicted"][-RECENT:])
        self._opening = _share(nodes["places"][-RECENT:, OPENING], nodes["placed"][-RECENT:])

    def __call__(self, candidate: Candidate) -> Evidence:
        rows = candidate.members
        return self._counts(candidate) | self._requests(rows) | self._predictions(rows)

    def _counts(self, candidate: Candidate) -> Evidence:
        rows = candidate.members
        count = int(self._nodes["count"][rows].sum())
        burst = float(self._nodes.bursts(rows, self._position).sum())
        return {
            "size": log(len(rows)),
            "repeats": log(count / len(rows)),
            "named": candidate.users > 0,
            "users": log(max(candidate.users, len(rows))),
            "burst": log(1 + burst),
            "sudden": log((1 + burst) / (1 + count * min(1, BURST_SPAN / self._position))),
        }

    def _requests(self, rows: Indices) -> Evidence:
        """Do its members ask for something, by the gate and by where they came?"""
        requests, placed = self._nodes["request"][rows], self._nodes["placed"][rows]
        evidence: Evidence = {
            "chatter": self._chatter,
            "core_request": mean(requests[:CORE]),
            "top_request": mean(np.sort(requests)[-5:]),
            "low_request": mean(requests < UNSURE),
            "placed": bool(placed.any()),
        }
        if not placed.any():
            return evidence
        rows, placed = rows[placed > 0], placed[placed > 0]
        places, weights = self._nodes["places"][rows] / placed[:, None], np.sqrt(placed)
        means = weights @ places / weights.sum()
        return evidence | {
            "opening": means[OPENING] - self._opening,
            "core_opening": mean(places[:CORE, OPENING]),
            "previous": means[PREVIOUS],
        }

    def _predictions(self, rows: Indices) -> Evidence:
        """What did the assistant make of them?"""
        nodes = self._nodes
        if not (predictions := nodes["prediction"][rows]).any():
            return {"predicted": False}
        _, votes = np.unique(predictions[predictions > FALLBACK], return_counts=True)
        return {
            "predicted": True,
            "agreement": votes.max(initial=0) / len(rows),
            "fallbacks": _share(nodes["fallbacks"][rows], nodes["predicted"][rows])
            - self._fallbacks,
        }


def _share(some: Floats, of: Indices) -> float:
    return float(some.sum() / total) if (total := of.sum()) else nan
