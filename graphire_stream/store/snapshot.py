"""A space as rows of the database. Only the rows that changed are written again."""

import json
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_json

from graphire_stream.discovery.arrivals import Arrival
from graphire_stream.discovery.budget import Budget
from graphire_stream.discovery.centres import Centres
from graphire_stream.discovery.clock import Clock
from graphire_stream.discovery.conversations import Conversation, Conversations
from graphire_stream.discovery.graph import Graph, Repeat
from graphire_stream.discovery.journal import Journalled
from graphire_stream.discovery.nodes import NODE, SETTLED
from graphire_stream.discovery.space import LEDGER, Dossier, Space
from graphire_stream.model.arrays import Indices, Vectors
from graphire_stream.model.bundle import Bundle
from graphire_stream.store.database import Changes, Database
from graphire_stream.store.upgrades import OLD_NODE, upgrade_nodes

HEAD, PENDING, CENTROIDS = b"space", b"pending", b"centroids"
NODES, UTTERANCES = b"node/", b"utterance/"
LEDGERS, ANCHORS, DOSSIERS = b"ledger/", b"anchor/", b"dossier/"
REPEATS, CONVERSATIONS = b"repeats/", b"conversation/"

_REPEATS = TypeAdapter(tuple[Repeat, ...])
_CONVERSATION = TypeAdapter(Conversation)

Value = TypeVar("Value")
Columns = list[NDArray[Any]]


class Head(BaseModel):
    clocks: list[Clock]
    pending: list[list[Arrival]]
    budget: Budget = Budget()
    chatter: int = 0


def numbered(prefix: bytes, number: int) -> bytes:
    return prefix + number.to_bytes(8)


def to_half(vectors: Any) -> bytes:
    return np.asarray(vectors, "<f2").tobytes()


def as_values(rows: NDArray[Any]) -> list[bytes]:
    """Each row's bytes."""
    values: list[bytes] = rows.view(f"V{rows[:1].nbytes or rows.itemsize}").ravel().tolist()
    return values


def from_half(data: bytes, dimension: int) -> Vectors:
    return np.frombuffer(data, "<f2").astype(np.float32).reshape(-1, dimension)


class Snapshot:
    """Remembers a space as it was last written, so the engine need not track what it touches.

    A node's vector and quote never change. Their key is its position in the stream, which outlasts
    the renumbering of an eviction. A state of an earlier format is rewritten by its next commit.
    """

    def __init__(self) -> None:
        self._tables: dict[bytes, Columns] = {}
        self._dossiers: list[Dossier] = []
        self._graph: Graph | None = None
        self._generation = 0
        self._positions: Indices = np.empty(0, np.int64)
        self._centroids: Vectors | None = None

    def read(self, database: Database, name: str, bundle: Bundle, *, outdated: bool) -> Space:
        known = bundle.known
        dimension = known.vectors.shape[1]

        def table(prefix: bytes, dtype: Any) -> NDArray[Any]:
            return np.frombuffer(bytearray().join(row for _, row in database.scan(prefix)), dtype)

        def by_number(prefix: bytes, adapter: TypeAdapter[Value]) -> dict[int, Value]:
            return {int.from_bytes(k): adapter.validate_json(v) for k, v in database.scan(prefix)}

        head = Head.model_validate_json(database.get(HEAD) or b"")
        waiting = iter(from_half(database.get(PENDING) or b"", dimension))
        utterances = dict(database.scan(UTTERANCES))
        quotes = [tuple(json.loads(row[2 * dimension :])) for row in utterances.values()]
        nodes = table(NODES, OLD_NODE if outdated else NODE)
        graph = Graph(
            upgrade_nodes(nodes, [t for _, t in quotes], bundle.own_gate) if outdated else nodes,
            from_half(b"".join(row[: 2 * dimension] for row in utterances.values()), dimension),
            quotes,
            Journalled(by_number(REPEATS, _REPEATS).items()),
            table(CENTROIDS, "<f4").reshape(-1, dimension),
        )
        space = Space(
            name,
            known,
            graph,
            Centres(graph, known.sums, table(ANCHORS, "<f4").reshape(-1, dimension)),
            [Dossier.model_validate_json(row) for _, row in database.scan(DOSSIERS)],
            table(LEDGERS, LEDGER),
            head.clocks,
            [[(arrival, next(waiting)) for arrival in lane] for lane in head.pending],
            Conversations(by_number(CONVERSATIONS, _CONVERSATION).items()),
            head.budget,
            head.chatter,
        )
        self._positions = np.frombuffer(b"".join(utterances), ">i8")
        if not outdated:
            self._graph, self._generation = graph, graph.generation
        self._centroids, self._dossiers = graph.index.centroids, list(space.dossiers)
        for prefix, columns in _tables(space).items():
            self._changed(prefix, columns)
        return space

    def changes(self, space: Space) -> tuple[Changes, list[bytes]]:
        """What to write, and the prefixes to clear first."""
        graph = space.graph
        changes, clear = self._utterances(graph)
        changes |= _journalled(REPEATS, graph.repeats)
        changes |= _journalled(CONVERSATIONS, space.conversations.open)
        pending = [[arrival for arrival, _ in lane] for lane in space.pending]
        head = Head(
            clocks=space.clocks, pending=pending, budget=space.budget, chatter=space.chatter
        )
        changes[HEAD] = head.model_dump_json().encode()
        changes[PENDING] = to_half([vector for lane in space.pending for _, vector in lane])
        if self._centroids is not graph.index.centroids:
            self._centroids = graph.index.centroids
            changes[CENTROIDS] = self._centroids.astype("<f4").tobytes()
        for prefix in clear:
            self._tables.pop(prefix, None)
        for prefix, columns in _tables(space).items():
            changed = self._changed(prefix, columns)
            rows = graph.nodes.rows(changed) if prefix == NODES else columns[0][changed]
            changes.update(zip(_keys(prefix, changed), as_values(rows), strict=True))
        for number, dossier in enumerate(space.dossiers):
            if number >= len(self._dossiers) or dossier is not self._dossiers[number]:
                changes[numbered(DOSSIERS, number)] = dossier.model_dump_json().encode()
        self._dossiers = list(space.dossiers)
        return changes, clear

    def _utterances(self, graph: Graph) -> tuple[Changes, list[bytes]]:
        """Write the new nodes' vectors and quotes, and delete those of the nodes that are gone."""
        positions, stored = graph.nodes["first"], self._positions
        clear, gone = [], stored[:0]
        if graph is not self._graph:
            clear, stored = [NODES, UTTERANCES], stored[:0]
        elif graph.generation != self._generation:
            clear, gone = [NODES], np.setdiff1d(stored, positions, assume_unique=True)
        self._graph, self._generation, self._positions = graph, graph.generation, positions
        start, changes = len(stored) - len(gone), Changes.fromkeys(_keys(UTTERANCES, gone))
        halves = as_values(graph.vectors[start:].astype("<f2"))
        new = zip(_keys(UTTERANCES, positions[start:]), halves, graph.quotes[start:], strict=True)
        return changes | {key: vector + to_json(quote) for key, vector, quote in new}, clear

    def _changed(self, prefix: bytes, columns: Columns) -> Indices:
        """The rows of a table that are new since the last call, or differ in any column."""
        before = self._tables.get(prefix, [column[:0] for column in columns])
        kept = len(before[0])
        changed = np.arange(len(columns[0])) >= kept
        for old, column in zip(before, columns, strict=True):
            changed[np.nonzero(column[:kept] != old)[0]] = True
        self._tables[prefix] = [column.copy() for column in columns]
        return np.flatnonzero(changed)


def _journalled(prefix: bytes, table: Journalled[Any]) -> Changes:
    return {
        numbered(prefix, key): to_json(table[key]) if key in table else None
        for key in table.take_changes()
    }


def _keys(prefix: bytes, numbers: Indices) -> list[bytes]:
    return [prefix + number for number in as_values(numbers.astype(">i8"))]


def _tables(space: Space) -> dict[bytes, Columns]:
    """What changes in place."""
    return {
        NODES: [space.graph.nodes[name] for name in NODE.names or () if name not in SETTLED],
        LEDGERS: [space.ledger.view(np.uint8).reshape(-1, LEDGER.itemsize)],
        ANCHORS: [space.centres.anchors[len(space.known) :]],
    }
