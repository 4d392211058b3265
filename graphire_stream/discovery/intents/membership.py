"""Which utterances belong to which novel intent.

This is the one count. An intent's size, its first time, its history and the assignments are all
read from here, so they cannot disagree.
"""

import numpy as np

from graphire_stream import tuning
from graphire_stream.columnar.catalogue import Catalogue
from graphire_stream.columnar.columns import Array, Columns, column
from graphire_stream.columnar.groups import Groups
from graphire_stream.columnar.table import renumbering
from graphire_stream.discovery.graph.graph import Graph, look_up
from graphire_stream.discovery.graph.nodes import NO_NODE
from graphire_stream.discovery.intents import history
from graphire_stream.discovery.intents.curation import Curation, key_of
from graphire_stream.discovery.intents.history import Occurrences
from graphire_stream.discovery.intents.table import NO_INTENT, Intents
from graphire_stream.discovery.mining.centres import Centres
from graphire_stream.intake.batch import Batch
from graphire_stream.model.arrays import Floats, Indices, Mask, Vectors
from graphire_stream.model.gate import UNSURE
from graphire_stream.model.scale import Scale

SPARE_OCCURRENCES = 1 << 16
"""They are merged each time that they have doubled, and grown by this many."""


class Members(Columns):
    intent = column(np.int32, NO_INTENT)
    founded = column(np.int32, NO_INTENT)  # the intent whose alert quoted the node


class Departed(Columns):
    """Members whose nodes have left the graph, by ascending key."""

    key = column(np.int64)
    last = column(np.int64)
    intent = column(np.int32, NO_INTENT)


class DepartedTimes(Columns):
    """For each intent, the time of its earliest departed member."""

    earliest = column(np.float64, np.inf)


def qualifies(
    centres: Centres,
    vectors: Vectors,
    intents: Indices,
    request: Floats,
    placed: Mask,
    scale: Scale,
) -> Mask:
    """Whether each of these, which are nearest to novel intents, is sure enough to be a member."""
    own = centres.vectors[intents]
    fits = np.einsum("ni,ni->n", vectors, own)
    sure: Mask = request >= np.where(placed, tuning.SURE_REQUEST, UNSURE)
    sure &= fits >= scale.reach - tuning.MEMBER_SLACK
    if centres.known:
        cosines = vectors @ centres.vectors[: centres.known].T
        apart = 1 - np.einsum("ni,ni->n", own, centres.vectors[cosines.argmax(axis=1)])
        margins = np.minimum(tuning.KNOWN_MARGIN, tuning.MARGIN_SHARE * apart)
        sure &= fits - cosines.max(axis=1) >= margins
    return sure


class Membership:
    """Its arrays by intent are for each part of a merged intent alone."""

    sizes: Indices
    first_seen: Floats
    """Epoch seconds, or infinity for an intent without members."""
    _merged_length: int

    def __init__(
        self, catalogue: Catalogue, graph: Graph, centres: Centres, intents: Intents
    ) -> None:
        self._graph, self._centres, self._intents = graph, centres, intents
        self.curation = Curation(catalogue, intents)
        self._members = catalogue.table("members", Members)
        self._occurrences = catalogue.table("occurrences", Occurrences)
        self._departed = catalogue.table("departed", Departed)
        self._departed_occurrences = catalogue.table("departed_occurrences", Occurrences)
        self._departed_times = catalogue.table("departed_times", DepartedTimes)
        self._recount()

    @property
    def intent(self) -> Indices:
        """For each node, the novel intent that it is a member of."""
        return self._members.rows.intent

    @property
    def occurrences(self) -> tuple[Occurrences, Occurrences]:
        """Those that the graph's rows own, and those of departed members, which intents own."""
        return self._occurrences.rows, self._departed_occurrences.rows

    def members(self, intent: int) -> Indices:
        return self._groups.rows(intent, self.intent)

    def of_keys(self, keys: Indices) -> Indices:
        """The intent of each node, be it in the graph or departed."""
        rows, departed = self._graph.rows_of(keys), self._departed.rows
        intents: Indices = np.concatenate([departed.intent, [NO_INTENT]])[
            look_up(departed.key, keys)
        ]
        present = rows[rows != NO_NODE]
        intents[rows != NO_NODE] = self.intent[present]
        return intents

    def record_arrivals(self, rows: Indices, batch: Batch) -> None:
        """Count a step's utterances, which the graph has put on these nodes."""
        self._members.extend(Members(len(self._graph) - len(self._members)))
        said = Occurrences(owner=rows, hour=history.hours_of(batch.time), count=batch.count)
        self._occurrences.extend(history.merged(said))
        if len(self._occurrences) > 2 * self._merged_length + SPARE_OCCURRENCES:
            self._occurrences.replace(history.coarsened(self._occurrences.rows))
            self._merged_length = len(self._occurrences)
        counted = self.intent[rows] != NO_INTENT
        np.add.at(self.sizes, self.intent[rows[counted]], batch.count[counted])
        np.minimum.at(self.first_seen, self.intent[rows[counted]], batch.time[counted])

    def decide(self, rows: Indices, scale: Scale) -> None:
        """Say afresh whether each of these distinct nodes is a member of its nearest intent."""
        nearest, counts = self._centres.nearest[rows], self._graph.counts
        near = nearest >= self._centres.known
        novel = rows[near]
        vectors, placed = self._graph.vectors[novel], counts.placed[novel] > 0
        sure = qualifies(
            self._centres, vectors, nearest[near], counts.request[novel], placed, scale
        )
        near[near] = sure | (self._members.rows.founded[novel] == nearest[near])
        self.move(rows, np.where(near, nearest, NO_INTENT))

    def move(self, rows: Indices, intents: Indices) -> None:
        """Make distinct nodes members of these intents, unless a reviewer has ruled otherwise."""
        intents = self.overruled(self._graph.nodes.wording[rows], intents)
        moving = self.intent[rows] != intents
        rows, old, new = rows[moving], self.intent[rows[moving]], intents[moving]
        self._members.set(rows, intent=new)
        self._groups.join(rows, new)
        left, joined, counts = old != NO_INTENT, new != NO_INTENT, self._graph.counts
        np.subtract.at(self.sizes, old[left], counts.utterances[rows[left]])
        np.add.at(self.sizes, new[joined], counts.utterances[rows[joined]])
        np.minimum.at(self.first_seen, new[joined], counts.earliest[rows[joined]])
        for intent in np.unique(
            old[left & (counts.earliest[rows] == self.first_seen[old])]
        ).tolist():
            departed = self._departed_times.rows.earliest[intent]
            self.first_seen[intent] = counts.earliest[self.members(intent)].min(initial=departed)

    def overruled(self, wordings: Array, intents: Indices) -> Indices:
        if not self.curation:
            return intents
        keys = map(key_of, wordings)
        overruled = map(self.curation.overrule, keys, intents.tolist(), strict=True)
        return np.array(list(overruled), np.int64)

    def is_held(self, rows: Indices) -> Mask:
        """Whether a reviewer has put each of these nodes into an intent."""
        wordings = self._graph.nodes.wording[rows]
        held: Mask = self.overruled(wordings, np.full(len(rows), NO_INTENT)) != NO_INTENT
        return held

    def found(self, intent: int, quoted: Indices) -> None:
        """Open the count of a new intent. The nodes that its alert quotes are always members."""
        self._members.set(quoted, founded=intent)
        self._departed_times.extend(DepartedTimes(1))
        self.sizes, self.first_seen = np.append(self.sizes, 0), np.append(self.first_seen, np.inf)

    def depart(self, rows: Indices) -> None:
        """Have these nodes' utterances stay counted, although the nodes are about to go."""
        rows, counts = rows[self.intent[rows] != NO_INTENT], self._graph.counts
        intents, (present, departed) = self.intent[rows], self.occurrences
        theirs = present[np.isin(present.owner, rows)]
        both = Occurrences.concatenate([departed, theirs.replace(owner=self.intent[theirs.owner])])
        self._departed_occurrences.replace(history.coarsened(both))

        more = Departed(key=self._graph.nodes.key[rows], last=counts.last[rows], intent=intents)
        nodes = Departed.concatenate([self._departed.rows, more])
        self._departed.replace(nodes[np.argsort(nodes.key)])

        earliest = self._departed_times.rows.earliest.copy()
        np.minimum.at(earliest, intents, counts.earliest[rows])
        self._departed_times.replace(DepartedTimes(earliest=earliest))

    def keep(self, kept: Mask) -> None:
        self._members.keep(kept)
        present = self._occurrences.rows[kept[self._occurrences.rows.owner]]
        rows = renumbering(kept)[present.owner]
        self._occurrences.replace(history.coarsened(present.replace(owner=rows)))
        self._recount()

    def expire(self, position: int) -> None:
        """Utterances from before this position are no longer recognised, so none asks for these."""
        self._departed.replace(self._departed.rows[self._departed.rows.last >= position])

    def renumber(self, numbers: Indices) -> None:
        """Follow a change of the known intents."""
        members, nodes, departed = self._members.rows, self._departed.rows, self.occurrences[1]
        earliest = np.full(len(self._intents) + 1, np.inf)
        earliest[numbers[:-1]] = self._departed_times.rows.earliest
        self._members.replace(
            Members(intent=numbers[members.intent], founded=numbers[members.founded])
        )
        self._departed.replace(nodes.replace(intent=numbers[nodes.intent]))
        self._departed_occurrences.replace(departed.replace(owner=numbers[departed.owner]))
        self._departed_times.replace(DepartedTimes(earliest=earliest[:-1]))
        self._recount()

    def _recount(self) -> None:
        self._departed_times.extend(DepartedTimes(len(self._intents) - len(self._departed_times)))
        self._groups, self._merged_length = Groups(self.intent), len(self._occurrences)
        rows, departed = np.flatnonzero(self.intent != NO_INTENT), self.occurrences[1]
        self.sizes = np.zeros(len(self._intents), np.int64)
        np.add.at(self.sizes, self.intent[rows], self._graph.counts.utterances[rows])
        np.add.at(self.sizes, departed.owner, departed.count)
        self.first_seen = self._departed_times.rows.earliest.copy()
        np.minimum.at(self.first_seen, self.intent[rows], self._graph.counts.earliest[rows])
