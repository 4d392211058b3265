"""The embedder role: utterances and backfill in, batches of vectors out. It holds no state."""

import threading
from collections.abc import Sequence
from typing import Any

from kafka import OffsetAndMetadata, TopicPartition

from graphire_stream.contracts.errors import RecordError
from graphire_stream.contracts.events import DeadLetter
from graphire_stream.discovery.arrivals import Arrival
from graphire_stream.discovery.space import Lane
from graphire_stream.kafka import wire
from graphire_stream.kafka.outlet import Outlet
from graphire_stream.kafka.records import SourceReader
from graphire_stream.pipeline.ahead import one_ahead
from graphire_stream.pipeline.batch import by_space
from graphire_stream.pipeline.models import Models
from graphire_stream.pipeline.monitor import Monitor

BACKFILL_POLL = 4
"""Messages that are read at once. One is embedded while the one before is sent."""

BACKFILL_LEAD = 8
"""Messages by which backfill may run ahead of the discoverer. Live traffic waits behind no more."""


class Embedding:
    def __init__(self, models: Models, outlet: Outlet, monitor: Monitor) -> None:
        self._models, self._outlet, self._monitor = models, outlet, monitor
        self._cluster = outlet.cluster
        self._settings = outlet.cluster.settings
        self._reader = SourceReader(self._settings)
        self._spaces = set(self._settings.spaces)

    def embed_live(self, messages: Sequence[Any]) -> None:
        """Return once the vectors and the dead letters are on their topics."""
        addressed, dead = [], []
        with self._monitor.timing("clean"):
            for message in messages:
                place = (message.topic, message.partition, message.offset)
                try:
                    if found := self._reader.read(place, message.timestamp, message.value):
                        self._admit(found[0])
                        addressed.append(found)
                    else:
                        self._monitor.agent_turns.inc()
                except RecordError as error:
                    dead.append(DeadLetter.at(place, error))
        for space, arrivals in by_space(addressed).items():
            self._outlet.to_discoverer(space, self._embed(space, arrivals, Lane.LIVE, messages))
        self._outlet.bury(dead)
        self._monitor.read(len(addressed), len(dead))

    def embed_backfill(self, stopping: threading.Event) -> None:
        """Embed the backfill topic, as fast as the discoverers keep up."""
        cluster, topics = self._cluster, self._cluster.topics
        with cluster.consumer(topics.name("backfillers")) as consumer, cluster.admin() as admin:
            consumer.subscribe([topics.backfill])
            while not stopping.is_set():
                for partition, records in consumer.poll(300, max_records=BACKFILL_POLL).items():
                    embedded = one_ahead(self._embed_history, records)
                    for record, (space, values) in zip(records, embedded, strict=True):
                        if values:
                            sent = self._outlet.to_discoverer(space, values)
                            self._let_catch_up(admin, space, sent, stopping)
                        consumer.commit({partition: OffsetAndMetadata(record.offset + 1)})

    def _embed_history(self, record: Any) -> tuple[str, list[bytes]]:
        """The space, and the messages for its discoverer. A command is passed on as it is."""
        opened = self._outlet.open((record.topic, record.partition, record.offset), record.value)
        if opened is None:
            return "", []
        space, arrivals = opened[0].space, opened[0].arrivals
        if opened[0].command:
            return space, [record.value]
        return space, self._embed(space, arrivals, Lane.BACKFILL, [record])

    def _let_catch_up(self, admin: Any, space: str, sent: int, stopping: threading.Event) -> None:
        group, topic = self._cluster.topics.name("discoverers"), self._cluster.topics.embedded
        partition = TopicPartition(topic, self._outlet.partition_of(space))
        for _ in range(600):  # Not for ever: the group would take this member for dead.
            (read,) = self._cluster.committed(admin, group, [partition]).values()
            if sent - read < BACKFILL_LEAD or stopping.wait(0.1):
                return

    def _embed(
        self, space: str, arrivals: list[Arrival], lane: Lane, records: Sequence[Any]
    ) -> list[bytes]:
        with self._monitor.timing("embed"):
            embedder, gate = self._models.embedder(space), self._models.gate(space)
            batch = embedder.batch(space, arrivals, gate, lane)
        return list(wire.encode(batch, wire.sources_of(records)))

    def _admit(self, space: str) -> None:
        if space not in self._spaces and len(self._spaces) >= self._settings.max_spaces:
            raise RecordError(
                f"its space is one more than max_spaces ({self._settings.max_spaces})"
            )
        self._spaces.add(space)
