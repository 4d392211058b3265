"""Copies of a partition's spaces on shared storage, from which another worker can take over."""

import shutil
import tempfile
from pathlib import Path

from graphire_stream.pipeline.spaces import Spaces
from graphire_stream.store.folder import SPACES, space_names

KEPT = 2
"""The older one stays, since a worker may be copying it."""


class Checkpoints:
    """ROOT/TOPIC/PARTITION/OFFSET is a state folder, as it stood before that offset."""

    def __init__(self, root: Path, topic: str) -> None:
        self._root = root / topic
        self._root.mkdir(parents=True, exist_ok=True, mode=0o700)

    def latest(self, partition: int) -> int:
        return max(self._offsets(partition), default=0)

    def save(
        self, spaces: Spaces, names: list[str], partition: int, offset: int, kept: int
    ) -> None:
        if offset <= self.latest(partition):
            return
        folder = self._root / str(partition)
        folder.mkdir(exist_ok=True)
        for stale in folder.glob("draft-*"):
            shutil.rmtree(stale, ignore_errors=True)
        draft = Path(tempfile.mkdtemp(prefix="draft-", dir=folder))
        spaces.copy_to(draft, names)
        draft.rename(folder / str(offset))
        for old in sorted(self._offsets(partition))[:-kept]:
            shutil.rmtree(folder / str(old), ignore_errors=True)

    def supersedes(self, partition: int, state: Path, offset: int) -> bool:
        """Whether a state that has reached this offset should be restored."""
        return self.latest(partition) > offset or _marker(state, partition).exists()

    def restore(self, partition: int, state: Path) -> None:
        """Put the latest copies in place of a state's closed spaces.

        A crash half way would leave them at different offsets, so a marker asks for another try.
        """
        source = self._root / str(partition) / str(self.latest(partition))
        draft, old = state / SPACES / ".draft", state / SPACES / ".old"
        _marker(state, partition).touch()
        for name in space_names(source):
            for leftover in (draft, old):
                shutil.rmtree(leftover, ignore_errors=True)
            shutil.copytree(source / SPACES / name, draft)
            if (target := state / SPACES / name).exists():
                target.rename(old)
            draft.rename(target)
        shutil.rmtree(old, ignore_errors=True)
        _marker(state, partition).unlink()

    def _offsets(self, partition: int) -> list[int]:
        return [int(path.name) for path in (self._root / str(partition)).glob("[0-9]*")]


def _marker(state: Path, partition: int) -> Path:
    return state / f"restoring-{partition}"
