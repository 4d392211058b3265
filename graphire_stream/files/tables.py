"""Read any supported table as numbered records."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from graphire_stream.contracts.errors import InputError
from graphire_stream.contracts.records import RecordReader
from graphire_stream.files import sources
from graphire_stream.files.confinement import Reading
from graphire_stream.files.delimited import DELIMITERS, split_cells
from graphire_stream.files.headers import HEADER_WITHIN, Headers
from graphire_stream.files.json_files import JsonFile
from graphire_stream.files.lines import numbered_lines, pieces_of
from graphire_stream.files.parquet import parquet_records
from graphire_stream.files.sources import Record
from graphire_stream.files.workbooks import workbook_records

SYNONYMS = {"ndjson": "jsonl", "tab": "tsv", "pq": "parquet", "xlsm": "xlsx", "text": "txt"}


class Table:
    def __init__(self, path: Path, reader: RecordReader, encoding: str) -> None:
        self._path, self._columns, self._encoding = path, reader.columns, encoding
        self._name = sources.name_of(path)
        self._headers = Headers(self._name, reader.columns)

    def records(self, kind: str | None = None) -> Iterator[Record]:
        kind = kind or sources.suffix_of(self._path) or "jsonl"
        readers: dict[str, Callable[[], Iterator[Record]]] = {
            "csv": self._delimited,
            "tsv": self._delimited,
            "json": self._json,
            "jsonl": self._json_lines,
            "parquet": partial(self._confined, parquet_records, "a whole Parquet file"),
            "xlsx": partial(self._confined, workbook_records, "a whole Excel workbook"),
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
            lines = numbered_lines(pieces_of(file))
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
        with sources.open_text(self._path, self._encoding) as text:
            file = JsonFile(text, self._name)
            yield from file.document(self._columns) if file.is_document else file.lines()

    def _json(self) -> Iterator[Record]:
        with sources.open_text(self._path, self._encoding) as text:
            file = JsonFile(text, self._name)
            yield from file.lines() if file.is_lines else file.document(self._columns)

    def _delimited(self) -> Iterator[Record]:
        with sources.open_text(self._path, self._encoding) as file:
            lines = numbered_lines(pieces_of(file))
            head = list(islice(lines, HEADER_WITHIN))

            def merit(delimiter: str) -> tuple[bool, int]:
                """Best is the one that gives the widest header, or else splits the most rows."""
                rows = list(split_cells(head, delimiter))
                widths = [len(cells) if isinstance(cells, list) else 0 for _, cells in rows]
                at = self._headers.find(rows)
                return at is not None, sum(w > 1 for w in widths) if at is None else widths[at]

            delimiter = max(DELIMITERS, key=merit)
            yield from self._headers.records(split_cells(chain(head, lines), delimiter), delimiter)

    def _confined(
        self, read: Callable[[Path, Headers], Iterator[Record]], kind: str
    ) -> Iterator[Record]:
        with sources.on_disk(self._path) as path:
            size = path.stat().st_size
            yield from Reading(partial(read, path, self._headers), self._name, size, kind).records()
