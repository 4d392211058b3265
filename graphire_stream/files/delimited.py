"""Split CSV and TSV into cells, so that one stray quote costs one row and not the file."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from typing import IO

from graphire_stream.contracts.errors import RecordError
from graphire_stream.contracts.utterances import MAX_RECORD_BYTES

DELIMITERS = ",;\t|"

Line = tuple[int, str | RecordError]
Cells = tuple[int, list[object] | RecordError]


def numbered_lines(file: IO[str]) -> Iterator[Line]:
    """Yield each line with its number. One that is too long is skipped without being held."""
    number = 0
    while line := file.readline(MAX_RECORD_BYTES + 1):
        number += 1
        if len(line) <= MAX_RECORD_BYTES:
            yield number, line
            continue
        while line and not line.endswith(("\n", "\r")):
            line = file.readline(MAX_RECORD_BYTES)
        yield number, RecordError(f"the line is longer than {MAX_RECORD_BYTES:,} characters")


def split_cells(lines: Iterable[Line], delimiter: str) -> Iterator[Cells]:
    source, again = iter(lines), deque[Line]()
    taken: list[Line] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(source, None):
            taken.append(line)
            if isinstance(line[1], RecordError):
                raise line[1]
            yield line[1]

    while True:
        try:
            reader = csv.reader(feed(), delimiter=delimiter, strict=True, skipinitialspace=True)
            for cells in reader:
                yield taken[0][0], list(cells)
                taken.clear()
            return
        except (csv.Error, RecordError) as error:
            (number, first), *swallowed = taken
            taken.clear()
            again.extendleft(reversed(swallowed))
            if delimiter == "\t" and isinstance(first, str):  # Many TSV writers never quote.
                yield number, list(first.rstrip("\r\n").split("\t"))
            elif isinstance(first, RecordError):
                yield number, first
            else:
                yield number, RecordError(f"a quote is not closed, or a cell is too long ({error})")
