"""Labelled examples, from a table or from an assistant's own export."""

import logging
from collections.abc import Iterator
from pathlib import Path

import yaml

from graphire_stream.contracts.errors import InputError, RecordError
from graphire_stream.contracts.records import RecordReader, parse_json
from graphire_stream.contracts.settings import Settings
from graphire_stream.files import platforms, sources
from graphire_stream.files.outputs import unguard
from graphire_stream.files.problems import Problems
from graphire_stream.files.tables import Table
from graphire_stream.training.scenarios import Labelled

log = logging.getLogger(__name__)


def read_labelled(path: Path, settings: Settings) -> list[Labelled]:
    """Read a file, or a folder of Rasa YAML. Rows with fallback labels are among the result."""
    try:
        pairs = _exported(path, settings.encoding)
        rows = _tabled(path, settings) if pairs is None else [Labelled(*pair) for pair in pairs]
    except yaml.YAMLError as error:
        line = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        problem = getattr(error, "problem", None) or " ".join(str(error).split())
        raise InputError(f"{path}{line}: not YAML that we can read ({problem}).") from None
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is no Rasa, Dialogflow ES, Lex or Watson export ({error!r:.80})."
        ) from None
    if not rows:
        raise InputError(f"{path} has no labelled example. Each needs a text and an intent.")
    return rows


def _exported(path: Path, encoding: str) -> platforms.Pairs | None:
    suffix = sources.suffix_of(path)
    if path.is_dir() or suffix in ("yml", "yaml"):
        paths = sorted(path.rglob("*.y*ml")) if path.is_dir() else [path]
        return (pair for p in paths for pair in platforms.rasa(sources.read_document(p, encoding)))
    if suffix == "zip":
        return platforms.archive(path)
    if suffix == "json":
        try:
            document = parse_json(sources.read_document(path, encoding))
        except RecordError:
            return None  # It may be JSON Lines. If not, the table's reader says what is wrong.
        return platforms.bot(document) if platforms.is_bot(document) else None
    return None


def _tabled(path: Path, settings: Settings) -> list[Labelled]:
    problems = Problems()
    rows = list(_rows(path, settings, problems))
    if not rows and problems.first:
        raise InputError(f"No row can be read. {problems.first[0]}.")
    if problems.count:
        log.warning(
            "%d rows of %s were skipped:\n%s", problems.count, path, "\n".join(problems.first)
        )
    return rows


def _rows(path: Path, settings: Settings, problems: Problems) -> Iterator[Labelled]:
    reader = RecordReader(settings, labelled=True)
    as_written = unguard if sources.suffix_of(path) == "csv" else str
    for number, record in Table(path, reader, settings.encoding).records():
        try:
            fields = reader.fields(record, Labelled._fields)
            if not all(isinstance(fields.get(name), str | int | float) for name in reader.needs):
                raise RecordError(
                    "no text or no intent. Name the label's field with --intent-column"
                )
            yield Labelled(**{name: as_written(str(value)) for name, value in fields.items()})
        except RecordError as error:
            problems.add(f"{path}, line {number}", error)
