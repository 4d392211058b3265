"""One table in the database: a log of frames, each of which appends rows, sets some or drops some.

When a log has become slow to read, the table's rows are copied to its end, some with each commit,
and the frames from before the copy are then deleted. So no commit waits for a whole table.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from graphire_stream.columnar import arrow
from graphire_stream.columnar.columns import Array
from graphire_stream.columnar.table import Changes, Table, renumbering
from graphire_stream.store.database import Write, numbered

Frame = dict[str, Array]

ROW = "_row"
"""In a frame that sets rows: which."""

KEPT = "_kept"
"""The only column of a frame that drops rows: whether each row stays."""

FRAME_ROWS = 4096

FRAME_COST, SPARE_COST = 512, 32_768
"""Reading a frame costs as much as reading this many values. A log may cost twice what its table
would, and this much more."""

COPIED_ROWS = 1024
"""A commit copies this many rows, and twice as many as it appends, so the copy outruns the log."""


class TableLog:
    def __init__(self, prefix: bytes) -> None:
        self._prefix = prefix
        self._start = self._end = 0
        self._copy_start, self._uncopied = 0, 0
        """The frame at which the latest copy began, and the leading rows that it still lacks."""
        self._cost = 0
        """Of the frames since then."""
        self._last_drop = -1
        self._columns_read: set[str] = set()

    def read(self, frames: dict[int, bytes]) -> Frame:
        """The table that these stored frames make, in the order of their numbers."""
        self._start, decoded = min(frames), []
        for number in sorted(frames):
            decoded.append(frame := arrow.from_bytes(frames.pop(number)))
            self._count(number, frame)
        self._columns_read = set(arrays := _replay(decoded))
        return arrays

    def can_go_on(self, table: Table[Any]) -> bool:
        """Not if it lacks a column, nor if it is slow: a short run would never finish the copy."""
        return self._columns_read == table.rows.SCHEMA.keys() and not self._is_slow(table)

    def stage(self, table: Table[Any], write: Write, *, erasing: bool) -> None:
        """When `erasing`, no frame is left with a row that the table has dropped."""
        changes = table.take_changes()
        has_dropped = bool(changes.kept) or self._last_drop >= self._start
        if changes.appended_from == 0 or (erasing and has_dropped):
            self._delete_before(self._end, write)
            self._cost = self._uncopied = 0
            self._add(_appending(table, 0), write)
            return
        self._add(_changing(table, changes), write)
        for kept in changes.kept:
            self._uncopied = int(kept[: self._uncopied].sum())
        if not self._uncopied and self._is_slow(table):
            self._copy_start, self._uncopied, self._cost = self._end, len(table), 0
        self._copy(table, COPIED_ROWS + 2 * (len(table) - changes.appended_from), write)

    def _is_slow(self, table: Table[Any]) -> bool:
        return self._cost > 2 * len(table) * len(table.rows.SCHEMA) + SPARE_COST

    def _copy(self, table: Table[Any], count: int, write: Write) -> None:
        """The last rows go first, so the copy's first frame tells how long the table is."""
        rows = np.arange(max(0, self._uncopied - count), self._uncopied)
        if len(rows):
            self._add([{ROW: rows, **table.rows.as_stored(rows)}], write)
        self._uncopied -= len(rows)
        if not self._uncopied:
            self._delete_before(self._copy_start, write)

    def _add(self, frames: Iterable[Frame], write: Write) -> None:
        for frame in frames:
            write.changes[numbered(self._prefix, self._end)] = arrow.to_bytes(frame)
            self._count(self._end, frame)

    def _count(self, number: int, frame: Frame) -> None:
        self._end = number + 1
        self._cost += FRAME_COST + sum(map(len, frame.values()))
        if KEPT in frame:
            self._last_drop = number

    def _delete_before(self, number: int, write: Write) -> None:
        write.changes |= {numbered(self._prefix, n): None for n in range(self._start, number)}
        self._start = max(self._start, number)


def _changing(table: Table[Any], changes: Changes) -> Iterator[Frame]:
    yield from ({KEPT: kept} for kept in changes.kept)
    if len(changes.updated):
        yield {ROW: changes.updated, **table.rows.as_stored(changes.updated, changes.names)}
    yield from _appending(table, changes.appended_from)


def _appending(table: Table[Any], start: int) -> Iterator[Frame]:
    for first in range(start, len(table), FRAME_ROWS):
        yield table.rows.as_stored(slice(first, first + FRAME_ROWS))


def _replay(frames: list[Frame]) -> Frame:
    """Follow each frame's rows to where they are in the end, and then write its values there."""
    placed: list[tuple[Array, Frame]] = []
    length = 0
    for frame in frames:
        if (kept := frame.get(KEPT)) is not None:
            moved, length = renumbering(kept), int(kept.sum())
            placed = [(moved[rows], values) for rows, values in placed]
            continue
        rows = frame.pop(ROW, length + np.arange(len(next(iter(frame.values())))))
        placed.append((rows, frame))
        length = max(length, int(rows.max()) + 1)
    arrays: Frame = {}
    for rows, frame in placed:
        for name, values in frame.items():
            if name not in arrays:
                arrays[name] = np.empty((length + 1, *values.shape[1:]), values.dtype)
            arrays[name][rows] = values  # Dropped rows land in the spare one at the end.
    return {name: array[:length] for name, array in arrays.items()}
