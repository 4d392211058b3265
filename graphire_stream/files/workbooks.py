"""The rows of an Excel workbook, from every sheet that has the header."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from graphire_stream.files import sources
from graphire_stream.files.delimited import Cells
from graphire_stream.files.headers import HEADER_WITHIN, Headers
from graphire_stream.files.sources import Record


def workbook_records(path: Path, headers: Headers) -> Iterator[Record]:
    import openpyxl

    def has_header(sheet: Any) -> bool:
        return headers.find(list(islice(_cells(sheet), HEADER_WITHIN))) is not None

    with (
        sources.open_archive(path, headers.source, sources.MAX_ARCHIVE_BYTES),
        path.open("rb") as file,
        closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
    ):
        for sheet in list(filter(has_header, book.worksheets)) or book.worksheets[:1]:
            yield from headers.records(_cells(sheet))


def _cells(sheet: Any) -> Iterator[Cells]:
    """Use the parser behind `iter_rows`, which itself would cost too much.

    It makes up every row before the number that one claims, and keeps each row's layout, which
    LibreOffice writes for all of them.
    """
    from openpyxl.worksheet._reader import WorkSheetParser

    book = sheet.parent
    with sheet._get_source() as source:
        parser = WorkSheetParser(
            source,
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )
        for number, cells in parser.parse():
            parser.row_dimensions.clear()
            if filled := {c["column"]: c["value"] for c in cells if c["value"] is not None}:
                yield number, [filled.get(column, "") for column in range(1, max(filled) + 1)]
