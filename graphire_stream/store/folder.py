"""A state folder: one RocksDB for each space, and one owner at a time."""

import os
import shutil
import tempfile
from pathlib import Path

from filelock import FileLock, Timeout

from graphire_stream.contracts.errors import StateError, StateLockedError

SPACES, LOCK = "spaces", "owner.lock"
OWNER = "owner.json"
"""The URL and the token of the owner's API, while it serves one."""

BEFORE_MIGRATION = "before-migration"
"""A state folder within the state folder, with the spaces as they were before `state migrate`."""

BEHIND = "BEHIND"
"""In the folder of a space that stopped while others went on: the offset at which it did."""


def space_names(state: Path) -> list[str]:
    return sorted(path.name for path in (state / SPACES).glob("[!.]*") if path.is_dir())


def require_state(state: Path) -> None:
    if not any((folder / SPACES).is_dir() for folder in (state, state / BEFORE_MIGRATION)):
        raise StateError(
            f"{state} holds no state. `graphire discover --state` or `serve` makes one."
        )


def copy_state(source: Path, target: Path) -> None:
    """Copy a state that nobody is writing, such as a backup: whole or not at all."""
    require_state(source)
    if target.exists() and any(path.name != LOCK for path in target.iterdir()):
        raise StateError(f"{target} is not empty. Name a new folder, or move that one away.")
    target.mkdir(parents=True, exist_ok=True, mode=0o700)
    with tempfile.TemporaryDirectory(dir=target) as draft:
        shutil.copytree(source / SPACES, Path(draft) / SPACES)
        (Path(draft) / SPACES).rename(target / SPACES)


class StateFolder:
    """Holds the lock. Without a path, the state is temporary and is not synced."""

    def __init__(self, path: Path | None) -> None:
        self._scratch = None if path else tempfile.TemporaryDirectory(prefix="graphire-")
        self.path = Path(self._scratch.name) if self._scratch else Path(str(path))
        self.path.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._lock = FileLock(self.path / LOCK, thread_local=False)
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            raise StateLockedError.of(self.path) from None
        (self.path / OWNER).unlink(missing_ok=True)
        if not (self.path / SPACES).exists() and (self.path / BEFORE_MIGRATION / SPACES).exists():
            self.roll_back()  # A migration was cut short between its two renames.
        for draft in self.path.glob("migrating-*"):
            shutil.rmtree(draft)
        (self.path / SPACES).mkdir(exist_ok=True, mode=0o700)

    def mark(self, space: str) -> int | None:
        path = self.path / SPACES / space / BEHIND
        return int(path.read_bytes() or 0) if path.exists() else None

    def mark_behind(self, space: str, offset: int) -> None:
        """An earlier mark stays, since the space has not caught up in between."""
        if self.mark(space) is None:
            (self.path / SPACES / space).mkdir(exist_ok=True)
            with (self.path / SPACES / space / BEHIND).open("w") as file:
                file.write(str(offset))
                file.flush()
                os.fsync(file.fileno())

    def copy_mark(self, space: str, target: Path) -> None:
        if self.mark(space) is not None:
            shutil.copy(self.path / SPACES / space / BEHIND, target / SPACES / space)

    def clear_mark(self, space: str) -> None:
        (self.path / SPACES / space / BEHIND).unlink(missing_ok=True)

    def replace_spaces(self, new: Path) -> None:
        """Put these in place of the spaces, which are kept until the next migration."""
        shutil.rmtree(before := self.path / BEFORE_MIGRATION, ignore_errors=True)
        before.mkdir(mode=0o700)
        (self.path / SPACES).rename(before / SPACES)
        new.rename(self.path / SPACES)

    def roll_back(self) -> None:
        if not (before := self.path / BEFORE_MIGRATION / SPACES).exists():
            raise StateError(f"The state {self.path} has no migration to roll back.")
        if (self.path / SPACES).exists():
            (self.path / SPACES).rename(before.with_name("migrated"))
        before.rename(self.path / SPACES)
        shutil.rmtree(before.parent)

    def close(self) -> None:
        self._lock.release()
        if self._scratch:
            self._scratch.cleanup()
