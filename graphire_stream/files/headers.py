"""Find the header among a table's first rows, and name each later row's cells by it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import cast

from graphire_stream.contracts.columns import Columns
from graphire_stream.contracts.errors import InputError, RecordError
from graphire_stream.files.delimited import Cells
from graphire_stream.files.sources import Record
from graphire_stream.model.cleaning import clean_text

HEADER_WITHIN = 30
"""Lines. Titles and notes may come before the header."""

TITLES_AS_WIDE = 2
"""With more rows of its own width above it, a row that looks like a header is only data."""

SAMPLE_CHARS = 2 << 20
"""How much of a table without a header is held, to see whether its first row's label recurs."""

OPTIONS = {"timestamp": "time", "predicted_intent": "prediction"}


@dataclass(frozen=True)
class Headers:
    source: str
    columns: Columns

    def find(self, head: Sequence[Cells]) -> int | None:
        """The header's place. A title may be one word such as "Utterances", so the fullest wins."""
        widths = [sum(map(_filled, cells)) if isinstance(cells, list) else 0 for _, cells in head]
        merits = {}
        for at, (_, cells) in enumerate(head):
            names = _names(cells) if isinstance(cells, list) else ()
            as_wide = sum(width >= widths[at] for width in widths[:at])
            if set(self.columns.needs) <= self._fields(names) and as_wide <= TITLES_AS_WIDE:
                merits[at] = (len(self.columns.paths(names)), widths[at])
        return max(merits, key=merits.__getitem__, default=None)

    def records(self, rows: Iterator[Cells], delimiter: str = ",") -> Iterator[Record]:
        rows = filter(_is_filled, rows)
        if not (head := list(islice(rows, HEADER_WITHIN))):
            return
        if (at := self.find(head)) is None:
            head += _sample(rows) if "intent" in self.columns.needs else ()
            header = self._implied([cells for _, cells in head if isinstance(cells, list)])
        else:
            header, head = cast("list[object]", head[at][1]), head[at + 1 :]
        self.check(header)
        names = _names(header)
        places = {name: names.index(name) for name in self.columns.used(names)}
        width, columns = len(names), places.items()
        for number, cells in chain(head, rows):
            if cells == header:  # Exports that were joined repeat it.
                continue
            if isinstance(cells, list) and len(cells) == width > 1:
                yield number, {name: cells[at] for name, at in columns}
            else:
                yield number, _named(cells, places, width, delimiter)

    def check(self, header: Sequence[object]) -> None:
        if any("\0" in str(name) for name in header):
            raise UnicodeError  # UTF-16 without its byte-order mark
        for field in self.columns.expected:
            if field not in self._fields(_names(header)):
                found = ", ".join(clean_text(str(name)[:1000])[:40] for name in header[:20])
                raise InputError(
                    f"{self.source} has no {field} column (found: {found}). "
                    f"Name it with --{OPTIONS.get(field, field)}-column."
                )

    def _fields(self, names: tuple[str, ...]) -> set[str]:
        return {*self.columns.paths(names), *["text"] * self.columns.may_hold_log(names)}

    def _implied(self, rows: list[list[object]]) -> list[object]:
        """Watson's export has no header. Its first row's label recurs, as a header's would not."""
        pairs = [row for row in rows if len(row) == 2]
        labels, texts = Counter(label for _, label in pairs), {text for text, _ in pairs}
        is_data = pairs and pairs[0] is rows[0] and labels[pairs[0][1]] > 1
        if "intent" in self.columns.needs and is_data and len(labels) < len(texts):
            return ["text", "intent"]
        return max(rows[:5], key=len, default=[])


def _sample(rows: Iterator[Cells]) -> Iterator[Cells]:
    held = 0
    while held < SAMPLE_CHARS and (row := next(rows, None)):
        held += len(str(row))
        yield row


def _names(header: Sequence[object]) -> tuple[str, ...]:
    return tuple(map(str, header))


def _named(
    cells: list[object] | RecordError, places: dict[str, int], width: int, delimiter: str
) -> object:
    """The cells that hold a field, by their columns' names."""
    if isinstance(cells, RecordError):
        return cells
    if width == 1:  # With one column, people see no need to quote a comma.
        return dict.fromkeys(places, f"{delimiter} ".join(map(str, filter(_filled, cells))))
    if any(map(_filled, cells[width:])):
        return RecordError(f"the row has {len(cells)} cells, for {width} columns")
    return {name: cells[at] if at < len(cells) else None for name, at in places.items()}


def _is_filled(row: Cells) -> bool:
    if isinstance(cells := row[1], RecordError):
        return True
    return bool(cells) and (str(cells[0]).strip() != "" or any(map(_filled, cells)))


def _filled(cell: object) -> bool:
    return bool(str(cell).strip())
