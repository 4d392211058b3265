"""A sample of a candidate or of an intent, and how two such samples compare."""

from math import asinh, log, nan, sqrt

import numpy as np
from numpy.typing import NDArray

from graphire_stream.discovery import wording
from graphire_stream.discovery.evidence.measures import Evidence, mean, ratio
from graphire_stream.model.arrays import Floats, Vectors
from graphire_stream.model.scale import Scale

SAMPLE = 40
"""The most utterances of one group that are compared pair by pair."""


class Group:
    """Each measure leaves a member out of its own mean, or any small sample would look tight."""

    def __init__(self, vectors: Vectors, stems: NDArray[np.uint16]) -> None:
        self.vectors, self.size = vectors, len(vectors)
        self.words = wording.stem_shares(stems)
        self.mean: Vectors = np.add.reduce(vectors) / np.float32(max(1, self.size))
        self.centre: Vectors = self.mean / np.float32(sqrt(self.mean @ self.mean) + 1e-9)
        cosines = vectors @ vectors.T
        cosines.ravel()[:: self.size + 1] = 0
        self.nearest: Floats = cosines.max(axis=1, initial=0)
        """Each member's cosine with the nearest other."""
        self.likeness: Floats = np.add.reduce(cosines) / max(1, self.size - 1)
        """And its mean cosine with the others."""
        self.cohesion = max(0.02, mean(self.likeness)) if self.size > 1 else nan

    def leaning(self, other: "Group") -> Floats:
        """How much more each member is like its own group than like the other."""
        leaning: Floats = self.likeness - self.vectors @ other.mean
        return leaning

    def distance_to_nearest(self, other: "Group") -> float:
        return 1 - mean((self.vectors @ other.vectors.T).max(axis=1))


def apart(group: Group, other: Group, scale: Scale) -> float:
    """The distance between two centres, corrected for small samples, against the usual gap."""
    cosine = float(group.mean @ other.mean) / sqrt(group.cohesion * other.cohesion)
    return ratio(1 - min(cosine, 1) + scale.gap / 10, scale.gap)


def margin(group: Group, other: Group) -> float:
    """How many deviations apart two groups lie, along the line between their means."""
    if other.size < 2:
        return nan
    ours, theirs = group.leaning(other), other.leaning(group)
    here, there = mean(ours), mean(theirs)
    variance = mean(ours**2) - here**2 + mean(theirs**2) - there**2
    return asinh((here + there) / sqrt(max(variance, 0) / 2 + 1e-6))


def contrast(
    group: Group, closeness: Floats, rival: Group, rarity: Floats, scale: Scale
) -> Evidence:
    """Could the two be samples of one intent? `closeness` is the group's, and descends."""
    across = 1 - float(group.mean @ rival.mean)
    radius, rim = 1 - closeness[len(closeness) // 2], closeness[len(closeness) * 3 // 4]
    toward = np.sort(rival.vectors @ group.centre)
    nearest = group.distance_to_nearest(rival)
    ours, theirs = group.words * rarity, rival.words * rarity
    difference = ours - theirs
    return {
        "examples": log(rival.size),
        "apart": apart(group, rival, scale),
        "margin": margin(group, rival),
        "across_to_own": ratio(across, 1 - group.cohesion),
        "across_to_its": ratio(across, 1 - rival.cohesion),
        "closest": ratio(1 - toward[-1], radius),
        "closest_three": ratio(1 - mean(toward[-3:]), radius),
        "inside": log(1 + np.count_nonzero(toward > rim)),
        "nearest_to_own": ratio(nearest, 1 - mean(group.nearest)),
        "nearest_to_its": ratio(nearest, 1 - mean(rival.nearest)),
        "shared_words": float(ours @ theirs) / (sqrt((ours @ ours) * (theirs @ theirs)) + 1e-6),
        "shared_keyword": float(np.minimum(ours, theirs).max()),
        "own_keyword": float(difference.max()),
        "its_keyword": float(-difference.min()),
    }
