"""Parse one JSON value as leniently as people write it, within a limit on its nesting."""

import json
import re
from typing import Any

from pydantic_core import from_json

from graphire_stream.contracts.errors import RecordError

MAX_RECORD_BYTES = 1 << 20
MAX_NESTING = 100
TOO_DEEP = f"the JSON is nested more than {MAX_NESTING} deep"
LONG_NUMBER = "not JSON (a number is too long)"

DECODER = json.JSONDecoder(strict=False)
"""Takes what JSON forbids and exports have: NaN, raw tabs and line breaks, half an emoji."""

DEPTH_CHANGE = {"[": 1, "{": 1, "]": -1, "}": -1}
_BRACKETS = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]', re.DOTALL)


def parse_json(text: str) -> Any:
    check_nesting(text)
    try:
        return from_json(text, cache_strings="keys")  # Quicker, but takes only sound JSON.
    except ValueError, TypeError:
        pass
    try:
        return DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise RecordError(not_json(error.msg, error.lineno, error.colno)) from None
    except ValueError:
        raise RecordError(LONG_NUMBER) from None


def check_nesting(text: str) -> None:
    if len(text) > MAX_NESTING and text.count("[") + text.count("{") > MAX_NESTING:
        depth = 0
        for token in _BRACKETS.finditer(text):
            depth += DEPTH_CHANGE.get(token[0], 0)
            if depth > MAX_NESTING:
                raise RecordError(TOO_DEEP)


def not_json(fault: str, line: int, column: int) -> str:
    where = f"line {line}, " * (line > 1) + f"column {column}"
    return f"not JSON ({fault}: {where})"
