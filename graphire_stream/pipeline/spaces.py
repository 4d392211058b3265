"""The spaces of one state folder, each opened when it is first needed."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from time import time
from typing import Self

from threadpoolctl import ThreadpoolController

from graphire_stream.contracts.commands import Command, Sweep, Tick
from graphire_stream.contracts.errors import InputError, UnknownIntentError
from graphire_stream.contracts.events import Event
from graphire_stream.contracts.settings import Settings
from graphire_stream.discovery.arrivals import Arrival
from graphire_stream.discovery.space import Lane
from graphire_stream.pipeline.ahead import one_ahead
from graphire_stream.pipeline.batch import Batch, by_space
from graphire_stream.pipeline.discoverer import Discoverer
from graphire_stream.pipeline.models import Models
from graphire_stream.store.folder import SPACES, StateFolder, space_names

CHUNK = 2048
"""Utterances to a commit. Fewer leave the encoder's batches of one length half empty."""

_BLAS = ThreadpoolController().select(user_api="blas")

Publish = Callable[[list[Event]], None]


class Spaces:
    def __init__(self, settings: Settings, models: Models | None) -> None:
        self.settings, self.models = settings, models
        self.folder = StateFolder(settings.state)
        self._open: dict[str, Discoverer] = {}
        self._lock = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Discoverer]:
        """The spaces that are open."""
        return iter([discoverer for _, discoverer in sorted(self._open.copy().items())])

    def __getitem__(self, name: str) -> Discoverer:
        if (discoverer := self._open.get(name)) is None:
            raise UnknownIntentError(f"There is no space {name} here.")
        return discoverer

    def stored(self) -> list[str]:
        return space_names(self.folder.path)

    def has_room_for(self, name: str) -> bool:
        return (
            name in self._open
            or name in (stored := self.stored())
            or len(stored) < self.settings.max_spaces
        )

    def open(self, name: str) -> Discoverer:
        """Open a space, and create it if need be."""
        if name in self._open:
            return self._open[name]
        with self._lock:
            if name not in self._open:
                if not self.has_room_for(name):
                    raise InputError(
                        f"The space {name} would be one more than {self.settings.max_spaces}. "
                        "If that is meant, raise --max-spaces."
                    )
                store = self.folder.open(name)
                try:
                    self._open[name] = Discoverer(name, store, self.settings, self.models)
                except BaseException:
                    store.database.close()
                    raise
            return self._open[name]

    def open_stored(self) -> Self:
        for name in self.stored():
            self.open(name)
        return self

    def execute(self, space: str, command: Command) -> list[Event]:
        return self[space].execute(command, time())

    def feed(
        self,
        chunks: Iterable[list[tuple[str, Arrival]]],
        publish: Publish | None,
        lane: Lane = Lane.LIVE,
        on_commit: Callable[[int], None] = lambda count: None,
    ) -> None:
        """Run chunks through their spaces. One chunk is embedded while the one before is mined.

        Without `publish`, the events stay in the outboxes.
        """

        def embed(chunk: list[tuple[str, Arrival]]) -> list[Batch]:
            return [self.open(name).embed(group, lane) for name, group in by_space(chunk).items()]

        # The encoder has a thread on each core, where more threads of BLAS would only spin.
        with _BLAS.limit(limits=1), closing(one_ahead(embed, chunks)) as embedded:
            for batch in chain.from_iterable(embedded):
                self[batch.space].apply(batch)
                if publish:
                    drain(self[batch.space], publish)
                on_commit(len(batch.arrivals))

    def flush(self, publish: Publish) -> None:
        """Step through what is pending, and publish what is left in the outboxes."""
        for discoverer in self:
            if discoverer.waiting:
                discoverer.execute(Tick(), time())
            drain(discoverer, publish)

    def sweep(self, names: Iterable[str], publish: Publish, lane: Lane = Lane.LIVE) -> None:
        """End these spaces' input for now, and flush all."""
        for name in sorted(names):
            self.execute(name, Sweep(backfill=lane == Lane.BACKFILL))
        self.flush(publish)

    def copy_to(self, target: Path, names: Iterable[str] | None = None) -> None:
        """Copy open spaces into a new state folder, at one instant since they share offsets."""
        (target / SPACES).mkdir(parents=True, mode=0o700)
        with self._lock, ExitStack() as held:
            discoverers = list(self if names is None else map(self.__getitem__, names))
            for discoverer in discoverers:
                held.enter_context(discoverer.engine())
            for discoverer in discoverers:
                discoverer.store.database.copy_to(target / SPACES / discoverer.name)

    def release(self, name: str) -> None:
        with self._lock:
            if discoverer := self._open.pop(name, None):
                discoverer.close()

    def close(self) -> None:
        try:
            for name in list(self._open):
                self.release(name)
        finally:
            self.folder.close()


def drain(discoverer: Discoverer, publish: Publish) -> None:
    if events := discoverer.store.outbox():
        publish(events)
        discoverer.store.mark_published(len(events))
