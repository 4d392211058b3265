"""`graphire serve`: run the roles as Faust apps until stopped, and wait out Kafka's outages."""

import asyncio
import logging
import signal
import tempfile
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, closing, suppress
from typing import Any

import faust
from aiokafka.errors import KafkaError as AIOKafkaError
from faust.types import TP
from kafka import TopicPartition

from graphire_stream.contracts.commands import Command
from graphire_stream.contracts.errors import BrokerError
from graphire_stream.contracts.events import Event
from graphire_stream.kafka.apps import OnAssigned, abandon, make_app
from graphire_stream.kafka.cluster import Cluster
from graphire_stream.kafka.discovering import Discovering
from graphire_stream.kafka.embedding import Embedding
from graphire_stream.kafka.outlet import Outlet
from graphire_stream.pipeline.models import Models
from graphire_stream.pipeline.monitor import STALL_SECONDS, Monitor
from graphire_stream.pipeline.spaces import Spaces

log = logging.getLogger(__name__)

BATCH, BATCH_SECONDS = 1536, 0.2
"""The embedder takes all that waits, but no more often than this, since small batches cost more."""

HOUSEKEEPING_SECONDS, WATCH_SECONDS, RETRY_SECONDS, LEAVE_SECONDS = 0.25, 2.0, 2.0, 10.0


class Worker:
    """`spaces` is None for an embedder, which owns none."""

    def __init__(self, cluster: Cluster, models: Models, spaces: Spaces | None) -> None:
        self.cluster, self.models, self.spaces = cluster, models, spaces
        self.monitor = Monitor(spaces)
        self.discovering: Discovering | None = None

    def submit(self, space: str, command: Command) -> list[Event]:
        if self.discovering is None:
            raise BrokerError("The worker is not connected to Kafka just now. Try again shortly.")
        return self.discovering.submit(space, command)

    async def run(self) -> None:
        stop = asyncio.Event()
        self.monitor.expect_contact()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        while not stop.is_set():
            try:
                await _Connection(self).run(stop)
            except (BrokerError, AIOKafkaError, TimeoutError, ConnectionError) as error:
                log.warning("Waiting for Kafka: %s", error or type(error).__name__)
                with suppress(TimeoutError):
                    await asyncio.wait_for(stop.wait(), RETRY_SECONDS)
        log.info("Stopped")


class _Connection:
    """One spell of work. Any failure ends it whole, and the next starts from what is durable."""

    def __init__(self, worker: Worker) -> None:
        self._worker, self._cluster, self._monitor = worker, worker.cluster, worker.monitor
        self._ending = threading.Event()
        self._failure: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._apps: dict[str, faust.App] = {}
        self._exits = AsyncExitStack()
        self._threads: list[ThreadPoolExecutor] = []
        self._tasks: list[asyncio.Task[None]] = []

    async def run(self, stop: asyncio.Event) -> None:
        worker = self._worker
        async with self._exits:
            outlet = await asyncio.to_thread(Outlet, self._cluster, self._monitor)
            self._exits.enter_context(closing(outlet))
            self._datadir = self._exits.enter_context(tempfile.TemporaryDirectory())
            self._exits.push_async_callback(self._drain)
            if worker.spaces:
                worker.discovering = Discovering(worker.spaces, outlet, self._monitor)
                self._discover(worker.discovering)
            if self._cluster.settings.role != "discoverer":
                self._embed(Embedding(worker.models, outlet, self._monitor))
            self._spawn(self._start())
            stopped: asyncio.Future[Any] = asyncio.ensure_future(stop.wait())
            await asyncio.wait([stopped, self._failure], return_when=asyncio.FIRST_COMPLETED)
            stopped.cancel()
            if self._failure.done():
                self._failure.result()
            self._failure.set_result(None)
            if discovering := worker.discovering:
                self._ending.set()
                await asyncio.wrap_future(self._threads[0].submit(discovering.checkpoint_all))

    def _discover(self, role: Discovering) -> None:
        topic, in_turn = self._cluster.topics.embedded, self._thread("discoverer")

        async def on_assigned(partitions: set[TP]) -> dict[TP, int]:
            offsets = await in_turn(role.assign, [partition.partition for partition in partitions])
            return {TP(topic, number): offset for number, offset in offsets.items()}

        async def discover(stream: Any) -> None:
            async for event in stream.noack().events():
                await in_turn(
                    role.handle, event.message.partition, event.message.offset, event.value
                )
                await stream.ack(event)

        async def keep_house() -> None:
            while True:
                await asyncio.sleep(HOUSEKEEPING_SECONDS)
                await in_turn(role.keep_house)

        self._agent("discoverers", topic, discover, 8, on_assigned)
        self._spawn(keep_house())

    def _embed(self, role: Embedding) -> None:
        in_turn, waiting = self._thread("embedder"), asyncio.Queue[tuple[Any, Any]](BATCH)

        async def take(stream: Any) -> None:
            async for event in stream.noack().events():
                await waiting.put((stream, event))

        async def embed() -> None:
            while True:
                batch = [await waiting.get()]
                batch += [waiting.get_nowait() for _ in range(waiting.qsize())]
                embedding = in_turn(role.embed_live, [event.message for _, event in batch])
                await asyncio.gather(embedding, asyncio.sleep(BATCH_SECONDS))
                for stream, event in batch:
                    await stream.ack(event)

        self._agent("embedders", self._cluster.topics.utterances, take, BATCH)
        self._spawn(embed())
        self._spawn(self._thread("backfiller")(role.embed_backfill, self._ending))

    def _agent(
        self,
        group: str,
        topic: str,
        agent: Callable[[Any], Awaitable[None]],
        buffer: int,
        on_assigned: OnAssigned | None = None,
    ) -> None:
        app = make_app(
            self._cluster, self._cluster.topics.name(group), self._datadir, buffer, on_assigned
        )
        app.agent(app.topic(topic), name=group)(agent)
        self._apps[topic] = app

    async def _start(self) -> None:
        began = time.monotonic()
        starts = asyncio.gather(*(app.start() for app in self._apps.values()))
        await asyncio.wait_for(starts, STALL_SECONDS)
        self._spawn(self._thread("watcher")(self._watch))
        while True:
            for app in self._apps.values():
                if app.crashed:
                    raise BrokerError(f"{app.conf.id} lost its connection ({app.crash_reason!r}).")
            if time.monotonic() - began > STALL_SECONDS and (stall := self._monitor.stalled()):
                raise BrokerError(f"{stall}. Connecting afresh.")
            ready = all(
                not app.rebalancing and app.rebalancing_count for app in self._apps.values()
            )
            if ready and not self._monitor.ready:
                log.info("Ready", extra={"broker": self._cluster.address})
            self._monitor.ready = ready
            await asyncio.sleep(HOUSEKEEPING_SECONDS)

    def _watch(self) -> None:
        """Measure lag over a connection of its own, since a consumer can stop without a word."""
        with self._cluster.consumer() as consumer, self._cluster.admin() as admin:
            while not self._ending.wait(WATCH_SECONDS):
                for topic, app in self._apps.items() if self._monitor.ready else ():
                    partitions = [TopicPartition(*tp) for tp in app.consumer.assignment()]
                    read = self._cluster.committed(admin, app.conf.id, partitions)
                    firsts = consumer.beginning_offsets(partitions)
                    ends = consumer.end_offsets(partitions)
                    lags = [max(0, ends[p] - max(read[p], firsts[p])) for p in partitions]
                    self._monitor.observe(topic, sum(read.values()), lags)

    async def _drain(self) -> None:
        """Finish what is in hand, commit its offsets, and leave the groups."""
        self._ending.set()
        self._monitor.ready, self._worker.discovering = False, None
        for task in self._tasks:
            task.cancel()
        for thread in self._threads:
            await asyncio.to_thread(thread.shutdown)
        stops = [asyncio.ensure_future(app.stop()) for app in self._apps.values()]
        if stops:
            await asyncio.wait(stops, timeout=LEAVE_SECONDS)

    def _thread(self, name: str) -> Callable[..., Coroutine[Any, Any, Any]]:
        """Make a thread, and a way to run calls on it in turn. After a failure none returns."""
        self._threads.append(thread := ThreadPoolExecutor(1, thread_name_prefix=name))

        async def in_turn(function: Callable[..., Any], *arguments: Any) -> Any:
            if not (self._ending.is_set() or self._failure.done()):
                try:
                    return await asyncio.wrap_future(thread.submit(function, *arguments))
                except Exception as error:  # noqa: BLE001 (`run` raises it again)
                    self._fail(error)
            return await asyncio.Future()

        return in_turn

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        def check(task: asyncio.Task[None]) -> None:
            if not task.cancelled() and (error := task.exception()):
                self._fail(error)

        self._tasks.append(asyncio.create_task(work))
        self._tasks[-1].add_done_callback(check)

    def _fail(self, error: BaseException) -> None:
        if not self._failure.done():
            self._failure.set_exception(error)
            for app in self._apps.values():
                abandon(app)
