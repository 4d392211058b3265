"""One space's state, and the order in which it becomes true.

1. `commit` writes the graph, the intents, the utterances seen, the source offset and the new
   events, in one synced batch.
2. The caller publishes the `outbox`, and calls `mark_published`.
3. The caller acknowledges its input.

A crash before step 2 ends sends the same events again. One before step 3 brings input that is
skipped as seen.
"""

import hashlib
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from graphire_stream.contracts.errors import StateError
from graphire_stream.contracts.events import Event
from graphire_stream.discovery.space import Space
from graphire_stream.model.arrays import Vectors
from graphire_stream.model.bundle import Bundle
from graphire_stream.model.bundle_files import pack, unpack
from graphire_stream.store.database import Changes, Database
from graphire_stream.store.snapshot import Snapshot, as_values, from_half, numbered

FORMAT = 3

VERSION, HEADER, BUNDLE = b"format", b"header", b"bundle/"
SEEN, VECTORS, INTAKES, OUTBOX = b"seen/", b"vector/", b"intake/", b"outbox/"
KEY_BYTES = 16

INTAKE = np.dtype([("time", "<f8"), ("position", "<i8"), ("utterances", "<i8")])
"""Begins the record of one commit. The keys of its utterances, then of its vectors, follow."""


class Header(BaseModel):
    secret: str = ""
    encoder: str = ""
    """The fingerprint of the encoder that made the vectors."""
    commits: int = 0
    events: int = 0
    taken: int = 0
    """Utterances, ever."""
    retained: int = 0
    duplicates: int = 0
    offset: int | None = None
    """Of the next message to read from the internal topic."""
    topic: str | None = None
    has_old_keys: bool = False
    """Whether some utterances were marked as seen before conversations were told apart."""
    forgotten: dict[int, float] = {}
    """For the hash of each forgotten user, the time up to which their utterances are refused."""


@dataclass
class Intake:
    """What one commit takes in, beside the changes to the space."""

    time: float
    keys: Sequence[bytes]
    texts: Sequence[str]
    vectors: Vectors
    """Kept by text, so that a repeat need not be embedded."""


class Store:
    def __init__(self, folder: Path, *, durable: bool = True) -> None:
        self.database = Database(folder, durable=durable)
        self._snapshot = Snapshot()
        self._staged: Changes = {VERSION: str(FORMAT).encode()}
        self._cleared: list[bytes] = []
        version, header = self.database.get_many([VERSION, HEADER])
        if version and int(version) > FORMAT:
            self.database.close()
            raise StateError(
                f"The state {folder} has format {int(version)}, and this release reads up to "
                f"{FORMAT}. Upgrade graphire-stream."
            )
        self.header = (
            Header.model_validate_json(header) if header else Header(secret=secrets.token_hex(16))
        )
        self._outdated = version is not None and int(version) < FORMAT
        self.header.has_old_keys |= self._outdated
        self.secret = bytes.fromhex(self.header.secret)

    def load(self, name: str) -> tuple[Space, Bundle] | None:
        if not self.header.commits:
            return None
        try:
            bundle = unpack({key.decode(): value for key, value in self.database.scan(BUNDLE)})
            return self._snapshot.read(self.database, name, bundle, outdated=self._outdated), bundle
        except (ValidationError, ValueError, KeyError) as error:
            raise StateError(
                f"The state {self.database.folder} is damaged ({type(error).__name__}). "
                "Restore a backup with `graphire state restore`."
            ) from error

    def stage_bundle(self, bundle: Bundle, encoder: str) -> None:
        """Keep the bundle with the next commit, so that the state opens without the files."""
        if encoder != self.header.encoder:
            self._cleared.append(VECTORS)
        self.header.encoder = encoder
        self._staged |= {BUNDLE + name.encode(): data for name, data in pack(bundle).items()}

    def commit(self, space: Space, events: Sequence[Event], intake: Intake | None = None) -> None:
        header = self.header
        changes, cleared = self._snapshot.changes(space)
        for event in events:
            changes[numbered(OUTBOX, header.events)] = event.model_dump_json().encode()
            header.events += 1
        if intake and intake.keys:
            halves = as_values(intake.vectors.astype("<f2"))
            vectors = dict(zip(map(self.key_of, intake.texts), halves, strict=True))
            changes |= {VECTORS + key: vector for key, vector in vectors.items()}
            changes |= {SEEN + key: b"" for key in intake.keys}
            reached = space.position + sum(map(len, space.pending))
            head = np.array([(intake.time, reached, len(intake.keys))], INTAKE).tobytes()
            changes[numbered(INTAKES, header.commits)] = b"".join([head, *intake.keys, *vectors])
            header.taken += len(intake.keys)
            header.retained += len(intake.keys)
        header.commits += 1
        changes[HEADER] = header.model_dump_json().encode()
        self.database.write(self._staged | changes, self._cleared + cleared)
        self._staged, self._cleared = {}, []

    def outbox(self) -> list[Event]:
        return [Event.model_validate_json(value) for _, value in self.database.scan(OUTBOX)]

    def mark_published(self, count: int) -> None:
        """Drop the oldest `count` events of the outbox."""
        keys = [OUTBOX + key for key, _ in self.database.scan(OUTBOX)][:count]
        if keys:
            self.database.write(dict.fromkeys(keys))

    def seen(self, keys: Sequence[bytes]) -> list[bool]:
        return [value is not None for value in self.database.get_many([SEEN + key for key in keys])]

    def vectors(self, texts: Sequence[str], dimension: int) -> dict[str, Vectors]:
        values = self.database.get_many([VECTORS + self.key_of(text) for text in texts])
        found = {text: value for text, value in zip(texts, values, strict=True) if value}
        return dict(zip(found, from_half(b"".join(found.values()), dimension), strict=True))

    def oldest_intake(self) -> float | None:
        first = next(self.database.scan(INTAKES), None)
        return float(np.frombuffer(first[1], INTAKE, 1)["time"][0]) if first else None

    def stage_expiry(self, before: float, keep: int) -> int:
        """Drop the intakes from before a time, and all but the last `keep` utterances' worth.

        Return the stream's position after the last one that was dropped.
        """
        position = 0
        for number, record in self.database.scan(INTAKES):
            time, reached, utterances = np.frombuffer(record, INTAKE, 1)[0].item()
            if time >= before and self.header.retained - utterances < keep:
                break
            keys = [
                record[at : at + KEY_BYTES] for at in range(INTAKE.itemsize, len(record), KEY_BYTES)
            ]
            self._staged |= dict.fromkeys(SEEN + key for key in keys[:utterances])
            self._staged |= dict.fromkeys(VECTORS + key for key in keys[utterances:])
            self._staged[INTAKES + number] = None
            self.header.retained -= utterances
            position = reached
        return position

    def stage_erasure(self, scrub: Callable[[Event], Event]) -> None:
        """Rewrite the unpublished events, and drop the kept vectors, which name no user."""
        self._cleared.append(VECTORS)
        for key, value in self.database.scan(OUTBOX):
            event = scrub(Event.model_validate_json(value))
            self._staged[OUTBOX + key] = event.model_dump_json().encode()

    def key_of(self, text: str) -> bytes:
        return hashlib.blake2b(text.encode(), key=self.secret, digest_size=KEY_BYTES).digest()
