"""Labelled examples as the assistants' platforms export them. Each format is a `Reader`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from graphire_stream.contracts.errors import InputError
from graphire_stream.files import sources
from graphire_stream.files.confinement import Reading
from graphire_stream.files.platforms import (
    alexa,
    azure,
    botpress,
    dialogflow,
    lex,
    patterns,
    rasa,
    trees,
    watson,
)
from graphire_stream.files.platforms.documents import Reader
from graphire_stream.files.platforms.refusals import UnknownExportError, explained, refusal
from graphire_stream.files.sources import Record

__all__ = ["UnknownExportError", "is_export", "records"]

READERS: tuple[Reader, ...] = (
    rasa.YAML,
    rasa.MARKDOWN,
    rasa.JSON,
    dialogflow.ES,
    dialogflow.ES_LEGACY,
    dialogflow.CX,
    dialogflow.CX_CSV,
    dialogflow.API,
    lex.V1,
    lex.V2,
    alexa.MODEL,
    azure.LUIS,
    azure.LU,
    azure.CLU,
    botpress.INTENT,
    botpress.QNA,
    watson.SKILL,
    patterns.GROUPS,
)
"""The first that recognises a file reads it."""

_CSV_HEAD_CHARS = 4096
"""Room for a title above the header."""


def is_export(path: Path, encoding: str) -> bool:
    """Whether it is plainly no table. JSON may be either."""
    suffix = sources.suffix_of(path)
    if trees.is_tree(path) or suffix in ("yml", "yaml", "md", "lu", "blob"):
        return True
    if suffix == "csv" and path.is_file():
        with sources.open_text(path, encoding) as file:
            return dialogflow.CSV_HEADER.search(file.read(_CSV_HEAD_CHARS)) is not None
    return False


def records(path: Path, encoding: str) -> Iterator[Record]:
    """An export's examples, each with a text, an intent and a language that may be blank."""
    read = partial(_read, path, encoding)
    return Reading(read, str(path), trees.size_of(path), "a whole export").records()


def _read(path: Path, encoding: str) -> Iterator[Record]:
    number, title = 0, None
    with trees.open_tree(path, encoding) as tree:
        for document in tree:
            with explained(document):
                if reader := next((each for each in READERS if each.recognises(document)), None):
                    title = reader.title
                    for example in reader.read(document):
                        yield (number := number + 1), example._asdict()
        if title is None:
            raise refusal(tree)
    if not number:
        raise InputError(
            f"{path} looks like {title}, but none of its intents has an example, fallbacks aside."
        )
