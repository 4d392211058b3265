"""Read a text file by the line, without ever holding a line that is too long."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

from graphire_stream.contracts.errors import RecordError
from graphire_stream.contracts.json_text import MAX_RECORD_BYTES

Line = tuple[int, str | RecordError]


def pieces_of(file: IO[str]) -> Iterator[str]:
    """Each line, or each piece of one that is too long."""
    return iter(partial(file.readline, MAX_RECORD_BYTES + 1), "")


def numbered_lines(pieces: Iterable[str]) -> Iterator[Line]:
    pieces = iter(pieces)
    for number, piece in enumerate(pieces, 1):
        if len(piece) <= MAX_RECORD_BYTES:
            yield number, piece
            continue
        while not piece.endswith(("\n", "\r")):
            piece = next(pieces, "\n")
        yield number, RecordError(f"the line is longer than {MAX_RECORD_BYTES:,} characters")
