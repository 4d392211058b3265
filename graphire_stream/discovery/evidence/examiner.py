"""Gather all the evidence on a candidate: on itself, and against its nearest rivals."""

from math import log, nan, sqrt

import numpy as np

from graphire_stream.discovery import wording
from graphire_stream.discovery.arrivals import FALLBACK, NO_PREDICTION
from graphire_stream.discovery.candidates import Candidate, leave_one_out
from graphire_stream.discovery.evidence import labelled as tests
from graphire_stream.discovery.evidence.groups import SAMPLE, Group, contrast
from graphire_stream.discovery.evidence.measures import Evidence, mean, ratio, shortfall, spaced
from graphire_stream.discovery.nodes import UNASSIGNED
from graphire_stream.discovery.space import Space
from graphire_stream.model.arrays import Floats, Indices, unit
from graphire_stream.model.scale import Scale

RECENT = 2048
"""The nodes that stand for traffic at large."""

RAREST = 0.005
"""A stem in this share of the traffic, or less, is as telling as a stem can be."""


class Examiner:
    def __init__(self, space: Space, *, tuned: bool) -> None:
        self._graph, self._centres, self._tuned = space.graph, space.centres, tuned
        known = space.known
        stems = wording.stems([wording.wording(text) for text in known.texts])
        self._labelled = [
            Group(spaced(known.vectors[part], SAMPLE), spaced(stems[part], SAMPLE))
            for part in known.slices
        ]
        self._fits = [leave_one_out(g.vectors, np.ones(g.size, bool)) for g in self._labelled]
        self._unlabelled = 1 / (1 + wording.stem_shares(stems) * len(stems) / 2)
        """For each stem: one if no labelled example has it, near zero if many do."""

    def begin_step(self, scale: Scale) -> None:
        """Take the measure of recent traffic, once for all the step's candidates."""
        nodes, count = self._graph.nodes, len(self._graph)
        self._scale = scale
        shares = wording.stem_shares(nodes["stems"][-RECENT:])
        self._rarity = np.log(shares + RAREST) / np.float32(log(RAREST))
        self._usual_fallbacks = _fallback_share(nodes["prediction"][-RECENT:])
        recent = spaced(np.arange(max(0, count - RECENT), count), 256)
        self._usual_misfit = 1 - float(np.median(self._centres.fit(recent)))

    def examine(self, candidate: Candidate) -> Evidence:
        rows, closeness = candidate.members, candidate.closeness[candidate.ranked]
        group, scale = self._group(rows), self._scale
        against_known = self._against_known(group, rows, closeness)
        against_novel = self._against_novel(group, rows, closeness, candidate.intent)
        return {
            "tuned": self._tuned,
            "reconsidered": candidate.intent is not None,
            "looseness": ratio(scale.spread, scale.background),
            "crowding": ratio(scale.gap, scale.spread),
            "untidiness": ratio(self._usual_misfit, 1 - sqrt(1 - scale.spread)),
            **self._shape(candidate, group, closeness),
            **self._origins(candidate),
            **self._words(group),
            "known_present": bool(against_known),
            "novel_present": bool(against_novel),
            **{f"known_{name}": value for name, value in against_known.items()},
            **{f"novel_{name}": value for name, value in against_novel.items()},
        }

    def _shape(self, candidate: Candidate, group: Group, closeness: Floats) -> Evidence:
        """Is it one tight thing, and do its members prefer it to where they are?"""
        scale, spread, radius = self._scale, 1 - group.cohesion, 1 - closeness[len(closeness) // 2]
        misfit = 1 - mean(np.maximum(candidate.present, scale.floor / 2))
        outside = np.sort(candidate.closeness[~candidate.inside])[::-1]
        probes = spaced(candidate.ranked, 12)
        cosines = candidate.vectors[probes] @ candidate.vectors.T
        cosines[np.arange(len(probes)), probes] = -1
        return {
            "size": log(len(closeness)),
            "spread": ratio(spread, scale.spread),
            "spread_to_background": ratio(spread, scale.background),
            "core": ratio(1 - mean(closeness[:5]), radius),
            "fringe": ratio(1 - mean(closeness[-3:]), radius),
            "clumping": ratio(1 - mean(group.nearest), spread),
            "twins": mean(group.nearest > 1 - scale.spread / 5),
            "gain": ratio(misfit, 1 - mean(closeness)),
            "misfit": ratio(misfit, self._usual_misfit),
            "next_outsiders": ratio(1 - mean(outside[:3]), radius),
            "moat": ratio(1 - mean(outside[: len(closeness)]), radius),
            "closure": mean(candidate.inside[np.argpartition(cosines, -4, axis=1)[:, -4:]]),
        }

    def _origins(self, candidate: Candidate) -> Evidence:
        """Where its members come from, when they came, and what the assistant made of them."""
        rows, nodes = candidate.members, self._graph.nodes
        intents, predictions = nodes["intent"][rows], nodes["prediction"][rows]
        ages = 1 - np.sort(rows) / len(self._graph)
        evidence = {
            "from_nowhere": mean((intents == UNASSIGNED) | (intents == candidate.intent)),
            "from_one": np.bincount(intents + 1)[1:].max(initial=0) / len(rows),
            "age": log(mean(ages) + 0.02),
            "oldest": float(ages[1]),
        }
        if predictions.any():
            _, votes = np.unique(predictions[predictions > FALLBACK], return_counts=True)
            evidence["agreement"] = votes.max(initial=0) / len(rows)
            evidence["fallbacks"] = _fallback_share(predictions) - self._usual_fallbacks
        return evidence

    def _words(self, group: Group) -> Evidence:
        """Do its members share telling words, and do the labelled examples lack those?"""
        used = np.flatnonzero(group.words > 0)
        shares = group.words[used]
        repeated, length = shares - 1 / group.size, float(shares.sum())
        telling, lacking = np.sort(repeated * self._rarity[used]), repeated * self._unlabelled[used]
        return {
            "length": log(1 + length),
            "sameness": float(repeated @ shares) / (length + 1e-6),
            "keyword": float(telling[-1:].sum()),
            "keywords": float(telling[-4:].sum()),
            "unlabelled_keyword": float(lacking.max(initial=0)) if self._labelled else nan,
            "unlabelled_words": float(lacking.sum()) if self._labelled else nan,
        }

    def _against_known(self, group: Group, rows: Indices, closeness: Floats) -> Evidence:
        """Compare with the nearest known intent: its labelled examples, and its other traffic."""
        if not self._labelled:
            return {}
        cosines = self._centres.vectors[: self._centres.known] @ group.centre
        rival, *others = np.argsort(-cosines, kind="stable")[:3].tolist()
        labelled, rest_rows = self._labelled[rival], self._rest(rival, rows)
        rest, share = self._group(rest_rows), len(rows) / (len(rows) + len(rest_rows))
        return {
            **contrast(group, closeness, labelled, self._rarity, self._scale),
            **self._history(rival, rows, rest_rows),
            **self._defectors(group, rows, [rival, *others]),
            **tests.missing_words(group, rest, labelled, share),
            **tests.missing_examples(group, rest, labelled, share),
            **tests.against_traffic(group, rest, labelled, self._scale),
            "due": log(share * labelled.size + 0.2),
            "runner_up": ratio(1 - cosines[others[0]], 1 - cosines[rival]) if others else nan,
        }

    def _against_novel(
        self, group: Group, rows: Indices, closeness: Floats, own: int | None
    ) -> Evidence:
        """Compare with what the nearest announced intent would keep."""
        if (rival := self._centres.nearest_novel(group.centre, but=own)) is None:
            return {}
        rest, centres = self._rest(rival, rows), self._centres
        evidence = self._history(rival, rows, rest) | {
            "distance": ratio(1 - centres.vectors[rival] @ group.centre, self._scale.gap),
            "anchor": ratio(
                1 - float(unit(centres.anchors[rival]) @ group.centre), 1 - group.cohesion
            ),
        }
        if len(rest) >= 2:
            evidence |= contrast(group, closeness, self._group(rest), self._rarity, self._scale)
        return evidence

    def _defectors(self, group: Group, rows: Indices, rivals: list[int]) -> Evidence:
        """Would the rivals' labelled examples join it as readily as their traffic did?"""
        intents, due, joined = self._graph.nodes["intent"][rows].tolist(), 0.0, 0
        for rival in rivals:
            labelled, bar = self._labelled[rival], np.maximum(self._fits[rival], self._scale.reach)
            due += labelled.size * intents.count(rival) / max(1, self._centres.counts[rival])
            joined += int(np.count_nonzero(labelled.vectors @ group.centre > bar))
        return {
            "defectors": log(1 + joined),
            "defectors_due": log(1 + due),
            "defectors_missing": shortfall(joined, due),
        }

    def _history(self, rival: int, rows: Indices, rest: Indices) -> Evidence:
        """A part of an intent arrives along with the rest of it. A new one has its own start."""
        earlier, ours, theirs = np.searchsorted(rest, np.sort(rows)), len(rows), len(rest)
        lead = (mean(earlier) + 0.5) / (theirs + 1) - 0.5
        return {
            "taken": mean(self._graph.nodes["intent"][rows] == rival),
            "rest": log(1 + theirs),
            "later": lead,
            "surely_later": lead * sqrt(12 * ours * theirs / (ours + theirs + 1)),
            "before_start": (earlier[1] + 0.5) / (theirs + 1),
        }

    def _rest(self, intent: int, rows: Indices) -> Indices:
        belongs = self._graph.nodes["intent"] == intent
        belongs[rows] = False
        return np.flatnonzero(belongs)

    def _group(self, rows: Indices) -> Group:
        rows = spaced(rows, SAMPLE)
        return Group(self._graph.vectors[rows], self._graph.nodes["stems"][rows])


def _fallback_share(predictions: Indices) -> float:
    return mean(predictions[predictions != NO_PREDICTION] == FALLBACK)
