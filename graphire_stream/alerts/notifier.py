"""`graphire alert`: deliver the novel-intent topic to each destination.

A destination has two notifiers, one for live events and one for backfill. Each reads the topic for
itself, so a destination that is down holds up no other and misses nothing.
"""

import logging
import threading
import time
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import closing
from typing import Any

from kafka import OffsetAndMetadata

from graphire_stream.alerts.alertmanager import Alertmanager, is_firing
from graphire_stream.alerts.failures import DeliveryError
from graphire_stream.alerts.messages import Message, page_of
from graphire_stream.alerts.outbox import Outbox
from graphire_stream.alerts.progress import Progress
from graphire_stream.alerts.receipts import Outcome, Receipt, read_receipts, write_receipt
from graphire_stream.alerts.rules import Rule, rules_by_url
from graphire_stream.alerts.urls import destination_at, names
from graphire_stream.contracts.errors import BrokerError
from graphire_stream.contracts.events import Event, short_hash
from graphire_stream.kafka.cluster import Cluster, Sender
from graphire_stream.kafka.polling import WAIT_MS, read_to
from graphire_stream.kafka.subscription import parse

log = logging.getLogger(__name__)


class Notifier:
    _progress: Progress
    _outbox: Outbox

    def __init__(
        self, cluster: Cluster, url: str, name: str, rules: list[Rule], *, backfill: bool
    ) -> None:
        self._cluster, self._rules, self._backfill = cluster, rules, backfill
        self._destination, self._name = destination_at(url, cluster.settings), name
        self._group = cluster.topics.name(f"alerts-{short_hash(url)}{'-backfill' * backfill}")
        self._page = page_of(cluster.settings)
        self._unwritten: Receipt | None = None

    def run(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            try:
                with (
                    self._cluster.consumer(self._group) as consumer,
                    closing(Sender(self._cluster)) as sender,
                ):
                    self._follow(consumer, sender, stopping)
            except BrokerError as error:
                log.warning("Waiting for Kafka: %s", error)
                stopping.wait(2)

    def _follow(self, consumer: Any, sender: Sender, stopping: threading.Event) -> None:
        self._write(sender)  # Kafka may have gone away just after a delivery.
        partitions = self._cluster.partitions(consumer, self._cluster.topics.novel_intents)
        self._catch_up(consumer, partitions)
        if not self._backfill:
            log.info("Alerting %s", self._name)
        while not stopping.is_set():
            positions = {p.partition: consumer.position(p) for p in partitions}
            message = self._outbox.due(time.monotonic())
            receipt = self._try(message, positions) if message else None
            offsets = self._progress.offsets(positions)
            if receipt or offsets != self._progress.recorded:
                self._unwritten = receipt or Receipt(destination=self._name, offsets=offsets)
                self._write(sender)
                self._progress.recorded = offsets
                # The group's offsets show the lag in Kafka's tools.
                consumer.commit({p: OffsetAndMetadata(offsets[p.partition]) for p in partitions})
            self._resend_firing()
            # After one message, another may be due at once.
            for records in consumer.poll(0 if receipt else WAIT_MS).values():
                for record in records:
                    self._take(record, backlog=False)

    def _catch_up(self, consumer: Any, partitions: list[Any]) -> None:
        """Rebuild the outbox, and the alerts that still fire, from the receipts and the topic."""
        receipts = list(read_receipts(self._cluster, self._group))
        consumer.assign(partitions)
        consumer.seek_to_beginning(*partitions)
        ends = consumer.end_offsets(partitions)
        committed = {p.partition: consumer.committed(p) or 0 for p in partitions}
        self._progress = Progress(receipts, committed, {p.partition: ends[p] for p in partitions})
        self._outbox = Outbox(self._page, self._destination.capacity, backfill=self._backfill)

        recent = [r for r in receipts if r.outcome == "delivered" and is_firing(r.time)]
        wanted = {event_id for receipt in recent for event_id in receipt.events}
        taken = (self._take(record, backlog=True) for record in read_to(consumer, ends))
        found = {event.id: event for event in taken if event and event.id in wanted}
        consumer.resume(*partitions)
        if isinstance(self._destination, Alertmanager):
            for receipt in recent:
                if events := [found[key] for key in receipt.events if key in found]:
                    message = Message(events, self._page, receipt.digest)
                    self._destination.keep_firing(message, receipt.time)

    def _take(self, record: Any, *, backlog: bool) -> Event | None:
        if (event := parse(record)) and self._progress.is_new(event, record) and self._wants(event):
            self._progress.begin(event, record)
            self._outbox.add(event, time.monotonic(), backlog=backlog)
        return event

    def _wants(self, event: Event) -> bool:
        return event.data.backfill == self._backfill and any(r.matches(event) for r in self._rules)

    def _try(self, message: Message, positions: dict[int, int]) -> Receipt | None:
        """Return a receipt, unless the message is to be tried again."""
        about = {"form": message.digest or "single", "events": len(message.events)}
        if self._backfill and self._destination.is_pager:
            self._outbox.accepted(message)
            log.info("Skipped a backfill digest for the pager %s", self._name, extra=about)
            return self._receipt(message, positions, "skipped")
        try:
            self._destination.send(message)
        except DeliveryError as error:
            if not self._outbox.failed(message, error.fault, time.monotonic()):
                log.warning("Cannot deliver to %s (%s). Will retry", self._name, error, extra=about)
                return None
            self._progress.set_aside += 1
            log.error(
                "Set aside event %s, which %s refuses (%s). That makes %d: see `alert --set-aside`",
                *(message.events[0].id, self._name, error, self._progress.set_aside),
                extra={"set_aside": self._progress.set_aside},
            )
            return self._receipt(message, positions, "set_aside", str(error))
        self._outbox.accepted(message)
        log.info("Delivered to %s", self._name, extra=about)
        return self._receipt(message, positions, "delivered")

    def _receipt(
        self,
        message: Message,
        positions: dict[int, int],
        outcome: Outcome,
        reason: str | None = None,
    ) -> Receipt:
        self._progress.finish(message.events)
        return Receipt(
            destination=self._name,
            offsets=self._progress.offsets(positions),
            outcome=outcome,
            events=[event.id for event in message.events],
            digest=message.digest,
            reason=reason,
        )

    def _write(self, sender: Sender) -> None:
        if self._unwritten:
            write_receipt(self._cluster, sender, self._group, self._unwritten)
            self._unwritten = None

    def _resend_firing(self) -> None:
        if isinstance(self._destination, Alertmanager):
            try:
                self._destination.resend(time.monotonic())
            except DeliveryError as error:
                log.warning("Cannot send firing alerts again to %s (%s)", self._name, error)


def deliver_alerts(cluster: Cluster, stopping: threading.Event) -> None:
    rules = rules_by_url(cluster.settings)
    notifiers = [
        Notifier(cluster, url, name, rules[url], backfill=backfill)
        for url, name in names(rules).items()
        for backfill in (False, True)
    ]
    cluster.create_topics([cluster.topics.novel_intents, cluster.topics.alert_receipts])
    with ThreadPoolExecutor(len(notifiers), thread_name_prefix="notifier") as threads:
        running = [threads.submit(notifier.run, stopping) for notifier in notifiers]
        try:
            wait(running, return_when=FIRST_EXCEPTION)
        finally:
            stopping.set()
    for notifier in running:
        notifier.result()
