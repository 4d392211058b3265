"""The discoverer role: own the spaces of some partitions, and apply their input in order.

Each message is committed before the next is read, so the furthest offset that any of a
partition's spaces holds is where that partition resumes. Kafka's own offsets only show lag.
"""

import logging
import time
from collections.abc import Collection
from concurrent.futures import Future
from dataclasses import dataclass, field
from secrets import token_hex

from kafka import TopicPartition

from graphire_stream.contracts.commands import Command, Forget, Tick
from graphire_stream.contracts.errors import BrokerError, DecisionError, StateError
from graphire_stream.contracts.events import DeadLetter, Event
from graphire_stream.kafka.checkpoints import KEPT, Checkpoints
from graphire_stream.kafka.outlet import Outlet
from graphire_stream.kafka.subscription import event_ids
from graphire_stream.kafka.wire import Envelope
from graphire_stream.pipeline.discoverer import Discoverer
from graphire_stream.pipeline.monitor import Monitor
from graphire_stream.pipeline.spaces import Spaces, drain

log = logging.getLogger(__name__)

IDLE_SECONDS, PATIENCE_SECONDS = 1.5, 10.0
"""Utterances that wait for a step get one when traffic pauses, or after this long at most."""

COMMAND_SECONDS = 30


@dataclass
class _Partition:
    offset: int
    """Of the next message."""
    heard: float = field(default_factory=time.monotonic)
    ticked: float = field(default_factory=time.monotonic)
    saved: float = field(default_factory=time.monotonic)


class Discovering:
    """One thread calls everything here but `submit`."""

    def __init__(self, spaces: Spaces, outlet: Outlet, monitor: Monitor) -> None:
        self._spaces, self._outlet, self._monitor = spaces, outlet, monitor
        self._cluster, self._settings = outlet.cluster, spaces.settings
        self._topic = self._cluster.topics.embedded
        shared = self._settings.checkpoints
        self._checkpoints = Checkpoints(shared, self._topic) if shared else None
        self._owned: dict[int, _Partition] = {}
        self._tickets: dict[str, Future[list[Event]]] = {}
        self._announced: set[str] = set()

    def assign(self, partitions: Collection[int]) -> dict[int, int]:
        """Let go of the other partitions, take over these, and return where each resumes."""
        for partition in set(self._owned) - set(partitions):
            self._checkpoint(partition)
            del self._owned[partition]
        if gained := sorted(set(partitions) - set(self._owned)):
            offsets = self._check_range({number: self._take_over(number) for number in gained})
            self._owned |= {number: _Partition(offset) for number, offset in offsets.items()}
            self._announced = event_ids(self._cluster)  # A replay need not send these again.
            log.info("Took over partitions", extra={"offsets": offsets})
        for discoverer in self._spaces:
            if self._outlet.partition_of(discoverer.name) in self._owned:
                drain(discoverer, self._publish)
            else:
                self._spaces.release(discoverer.name)
        return {partition: state.offset for partition, state in self._owned.items()}

    def handle(self, partition: int, offset: int, value: bytes | None) -> None:
        state = self._owned.get(partition)
        if state is None or offset < state.offset:
            return  # It was read ahead before a rebalance.
        if offset > state.offset:
            raise BrokerError(
                f"{self._topic}[{partition}] skipped from {state.offset} to {offset}."
            )
        opened = self._outlet.open((self._topic, partition, offset), value)
        if opened and (discoverer := self._space(opened[0].space, partition, offset)):
            envelope, vectors = opened
            if offset >= self._offset_of(discoverer):
                discoverer.store.header.topic = self._topic
                self._apply(discoverer, envelope, vectors, offset)
            if isinstance(envelope.command, Forget):
                state.offset = offset + 1
                self._checkpoint(partition, kept=1)
        state.offset, state.heard = offset + 1, time.monotonic()

    def keep_house(self) -> None:
        """Send the ticks that are due, through the topic like any input, and save checkpoints."""
        now = time.monotonic()
        for partition, state in self._owned.items():
            waiting = [d for d in self._of(partition) if d.waiting or d.overdue(time.time())]
            idle = now - max(state.heard, state.ticked) >= IDLE_SECONDS
            if not waiting:
                state.ticked = now
            elif idle or now - state.ticked >= PATIENCE_SECONDS:
                state.ticked = now
                for discoverer in waiting:
                    self._send(discoverer.name, Tick())
            if now - state.saved >= self._settings.checkpoint_seconds:
                self._checkpoint(partition)

    def submit(self, space: str, command: Command) -> list[Event]:
        """Put a command in a space's input, and wait for its result."""
        ticket, result = token_hex(8), Future[list[Event]]()
        self._tickets[ticket] = result
        try:
            self._send(self._spaces[space].name, command, ticket)
            return result.result(COMMAND_SECONDS)
        except TimeoutError:
            raise BrokerError(
                "It is queued behind traffic, and takes effect when its turn comes."
            ) from None
        finally:
            del self._tickets[ticket]

    def checkpoint_all(self) -> None:
        for partition in self._owned:
            self._checkpoint(partition)

    def _apply(
        self, discoverer: Discoverer, envelope: Envelope, vectors: bytes, offset: int
    ) -> None:
        result = self._tickets.get(envelope.ticket) or Future()
        events: list[Event] = []
        try:
            with self._monitor.timing("discover"):
                if envelope.command:
                    events = discoverer.execute(envelope.command, envelope.time, offset)
                elif envelope.arrivals:
                    discoverer.apply(envelope.batch(vectors), offset)
                    delays = self._monitor.delay.labels(envelope.lane.name.lower())
                    delays.observe(time.time() - envelope.time)
        except DecisionError as refusal:
            result.set_exception(refusal)
        else:
            result.set_result(events)
        drain(discoverer, self._publish)

    def _publish(self, events: list[Event]) -> None:
        self._outlet.announce([event for event in events if event.id not in self._announced])

    def _send(self, space: str, command: Command, ticket: str = "") -> None:
        envelope = Envelope(space=space, time=time.time(), command=command, ticket=ticket)
        self._outlet.to_discoverer(space, [envelope.write()])

    def _space(self, name: str, partition: int, offset: int) -> Discoverer | None:
        if self._spaces.has_room_for(name):
            return self._spaces.open(name)
        reason = f"its space is one more than max_spaces ({self._settings.max_spaces})"
        self._outlet.bury([DeadLetter.at((self._topic, partition, offset), reason)])
        return None

    def _of(self, partition: int) -> list[Discoverer]:
        return [d for d in self._spaces if self._outlet.partition_of(d.name) == partition]

    def _offset_of(self, discoverer: Discoverer) -> int:
        header = discoverer.store.header
        return (header.offset or 0) if header.topic == self._topic else 0

    def _take_over(self, partition: int) -> int:
        """Open a partition's spaces, from our own disk or a checkpoint, whichever is further on."""
        offset, shared, state = self._open(partition), self._checkpoints, self._spaces.folder.path
        if shared and shared.supersedes(partition, state, offset):
            for discoverer in self._of(partition):
                self._spaces.release(discoverer.name)
            shared.restore(partition, state)
            offset = self._open(partition)
            log.info("Recovered from a checkpoint", extra={"offsets": {partition: offset}})
        return offset

    def _open(self, partition: int) -> int:
        for name in sorted({self._settings.space, *self._settings.spaces, *self._spaces.stored()}):
            if self._outlet.partition_of(name) == partition:
                self._spaces.open(name)
        return max(map(self._offset_of, self._of(partition)), default=0)

    def _check_range(self, offsets: dict[int, int]) -> dict[int, int]:
        partitions = [TopicPartition(self._topic, number) for number in offsets]
        with self._cluster.consumer() as consumer:
            firsts, ends = consumer.beginning_offsets(partitions), consumer.end_offsets(partitions)
        for partition in partitions:
            number, first, end = partition.partition, firsts[partition], ends[partition]
            if first <= (offset := offsets[number]) <= end:
                continue
            if not self._settings.reset_offsets:
                cause = (
                    "Kafka has dropped the messages between. Restore a newer backup or checkpoint"
                    if offset < first
                    else "The topic was made anew, or this is another cluster. Check --broker"
                )
                raise StateError(
                    f"The state {self._spaces.folder.path} resumes {self._topic}[{number}] at "
                    f"offset {offset}, but the topic holds {first} to {end}. {cause}, or go on "
                    f"from {first} with --reset-offsets and backfill what is missing."
                )
            offsets[number] = first
            for discoverer in self._of(number):
                discoverer.execute(Tick(), time.time(), first - 1)
        return offsets

    def _checkpoint(self, partition: int, kept: int = KEPT) -> None:
        state = self._owned[partition]
        state.saved = time.monotonic()
        if self._checkpoints and (names := [d.name for d in self._of(partition)]):
            self._checkpoints.save(self._spaces, names, partition, state.offset, kept)
