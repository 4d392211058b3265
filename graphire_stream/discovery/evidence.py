"""Measure a candidate for the novelty model.

Distances appear only as logarithms of ratios, to each other or to the scale of the known intents.
One model therefore serves any encoder, and coarse intents as well as fine ones.
"""

from dataclasses import dataclass
from functools import cached_property
from math import log, nan, sqrt

import numpy as np
from numpy.typing import NDArray

from graphire_stream.discovery import wording
from graphire_stream.discovery.arrivals import FALLBACK, NO_PREDICTION
from graphire_stream.discovery.candidates import Candidate, leave_one_out
from graphire_stream.discovery.centres import Centres
from graphire_stream.discovery.graph import UNASSIGNED, Graph
from graphire_stream.model.arrays import Floats, Indices, Vectors, unit
from graphire_stream.model.known import KnownIntents
from graphire_stream.model.scale import Scale

Evidence = dict[str, float]

SAMPLE = 48
"""The most utterances of one group that are compared pair by pair."""

RECENT = 2048
"""The nodes that stand for traffic at large."""


@dataclass(frozen=True)
class Group:
    """A sample of a candidate or of an intent."""

    vectors: Vectors
    stems: NDArray[np.uint16]

    def __len__(self) -> int:
        return len(self.vectors)

    @cached_property
    def mean(self) -> Vectors:
        mean: Vectors = self.vectors.sum(axis=0) / np.float32(max(1, len(self)))
        return mean

    @cached_property
    def centre(self) -> Vectors:
        return unit(self.mean)

    @cached_property
    def cohesion(self) -> float:
        """The mean cosine of two members. Unlike a centre's length, it is unbiased by size."""
        if len(self) < 2:
            return nan
        return max(0.02, (float(self.mean @ self.mean) * len(self) - 1) / (len(self) - 1))

    @cached_property
    def nearest(self) -> Floats:
        """Each member's cosine with the nearest other."""
        cosines = self.vectors @ self.vectors.T
        np.fill_diagonal(cosines, 0)
        nearest: Floats = cosines.max(axis=1)
        return nearest

    @cached_property
    def fit(self) -> Floats:
        return leave_one_out(self.vectors, np.ones(len(self), bool))

    @cached_property
    def words(self) -> Floats:
        return wording.stem_shares(self.stems)


class Examiner:
    """Gathers evidence on candidates, against the known intents and the announced ones."""

    def __init__(self, graph: Graph, centres: Centres, known: KnownIntents, tuned: bool) -> None:
        self._graph, self._centres, self._tuned = graph, centres, tuned
        stems = wording.stems([wording.wording(text) for text in known.texts])
        self._labelled = [
            Group(_spaced(known.vectors[part]), _spaced(stems[part])) for part in known.slices
        ]
        self._labelled_total = max(1, sum(map(len, self._labelled)))
        uses = wording.stem_shares(stems) * len(stems)
        self._unlabelled = 1 / (1 + uses / 2)
        """For each stem: one if no labelled example has it, near zero if many do."""

    def begin_step(self, scale: Scale) -> None:
        """Take the measure of recent traffic, once for all the step's candidates."""
        recent = self._graph.nodes[-RECENT:]
        self._scale = scale
        self._rarity = -np.log(wording.stem_shares(recent["stems"]) + 0.005) / np.float32(5.3)
        self._usual_fallbacks = _fallback_share(recent["prediction"])
        self._usual_misfit = 1 - _median(self._centres.fit(_spaced(self._recent_rows(), 256)))

    def examine(self, candidate: Candidate) -> Evidence:
        ranked = candidate.ranked
        rows = candidate.region[ranked]
        group = self._group(_spaced(rows))
        closeness = candidate.closeness[ranked]
        rival = self._centres.nearest_novel(group.centre, but=candidate.intent)
        return {
            **self._setting(candidate),
            **self._shape(candidate, group, closeness),
            **self._surroundings(candidate, rows),
            **self._words(group, rows),
            **_named("known", self._against_known(group, rows, closeness)),
            **_named("novel", self._against_novel(group, rows, closeness, rival)),
        }

    def _setting(self, candidate: Candidate) -> Evidence:
        scale = self._scale
        return {
            "tuned": self._tuned,
            "reconsidered": candidate.intent is not None,
            "looseness": _ratio(scale.spread, scale.background),
            "crowding": _ratio(scale.gap, scale.spread),
            "untidiness": _ratio(self._usual_misfit, 1 - sqrt(1 - scale.spread)),
        }

    def _shape(self, candidate: Candidate, group: Group, closeness: Floats) -> Evidence:
        """Is it one tight thing, and do its members prefer it to where they are?"""
        scale, spread = self._scale, 1 - group.cohesion
        radius = 1 - _median(closeness)
        present = np.maximum(candidate.present[candidate.inside], scale.floor / 2)
        outside = np.sort(candidate.closeness[~candidate.inside])[::-1]
        return {
            "size": log(len(closeness)),
            "spread": _ratio(spread, scale.spread),
            "spread_to_background": _ratio(spread, scale.background),
            "core": _ratio(1 - _mean(closeness[:5]), radius),
            "fringe": _ratio(1 - _mean(closeness[-3:]), radius),
            "clumping": _ratio(1 - _mean(group.nearest), spread),
            "twins": _mean(1 - group.nearest < scale.spread / 5),
            "gain": _ratio(1 - _mean(present), 1 - _mean(closeness)),
            "misfit": _ratio(1 - _mean(present), self._usual_misfit),
            "next_outsiders": _ratio(1 - _mean(outside[:3]), radius),
            "moat": _ratio(1 - _mean(outside[: len(closeness)]), radius),
        }

    def _surroundings(self, candidate: Candidate, rows: Indices) -> Evidence:
        """Whom are its members nearest to, where do they come from, and when did they come?"""
        ranked = _spaced(candidate.ranked, 24)
        cosines = candidate.vectors[ranked] @ candidate.vectors.T
        cosines[np.arange(len(ranked)), ranked] = -1
        nearest = np.argpartition(-cosines, 3, axis=1)[:, :4]
        nodes = self._graph.nodes
        intents = nodes["intent"][rows]
        predictions = nodes["prediction"][rows]
        predicted = predictions[predictions > FALLBACK]
        ages = np.sort(1 - rows / len(self._graph))
        return {
            "closure": _mean(candidate.inside[nearest]),
            "from_nowhere": _mean((intents == UNASSIGNED) | (intents == candidate.intent)),
            "from_one": np.bincount(intents + 1)[1:].max(initial=0) / len(rows),
            "age": log(_mean(ages) + 0.02),
            "oldest": float(ages[-2]),
            "fallbacks": _fallback_share(predictions) - self._usual_fallbacks,
            "agreement": nan
            if (predictions == NO_PREDICTION).all()
            else np.unique(predicted, return_counts=True)[1].max(initial=0) / len(rows),
        }

    def _words(self, group: Group, rows: Indices) -> Evidence:
        """Do its members share telling words, and do the labelled examples lack those?"""
        used = np.flatnonzero(group.words)
        repeated = np.maximum(group.words[used] - 1 / len(group), 0)
        telling = np.sort(repeated * self._rarity[used])
        lacking = repeated * self._unlabelled[used]
        return {
            "length": log(1 + float(group.words.sum())),
            "sameness": float(repeated @ group.words[used] / (group.words.sum() + 1e-6)),
            "keyword": float(telling[-1:].sum()),
            "keywords": float(telling[-4:].sum()),
            "unlabelled_keyword": float(lacking.max(initial=0)) if self._labelled else nan,
            "unlabelled_words": float(lacking.sum()) if self._labelled else nan,
        }

    def _against_known(self, group: Group, rows: Indices, closeness: Floats) -> Evidence:
        """Compare with the nearest known intent: its labelled examples, then its other traffic."""
        if not self._labelled:
            return {}
        cosines = self._centres.vectors[: self._centres.known] @ group.centre
        rival, *others = np.argsort(-cosines, kind="stable")[:3].tolist()
        labelled = self._labelled[rival]
        rest = self._rest(rival, rows)
        rest_group = self._group(_spaced(rest, 32))
        rim = closeness[len(closeness) * 3 // 4]
        inside = [(self._labelled[i].vectors @ group.centre > rim).sum() for i in (rival, *others)]
        # Were the candidate part of the rival, it would hold its share of the labelled examples.
        expected = 0.75 * len(labelled) * len(rows) / (len(rows) + len(rest))
        evidence = {
            **self._contrast(group, closeness, labelled),
            **self._history(rival, rows, rest),
            **self._defectors(group, rows, [rival, *others]),
            **self._excess(group, rows, rest_group, rest, labelled),
            "expected": log(expected + 0.2),
            "shortfall": log((inside[0] + 0.5) / (expected + 0.5)),
            "inside_others": log(1 + sum(inside[1:])),
            "runner_up": _ratio(1 - cosines[others[0]], 1 - cosines[rival]) if others else nan,
        }
        if len(rest) >= 2:
            own, usual = (1 - float(g.mean @ labelled.centre) for g in (group, rest_group))
            evidence["beyond_traffic"] = _ratio(own, usual)
            evidence["traffic_apart"] = self._apart(group, rest_group)
            evidence["traffic_margin"] = _margin(group, rest_group)
        return evidence

    def _defectors(self, group: Group, rows: Indices, rivals: list[int]) -> Evidence:
        """Were it part of known intents, their labelled examples would join it as their traffic did."""
        taken = np.bincount(self._graph.nodes["intent"][rows] + 1, minlength=len(self._centres) + 1)
        expected = joined = 0.0
        for intent in rivals:
            labelled = self._labelled[intent]
            expected += len(labelled) * taken[intent + 1] / max(1, self._centres.counts[intent])
            joined += (
                labelled.vectors @ group.centre > np.maximum(labelled.fit, self._scale.reach)
            ).sum()
        return {
            "defectors": log(1 + joined),
            "defectors_due": log(1 + expected),
            "defectors_missing": _surprise(joined, expected),
        }

    def _excess(
        self, group: Group, rows: Indices, rest_group: Group, rest: Indices, labelled: Group
    ) -> Evidence:
        """Does the rival's traffic, with the candidate in it, differ from its labelled examples?"""
        n, m, size = len(rows), len(rest), len(labelled)
        share = n / (n + m)
        traffic = share * group.words + (1 - share) * rest_group.words
        used = np.flatnonzero(group.words > 0.2)
        due, found = traffic[used] * size, labelled.words[used] * size
        gaps = np.sort((np.sqrt(due + 0.4) - np.sqrt(found + 0.4)) * (due > 0))[::-1]
        evidence = {"word_missing": float(gaps[:1].sum()), "words_missing": float(gaps[:4].sum())}
        if size < 3:
            return evidence
        ours = (group.vectors @ group.mean * len(group) - 1) / (
            len(group) - 1
        ) - group.vectors @ labelled.mean
        theirs = labelled.vectors @ group.mean - (labelled.vectors @ labelled.mean * size - 1) / (
            size - 1
        )
        other = rest_group.vectors @ (group.mean - labelled.mean) if m else ours[:0]
        ours.sort()
        for name, q in (("half", len(ours) // 2), ("most", len(ours) // 5)):
            beyond = share * _mean(ours >= ours[q]) + (
                (1 - share) * _mean(other >= ours[q]) if m else 0
            )
            evidence[f"missing_{name}"] = _surprise(float((theirs >= ours[q]).sum()), beyond * size)
        shift = share * _mean(ours) + ((1 - share) * _mean(other) if m else 0) - _mean(theirs)
        evidence["shift"] = float(
            np.arcsinh(shift / (float(theirs.std()) + 1e-3) / sqrt(1 / size + 1 / (n + m)))
        )
        evidence["reach"] = (float(theirs.max()) - _mean(ours)) / (float(ours.std()) + 1e-3)
        # nearest neighbours, of either kind
        to_labelled = (group.vectors @ labelled.vectors.T).max(axis=1)
        evidence["nearer_labelled"] = _mean(to_labelled > group.nearest)
        if m >= 2:
            usual = (rest_group.vectors @ labelled.vectors.T).max(axis=1)
            evidence["nearest_to_traffic"] = _ratio(1 - _mean(to_labelled), 1 - _mean(usual))
            evidence["traffic_nearest"] = _ratio(1 - _mean(usual), 1 - _mean(labelled.nearest))
        evidence["volume"] = log((n + m) / size / (len(self._graph) / self._labelled_total))
        return evidence

    def _against_novel(
        self, group: Group, rows: Indices, closeness: Floats, rival: int | None
    ) -> Evidence:
        """Compare with what the nearest announced intent would keep."""
        if rival is None:
            return {}
        rest = self._rest(rival, rows)
        evidence = {
            **self._history(rival, rows, rest),
            "distance": _ratio(
                1 - float(self._centres.vectors[rival] @ group.centre), self._scale.gap
            ),
            "anchor": _ratio(
                1 - float(unit(self._centres.anchors[rival]) @ group.centre), 1 - group.cohesion
            ),
        }
        if len(rest) >= 2:
            evidence |= self._contrast(group, closeness, self._group(_spaced(rest)))
        return evidence

    def _contrast(self, group: Group, closeness: Floats, rival: Group) -> Evidence:
        """Could the two groups be samples of one intent?"""
        across = 1 - float(group.mean @ rival.mean)
        radius = 1 - _median(closeness)
        toward = np.sort(rival.vectors @ group.centre)
        nearest = 1 - _mean((group.vectors @ rival.vectors.T).max(axis=1))
        ours, theirs = group.words * self._rarity, rival.words * self._rarity
        difference = ours - theirs
        return {
            "examples": log(len(rival)),
            "apart": self._apart(group, rival),
            "across_to_own": _ratio(across, 1 - group.cohesion),
            "across_to_its": _ratio(across, 1 - rival.cohesion),
            "closest": _ratio(1 - float(toward[-1]), radius),
            "closest_three": _ratio(1 - _mean(toward[-3:]), radius),
            "inside": log(1 + (toward > closeness[len(closeness) * 3 // 4]).sum()),
            "nearest_to_own": _ratio(nearest, 1 - _mean(group.nearest)),
            "nearest_to_its": _ratio(nearest, 1 - _mean(rival.nearest)),
            "margin": _margin(group, rival),
            "shared_words": float(ours @ theirs) / (sqrt((ours @ ours) * (theirs @ theirs)) + 1e-6),
            "shared_keyword": float(np.minimum(ours, theirs).max()),
            "own_keyword": float(difference.max()),
            "its_keyword": float(-difference.min()),
        }

    def _apart(self, group: Group, other: Group) -> float:
        """The distance between two centres, corrected for small samples, against the usual gap."""
        cosine = float(group.mean @ other.mean) / sqrt(group.cohesion * other.cohesion)
        return _ratio(1 - min(cosine, 1) + self._scale.gap / 10, self._scale.gap)

    def _history(self, rival: int, rows: Indices, rest: Indices) -> Evidence:
        """A part of an intent arrives along with the rest of it. A new one has its own start."""
        earlier = np.searchsorted(rest, np.sort(rows))
        lead = (_mean(earlier) + 0.5) / (len(rest) + 1) - 0.5
        return {
            "present": 1,
            "taken": _mean(self._graph.nodes["intent"][rows] == rival),
            "rest": log(1 + len(rest)),
            "later": lead,
            "surely_later": lead * sqrt(12 * len(rows) * len(rest) / (len(rows) + len(rest) + 1)),
            "before_start": (earlier[1] + 0.5) / (len(rest) + 1),
        }

    def _rest(self, intent: int, rows: Indices) -> Indices:
        belongs = self._graph.nodes["intent"] == intent
        belongs[rows] = False
        return np.flatnonzero(belongs)

    def _recent_rows(self) -> Indices:
        return np.arange(max(0, len(self._graph) - RECENT), len(self._graph))

    def _group(self, rows: Indices) -> Group:
        return Group(self._graph.vectors[rows], self._graph.nodes["stems"][rows])


def _margin(group: Group, other: Group) -> float:
    """How many deviations apart two groups lie, along the line between their means.

    Each utterance is left out of its own mean, or any two small samples would look separate.
    """
    if len(other) < 2:
        return nan
    sides = []
    for near, far in ((group, other), (other, group)):
        own = (near.vectors @ near.mean * len(near) - 1) / (len(near) - 1)
        sides.append(own - near.vectors @ far.mean)
    means = [_mean(side) for side in sides]
    variance = sum(_mean(side * side) - mean**2 for side, mean in zip(sides, means, strict=True))
    return float(np.arcsinh(sum(means) / sqrt(max(variance, 0) / 2 + 1e-6)))


def _surprise(found: float, due: float) -> float:
    """How many deviations a count falls short of what was due, as Poisson counts go."""
    return 2 * (sqrt(due + 0.4) - sqrt(found + 0.4))


def _fallback_share(predictions: Indices) -> float:
    return _mean(predictions[predictions != NO_PREDICTION] == FALLBACK)


def _named(prefix: str, evidence: Evidence) -> Evidence:
    return {f"{prefix}_{name}": value for name, value in {"present": 0, **evidence}.items()}


def _ratio(distance: float, usual: float) -> float:
    return log(max(distance, 1e-3) / max(usual, 1e-3))


def _mean(values: NDArray[np.generic]) -> float:
    return float(values.sum()) / values.size if values.size else nan


def _median(values: Floats) -> float:
    return float(np.sort(values)[len(values) // 2])


def _spaced(rows: NDArray, count: int = SAMPLE) -> NDArray:  # type: ignore[type-arg]
    """At most `count` of the rows, evenly spaced."""
    return rows if len(rows) <= count else rows[np.arange(count) * len(rows) // count]
