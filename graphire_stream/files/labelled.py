"""Labelled examples, from a table, from an assistant's own export, or from memory."""

import logging
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from graphire_stream.contracts.columns import Columns
from graphire_stream.contracts.errors import InputError, RecordError
from graphire_stream.contracts.records import RecordReader
from graphire_stream.contracts.settings import Settings
from graphire_stream.contracts.utterances import MAX_TEXT_CHARS
from graphire_stream.files import platforms, sources
from graphire_stream.files.headers import HEADER_WITHIN, Headers
from graphire_stream.files.json_files import JsonFile
from graphire_stream.files.languages import chosen_languages
from graphire_stream.files.outputs import unguard
from graphire_stream.files.platforms import huggingface
from graphire_stream.files.platforms.refusals import listed
from graphire_stream.files.problems import Problems
from graphire_stream.files.sources import Record
from graphire_stream.files.tables import Table
from graphire_stream.training.scenarios import Labelled

MAX_EXAMPLES, MAX_CHARS = 1_000_000, 100_000_000
"""Of one file. Unlike traffic, labelled examples are all held in memory."""

_EXTRA_COLUMNS = ("language", "locale", "label_text")
"""`label_text` is the name of a label that is a number, in many sets on the Hugging Face Hub."""

log = logging.getLogger(__name__)


class _Source(NamedTuple):
    name: str
    records: Iterable[Record]
    columns: Columns
    unit: str = "line"
    is_export: bool = False
    as_written: Callable[[str], str] = str


def read_labelled(path: Path, settings: Settings) -> list[Labelled]:
    """Read a file or a folder. Rows with fallback labels stay, for `Examples.prepare` to drop."""
    return _collect(_open(path, settings), settings.language)


def take_labelled(
    examples: Iterable[Mapping[Any, Any]] | Mapping[Any, Any], settings: Settings
) -> list[Labelled]:
    """As `read_labelled`, given rows, a mapping from intent to texts, or one of whole columns."""
    columns = _reader(settings).columns
    if not isinstance(examples, Mapping):
        rows: Iterable[object] = examples
    elif _has_fields(examples, columns):
        if len({len(column) for column in examples.values()}) > 1:
            raise InputError("The columns of the known intents differ in length.")
        cells = zip(*examples.values(), strict=True)
        rows = (dict(zip(examples, row, strict=True)) for row in cells)
    else:
        columns = _reader(Settings.model_construct()).columns
        rows = (
            {"text": text, "intent": intent}
            for intent, texts in examples.items()
            for text in ([texts] if isinstance(texts, str) or texts is None else texts)
        )
    source = _Source("The list of known intents", enumerate(rows, 1), columns, "example")
    return _collect(source, settings.language)


def _open(path: Path, settings: Settings) -> _Source:
    name, suffix, reader = str(path), sources.suffix_of(path), _reader(settings)
    table = Table(path, reader, settings.encoding)
    files = [path] if suffix in huggingface.SUFFIXES else []
    if platforms.is_export(path, settings.encoding) or (
        suffix == "json" and not _is_json_table(path, table, reader, settings.encoding)
    ):
        try:
            records = platforms.records(path, settings.encoding)
            records = chain([next(records)], records)
        except platforms.UnknownExportError:
            if not (path.is_dir() and (files := huggingface.training_files(path))):
                raise
        else:  # The column options are about tables.
            columns = _reader(Settings.model_construct()).columns
            return _Source(name, records, columns, "example", is_export=True)
    if files:
        records = huggingface.records(files, Headers(name, reader.columns))
        return _Source(name, records, reader.columns, "row")
    as_written = unguard if suffix == "csv" else str
    return _Source(name, table.records(), reader.columns, as_written=as_written)


def _reader(settings: Settings) -> RecordReader:
    reader = RecordReader(settings, labelled=True)
    reader.columns.named |= {name: name for name in _EXTRA_COLUMNS}
    return reader


def _is_json_table(path: Path, table: Table, reader: RecordReader, encoding: str) -> bool:
    """It is if one of its first records has an intent and a single text."""
    with sources.open_text(path, encoding) as file:
        if JsonFile(file, str(path)).is_lines:
            return True
    with suppress(InputError):
        return any(
            _has_fields(record, reader.columns)
            and not isinstance(reader.columns.fields(record, ["text"])["text"], list | dict)
            for _, record in islice(table.records(), HEADER_WITHIN)
        )
    return False


def _has_fields(record: object, columns: Columns) -> bool:
    return isinstance(record, Mapping) and set(columns.needs) <= set(columns.paths(tuple(record)))


def _collect(source: _Source, language: str | None) -> list[Labelled]:
    problems = Problems()
    rows: list[tuple[Labelled, str]] = []
    chars = 0
    for number, record in source.records:
        try:
            row, tag = _example(record, source)
        except RecordError as error:
            problems.add(f"{source.name}, {source.unit} {number}", error)
            continue
        rows.append((row, tag))
        chars += sum(map(len, row)) + len(tag)
        if len(rows) > MAX_EXAMPLES or chars > MAX_CHARS:
            raise InputError(
                f"{source.name} has more than {MAX_EXAMPLES:,} examples or {MAX_CHARS:,} "
                "characters. Give a sample of it."
            )
    if not rows and problems.first:
        raise InputError(f"No row can be read. {problems.first[0]}.")
    if not rows:
        raise InputError(f"{source.name} has no labelled example. Each needs a text and an intent.")
    if problems.count:
        log.warning("%d rows were skipped:\n%s", problems.count, "\n".join(problems.first))
    tags = {tag for _, tag in rows}
    chosen = chosen_languages(tags, language, source.name, may_pool=not source.is_export)
    return [row for row, tag in rows if tag in chosen]


def _example(record: object, source: _Source) -> tuple[Labelled, str]:
    """The example, and its language if it says."""
    if isinstance(record, Mapping) and not _has_fields(record, source.columns):
        raise RecordError(
            f"no field for the text or the intent (found: {listed(record)}). "
            "Name them with --text-column and --intent-column"
        )
    fields = source.columns.fields(record, Labelled._fields + _EXTRA_COLUMNS)
    language, locale, label_text = (fields.pop(name, "") for name in _EXTRA_COLUMNS)
    if not all(isinstance(fields.get(name), str | int | float) for name in source.columns.needs):
        raise RecordError("the text or the intent is missing, or is a list or an object")
    if label_text and str(fields["intent"]).isdecimal():
        fields["intent"] = label_text
    example = Labelled(**{name: source.as_written(str(value)) for name, value in fields.items()})
    if len(example.text) > MAX_TEXT_CHARS:
        raise RecordError(f"the text is longer than {MAX_TEXT_CHARS:,} characters")
    intent = unicodedata.normalize("NFC", example.intent)  # macOS writes accents apart.
    return example._replace(intent=intent), str(language or locale)
