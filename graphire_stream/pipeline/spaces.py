"""The spaces of one state folder, each opened when it is first needed."""

import logging
import secrets
import shutil
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Self

from threadpoolctl import ThreadpoolController

from graphire_stream.contracts.commands import Command, Forget, Sweep, Tick
from graphire_stream.contracts.errors import (
    CheckpointError,
    DiskFullError,
    GraphireError,
    InputError,
    StateError,
    UnknownIntentError,
    trace,
)
from graphire_stream.contracts.settings import Settings
from graphire_stream.discovery.clock import Lane
from graphire_stream.intake.batch import Batch
from graphire_stream.intake.hashes import fingerprint
from graphire_stream.pipeline import consulting
from graphire_stream.pipeline.ahead import one_ahead
from graphire_stream.pipeline.commit import Publish
from graphire_stream.pipeline.discoverer import Discoverer
from graphire_stream.pipeline.message import Message, Outcome
from graphire_stream.pipeline.models import Models
from graphire_stream.store.checkpoints import Checkpoints
from graphire_stream.store.folder import SPACES, StateFolder, space_names
from graphire_stream.store.store import Store

log = logging.getLogger(__name__)

CHUNK = 2048
"""Utterances to a commit. Fewer leave the encoder's batches of one length half empty."""

_BLAS = ThreadpoolController().select(user_api="blas")


class Spaces:
    def __init__(self, settings: Settings, models: Models | None) -> None:
        self.settings, self.models = settings, models
        self.folder = StateFolder(settings.state)
        self.stopped: dict[str, str] = {}
        """The spaces that have failed, each with its cause. The others go on."""
        self._open: dict[str, Discoverer] = {}
        self._lock = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Discoverer]:
        """The spaces that are open."""
        return iter([discoverer for _, discoverer in sorted(self._open.copy().items())])

    def __contains__(self, name: str) -> bool:
        return name in self._open

    def __getitem__(self, name: str) -> Discoverer:
        if name in self.stopped:
            raise StateError(f"The space {name} has stopped: {self.stopped[name]}")
        if (discoverer := self._open.get(name)) is None:
            raise UnknownIntentError(f"There is no space {name} here.")
        return discoverer

    def stored(self) -> list[str]:
        return space_names(self.folder.path)

    def expected(self) -> set[str]:
        """Those that the settings name or the folder holds. They always have room."""
        return {self.settings.space, *self.settings.spaces, *self.stored()}

    def has_room_for(self, name: str) -> bool:
        is_expected = name in self or name in self.expected()
        return is_expected or len(self.stored()) < self.settings.max_spaces

    def open(self, name: str) -> Discoverer:
        """Open a space, and create it if need be."""
        if name in self:
            return self._open[name]
        with self._lock:
            if name not in self:
                if not self.has_room_for(name):
                    raise InputError(
                        f"The space {name} would be one more than {self.settings.max_spaces}. "
                        "If that is meant, raise --max-spaces."
                    )
                self._open[name] = self._discoverer(name, self.models)
                self.stopped.pop(name, None)
            return self._open[name]

    def open_stored(self) -> Self:
        for name in self.stored():
            self.open(name)
        return self

    def open_sound(self) -> None:
        """Open the stored spaces. One that fails is stopped, unless that leaves none."""
        for name in self.stored():
            with self.contained(name):
                self.open(name)
        if self.stopped and not self._open:
            raise StateError(" ".join(self.stopped.values()))

    @contextmanager
    def contained(self, name: str, offset: int = 0) -> Iterator[None]:
        """Let a fault stop this space alone, which then resumes from `offset` at the earliest."""
        try:
            yield
        except Exception as error:
            if isinstance(error, GraphireError) and not error.stops_one_space:
                raise
            is_ours = isinstance(error, GraphireError)
            self.stopped[name] = str(error) if is_ours else f"an internal {type(error).__name__}."
            with suppress(StateError):
                self.release(name)
            self.folder.mark_behind(name, offset)
            cause = self.stopped[name]
            log.error("The space %s has stopped: %s", name, cause if is_ours else trace(error))

    @contextmanager
    def closed(self, name: str) -> Iterator[Discoverer]:
        """A stored space that is not open, for commands alone. Nobody opens it meanwhile."""
        with self._lock, closing(self._discoverer(name, None)) as discoverer:
            yield discoverer

    def execute(self, space: str, command: Command) -> Outcome:
        """Carry out a person's command here and now. Its events wait in the outbox."""
        message = Message(
            space=space, time=time.time(), command=command, ticket=secrets.token_hex(8)
        )
        outcome = self[space].handle(message, None)
        try:
            self.renew_checkpoints([space])
        except CheckpointError as error:
            if isinstance(command, Forget):
                raise
            log.warning("%s The decision reaches other workers once this state is served.", error)
        return outcome

    def feed(
        self,
        batches: Iterable[Batch],
        publish: Publish | None,
        lane: Lane = Lane.LIVE,
        on_commit: Callable[[int], None] = lambda count: None,
    ) -> None:
        """Run batches through their spaces. One is embedded while the one before is mined.

        Without `publish`, the events stay in the outboxes.
        """
        message = partial(Message, lane=lane, hash_key=fingerprint(self.settings.hash_secret))

        def embed(batch: Batch) -> list[Message]:
            return [
                self.open(name).embed(message(space=name, time=time.time(), batch=part))
                for name, part in batch.by_space()
            ]

        # The encoder has a thread on each core, where more threads of BLAS would only spin.
        with _BLAS.limit(limits=1), closing(one_ahead(embed, batches)) as embedded:
            for each in chain.from_iterable(embedded):
                self[each.space].handle(each, publish)
                consulting.consult(self, publish)
                on_commit(len(each.batch))

    def flush(self, publish: Publish | None) -> None:
        """Step through what is pending, expire what is due, and publish what is left."""
        for discoverer in self:
            if discoverer.is_due(now := time.time()):
                discoverer.handle(Message(space=discoverer.name, time=now, command=Tick()), publish)
            elif publish:
                discoverer.deliver(publish)

    def expire(self) -> None:
        """Drop what is past its retention, in spaces that get no input just now."""
        for discoverer in self:
            if discoverer.is_overdue(now := time.time()):
                discoverer.handle(Message(space=discoverer.name, time=now, command=Tick()), None)

    def sweep(self, names: Iterable[str], publish: Publish | None, lane: Lane = Lane.LIVE) -> None:
        """End these spaces' input for now, and flush all."""
        sweep = Sweep(backfill=lane == Lane.BACKFILL)
        for name in sorted(names):
            self[name].handle(Message(space=name, time=time.time(), command=sweep), publish)
        consulting.wait_for_answers(self, publish)
        self.flush(publish)

    def checkpoints_of(self, name: str) -> Checkpoints | None:
        """Those that a worker keeps of this space, if it serves it from this folder."""
        header = self[name].header
        is_served = header.served_from == self.folder.path.resolve()
        return Checkpoints(header.checkpoints) if header.checkpoints and is_served else None

    def renew_checkpoints(self, names: Iterable[str]) -> None:
        """After a change while no worker ran, which a takeover would otherwise take back."""
        for shared in set(filter(None, map(self.checkpoints_of, names))):
            if not shared.folder.is_dir():
                raise CheckpointError(f"The checkpoints in {shared.folder} cannot be reached here.")
            self.checkpoint(shared, renew=True)

    def checkpoint(self, shared: Checkpoints, stopped: Iterable[str] = (), *, renew: bool) -> None:
        """Save the open spaces that use these checkpoints, and with them some that have stopped."""
        if theirs := [each for each in self if self.checkpoints_of(each.name) == shared]:
            names = [*(each.name for each in theirs), *stopped]
            offset = max(each.header.offset or 0 for each in theirs)
            shared.save(partial(self.copy_to, names=names), offset, renew=renew)

    def copy_to(self, target: Path, names: Iterable[str] | None = None) -> None:
        """Copy spaces into a new state folder, at one instant since they share offsets."""
        (target / SPACES).mkdir(parents=True, mode=0o700)
        with self._lock, ExitStack() as held:
            names = [*self._open, *self.stopped] if names is None else list(names)
            for name in filter(self.__contains__, names):
                held.enter_context(self[name].held())
            for name in names:
                if name in self:
                    self[name].copy_to(target / SPACES / name)
                    self.folder.copy_mark(name, target)
                else:
                    shutil.copytree(self.folder.path / SPACES / name, target / SPACES / name)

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

    def _discoverer(self, name: str, models: Models | None) -> Discoverer:
        store = Store(self.folder.path / SPACES / name, durable=self.settings.state is not None)
        try:
            return Discoverer(name, store, self.settings, models)
        except BaseException:
            with suppress(DiskFullError):
                store.database.close()
            raise
