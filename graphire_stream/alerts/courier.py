"""`graphire alert`: deliver the novel-intent topic to each destination.

A destination has consumer groups of its own, one for live events and one for backfill. The topic
is its queue, so one that is down holds up no other and misses nothing.
"""

import logging
import threading
import time
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import Any, NamedTuple

from kafka import OffsetAndMetadata

from graphire_stream.alerts.destinations import DeliveryError, describe, destination
from graphire_stream.alerts.messages import Message
from graphire_stream.alerts.pacing import Pacer
from graphire_stream.alerts.rules import Rule, rules_by_url
from graphire_stream.contracts.errors import BrokerError
from graphire_stream.contracts.events import Event, short_hash
from graphire_stream.kafka.cluster import Cluster, read_to
from graphire_stream.kafka.subscription import parse

log = logging.getLogger(__name__)

LOOK_BACK = 2000
"""Events before our offset that are read again, to recognise one that a worker sends twice."""


class Waiting(NamedTuple):
    event: Event
    partition: Any
    offset: int
    backlog: bool


class Courier:
    def __init__(self, cluster: Cluster, url: str, rules: list[Rule], *, backfill: bool) -> None:
        settings = cluster.settings
        self._cluster, self._rules, self._backfill = cluster, rules, backfill
        self._deliver, self._name = destination(url, settings), describe(url)
        self._group = cluster.topics.name(f"alerts-{short_hash(url)}{'-backfill' * backfill}")
        self._page = settings.public_url or f"http://127.0.0.1:{settings.port}"
        self._pacer = Pacer(backfill)
        self._seen: set[str] = set()
        self._waiting: list[Waiting] = []

    def run(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            try:
                with self._cluster.consumer(self._group) as consumer:
                    self._follow(consumer, stopping)
            except BrokerError as error:
                log.warning("Waiting for Kafka: %s", error)
                stopping.wait(2)

    def _follow(self, consumer: Any, stopping: threading.Event) -> None:
        partitions = self._cluster.partitions(consumer, self._cluster.topics.novel_intents)
        consumer.assign(partitions)
        firsts = consumer.beginning_offsets(partitions)
        committed = {partition: consumer.committed(partition) or 0 for partition in partitions}
        for partition in partitions:
            consumer.seek(partition, max(firsts[partition], committed[partition] - LOOK_BACK))
        for record in read_to(consumer, consumer.end_offsets(partitions)):
            self._take(record, committed, backlog=True)
        consumer.resume(*partitions)
        if not self._backfill:
            log.info("Alerting %s", self._name)
        while not stopping.is_set():
            self._send_what_is_due()
            done = {p: consumer.position(p) for p in partitions}
            done |= {waiting.partition: waiting.offset for waiting in reversed(self._waiting)}
            if done != committed:
                consumer.commit({p: OffsetAndMetadata(offset) for p, offset in done.items()})
                committed = done
            for records in consumer.poll(200).values():
                for record in records:
                    self._take(record, committed, backlog=False)

    def _take(self, record: Any, committed: dict[Any, int], *, backlog: bool) -> None:
        if (event := parse(record)) is None or event.id in self._seen:
            return
        self._seen.add(event.id)
        partition = next(p for p in committed if p.partition == record.partition)
        ours = event.data.backfill == self._backfill and any(r.matches(event) for r in self._rules)
        if ours and record.offset >= committed[partition]:
            self._waiting.append(Waiting(event, partition, record.offset, backlog))
            self._pacer.heard(time.monotonic())

    def _send_what_is_due(self) -> None:
        backlog = sum(waiting.backlog for waiting in self._waiting)
        if not (form := self._pacer.due(time.monotonic(), len(self._waiting), backlog)):
            return
        count = {"single": 1, "backlog": backlog}.get(form, len(self._waiting))
        events = [waiting.event for waiting in self._waiting[:count]]
        try:
            self._deliver(Message(events, self._page, None if form == "single" else form))
        except DeliveryError as error:
            delay = self._pacer.failed(time.monotonic())
            log.warning(
                "Cannot deliver to %s (%s). Trying again in %.0f s", self._name, error, delay
            )
            return
        del self._waiting[:count]
        self._pacer.sent(time.monotonic(), form, len(self._waiting))
        log.info("Delivered to %s", self._name, extra={"form": form, "events": count})


def deliver_alerts(cluster: Cluster, stopping: threading.Event) -> None:
    couriers = [
        Courier(cluster, url, rules, backfill=backfill)
        for url, rules in rules_by_url(cluster.settings).items()
        for backfill in (False, True)
    ]
    cluster.create_topics([cluster.topics.novel_intents])
    with ThreadPoolExecutor(len(couriers), thread_name_prefix="courier") as threads:
        running = [threads.submit(courier.run, stopping) for courier in couriers]
        try:
            wait(running, return_when=FIRST_EXCEPTION)
        finally:
            stopping.set()
    for courier in running:
        courier.result()
