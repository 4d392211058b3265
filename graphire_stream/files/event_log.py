"""The events file of `graphire discover`."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from graphire_stream.contracts.errors import InputError
from graphire_stream.contracts.events import Event

OPENING = b'{"specversion"'


class EventLog:
    """JSON Lines. A run that resumes a state carries on the file, and writes no event twice."""

    def __init__(self, path: Path, *, resume: bool) -> None:
        self._written: set[str] = set()
        whole = 0
        if resume and path.is_file():
            with path.open("rb") as file:
                for line in file:
                    if not OPENING.startswith(line[: len(OPENING)]):
                        raise InputError(f"{path} holds something else than events. Name another.")
                    if line.endswith(b"\n"):  # A run that was killed may have left half a line.
                        self._written.add(json.loads(line)["id"])
                        whole += len(line)
        self._file = path.open("ab")
        self._durable = path.is_file()
        if self._durable:
            self._file.truncate(whole)

    def write(self, events: Iterable[Event]) -> None:
        lines = [
            f"{event.model_dump_json()}\n" for event in events if event.id not in self._written
        ]
        self._file.write("".join(lines).encode())
        self._file.flush()
        if lines and self._durable:
            os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()
