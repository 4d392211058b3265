"""A worker's metrics, and whether it is healthy: which means that it makes progress."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.process_collector import ProcessCollector

from graphire_stream.pipeline.spaces import Spaces

STALL_SECONDS = 90.0
LATEST_RECORDS, FEWEST_RECORDS = 200, 10


class Monitor:
    def __init__(self, spaces: Spaces | None) -> None:
        self._spaces, self._registry = spaces, CollectorRegistry()
        home: dict[str, Any] = {"namespace": "graphire", "registry": self._registry}
        self.records = Counter("records", "Utterances read from the source topic.", **home)
        self.agent_turns = Counter("agent_turns", "Records that were not a user's.", **home)
        self.dead_letters = Counter("dead_letters", "Records that could not be read.", **home)
        self.events = Counter("events", "Events published.", ["space", "type"], **home)
        self.lag = Gauge("lag_messages", "Messages that wait for this worker.", ["topic"], **home)
        self.delay = Histogram(
            "commit_delay_seconds", "From embedding to commit.", ["lane"], **home
        )
        self._stages = Histogram("stage_seconds", "Time spent on a batch.", ["stage"], **home)
        self._registry.register(self)
        ProcessCollector(registry=self._registry)
        self.ready = False
        self._latest_dead = deque[bool](maxlen=LATEST_RECORDS)
        self._progress: dict[str, tuple[int, float]] = {}
        self._contact: float | None = None

    def timing(self, stage: str) -> AbstractContextManager[object]:
        timer: AbstractContextManager[object] = self._stages.labels(stage).time()
        return timer

    def read(self, good: int, dead: int) -> None:
        self.records.inc(good)
        total = good + dead
        self._latest_dead.extend((n + 1) * dead // total > n * dead // total for n in range(total))

    def observe(self, topic: str, position: int, lags: list[int]) -> None:
        """Note how far this worker has come in a topic, and what waits in each partition."""
        self.lag.labels(topic).set(sum(lags))
        idle = max(lags, default=0) <= 1  # A transaction leaves a marker that nobody is given.
        self._contact = now = time.monotonic()
        if idle or self._progress.get(topic, (None,))[0] != position:
            self._progress[topic] = (position, now)

    def expect_contact(self) -> None:
        self._contact = time.monotonic()

    def stalled(self) -> str | None:
        now = time.monotonic()
        if self._contact is not None and now - self._contact > STALL_SECONDS:
            return f"Kafka has not let this worker read for {now - self._contact:.0f} s"
        for topic, (_, since) in self._progress.copy().items():
            if now - since > STALL_SECONDS:
                return (
                    f"{topic} has messages waiting, and none was finished for {now - since:.0f} s"
                )
        return None

    def trouble(self) -> str | None:
        dead, total = sum(self._latest_dead.copy()), len(self._latest_dead)
        if total >= FEWEST_RECORDS and 2 * dead > total:
            return (
                f"{dead} of the latest {total} records were dead letters. Check the field mapping"
            )
        return self.stalled()

    def exposition(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        overviews = [discoverer.overview for discoverer in self._spaces or ()]
        for kind, name, meaning, read in (
            (CounterMetricFamily, "utterances", "Utterances committed.", lambda o: o.utterances),
            (CounterMetricFamily, "chatter", "Of those, turns not mined.", lambda o: o.chatter),
            (CounterMetricFamily, "duplicates", "Duplicates skipped.", lambda o: o.duplicates),
            (GaugeMetricFamily, "graph_nodes", "Wordings in the graph.", lambda o: o.nodes),
            (GaugeMetricFamily, "novel_intents", "Novel intents.", lambda o: len(o.standing())),
            (
                GaugeMetricFamily,
                "unassigned_ratio",
                "Of recent wordings.",
                lambda o: o.unassigned_share,
            ),
        ):
            family = kind(f"graphire_{name}", meaning, labels=["space"])
            for overview in overviews:
                family.add_metric([overview.space], read(overview))
            yield family
