"""Read any supported table as numbered records."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from graphire_stream.contracts.errors import InputError, RecordError
from graphire_stream.contracts.records import RecordReader, parse_json
from graphire_stream.files import sources
from graphire_stream.files.delimited import DELIMITERS, Cells, Line, numbered_lines, split_cells
from graphire_stream.model.cleaning import clean_text

Record = tuple[int, object]
"""A line's or a row's number, with what it holds or with the RecordError that it is."""

HEADER_WITHIN = 30
"""Lines. Titles and notes may come before the header."""

SYNONYMS = {"ndjson": "jsonl", "tab": "tsv", "pq": "parquet", "xlsm": "xlsx", "text": "txt"}
OPTIONS = {"timestamp": "time", "predicted_intent": "prediction"}


class Table:
    def __init__(
        self, path: Path, reader: RecordReader, encoding: str, needs: Sequence[str] = ("text",)
    ) -> None:
        self._path, self._reader, self._encoding, self._needs = path, reader, encoding, needs
        self._name = sources.name_of(path)

    def records(self, kind: str | None = None) -> Iterator[Record]:
        kind = kind or sources.suffix_of(self._path) or "jsonl"
        match SYNONYMS.get(kind, kind):
            case "csv" | "tsv":
                return self._delimited()
            case "jsonl":
                return self._lines(as_json=True)
            case "txt":
                return self._lines(as_json=False)
            case "json":
                return self._json()
            case "parquet":
                return self._parquet()
            case "xlsx":
                return self._workbook()
        raise InputError(
            f"{self._name}: .{kind} is not a format that we read. Save it as csv, tsv, json, "
            "jsonl, parquet, xlsx or txt, or say which it is with --format."
        )

    def _lines(self, *, as_json: bool) -> Iterator[Record]:
        with sources.open_text(self._path, self._encoding) as file:
            if as_json:
                yield from _json_lines(numbered_lines(file))
                return
            lines = numbered_lines(file)
            head = list(islice(lines, 1))
            if any(isinstance(line, str) and "\0" in line[:2] for _, line in head):
                raise UnicodeError  # UTF-16 without its byte-order mark
            # Excel's "Text" is a table, in a file that is named as plain lines are.
            tabled = [cells for _, cells in split_cells(head, "\t") if self._is_header(cells)]
            if tabled and isinstance(tabled[0], list) and len(tabled[0]) > 1:
                yield from self._under_header(split_cells(chain(head, lines), "\t"), "\t")
            else:
                yield from (line for line in chain(head, lines) if str(line[1]).strip())

    def _json(self) -> Iterator[Record]:
        text = sources.read_document(self._path, self._encoding)
        if re.match(r"\s*\{.*\}\s*[\r\n]\s*\{", text):
            yield from _json_lines(numbered_lines(io.StringIO(text, newline="")))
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

            def merit(delimiter: str) -> tuple[bool, int, int]:
                rows = [
                    cells for _, cells in split_cells(head, delimiter) if isinstance(cells, list)
                ]
                header = next(filter(self._is_header, rows), [])
                return (
                    bool(header),
                    len(header),
                    0 if header else sum(len(row) == 2 for row in rows),
                )

            delimiter = max(DELIMITERS, key=merit)
            yield from self._under_header(split_cells(chain(head, lines), delimiter), delimiter)

    def _workbook(self) -> Iterator[Record]:
        """Every sheet that has the header is read."""
        import openpyxl

        with sources.open_archive(self._path):
            try:
                book = openpyxl.load_workbook(self._path, read_only=True, data_only=True)
            except (
                KeyError,
                ValueError,
                SyntaxError,
                openpyxl.utils.exceptions.InvalidFileException,
            ):
                raise InputError(f"{self._name} is not an Excel workbook.") from None

            def cells(sheet: Any) -> Iterator[Cells]:
                sheet.reset_dimensions()  # Some writers declare too few rows.
                for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
                    yield number, ["" if cell is None else cell for cell in row]

            sheets = [
                sheet
                for sheet in book.worksheets
                if any(self._is_header(row) for _, row in islice(cells(sheet), HEADER_WITHIN))
            ]
            for sheet in sheets or book.worksheets[:1]:
                yield from self._under_header(cells(sheet), ",")
            book.close()

    def _parquet(self) -> Iterator[Record]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        try:
            with sources.open_bytes(self._path) as file:
                table = pq.ParquetFile(file)
                self._check(table.schema_arrow.names)
                used = self._reader.columns(tuple(table.schema_arrow.names)).values()
                batches = table.iter_batches(4096, columns=sorted({path[0] for path in used}))
                yield from enumerate(chain.from_iterable(map(_python_rows, batches)), 1)
        except pa.ArrowException as error:
            raise InputError(f"{self._name} is not a whole Parquet file ({error}).") from None

    def _under_header(self, rows: Iterator[Cells], delimiter: str) -> Iterator[Record]:
        rows = (row for row in rows if isinstance(row[1], RecordError) or any(map(_filled, row[1])))
        head = list(islice(rows, HEADER_WITHIN))
        if not head:
            return
        headers = [(at, row) for at, (_, row) in enumerate(head) if self._is_header(row)]
        if headers:
            # A title may be one word such as "Utterances", with the real header under it.
            at, header = max(headers, key=lambda found: self._fields_in(found[1]))
            rows = chain(head[at + 1 :], rows)
        else:
            header, rows = self._headerless([*head, *rows] if "intent" in self._needs else head)
        assert isinstance(header, list)
        self._check(header)
        for number, cells in rows:
            if isinstance(cells, RecordError):
                yield number, cells
            elif len(header) == 1 and cells != header:
                yield number, {header[0]: f"{delimiter} ".join(map(str, cells))}
            elif any(map(_filled, cells[len(header) :])):
                yield (
                    number,
                    RecordError(f"the row has {len(cells)} cells, for {len(header)} columns"),
                )
            elif cells != header:
                padded = chain(cells, [""] * len(header))
                yield number, dict(reversed(list(zip(header, padded, strict=False))))

    def _headerless(self, rows: list[Cells]) -> tuple[list[object], Iterator[Cells]]:
        """Watson's export is text and intent without a header. A first row that is data shows it."""
        tables = [cells for _, cells in rows if isinstance(cells, list)]
        pairs = [cells for cells in tables if len(cells) == 2]
        labels = Counter(label for _, label in pairs)
        if "intent" in self._needs and pairs and pairs[0] is tables[0] and not self._reader.named:
            if labels[pairs[0][1]] > 1 and len(labels) < len({text for text, _ in pairs}):
                return ["text", "intent"], iter(rows)
        return max(tables[:5], key=len, default=[]), iter([])

    def _is_header(self, cells: object) -> bool:
        if not isinstance(cells, list):
            return False
        return set(self._needs) <= set(self._reader.columns(tuple(cells)))

    def _fields_in(self, cells: object) -> int:
        return len(self._reader.columns(tuple(cells))) if isinstance(cells, list) else 0

    def _check(self, header: Sequence[object]) -> None:
        if any("\0" in str(name) for name in header):
            raise UnicodeError  # UTF-16 without its byte-order mark
        columns = self._reader.columns(tuple(header))
        labelled = "intent" in self._needs
        named = [field for field in self._reader.named if not labelled and field != "intent"]
        for field in (*self._needs, *named):
            if field not in columns:
                found = ", ".join(clean_text(str(name))[:40] for name in header[:20])
                raise InputError(
                    f"{self._name} has no {field} column (found: {found}). "
                    f"Name it with --{OPTIONS.get(field, field)}-column."
                )


def _json_lines(lines: Iterator[Line]) -> Iterator[Record]:
    for number, line in lines:
        try:
            if isinstance(line, RecordError):
                raise line
            if line.strip():
                yield number, parse_json(line.removeprefix("\ufeff"))
        except RecordError as error:
            yield number, error


def _python_rows(batch: Any) -> list[dict[str, object]]:
    """pandas writes nanoseconds, which a datetime cannot hold."""
    import pyarrow as pa

    fields = [
        field.with_type(pa.timestamp("us", field.type.tz))
        if pa.types.is_timestamp(field.type)
        else field
        for field in batch.schema
    ]
    rows: list[dict[str, object]] = batch.cast(pa.schema(fields), safe=False).to_pylist()
    return rows


def _filled(cell: object) -> bool:
    return bool(str(cell).strip())
