"""Where a turn comes in its conversation. Requests open one, and answers follow."""

from collections.abc import Iterable
from math import exp
from typing import NamedTuple

from graphire_stream.discovery.arrivals import Arrival, Place
from graphire_stream.discovery.clock import HOUR
from graphire_stream.discovery.journal import Journalled

CAPACITY = 20_000
"""Open conversations. Beyond this, the one that has been silent for longest is closed."""

LONGEST_PAUSE = 6 * HOUR
"""After more, the same id starts a new conversation, as on a messenger's one endless thread."""


LATE_ODDS, OPENING_GAIN = 0.14, 2.8
"""A turn that follows a request has this share of its odds of being one. An opening turn has e to
this power times as much. From a logistic fit and a sweep of alert F1, on development seeds.
"""


def in_context(request: float, place: Place) -> float:
    """The gate's score, given where the turn came."""
    odds = request * LATE_ODDS * exp(OPENING_GAIN * place.opening)
    return odds / (odds + 1 - request)


class Conversation(NamedTuple):
    order: int
    """Of its latest turn, among the turns of all conversations."""
    position: int
    """The stream's, at that turn."""
    time: float
    next_place: Place


class Conversations:
    """The open conversations, least recent first. It holds no text."""

    def __init__(self, stored: Iterable[tuple[int, Conversation]] = ()) -> None:
        self.open = Journalled(sorted(stored, key=lambda item: item[1].order))
        self._order = max((each.order for each in self.open.values()), default=0)

    def place(self, arrival: Arrival, position: int) -> Arrival:
        """Add a turn to its conversation. Return it with its place, and scored in that light."""
        if not arrival.conversation:
            return arrival
        before, time = self.open.get(arrival.conversation), arrival.time or 0
        goes_on = before and not (time and before.time and time - before.time > LONGEST_PAUSE)
        place = before.next_place if before and goes_on else Place()
        following = Place(place.opening * (1 - arrival.request), arrival.request)
        self._order += 1
        self.open[arrival.conversation] = Conversation(self._order, position, time, following)
        if len(self.open) > CAPACITY:
            self.open.popitem()
        if arrival.is_chatter:
            return arrival
        return Arrival(*arrival[:-2], in_context(arrival.request, place), place)

    def expire(self, position: int) -> None:
        for key in [key for key, each in self.open.items() if each.position <= position]:
            del self.open[key]
