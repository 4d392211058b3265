"""Where all the traffic went that is in no novel intent. With `Membership`, it adds up to all."""

from enum import IntEnum

import numpy as np

from graphire_stream.columnar.catalogue import Catalogue
from graphire_stream.columnar.columns import Array
from graphire_stream.discovery.intents import history
from graphire_stream.discovery.intents.history import Occurrences
from graphire_stream.discovery.intents.recognition import Recognised
from graphire_stream.intake.batch import Batch
from graphire_stream.intake.hashes import hash_name
from graphire_stream.model.arrays import Floats, Indices, Mask

SPARE_OCCURRENCES = 1 << 10
"""They are merged each time that they have doubled, and grown by this many."""


class Fate(IntEnum):
    """What owns occurrences outside the graph, besides the hashes of known intents' names."""

    UNPLACED = 0
    CHATTER = 1
    IGNORED = 2
    UNREADABLE = 3


def fates_of(chatter: Batch) -> Indices:
    kinds = [chatter.ignored, chatter.unreadable]
    return np.select(kinds, [Fate.IGNORED, Fate.UNREADABLE], Fate.CHATTER)


def owners_of(known: list[str]) -> Indices:
    """A known intent is counted by name, which outlasts its number. `NO_INTENT` is the last."""
    return np.array([*(hash_name(name, b"") for name in known), Fate.UNPLACED], np.int64)


class Coverage:
    def __init__(self, catalogue: Catalogue) -> None:
        self._recognised = catalogue.table("recognised", Recognised)
        self._outside = catalogue.table("outside", Occurrences)
        self._merged_length = len(self._outside)

    @property
    def recognised(self) -> Recognised:
        """For each node, its known intent. During a call of the engine, the newest lack one."""
        return self._recognised.rows

    @property
    def outside(self) -> Occurrences:
        """The utterances that never had a node, and those whose nodes have gone."""
        return self._outside.rows

    def extend(self, more: Recognised) -> None:
        self._recognised.extend(more)

    def count(self, owners: Indices | Fate, times: Floats, counts: Array) -> None:
        hours = history.hours_of(np.nan_to_num(times))
        self._add(Occurrences(owner=np.broadcast_to(owners, len(hours)), hour=hours, count=counts))

    def depart(self, said: Occurrences, still_known: Mask, known: list[str]) -> None:
        """Keep the count of nodes that are about to go. They own these occurrences."""
        owners = np.where(still_known, owners_of(known)[self.recognised.intent], Fate.UNPLACED)
        self._add(said.replace(owner=owners[said.owner]))

    def keep(self, kept: Mask) -> None:
        self._recognised.keep(kept)

    def clear_recognised(self) -> None:
        self._recognised.replace(Recognised())

    def _add(self, said: Occurrences) -> None:
        self._outside.extend(history.merged(said))
        if len(self._outside) > 2 * self._merged_length + SPARE_OCCURRENCES:
            self._outside.replace(history.coarsened(self.outside))
            self._merged_length = len(self._outside)
