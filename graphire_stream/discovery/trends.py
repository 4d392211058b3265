"""When a novel intent surges, fades or comes back.

Rates are shares of the traffic seen, never of the clock, so an outage is neither a fade nor a
surge. They are measured in laps of a fixed number of the intent's own utterances, so that a rare
intent and a common one are held to the same standard of proof.
"""

import numpy as np
from numpy.typing import NDArray

from graphire_stream.discovery.clock import DAY, Clock
from graphire_stream.model.arrays import Indices, Mask

LAP = 30
SURGE = 3.0
"""A lap this many times faster than usual. By chance, that is rarer than one lap in 2,000."""

CALM = 1.5
"""A surge is over, and may be reported anew, once a lap is no faster than this."""

MIN_HISTORY = 20
COMEBACK_LAP = 5
FADE_EXPECTED = 20
"""An intent fades when this many utterances were due, over a day at least, and a tenth came."""

TREND = np.dtype(
    [
        ("history_count", "<i8"),  # utterances in finished laps
        ("history_span", "<i8"),  # all the traffic during those; zero until the intent is heard
        ("lap_count", "<i8"),
        ("lap_start", "<i8"),
        ("lull_count", "<i8"),
        ("lull_start", "<i8"),
        ("lull_since", "<f8"),
        ("surging", "?"),
        ("faded", "?"),
    ]
)
Trends = NDArray[np.void]


def start(trends: Trends, which: Mask | int, count: int, span: int, clock: Clock) -> None:
    trends["history_count"][which], trends["history_span"][which] = count, max(1, span)
    trends["lap_start"][which] = trends["lull_start"][which] = clock.position
    trends["lull_since"][which] = clock.in_service


def follow(trends: Trends, heard: Indices, clock: Clock) -> tuple[Mask, Mask, Mask]:
    """Add how often each intent was heard in one step.

    Return which surged (or came back), which faded, and which were heard for the first time.
    """
    reached = (trends["history_span"] == 0) & (heard > 0)
    start(trends, reached, 0, 1, clock)
    usual = trends["history_count"] / np.maximum(1, trends["history_span"])
    was_faded = trends["faded"].copy()

    trends["lap_count"] += heard
    span = np.maximum(1, clock.position - trends["lap_start"])
    share = trends["lap_count"] / span
    lapped = trends["lap_count"] >= np.where(was_faded, COMEBACK_LAP, LAP)
    returned = lapped & was_faded & (share >= usual / SURGE)
    counted = lapped & ~was_faded
    surged = counted & (share >= usual * SURGE) & (trends["history_count"] >= MIN_HISTORY)
    surged = (surged & ~trends["surging"]) | returned
    trends["surging"] = (trends["surging"] & ~(lapped & (share <= usual * CALM))) | surged
    trends["history_count"] += counted * trends["lap_count"]
    trends["history_span"] += counted * span

    trends["lull_count"] += heard
    due = usual * (clock.position - trends["lull_start"])
    alive = (trends["lull_count"] > due / 10) | returned
    faded = ~alive & ~was_faded & (due >= FADE_EXPECTED)
    faded &= clock.in_service - trends["lull_since"] >= DAY
    trends["faded"] = (was_faded & ~returned) | faded
    trends["lull_count"][alive], trends["lull_start"][alive] = 0, clock.position
    trends["lull_since"][alive] = clock.in_service
    trends["lap_count"][lapped | faded], trends["lap_start"][lapped | faded] = 0, clock.position
    return surged, faded, reached


def absorb(kept: np.void, gone: np.void) -> None:
    """Add a merged intent's usual share to the survivor's, so that the merge is no surge."""
    share = gone["history_count"] / max(1, gone["history_span"])
    kept["history_count"] += round(share * kept["history_span"])
