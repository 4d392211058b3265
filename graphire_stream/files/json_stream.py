"""Walk a JSON document of any size, a value at a time.

The standard library's parser does the work, on a window that slides over the text. So an item of
an array is read exactly as a line of JSON Lines is. Streaming parsers that are built on yajl
refuse NaN, raw line breaks and half an emoji, which real exports have.
"""

import json
import re
from collections.abc import Iterator

from graphire_stream.contracts import json_text
from graphire_stream.contracts.errors import InputError, RecordError
from graphire_stream.contracts.json_text import MAX_RECORD_BYTES

AHEAD = MAX_RECORD_BYTES + 16
"""What the window holds past the cursor: the longest record, and a token that its end may cut."""

_TOO_LONG = f"the item is longer than {MAX_RECORD_BYTES:,} characters"
_NOT_SPACE = re.compile(r"[^ \t\r\n]")
_TRAILING_COMMA = re.compile(r",\s*+[\]}]")
_STRING_END = re.compile(r'(?:[^"\\]++|\\.)*+("?)', re.DOTALL)
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|["\[\]{},]', re.DOTALL)
"""A whole string or a mark. A quote alone starts a string that the window's end cuts."""


class JsonStream:
    """A cursor in a document. A fault in the syntax is an InputError, with its line and column."""

    def __init__(self, chunks: Iterator[str], name: str) -> None:
        self._chunks, self._name = chunks, name
        self._window, self._at, self._is_last = "", 0, False
        self._line, self._column = 1, 1  # of the window's start

    def peek(self) -> str:
        """Move to the next character that is no space, and return it. At the end it is ""."""
        while not (found := _NOT_SPACE.search(self._window, self._at)):
            self._at = len(self._window)
            if not self._slide():
                return ""
        self._at = found.start()
        return found[0]

    def value(self) -> object:
        """Take the next value. At one past a record's limits, stay, and raise RecordError."""
        self.peek()
        if len(self._window) - self._at < AHEAD:
            self._slide()
        start = self._at
        try:
            value, end = json_text.DECODER.raw_decode(self._window, start)
        except json.JSONDecodeError as error:
            is_cut = error.pos - start > MAX_RECORD_BYTES or error.msg.startswith("Unterminated")
            if is_cut and not self._is_last:
                raise RecordError(_TOO_LONG) from None
            raise self._fault(error.msg, error.pos) from None
        except ValueError:
            raise RecordError(json_text.LONG_NUMBER) from None
        except RecursionError:
            raise RecordError(json_text.TOO_DEEP) from None
        if end - start > MAX_RECORD_BYTES:
            raise RecordError(_TOO_LONG)
        json_text.check_nesting(self._window[start:end])
        self._at = end
        return value

    def record(self) -> object:
        """Take the next value. One past a record's limits is passed over, and gives its error."""
        try:
            return self.value()
        except RecordError as error:
            self._skip()
            return RecordError(*error.args)  # without the traceback, which holds the window

    def items(self) -> Iterator[object]:
        """The records of the array at the cursor."""
        return (self.record() for _ in self.entries())

    def keys(self) -> Iterator[str]:
        """The keys of the object at the cursor. The caller takes the value after each."""
        for _ in self.entries("}"):
            if self.peek() != '"':
                raise self._fault("Expecting property name enclosed in double quotes", self._at)
            key = str(self.record())
            self._take(":")
            yield key

    def end(self) -> None:
        if self.peek():
            raise self._fault("Extra data", self._at)

    def entries(self, closer: str = "]") -> Iterator[None]:
        """Stop before each entry of the array or object at the cursor."""
        self._at += 1
        if self.peek() != closer:
            yield
            while self.peek() != closer:
                if _TRAILING_COMMA.match(self._window, self._at):
                    raise self._fault("Illegal trailing comma", self._at)
                self._take(",")
                yield
        self._at += 1

    def _take(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._fault(f"Expecting '{mark}' delimiter", self._at)
        self._at += 1

    def _skip(self) -> None:
        """Move to the comma or bracket that follows the value at the cursor."""
        depth = 0
        while self.peek():
            for token in _TOKEN.finditer(self._window, self._at):
                if depth == 0 and token[0] in ",]}":
                    self._at = token.start()
                    return
                if token[0] == '"':
                    self._at = token.end()
                    self._skip_string()
                    break
                depth += json_text.DEPTH_CHANGE.get(token[0], 0)
            else:
                self._at = len(self._window)
        if depth:
            raise self._fault("Expecting a closing bracket", self._at)

    def _skip_string(self) -> None:
        while rest := _STRING_END.match(self._window, self._at):
            self._at = rest.end()
            if rest[1]:
                return
            if not self._slide():
                raise self._fault("Expecting a closing quote", self._at)

    def _slide(self) -> bool:
        """Drop what is before the cursor and read on. False if there is nothing left to read."""
        if self._is_last:
            return False
        self._line, self._column = self._place(self._at)
        parts = [self._window[self._at :]]
        length = len(parts[0])
        while length < 2 * AHEAD and not self._is_last:
            parts.append(next(self._chunks, ""))
            length += len(parts[-1])
            self._is_last = not parts[-1]
        self._window, self._at = "".join(parts), 0
        return True

    def _place(self, at: int) -> tuple[int, int]:
        breaks = self._window.count("\n", 0, at)
        column = at - self._window.rfind("\n", 0, at) if breaks else self._column + at
        return self._line + breaks, column

    def _fault(self, fault: str, at: int) -> InputError:
        problem = json_text.not_json(fault, *self._place(at))
        return InputError(f"{self._name}: {problem}. Mend it there, or export it again.")
