"""A state folder: one RocksDB for each space, and one owner at a time."""

import shutil
import tempfile
from pathlib import Path

from filelock import FileLock, Timeout

from graphire_stream.contracts.errors import StateError, StateLockedError
from graphire_stream.store.store import Store

SPACES, LOCK = "spaces", "owner.lock"
OWNER = "owner.json"
"""The URL and the token of the owner's API, while it serves one."""


def space_names(state: Path) -> list[str]:
    return sorted(path.name for path in (state / SPACES).glob("[!.]*") if path.is_dir())


def require_state(state: Path) -> None:
    if not (state / SPACES).is_dir():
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
        (self.path / SPACES).mkdir(exist_ok=True, mode=0o700)

    def open(self, space: str) -> Store:
        return Store(self.path / SPACES / space, durable=self._scratch is None)

    def close(self) -> None:
        self._lock.release()
        if self._scratch:
            self._scratch.cleanup()
