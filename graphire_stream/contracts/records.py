"""From a record as it already flows, a table's row or a message's value, to its utterances."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from pydantic import TypeAdapter, ValidationError

from graphire_stream.contracts.columns import Columns, Layout, NoTextError
from graphire_stream.contracts.decoders import Decoder, decoder_for, is_framed
from graphire_stream.contracts.errors import RecordError, explain
from graphire_stream.contracts.json_text import MAX_RECORD_BYTES, TOO_DEEP
from graphire_stream.contracts.logs.histories import Chat, Histories, Message, Together
from graphire_stream.contracts.logs.messages import (
    as_row,
    check_whole,
    is_chat,
    is_content,
    text_of,
)
from graphire_stream.contracts.logs.nesting import EACH, opened
from graphire_stream.contracts.logs.parts import Fields, Inner, Part
from graphire_stream.contracts.logs.speakers import Sign, Speakers
from graphire_stream.contracts.settings import Settings
from graphire_stream.contracts.timestamps import Timestamps
from graphire_stream.contracts.utterances import MAX_COUNT, MAX_NAME_CHARS, Repeatable, Utterance
from graphire_stream.contracts.values import as_count, plain_value

MAX_WRAPPINGS = 10

type Outcome = Utterance | RecordError | None
"""A user's turn, a part of a record that cannot be read, or what is rightly no utterance."""

_NO_COUNT = f"the count is not a whole number from 1 to {MAX_COUNT:,}, written like 1250"
_NO_SPEAKERS = "a list has texts without speakers. If all are users', end --text-column with .*"
_NAMES = ("id", "user", "conversation", "trace")

_validated: Callable[[Fields], Utterance] = TypeAdapter(Utterance).validator.validate_python
_repeatable: Callable[[Fields], Utterance] = Repeatable.model_validate

log = logging.getLogger(__name__)


class RecordReader:
    """Reads the records of one source. Whatever a record holds, it raises only RecordError."""

    def __init__(
        self,
        settings: Settings,
        *,
        labelled: bool = False,
        framed: Decoder | None = None,
        histories: Histories | None = None,
    ) -> None:
        """`framed` parses the values that are in the Confluent wire format."""
        self._decoder, self._framed = decoder_for(settings), framed
        self._timestamps = Timestamps(settings.date_format)
        self._histories = histories or Together()
        self._space = settings.space
        self._warned: set[str] = set()
        self.speakers = Speakers()
        self.columns = Columns(settings, labelled=labelled)
        self._inner = Columns(settings.model_copy(update={"text_column": None}), labelled=False)

    def decode(self, value: bytes | None) -> list[Outcome]:
        """Read a Kafka message's value."""
        if value is None:
            raise RecordError("the record has no value")
        if len(value) > MAX_RECORD_BYTES:
            raise RecordError(f"the record is longer than {MAX_RECORD_BYTES:,} bytes")
        if (decoder := self._framed if is_framed(value) else self._decoder) is None:
            raise RecordError("the record is in the Confluent wire format. Give --schema-registry")
        return self.read(decoder.parse(value))

    def read(self, record: object) -> list[Outcome]:
        """What a record holds, less the turns that are known to have come in earlier ones."""
        try:
            return self._read(record, self.columns, {}, 0)
        except RecursionError:  # Only JSON is checked for its depth as it is parsed.
            raise RecordError(TOO_DEEP) from None

    def _read(self, record: object, columns: Columns, outer: Fields, depth: int) -> list[Outcome]:
        if depth > MAX_WRAPPINGS:
            raise RecordError(f"the text is wrapped more than {MAX_WRAPPINGS} times")
        if isinstance(record, (dict, Mapping)):  # The test for dict is many times quicker.
            return self._object(record, columns.layout(tuple(record)), outer, depth)
        if isinstance(record, str):
            return [self._utterance(outer | {"text": plain_value(record)})]
        if isinstance(record, list) and (depth or is_chat(record)):
            return self._list(record, outer, depth)
        if isinstance(record, RecordError):
            raise record
        raise RecordError("the record is not a JSON object")

    def _object(
        self, record: Mapping[Any, Any], layout: Layout, outer: Fields, depth: int
    ) -> list[Outcome]:
        if layout.shapes and (found := self._shaped(record, layout, outer, depth)) is not None:
            return found
        if layout.walks:
            return self._walk(record, layout, layout.fields(record))
        if layout.signs and not self.speakers.is_user(record, layout.signs):
            return [None]
        fields = self._merged(outer, layout.fields(record)) if outer else layout.fields(record)
        if "text" not in fields:
            for shape in layout.last_resorts:
                if (parts := shape.parts(record)) is not None:
                    return self._parts(parts, fields, depth)
            raise NoTextError.of(record)
        text = fields["text"]
        if isinstance(text, str) and text[:1] not in "{[":
            return [self._utterance(fields)]
        return self._nested(fields, depth, is_message=bool(layout.signs))

    def _shaped(
        self, record: Mapping[Any, Any], layout: Layout, outer: Fields, depth: int
    ) -> list[Outcome] | None:
        for shape in layout.shapes:
            if (parts := shape.parts(record)) is not None:
                fields = self._merged(outer, layout.fields(record))
                if depth or "text" not in self.columns.named:
                    fields.pop("text", None)
                return self._parts(parts, fields, depth)
        return None

    def _nested(self, fields: Fields, depth: int, *, is_message: bool) -> list[Outcome]:
        """A text field may hold a message's parts or a whole log, also as JSON in a cell."""
        text = fields["text"]
        content = opened(text)
        if not isinstance(content, Mapping | list):
            check_whole(text)
            return [self._utterance(fields)]
        is_parts = is_message and isinstance(text, list) and not is_chat(text)
        if is_parts or is_content(content):
            words = plain_value(text_of(content))
            return [self._utterance(fields | {"text": words}) if words else None]
        outer = {field: value for field, value in fields.items() if field != "text"}
        try:
            return self._read(content, self._inner, outer, depth + 1)
        except NoTextError as error:
            if not isinstance(text, str):
                raise
            self._warn("json", f"Some texts are JSON, and are read as they stand: {error}.")
            return [self._utterance(fields)]

    def _parts(self, parts: Iterable[Part], outer: Fields, depth: int) -> list[Outcome]:
        """A part that cannot be read costs no other."""
        outcomes: list[Outcome] = []
        for part in parts:
            try:
                if part is None:
                    outcomes.append(None)
                    continue
                fields = self._merged(outer, {f: plain_value(v) for f, v in part.fields.items()})
                if isinstance(part, Inner):
                    outcomes += self._read(part.content, self._inner, fields, depth + 1)
                else:
                    outcomes.append(self._utterance(fields))
            except RecordError as error:
                outcomes.append(error)
        if outcomes and all(isinstance(outcome, NoTextError) for outcome in outcomes):
            raise NoTextError(outcomes[0])
        return outcomes

    def _list(self, items: list[Any], outer: Fields, depth: int) -> list[Outcome]:
        """One conversation's messages, or else records that are each read on their own."""
        if is_chat(items):
            rows = [row for row in map(as_row, items) if isinstance(row, Mapping)]
            return self._messages([self._message(row, {}, []) for row in rows], outer)
        if not all(isinstance(item, Mapping | list) for item in items):
            raise NoTextError(_NO_SPEAKERS)
        shared = outer if len(items) == 1 else self._shared(outer)
        return self._parts((Inner(item, {}) for item in items), shared, depth)

    def _walk(self, record: Mapping[Any, Any], layout: Layout, outer: Fields) -> list[Outcome]:
        """An item's own fields need no option, if they have usual names."""
        walked = {field for field, path in layout.paths.items() if EACH in path}
        outer = {field: value for field, value in outer.items() if field not in walked}
        messages = [
            self._message(item if isinstance(item, Mapping) else {}, named, signs)
            for item, named, signs in layout.walk(record)
        ]
        if not any(message.text for message in messages):
            raise RecordError(f"the record has no text at {self.columns.named['text']}")
        return self._messages(messages, outer)

    def _message(self, row: Mapping[Any, Any], named: Fields, signs: Sequence[Sign]) -> Message:
        layout = self._inner.layout(tuple(row))
        fields, signs = layout.fields(row) | named, signs or layout.signs
        is_user = self.speakers.is_user(row, signs)
        if is_user and "text" not in fields and "content" not in row and len(row) > 1:
            raise NoTextError.of(row)
        text = str(plain_value(text_of(fields.pop("text", None))))
        role = next((value.lower() for sign in signs if (value := sign.value(row))), "")
        role = "tool" if is_user and role and not text else role
        return Message(is_user and bool(text), role, text, _scalars(fields))

    def _messages(self, messages: list[Message], outer: Fields) -> list[Outcome]:
        chat = Chat(messages, _scalars(outer))
        if not chat.turns:
            return [None] * len(messages)
        turns = [messages[at] for at in chat.turns]
        is_mixed = any(len({t.fields.get(f) for t in turns}) > 1 for f in ("user", "conversation"))
        taken: dict[int, Fields]
        if is_mixed or not any(message.role for message in messages):
            taken = {at: {} for at in chat.turns}
        else:
            people = {f: v for f, v in turns[0].fields.items() if f in ("user", "conversation")}
            chat.fields |= people
            taken = dict(self._histories.new_turns(chat))
        repeats = [at for at in chat.turns if at not in taken]
        start = repeats[-1] + 1 if repeats else 0
        outcomes: list[Outcome] = [None for m in messages[start:] if not m.is_turn and taken]
        shared = self._shared(outer)
        for at, added in taken.items():
            fields = shared | added | {"text": messages[at].text}
            if (own := chat.fields.get("id")) is not None:
                fields["id"] = own if len(turns) == 1 else f"{own}#{at + 1}"
            try:
                outcomes.append(self._utterance(self._merged(fields, messages[at].fields)))
            except RecordError as error:
                outcomes.append(error)
        return outcomes

    def _shared(self, outer: Fields) -> Fields:
        """What a list's items take from its record. A `count` there is likely the list's length."""
        own = ("id",) if "count" in self.columns.named else ("id", "count")
        return {field: value for field, value in outer.items() if field not in own}

    def _merged(self, outer: Fields, inner: Fields) -> Fields:
        """What lies further in wins, but not over a column that was named."""
        named = {field: outer[field] for field in self.columns.named if field in outer}
        merged = outer | inner | named
        return {f: value for f, value in merged.items() if value is not None or f == "text"}

    def _utterance(self, fields: Fields) -> Utterance:
        """It takes `fields` for its own."""
        if "timestamp" in fields:
            fields["timestamp"] = self._timestamps.read(fields["timestamp"])
        if "count" in fields:  # A row with a count and no text is a spreadsheet's total.
            has_text = not isinstance(fields["text"], str) or fields["text"]
            fields["count"] = self._count(fields["count"]) if has_text else 1
        fields.setdefault("space", self._space)
        try:
            return (_repeatable if "key" in fields else _validated)(fields)
        except ValidationError as error:
            raise RecordError(explain(error)) from None

    def _count(self, value: object) -> int:
        """A column that is only called `count` may mean something else, and then spoils no row."""
        if count := as_count(value):
            return count
        if "count" in self.columns.named:
            raise RecordError(_NO_COUNT)
        self._warn("count", f"In some rows {_NO_COUNT}. Each of them counts once.")
        return 1

    def _warn(self, subject: str, warning: str) -> None:
        if subject not in self._warned:
            self._warned.add(subject)
            log.warning("%s", warning)


def _scalars(fields: Fields) -> Fields:
    """Names as text, so that 7 and "7" are one. An object where a name should be is none.

    One that is too long stays so, but costs little in each turn's key.
    """
    return {
        field: str(value)[: MAX_NAME_CHARS + 1] if field in _NAMES else value
        for field, value in fields.items()
        if not isinstance(value, Mapping | list)
    }
