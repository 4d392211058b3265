"""Utterances in columns, as they go from the decoder to the engine and over the internal topics."""

from collections.abc import Iterator
from math import nan
from typing import Self

import numpy as np

from graphire_stream import tuning
from graphire_stream.columnar.columns import Columns, column
from graphire_stream.contracts.utterances import DEFAULT_SPACE
from graphire_stream.intake.hashes import ANYONE, NO_PREDICTION
from graphire_stream.intake.wording import STEMS
from graphire_stream.model.arrays import Mask
from graphire_stream.model.gate import UNSURE


class Batch(Columns):
    # From the decoder
    space = column(object, DEFAULT_SPACE)
    id = column(object, "")
    text = column(object, "")  # masked
    time = column(np.float64, nan)  # epoch seconds
    count = column(np.int64, 1)  # how many utterances the row stands for
    user = column(np.int64, ANYONE)  # a hash
    conversation = column(np.int64)  # a hash, or zero
    prediction = column(np.int64, NO_PREDICTION)  # a hash of the assistant's own verdict
    identity = column(object, b"")  # a digest that only copies of one utterance share
    may_repeat = column(bool)  # whether a row like it in the same file is another utterance
    old_identity = column(object, "")  # the same, as states of formats 1 and 2 know it
    partition = column(np.int32, -1)  # with `offset`, where a dead letter would point
    offset = column(np.int64, -1)

    # From the embedder. Chatter has no id, text, wording or vector from here on.
    request = column(np.float64, UNSURE)  # the probability that it asks for something
    ignored = column(bool)
    unreadable = column(bool)  # by the encoder. It is chatter, but keeps its text for another.
    late = column(bool)  # whether the embedder took it for chatter by its place, and gave no vector
    wording = column(object, "")
    stems = column(np.uint16, width=STEMS)
    vector = column(np.float16, width=0)

    # From the engine, for a turn of a conversation
    opening = column(np.float32, nan)  # the probability that no earlier turn was a request
    previous = column(np.float32, nan)  # the probability that the last of them was

    @property
    def is_chatter(self) -> Mask:
        return self.request < tuning.CHATTER_BELOW

    @property
    def needs_vector(self) -> Mask:
        return ~(self.is_chatter | self.late)

    @property
    def is_placed(self) -> Mask:
        placed: Mask = ~np.isnan(self.opening)
        return placed

    def by_space(self) -> Iterator[tuple[str, Self]]:
        for space in dict.fromkeys(self.space.tolist()):
            yield space, self[self.space == space]
