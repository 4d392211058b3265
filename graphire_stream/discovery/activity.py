"""Each novel intent's utterances over event time, in a histogram of fixed size."""

import numpy as np
from numpy.typing import NDArray

from graphire_stream.model.arrays import Floats, Indices

BUCKETS = 128
NARROWEST = 675
"""Seconds. Buckets double in width as history lengthens, and 128 of these make a day."""

ACTIVITY = np.dtype([("first", "<i8"), ("width", "<i8"), ("counts", "<i4", BUCKETS)])
"""Bucket i starts at epoch second (first + i) * width. A width of zero means no utterance yet."""

Activities = NDArray[np.void]


def record(activities: Activities, intents: Indices, times: Floats, counts: Indices | int) -> None:
    """Count utterances. Those of a stream without timestamps have no place in time."""
    timed = times > 0
    intents, counts = intents[timed], np.broadcast_to(counts, timed.shape)[timed]
    seconds = times[timed].astype(np.int64)

    def buckets() -> Indices:
        slots: Indices = seconds // np.maximum(1, activities["width"][intents])
        return np.asarray(slots - activities["first"][intents])

    outside = (buckets() < 0) | (buckets() >= BUCKETS) | (activities["width"][intents] == 0)
    for intent in np.unique(intents[outside]).tolist():
        _stretch(activities[intent], seconds[intents == intent])
    np.add.at(activities["counts"], (intents, buckets()), counts)


def series(activity: np.void) -> tuple[Indices, Indices]:
    """The start and the count of each bucket that is not empty."""
    filled = np.flatnonzero(activity["counts"])
    return (activity["first"] + filled) * activity["width"], activity["counts"][filled]


def _stretch(activity: np.void, seconds: Indices) -> None:
    starts, counts = series(activity)
    covered = np.concatenate([starts, seconds])
    width = max(NARROWEST, int(activity["width"]))
    while covered.max() // width - covered.min() // width >= BUCKETS:
        width *= 2
    first = covered.min() // width
    activity["first"], activity["width"] = first, width
    activity["counts"] = np.bincount(starts // width - first, counts, BUCKETS)
