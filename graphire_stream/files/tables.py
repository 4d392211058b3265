"""Read any supported table as numbered records."""

import io
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

from graphire_stream.contracts.errors import InputError, RecordError
from graphire_stream.contracts.records import RecordReader, parse_json
from graphire_stream.files import sources
from graphire_stream.files.delimited import DELIMITERS, Cells, Line, numbered_lines, split_cells
from graphire_stream.files.headers import HEADER_WITHIN, Headers, Record

SYNONYMS = {"ndjson": "jsonl", "tab": "tsv", "pq": "parquet", "xlsm": "xlsx", "text": "txt"}


class Table:
    def __init__(self, path: Path, reader: RecordReader, encoding: str) -> None:
        self._path, self._reader, self._encoding = path, reader, encoding
        self._name = sources.name_of(path)
        self._headers = Headers(self._name, reader)

    def records(self, kind: str | None = None) -> Iterator[Record]:
        kind = kind or sources.suffix_of(self._path) or "jsonl"
        readers = {
            "csv": self._delimited,
            "tsv": self._delimited,
            "json": self._json,
            "jsonl": self._json_lines,
            "parquet": self._parquet,
            "xlsx": self._workbook,
            "txt": self._plain,
        }
        if (read := readers.get(SYNONYMS.get(kind, kind))) is None:
            raise InputError(
                f"{self._name}: .{kind} is not a format that we read. Save it as "
                f"{', '.join(readers)}, or say which it is with --format."
            )
        return read()

    def _plain(self) -> Iterator[Record]:
        with sources.open_text(self._path, self._encoding) as file:
            lines = numbered_lines(file)
            head = list(islice(lines, 1))
            if any(isinstance(line, str) and "\0" in line[:2] for _, line in head):
                raise UnicodeError  # UTF-16 without its byte-order mark
            # Excel's "Text" is a table, in a file that is named as plain lines are.
            if (
                "\t" in str(head[0][1] if head else "")
                and self._headers.find([*split_cells(head, "\t")]) == 0
            ):
                yield from self._headers.records(split_cells(chain(head, lines), "\t"), "\t")
            else:
                yield from (line for line in chain(head, lines) if str(line[1]).strip())

    def _json_lines(self) -> Iterator[Record]:
        with sources.open_text(self._path, self._encoding) as file:
            lines = numbered_lines(file)
            head = list(islice(lines, 1))
            is_array = any(re.match(r'\s*\[\s*($|[{"])', str(line)) for _, line in head)
            if not is_array or self._path == sources.STDIN:
                yield from _parsed(chain(head, lines))
                return
        yield from self._json()

    def _json(self) -> Iterator[Record]:
        """An array, an object that wraps one, or JSON Lines under the wrong name."""
        text = sources.read_document(self._path, self._encoding)
        if re.match(r"\s*+\{.*\}[ \t]*+[\r\n]\s*+\{", text):
            yield from _parsed(numbered_lines(io.StringIO(text, newline="")))
            return
        try:
            document = parse_json(text) if text.strip() else []
        except RecordError as error:
            raise InputError(f"{self._name}: {error}.") from None
        if isinstance(document, dict):
            lists = [value for value in document.values() if isinstance(value, list)]
            text_at = self._reader.columns(tuple(document)).get("text", [None])[0]
            wrapped = len(lists) == 1 and isinstance(document.get(text_at, []), list)
            document = lists[0] if wrapped else [document]
        yield from enumerate(document if isinstance(document, list) else [document], 1)

    def _delimited(self) -> Iterator[Record]:
        with sources.open_text(self._path, self._encoding) as file:
            lines = numbered_lines(file)
            head = list(islice(lines, HEADER_WITHIN))

            def merit(delimiter: str) -> tuple[bool, int]:
                """Best is the one that gives the widest header, or else splits the most rows."""
                rows = list(split_cells(head, delimiter))
                widths = [len(cells) if isinstance(cells, list) else 0 for _, cells in rows]
                at = self._headers.find(rows)
                return at is not None, sum(w > 1 for w in widths) if at is None else widths[at]

            delimiter = max(DELIMITERS, key=merit)
            yield from self._headers.records(split_cells(chain(head, lines), delimiter), delimiter)

    def _workbook(self) -> Iterator[Record]:
        """Every sheet that has the header is read."""
        import openpyxl

        def cells(sheet: Any) -> Iterator[Cells]:
            sheet.reset_dimensions()  # Some writers declare too few rows.
            for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
                yield number, ["" if cell is None else cell for cell in row]

        def has_header(sheet: Any) -> bool:
            return self._headers.find(list(islice(cells(sheet), HEADER_WITHIN))) is not None

        with sources.open_archive(self._path), sources.open_bytes(self._path) as file:
            try:
                with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
                    for sheet in list(filter(has_header, book.worksheets)) or book.worksheets[:1]:
                        yield from self._headers.records(cells(sheet))
            except (LookupError, OSError, SyntaxError, TypeError, ValueError):
                raise InputError(f"{self._name} is not a whole Excel workbook.") from None

    def _parquet(self) -> Iterator[Record]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        def rows(batch: Any) -> Any:
            """pandas writes nanoseconds, which a datetime cannot hold."""
            fields = [
                f.with_type(pa.timestamp("us", f.type.tz)) if pa.types.is_timestamp(f.type) else f
                for f in batch.schema
            ]
            return batch.cast(pa.schema(fields), safe=False).to_pylist()

        with sources.open_bytes(self._path) as file:
            try:
                table = pq.ParquetFile(file)
                self._headers.check(names := tuple(table.schema_arrow.names))
                used = sorted({path[0] for path in self._reader.columns(names).values()})
                yield from enumerate(
                    chain.from_iterable(map(rows, table.iter_batches(4096, columns=used))), 1
                )
            except (pa.ArrowException, OSError, OverflowError, ValueError):
                raise InputError(f"{self._name} is not a whole Parquet file.") from None


def _parsed(lines: Iterator[Line]) -> Iterator[Record]:
    for number, line in lines:
        try:
            if isinstance(line, RecordError):
                raise line
            if line.strip():
                yield number, parse_json(line.removeprefix("\ufeff"))
        except RecordError as error:
            yield number, error
