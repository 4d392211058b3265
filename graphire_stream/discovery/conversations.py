"""Where a turn comes in its conversation. Requests open one, and answers follow."""

from math import exp, nan
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter

from graphire_stream import tuning
from graphire_stream.columnar.catalogue import Catalogue
from graphire_stream.discovery.clock import HOUR
from graphire_stream.intake.batch import Batch
from graphire_stream.model.gate import UNSURE

CAPACITY = 20_000
"""Open conversations. Beyond this, the one that has been silent for longest is closed."""

LONGEST_PAUSE = 6 * HOUR
"""After more, the same id starts a new conversation, as on a messenger's one endless thread."""


class Conversation(NamedTuple):
    order: int
    """Of its latest turn, among the turns of all conversations."""
    position: int
    """The stream's, at that turn."""
    time: float
    opening: float
    """The probability that none of the user's turns so far was a request."""
    previous: float
    """The probability that the last of them was."""


_CONVERSATION = TypeAdapter(Conversation)


class Conversations:
    """The open conversations, least recent first. It holds no text."""

    def __init__(self, catalogue: Catalogue | None = None) -> None:
        catalogue = catalogue or Catalogue()
        self._open = catalogue.journal("conversations", _CONVERSATION, lambda each: each.order)
        self._order = max((each.order for each in self._open.values()), default=0)

    def place(self, batch: Batch, position: int = 0) -> Batch:
        """Add turns to their conversations. Return them placed, and scored in that light."""
        if not batch.conversation.any():
            return batch
        placed, times = [], np.nan_to_num(batch.time).tolist()
        turns = zip(batch.conversation.tolist(), times, batch.request.tolist(), strict=True)
        for key, time, request in turns:
            opening, previous = self._add(key, time, request, position) if key else (nan, nan)
            is_scored = key and request >= tuning.CHATTER_BELOW
            score = in_context(request, opening) if is_scored else request
            position += score >= tuning.CHATTER_BELOW
            placed.append((score, opening, previous))
        scores, openings, previous_scores = np.transpose(placed)
        return batch.replace(request=scores, opening=openings, previous=previous_scores)

    def expire(self, position: int) -> None:
        for key in [key for key, each in self._open.items() if each.position <= position]:
            del self._open[key]

    def close(self, key: int) -> None:
        self._open.pop(key, None)

    def _add(self, key: int, time: float, request: float, position: int) -> tuple[float, float]:
        """Return how the conversation stood before this turn."""
        before = self._open.get(key)
        if before is None or (time and before.time and time - before.time > LONGEST_PAUSE):
            opening, previous = 1.0, 0.0
        else:
            opening, previous = before.opening, before.previous
        self._order += 1
        self._open[key] = Conversation(
            self._order, position, time, opening * (1 - request), request
        )
        if len(self._open) > CAPACITY:
            self._open.popitem()
        return opening, previous


def in_context(request: float, opening: float) -> float:
    """The gate's score, given where the turn came. A doubtful turn after a request gets none."""
    odds = request * tuning.LATE_ODDS * exp(tuning.OPENING_GAIN * opening)
    score = odds / (odds + 1 - request)
    return 0 if opening < UNSURE and score < tuning.LATE_CHATTER_BELOW else score
