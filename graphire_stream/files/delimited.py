"""Split CSV and TSV into cells, so that one stray quote costs one row and not the file."""

import csv
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import cast

from graphire_stream.contracts.errors import RecordError
from graphire_stream.contracts.json_text import MAX_RECORD_BYTES
from graphire_stream.files.lines import Line

DELIMITERS = ",;\t|"

MAX_COLUMNS = 16_384
"""As in Excel."""

Cells = tuple[int, list[object] | RecordError]


def split_cells(lines: Iterable[Line], delimiter: str) -> Iterator[Cells]:
    """A row that fails is given up, and the lines that its open quote swallowed are read again.

    All but the last of those are read alone. One that left a quote open would run into the same
    fault, and to follow each of them there would take quadratic time.
    """
    source = iter(lines)
    last: list[Line] = []
    while taken := (yield from _until_fault(last, source, delimiter)):
        first, *swallowed = taken
        yield _unquoted(first, delimiter)
        for line in swallowed[:-1]:
            if (yield from _until_fault([line], (), delimiter)):
                yield _unquoted(line, delimiter)
        last = swallowed[-1:]


def _until_fault(
    first: list[Line], rest: Iterable[Line], delimiter: str
) -> Generator[Cells, None, list[Line]]:
    """Yield rows, and return the lines of the first row that cannot be split, if there is one."""
    taken: list[Line] = []

    def feed() -> Iterator[str]:
        length = 0
        for number, line in chain(first, rest):
            taken.append((number, line))
            if isinstance(line, RecordError):
                raise csv.Error
            length = len(line) + (length if len(taken) > 1 else 0)
            if length > MAX_RECORD_BYTES:
                raise csv.Error
            yield line

    with suppress(csv.Error):
        for cells in csv.reader(feed(), delimiter=delimiter, strict=True, skipinitialspace=True):
            yield taken[0][0], _within_limit(cells)
            taken.clear()
    return taken


def _unquoted(line: Line, delimiter: str) -> Cells:
    number, text = line
    if isinstance(text, RecordError):
        return number, text
    if delimiter == "\t":  # Many TSV writers never quote.
        return number, _within_limit(text.rstrip("\r\n").split("\t"))
    return number, RecordError("a quote is out of place or not closed, or a cell is too long")


def _within_limit(cells: list[str]) -> list[object] | RecordError:
    if len(cells) > MAX_COLUMNS:
        return RecordError(f"the row has more than {MAX_COLUMNS:,} cells")
    return cast("list[object]", cells)
