"""One space's state. What is staged is written by the next `write`: all of it, or nothing."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from pydantic import ValidationError

from graphire_stream.contracts.errors import StateError
from graphire_stream.contracts.events import Event
from graphire_stream.discovery.space import Progress, Space
from graphire_stream.model.bundle import Bundle
from graphire_stream.model.bundle_files import pack, unpack
from graphire_stream.store import upgrades
from graphire_stream.store.database import Database, Write, numbered
from graphire_stream.store.header import Header
from graphire_stream.store.intakes import VECTORS, Intake, Intakes
from graphire_stream.store.tables import JOURNALS, TABLES, StoredTables

FORMAT, OLD_FORMATS = 4, (1, 2)

VERSION, HEADER, PROGRESS = b"format", b"header", b"progress"
BUNDLE, OUTBOX = b"bundle/", b"outbox/"

TEXTS = [prefix.decode() for prefix in (TABLES, JOURNALS, OUTBOX)]
"""The prefixes under which utterances' texts and ids are kept."""

EVERYTHING = [""]


class Store:
    def __init__(self, folder: Path, *, durable: bool = True) -> None:
        self.database = Database(folder, durable=durable)
        version, header = self.database.get_many([VERSION, HEADER])
        self._format = int(version or FORMAT)
        if self._format not in (FORMAT, *OLD_FORMATS):
            self.database.close()
            raise StateError(
                f"The state {folder} has format {self._format}, which this release does not read. "
                "Upgrade graphire-stream."
            )
        self.header = Header.model_validate_json(header) if header else Header()
        self.secret = bytes.fromhex(self.header.secret)
        self.intakes = Intakes(self.database, self.secret)
        self._tables = StoredTables(self.database)
        self._staged = Write({VERSION: str(FORMAT).encode()})

    def load(self, name: str) -> tuple[Space, Bundle] | None:
        if not self.header.commits:
            return None
        try:
            bundle = unpack({key.decode(): value for key, value in self.database.scan(BUNDLE)})
            if self._format in OLD_FORMATS:
                return self._upgrade(name, bundle), bundle
            progress = Progress.model_validate_json(self.database.get(PROGRESS) or b"")
            space = Space(name, bundle.known, self._tables.read(), progress)
        except (ValidationError, ValueError, KeyError) as error:
            raise StateError(
                f"The state {self.database.folder} is damaged ({type(error).__name__}). "
                "Restore a backup with `graphire state restore`."
            ) from error
        self._tables.mark_saved(space.catalogue)
        return space, bundle

    def stage_bundle(self, bundle: Bundle, encoder: str, *, own: bool) -> None:
        """Keep the bundle, so that the state opens without its files."""
        if encoder != self.header.encoder:
            self._staged.cleared.append(VECTORS)
        self.header.encoder, self.header.own_bundle = encoder, own
        self._staged.changes |= {BUNDLE + n.encode(): data for n, data in pack(bundle).items()}

    def stage_intake(self, intake: Intake, utterances: int) -> None:
        self.intakes.stage(self.header.commits, intake, self._staged)
        self.header.taken += utterances
        self.header.retained += len(intake.keys)

    def stage_expiry(self, before: float, keep: int) -> int:
        """Drop the intakes from before a time, and as many as leaves `keep` rows at most.

        Return the stream's position after the last one that was dropped.
        """
        rows, position = self.intakes.stage_expiry(
            before, self.header.retained - keep, self._staged
        )
        self.header.retained -= rows
        self.header.unpurged = self.header.unpurged or TEXTS
        return position

    def stage_erasure(self, scrub: Callable[[Event], Event]) -> None:
        """Rewrite the unpublished events, and drop the kept vectors, which name no user."""
        self._staged.cleared.append(VECTORS)
        self.header.unpurged = EVERYTHING
        for key, value in self.database.scan(OUTBOX):
            event = scrub(Event.model_validate_json(value))
            self._staged.changes[OUTBOX + key] = event.model_dump_json().encode()

    def write(self, space: Space, events: Sequence[Event]) -> None:
        """Write the space's changes, what is staged and the new events, in one synced batch."""
        header, write = self.header, self._staged
        self._tables.stage(space.catalogue, write, erasing=bool(header.unpurged))
        self.intakes.stage_links(space.take_links(), write)
        for event in events:
            write.changes[numbered(OUTBOX, header.events)] = event.model_dump_json().encode()
            header.events += 1
        header.commits += 1
        write.changes[PROGRESS] = space.progress.model_dump_json().encode()
        write.changes[HEADER] = header.model_dump_json().encode()
        self.database.write(write)
        self._staged = Write()

    def purge(self) -> None:
        """Rewrite the files that may hold what was erased. After a crash this is done again."""
        for prefix in self.header.unpurged:
            self.database.purge(prefix.encode())
        self.header.unpurged = []

    def outbox(self) -> list[Event]:
        return [Event.model_validate_json(value) for _, value in self.database.scan(OUTBOX)]

    def mark_published(self, count: int) -> None:
        """Drop the oldest `count` events of the outbox."""
        keys = [OUTBOX + key for key, _ in self.database.scan(OUTBOX)][:count]
        self.database.write(Write(dict.fromkeys(keys)))

    def _upgrade(self, name: str, bundle: Bundle) -> Space:
        self.header.upgraded, self.header.own_bundle = time.time(), "intents" in bundle.card
        self._staged.cleared += upgrades.PREFIXES
        self.stage_erasure(upgrades.requoted)
        self._staged.cleared.remove(VECTORS)
        return upgrades.read_space(self.database, name, bundle, self.header.taken)
