"""Traffic from files: cleaned, and put in time order on disk."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from graphire_stream.contracts.errors import AmbiguousDateError, InputError, RecordError
from graphire_stream.contracts.records import RecordReader
from graphire_stream.contracts.settings import Settings
from graphire_stream.discovery.arrivals import Arrival, clean
from graphire_stream.files import sources
from graphire_stream.files.problems import Problems
from graphire_stream.files.tables import Table

Addressed = tuple[str, Arrival]
"""An arrival and the name of its space."""


_INSERT = f"insert into traffic values ({', '.join('?' * (3 + len(Arrival._fields)))})"  # noqa: S608
_LABELLED = """
    select id, intent, status
    from (select id, rowid as row, row_number() over (order by at, tie, rowid) as n from traffic)
    join labels on labels.rowid = n order by row
"""


class Traffic:
    """Sources are read to their end first, so a fault in one is found before any state changes."""

    def __init__(self, settings: Settings) -> None:
        self.count = 0
        self.spaces: set[str] = set()
        self._max_spaces = settings.max_spaces
        # A database without a name is a temporary file, which is gone however the process ends.
        self._spool = sqlite3.connect("")
        self._spool.execute(f"create table traffic (at, tie, space, {', '.join(Arrival._fields)})")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._spool.close()

    def add(self, source: Iterable[Addressed]) -> None:
        with _room_explained():
            self._spool.executemany(_INSERT, self._rows(source))

    def in_time_order(self, size: int) -> Iterator[list[Addressed]]:
        return self._chunks("select * from traffic order by at, tie, rowid", size)

    def as_read(self, size: int) -> Iterator[list[Addressed]]:
        return self._chunks("select * from traffic order by rowid", size)

    def labelled(
        self, labels: Iterable[Iterable[tuple[str, str]]]
    ) -> Iterator[tuple[str, str, str]]:
        """Take two labels for each row, in chunks in time order. Give them with its id, as read."""
        with _room_explained():
            self._spool.execute("create table labels (intent, status)")
            for chunk in labels:
                self._spool.executemany("insert into labels values (?, ?)", chunk)
            yield from self._spool.execute(_LABELLED)

    def _chunks(self, query: str, size: int) -> Iterator[list[Addressed]]:
        with _room_explained():
            rows = self._spool.execute(query)
        while chunk := rows.fetchmany(size):
            yield [(row[2], Arrival(*row[3:])) for row in chunk]

    def _rows(self, source: Iterable[Addressed]) -> Iterator[tuple[object, ...]]:
        """A row without a time follows the one before it.

        Equal times are ordered by content, but a conversation's turns stay in their order.
        """
        order: tuple[float | None, str] = (None, "")
        for space, arrival in source:
            self.spaces.add(space)
            if len(self.spaces) > self._max_spaces:
                raise InputError(
                    f"The traffic has more than {self._max_spaces} spaces. "
                    "If that is meant, raise --max-spaces."
                )
            if arrival.time is not None:
                order = (arrival.time, str(arrival.conversation or arrival.identity))
            self.count += 1
            yield *order, space, *arrival


@contextmanager
def _room_explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise InputError(
            f"Cannot sort the traffic on disk ({error}). Set TMPDIR to a folder with room."
        ) from None


def read_file(path: Path, settings: Settings, problems: Problems) -> Iterator[Addressed]:
    """A file's utterances between the settings' two times."""
    reader, name, source = RecordReader(settings), sources.name_of(path), str(path.resolve())
    since = settings.since.timestamp() if settings.since else float("-inf")
    until = settings.until.timestamp() if settings.until else float("inf")
    first_problem, any_read = None, False
    for number, record in Table(path, reader, settings.encoding).records(settings.format):
        try:
            utterance = reader.utterance(record)
        except AmbiguousDateError as error:
            raise InputError(f"{name}, line {number}: {error}.") from None
        except RecordError as error:
            problems.add(f"{name}, line {number}", error)
            first_problem = first_problem or f"Line {number}: {error}"
            continue
        any_read = True
        if utterance is None:
            problems.agent_turns += 1
        else:
            arrival = clean(utterance, source, f"{path.name}:{number}", settings.hash_secret)
            if arrival.time is None or since <= arrival.time < until:
                yield utterance.space, arrival
    if first_problem and not any_read:
        raise InputError(f"No row of {name} can be read. {first_problem}.")
