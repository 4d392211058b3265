"""The stream's own time. No single record moves it."""

from collections.abc import Sequence
from statistics import median_high

from pydantic import BaseModel

from graphire_stream.discovery.arrivals import Arrival

HOUR = 3600.0
DAY = 24 * HOUR

WINDOW = 15
"""The timestamps whose median is the time."""

IMPLAUSIBLE = 365 * DAY
"""A timestamp this far from the median of those around it is a fault in somebody's clock."""

LONGEST_GAP = 6 * HOUR
"""How much of a silence counts as time in service. The rest of it is taken for an outage."""


class Clock(BaseModel):
    position: int = 0
    """Utterances so far."""
    now: float = 0.0
    """Epoch seconds. A stream without timestamps stays at zero."""
    in_service: float = 0.0
    """Seconds during which traffic flowed."""
    recent: list[float] = []

    def advance(self, arrivals: Sequence[Arrival], *, may_rewind: bool) -> list[Arrival]:
        """Move past one step's arrivals, and give each of them a time that can be believed.

        Backfill's clock may rewind, since one backfill can follow a later one. The live clock does
        so only when a run of faulty records had carried it years ahead.
        """
        self.position += len(arrivals)
        stamps = [arrival.time for arrival in arrivals if arrival.time is not None]
        around = self.recent + stamps
        if not around:
            return [arrival._replace(time=self.now) for arrival in arrivals]
        usual = median_high(around)
        self.recent = around[-WINDOW:]
        now = median_high(self.recent)
        if len(self.recent) > 2 and (now > self.now or may_rewind or self.now - now > IMPLAUSIBLE):
            self.in_service += min(max(0, now - self.now), LONGEST_GAP)
            self.now = now
        return [
            arrival
            if arrival.time is not None
            and min(abs(arrival.time - usual), abs(arrival.time - now)) < IMPLAUSIBLE
            else arrival._replace(time=now)
            for arrival in arrivals
        ]
