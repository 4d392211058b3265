"""From a record as it already flows, a table's row or a message's value, to an utterance."""

import json
import re
import warnings
from collections.abc import Iterable, Mapping
from datetime import date, datetime, time
from functools import lru_cache
from typing import Any

from dateutil import parser
from pydantic import ValidationError

from graphire_stream.contracts.errors import AmbiguousDateError, RecordError, explain
from graphire_stream.contracts.settings import Settings
from graphire_stream.contracts.utterances import MAX_RECORD_BYTES, Utterance, is_users

USUAL_NAMES = {
    "text": "text utterance utterances query message usermessage userinput sentence phrase example"
    " question transcript input content body",
    "id": "id utteranceid messageid",
    "timestamp": "timestamp datetime createdat created sentat ts date time",
    "user": "user userid senderid customerid",
    "conversation": "conversation conversationid sessionid session dialogueid dialogid chatid"
    " threadid",
    "speaker": "speaker role",
    "space": "space",
    "predicted_intent": "predictedintent prediction",
    "intent": "intent intentname label category class",
    "split": "split",
    "domain": "domain",
}
"""What each field is usually called, likeliest first, less letter case and punctuation."""

RASA = {"id": "message_id", "user": "sender_id", "predicted_intent": "parse_data.intent.name"}

MAX_NESTING = 100
SERIAL_DATES = (30_000, 70_000)
"""1982 to 2091, as spreadsheets count days."""

_BRACKETS = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]', re.DOTALL)
_SURROGATES = re.compile("[\ud800-\udfff]")
_EPOCH = re.compile(r"-?\d+(\.\d+)?")
_COMPACT_DATE = re.compile(r"(19|20)\d\d[01]\d[0-3]\d(\d{6})?")
_DAY_OR_MONTH_FIRST = re.compile(r"(?<![\d:./-])\d\d?[./-]\d\d?[./-]\d\d")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)|\d\d?-[A-Za-z]{3}-\d\d")


def plain_name(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name)).lower()


class RecordReader:
    """Finds each field under the name that the settings give it, or under a usual one."""

    def __init__(self, settings: Settings, *, labelled: bool = False) -> None:
        self._settings = settings
        named = {
            "text": settings.text_column,
            "id": settings.id_column,
            "timestamp": settings.time_column,
            "user": settings.user_column,
            "conversation": settings.conversation_column,
            "speaker": settings.speaker_column,
            "space": settings.space_column,
            "predicted_intent": settings.prediction_column,
            "intent": settings.intent_column,
        }
        given = {field: name for field, name in named.items() if name}
        self._paths = (RASA if settings.records == "rasa" else {}) | given
        self.needs = ("text", "intent") if labelled else ("text",)
        self.expected = self.needs if labelled else ("text", *sorted(set(given) - {"intent"}))
        """The fields whose absence from a table's header is a mistake."""
        # --text-column is about the traffic first, so for labelled examples a usual name will do.
        self._fixed = set(self._paths) - ({"text"} if labelled else set())
        self._has_epochs = False
        self.columns = lru_cache(256)(self._columns)

    def decode(self, value: bytes | None) -> Utterance | None:
        """Read a Kafka message's value."""
        if value is None:
            raise RecordError("the record has no value")
        if len(value) > MAX_RECORD_BYTES:
            raise RecordError(f"the record is longer than {MAX_RECORD_BYTES:,} bytes")
        try:
            text = value.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise RecordError("the record is not UTF-8") from None
        if self._settings.records == "text":
            return self._validated({"text": text})
        return self.utterance(parse_json(text))

    def utterance(self, record: object) -> Utterance | None:
        """Return nothing for a record that is rightly no utterance: a turn of the assistant's."""
        rasa = record if self._settings.records == "rasa" and isinstance(record, dict) else {}
        if rasa.get("event", "user") != "user" or rasa.get("text", "") is None:
            return None
        fields = self.fields(record, Utterance.model_fields)
        if not is_users(str(fields.get("speaker", ""))):
            return None
        if "timestamp" in fields:
            fields["timestamp"] = self._timestamp(fields["timestamp"])
        return self._validated(fields)

    def fields(self, record: object, wanted: Iterable[str]) -> dict[str, Any]:
        """The wanted fields that a record has and does not leave blank, and its text."""
        if isinstance(record, RecordError):
            raise record
        if isinstance(record, str):
            return {"text": _scalar(record)}
        if not isinstance(record, Mapping):
            raise RecordError("the record is not a JSON object")
        columns = self.columns(tuple(record))
        if "text" not in columns:
            raise RecordError("the record has no text field. Name it with --text-column")
        values = {
            field: _scalar(_dig(record, columns[field])) for field in wanted if field in columns
        }
        if "time_of_day" in columns and values.get("timestamp"):
            day = values["timestamp"]
            day = day.date() if isinstance(day, datetime) else day
            values["timestamp"] = f"{day} {_dig(record, columns['time_of_day']) or ''}".strip()
        return {k: v for k, v in values.items() if k == "text" or v not in (None, "")}

    def _columns(self, names: tuple[Any, ...]) -> dict[str, tuple[Any, ...]]:
        """For each field that these names hold, the path to it."""
        by_plain = {plain_name(name): name for name in reversed(names)}
        paths: dict[str, tuple[Any, ...]] = {}
        for field, path in self._paths.items():
            head, *rest = path.split(".")
            if plain_name(path) in by_plain:
                paths[field] = (path if path in names else by_plain[plain_name(path)],)
            elif head in names:
                paths[field] = (head, *rest)
        taken = {path[0] for path in paths.values()}
        for field, usual in USUAL_NAMES.items():
            found = [
                by_plain[n] for n in usual.split() if n in by_plain and by_plain[n] not in taken
            ]
            if found and field not in self._fixed and field not in paths:
                paths[field] = (found[0],)
                if list(map(plain_name, found)) == ["date", "time"]:
                    paths["time_of_day"] = (found[1],)
        return paths

    def _validated(self, fields: dict[str, Any]) -> Utterance:
        try:
            return Utterance.model_validate({"space": self._settings.space, **fields})
        except ValidationError as error:
            raise RecordError(explain(error)) from None

    def _epoch(self, number: float) -> float:
        """pydantic tells seconds from milliseconds. Finer units are scaled here."""
        if not self._has_epochs and SERIAL_DATES[0] < number < SERIAL_DATES[1]:
            raise AmbiguousDateError(
                f"the timestamp {number:g} may be a spreadsheet's serial date. Format that column "
                "like 2026-03-02 09:30, and save the file again"
            )
        self._has_epochs = True
        return number / 1e6 if number > 1e17 else number / 1e3 if number > 1e14 else number

    def _timestamp(self, value: object) -> object:
        """Leave ISO dates and epochs to pydantic, and read other dates if they are unambiguous."""
        if isinstance(value, date):
            return value
        text, layout = str(value), self._settings.date_format
        try:
            if layout:
                return datetime.strptime(text, layout)  # noqa: DTZ007 (UTC is assumed later)
            if _EPOCH.fullmatch(text) and not _COMPACT_DATE.fullmatch(text):
                return self._epoch(float(text))
            return datetime.fromisoformat(text)
        except ValueError:
            if layout:
                raise RecordError(f"the timestamp is not written as {layout}") from None
        if found := _DAY_OR_MONTH_FIRST.search(text):
            raise AmbiguousDateError(
                f"a date written like {found[0]}… may put the day or the month first. "
                "Say which with --date-format, such as '%d/%m/%Y %H:%M'"
            )
        try:
            with warnings.catch_warnings(action="error"):  # of a zone name that it would ignore
                if len(text) < 64 and _YEAR.search(text):
                    return parser.parse(text, default=datetime(2000, 1, 1))  # noqa: DTZ001
        except (ValueError, OverflowError, Warning):
            pass
        raise RecordError("the timestamp cannot be read. Describe it with --date-format")


def parse_json(text: str) -> Any:
    if text.count("[") + text.count("{") > MAX_NESTING:
        depth = 0
        for token in _BRACKETS.finditer(text):
            depth += (token[0] in "[{") - (token[0] in "]}")
            if depth > MAX_NESTING:
                raise RecordError(f"the JSON is nested more than {MAX_NESTING} deep")
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, " * (error.lineno > 1) + f"column {error.colno}"
        raise RecordError(f"not JSON ({error.msg}: {where})") from None
    except ValueError:
        raise RecordError("not JSON (a number is too long)") from None


def _dig(record: Any, path: tuple[Any, ...]) -> Any:
    for key in path:
        if isinstance(record, list) and key.isdecimal() and int(key) < len(record):
            record = record[int(key)]
        else:
            record = record.get(key) if isinstance(record, Mapping) else None
    return record


def _scalar(value: Any) -> Any:
    """Undo what a spreadsheet or a JSON encoder did to a value."""
    if isinstance(value, str):
        return (value if value.isascii() else _SURROGATES.sub("\ufffd", value)).strip()
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, float) and value != value:
        return None
    return str(value) if isinstance(value, bool | time) else value
