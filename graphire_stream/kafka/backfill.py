"""`graphire backfill`: send history to the workers, in event time and apart from live traffic."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import closing

from kafka import OffsetAndMetadata, TopicPartition

from graphire_stream.contracts.commands import Sweep
from graphire_stream.contracts.errors import RecordError
from graphire_stream.files.problems import Problems
from graphire_stream.files.traffic import Addressed, Traffic
from graphire_stream.kafka import wire
from graphire_stream.kafka.cluster import Cluster, Outgoing, Sender, read_to
from graphire_stream.kafka.records import SourceReader
from graphire_stream.kafka.topics import partition_of
from graphire_stream.pipeline.batch import by_space

BATCH = 1536


def read_topic(cluster: Cluster, problems: Problems) -> Iterator[Addressed]:
    """The source topic's utterances between the settings' two times, by the records' own clock."""
    settings, reader = cluster.settings, SourceReader(cluster.settings)
    since = settings.since.timestamp() * 1000 if settings.since else 0
    until = settings.until.timestamp() * 1000 if settings.until else float("inf")
    with cluster.consumer() as consumer:
        partitions = cluster.partitions(consumer, cluster.topics.utterances)
        consumer.assign(partitions)
        ends = consumer.end_offsets(partitions)
        if since > 0:
            for partition, first in consumer.offsets_for_times(
                dict.fromkeys(partitions, int(since))
            ).items():
                consumer.seek(partition, first.offset if first else ends[partition])
        for record in read_to(consumer, ends):  # To the end, since timestamps need not ascend.
            place = (record.topic, record.partition, record.offset)
            try:
                if not since <= max(0, record.timestamp) < until:
                    continue
                if found := reader.read(place, record.timestamp / 1000, record.value):
                    yield found
                else:
                    problems.agent_turns += 1
            except RecordError as error:
                problems.add("{}[{}], offset {}".format(*place), error)


def send(cluster: Cluster, traffic: Traffic, on_sent: Callable[[int], None]) -> int:
    """Return how many utterances an interrupted run of the same backfill had sent already.

    That count is kept as the offset of a group that is named after the traffic's content.
    """
    topic, digest = cluster.topics.backfill, hashlib.blake2b(digest_size=8)
    for chunk in traffic.as_read(BATCH):
        digest.update("".join(space + arrival.identity for space, arrival in chunk).encode())
    mark, group = TopicPartition(topic, 0), cluster.topics.name(f"backfill-{digest.hexdigest()}")
    cluster.create_topics([topic])
    with cluster.consumer(group) as bookmark, closing(Sender(cluster)) as sender:
        bookmark.assign([mark])
        earlier, done = bookmark.committed(mark) or 0, 0
        partitions = sender.partition_count(topic)
        for chunk in traffic.in_time_order(BATCH):
            done += len(chunk)
            if done > earlier:
                ended = sorted(traffic.spaces) if done == traffic.count else []
                sender.send(
                    Outgoing(topic, value, space.encode(), partition_of(space, partitions))
                    for space, value in _messages(chunk, ended)
                )
                bookmark.commit({mark: OffsetAndMetadata(done % traffic.count)})
            on_sent(len(chunk))
    return earlier


def _messages(chunk: list[Addressed], ended: list[str]) -> Iterator[tuple[str, bytes]]:
    for space, arrivals in by_space(chunk).items():
        yield from ((space, value) for value in wire.encode(wire.unembedded(space, arrivals), []))
    for space in ended:
        yield (
            space,
            wire.Envelope(space=space, time=time.time(), command=Sweep(backfill=True)).write(),
        )
