"""The records of a JSON file: one on each line, an array, or an object that wraps an array."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, islice
from typing import IO, cast

from graphire_stream.contracts.columns import Columns
from graphire_stream.contracts.errors import InputError, RecordError
from graphire_stream.contracts.json_text import parse_json
from graphire_stream.contracts.logs.messages import is_chat
from graphire_stream.contracts.logs.shapes import BATCHES
from graphire_stream.files.json_stream import JsonStream
from graphire_stream.files.lines import numbered_lines, pieces_of
from graphire_stream.files.sources import Record

HEAD_LINES = 8
"""How many are looked at, to tell a document from JSON Lines under the other's name."""

MAX_WRAPPER_KEYS = 1000

_DOCUMENT = re.compile(r'\s*+(?:\[\s*+(?:$|[{"])|\{[ \r]*+\n\s*+"|\{"messageType")')
"""An array, an object on several lines, or Firehose's objects, with no line breaks between."""

_STAMP = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]{8,18}Z (?=\{)")
"""What CloudWatch's export to S3 puts before each line."""

_VALUE_ON_EACH_LINE = re.compile(r"\s*+(?:\{.*\}|\[.*\])[ \t]*+[\r\n]\s*+[{\[]")


class JsonFile:
    """Reads its file once and in order, so the file may be a pipe."""

    def __init__(self, file: IO[str], name: str) -> None:
        self._file, self._name = file, name
        self._head = list(islice(pieces_of(file), HEAD_LINES))
        start = "".join(self._head)
        self.is_lines = bool(_VALUE_ON_EACH_LINE.match(start))
        self.is_document = bool(_DOCUMENT.match(start)) and not self.is_lines

    def lines(self) -> Iterator[Record]:
        for number, line in numbered_lines(chain(self._head, pieces_of(self._file))):
            try:
                if isinstance(line, RecordError):
                    raise line
                if line[0] == "{":
                    yield number, parse_json(line)
                elif stamp := _STAMP.match(line):
                    yield number, {"timestamp": stamp[0], "data": parse_json(line[stamp.end() :])}
                elif line.strip():
                    yield number, parse_json(line.removeprefix("\ufeff"))
            except RecordError as error:
                yield number, error

    def document(self, columns: Columns) -> Iterator[Record]:
        stream = self._stream()
        if stream.peek() == "[":
            yield from enumerate(stream.items(), 1)
        elif stream.peek() == "{":
            yield from enumerate(self._objects(stream, columns), 1)
        elif stream.peek():
            yield 1, stream.record()
        stream.end()

    def _stream(self) -> JsonStream:
        rest = iter(partial(self._file.read, 1 << 18), "")
        return JsonStream(chain(self._head, rest), self._name)

    def _objects(self, stream: JsonStream, columns: Columns) -> Iterator[object]:
        """Some exporters write one object after another."""
        while stream.peek() == "{":
            try:
                members = cast("dict[str, object]", stream.value())
            except RecordError as error:
                yield from self._wrapped(stream, columns, error)
                continue
            key = _wrapping_key(members, columns)
            is_log = columns.reads_logs and (
                columns.is_platforms(members) or (key and is_chat(members[key]))
            )
            yield from [members] if key is None or is_log else cast("list[object]", members[key])

    def _wrapped(self, stream: JsonStream, columns: Columns, why: RecordError) -> Iterator[object]:
        """An object that is too much for one record must turn out to wrap an array of them."""
        outline: dict[str, object] = {}
        sender: dict[str, object] = {}
        refusal = InputError(
            f"{self._name} is neither one record ({why}) nor an object with one array of records. "
            "Save the records as an array, or as JSON Lines."
        )
        for count, key in enumerate(stream.keys()):
            is_array, is_batch = stream.peek() == "[", not BATCHES.isdisjoint(outline)
            if count == MAX_WRAPPER_KEYS or (is_array and [] in outline.values() and not is_batch):
                raise refusal
            if is_array and not is_batch:
                outline[key[:100]] = []
                items = _in_parts(stream, depth=2) if key in BATCHES else stream.items()
                yield from (sender | item if isinstance(item, dict) else item for item in items)
            else:
                outline[key[:100]], value = None, stream.record()
                sender |= {key: value} if key == "sender_id" else {}  # as in Rasa's tracker
        if _wrapping_key(outline, columns) is None:
            raise refusal


def _in_parts(stream: JsonStream, depth: int) -> Iterator[object]:
    """An array's items. Of one that is too large, the items of the batch that it holds."""
    for _ in stream.entries():
        try:
            yield stream.value()
        except RecordError as error:
            if not depth or stream.peek() != "{":
                yield stream.record()
                continue
            has_batch = False
            for key in stream.keys():  # noqa: SIM118 (it is no dict)
                if key in BATCHES and stream.peek() == "[":
                    has_batch = True
                    yield from _in_parts(stream, depth - 1)
                else:
                    stream.record()
            if not has_batch:
                yield RecordError(*error.args)


def _wrapping_key(members: Mapping[str, object], columns: Columns) -> str | None:
    """The key of an object's only array, unless the object has a text of its own."""
    arrays = [key for key, value in members.items() if isinstance(value, list)]
    text = columns.paths(tuple(members)).get("text")
    return arrays[0] if len(arrays) == 1 and (text is None or text[0] in arrays) else None
