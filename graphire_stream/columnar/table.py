"""Columns that grow and change, and know which of their rows have."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graphire_stream.columnar.columns import Array, Columns


class Changes(NamedTuple):
    kept: list[NDArray[np.bool_]]
    """Each time that rows were dropped, which of the old ones stayed. The rest counts from then."""
    appended_from: int
    """The rows from here on are new. At zero, the table has nothing of what it had."""
    updated: NDArray[np.int64]
    names: list[str]
    """The columns in which the `updated` rows changed."""


class Table[Rows: Columns]:
    """`rows` cannot be written to, so no change can escape a commit.

    Only `set` alters an array in place. So whoever holds on to `rows` keeps seeing the same values
    in every other column, whatever is appended or dropped meanwhile.
    """

    def __init__(self, rows: Rows) -> None:
        self.replace(rows)

    def __len__(self) -> int:
        return len(self.rows)

    def replace(self, rows: Rows) -> None:
        """Hold these rows instead. Their arrays become the table's."""
        self._kind = type(rows)
        self._room = {
            name: np.require(each, requirements=("C", "W")) for name, each in vars(rows).items()
        }
        self._saved = 0
        self._kept: list[NDArray[np.bool_]] = []
        self._updated: list[Array] = []
        self._names: set[str] = set()
        self._show(len(rows))

    def extend(self, more: Rows) -> None:
        start, end = len(self), len(self) + len(more)
        for name, array in vars(more).items() if end > start else ():
            if end > len(self._room[name]):
                self._room[name] = _grown(self._room[name][:start], array, 2 * end)
            self._room[name][start:end] = array
        self._show(end)

    def set(self, rows: Array, **values: ArrayLike) -> None:
        for name, value in values.items():
            self._room[name][rows] = value
        if self._saved and len(rows):
            self._updated.append(rows)
            self._names.update(values)

    def keep(self, kept: NDArray[np.bool_]) -> None:
        """Drop the other rows, and close the gaps."""
        self._kept.append(kept[: self._saved].copy())
        self._saved = int(self._kept[-1].sum())
        moved = renumbering(kept)
        self._updated = [moved[rows[kept[rows]]] for rows in self._updated]
        self._room = vars(self.rows[kept])
        self._show(int(kept.sum()))

    def take_changes(self) -> Changes:
        """What has changed since the last call."""
        updated = np.unique(np.concatenate([np.empty(0, np.int64), *self._updated]))
        updated = updated[updated < self._saved]
        changes = Changes(self._kept, self._saved, updated, sorted(self._names))
        self._saved, self._kept, self._updated, self._names = len(self), [], [], set()
        return changes

    def _show(self, length: int) -> None:
        self.rows: Rows = self._kind.of_arrays({n: room[:length] for n, room in self._room.items()})
        for array in vars(self.rows).values():
            array.flags.writeable = False


def renumbering(kept: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Each row's number once the others are dropped, or -1. At -1 it has -1 too."""
    return np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)


def _grown(filled: Array, like: Array, length: int) -> Array:
    room = np.empty((length, *like.shape[1:]), like.dtype)
    room[: len(filled)] = filled.reshape(len(filled), *like.shape[1:])
    return room
