"""Read a file in a process of its own, within limits on memory, time and what comes of it.

A few bytes of Parquet, Excel, zip or YAML can stand for gigabytes, in more ways than can be checked
beforehand, and the sizes that a file declares may be false. Here such a file is merely refused.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from graphire_stream.contracts.errors import InputError, RecordError
from graphire_stream.contracts.json_text import MAX_RECORD_BYTES
from graphire_stream.files.sources import Record

MAX_MEMORY_BYTES = 640 << 20

CPU_SECONDS, CPU_SECONDS_PER_MB = 20, 100
"""The time that any file gets, and what it gets for its size."""

EXPANSION, ANY_EXPANSION_UNDER = 1000, 64 << 20
"""A file's rows may be this many times its size, which is about the most that gzip achieves."""

CHUNK_CHARS = 1 << 18

_ENVIRONMENT = {
    # Reserved memory counts towards the limit, and by default these two reserve much.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "OPENBLAS_NUM_THREADS": "1",
}


@dataclass(frozen=True)
class Reading:
    """A file to read. `read` is pickled, so it is a module's function or a partial of one."""

    read: Callable[[], Iterable[Record]]
    name: str
    size: int
    kind: str
    """What the file should be, as in "a whole Parquet file"."""

    def records(self) -> Iterator[Record]:
        for chunk in _from_child(self):
            yield from chunk

    def chunks(self) -> Iterator[list[Record]]:
        """What the child does. Whatever a library raises on the file is the file's fault."""
        too_large = self.refusal(f"needs more than {MAX_MEMORY_BYTES >> 20} MB of memory")
        try:
            yield from self._measured(self.read())
        except MemoryError:
            raise too_large from None
        except InputError:
            raise
        except Exception as error:
            if isinstance(error, OSError) and error.filename:
                raise
            raise InputError(f"{self.name} is not {self.kind}. Export it again.") from error

    def refusal(self, reason: str) -> InputError:
        return InputError(f"{self.name} {reason}. Split it, or save it as CSV.")

    def _measured(self, records: Iterable[Record]) -> Iterator[list[Record]]:
        chunk: list[Record] = []
        total = sent = 0
        for number, record in records:
            total += (length := len(repr(record)))
            if total > max(ANY_EXPANSION_UNDER, EXPANSION * self.size):
                raise self.refusal(f"unpacks to more than {EXPANSION:,} times its size")
            if length > MAX_RECORD_BYTES:
                record = RecordError(f"the row is longer than {MAX_RECORD_BYTES:,} characters")
            chunk.append((number, record))
            if total - sent > CHUNK_CHARS:
                yield chunk
                chunk, sent = [], total
        yield chunk


def _from_child(reading: Reading) -> Iterator[list[Record]]:
    seconds = CPU_SECONDS + (CPU_SECONDS_PER_MB * reading.size >> 20)
    # multiprocessing would run the caller's script again, or fork a process that has threads.
    command = [sys.executable, "-P", "-Wignore", "-c", f"import {__name__} as m; m._child()"]
    with subprocess.Popen(  # noqa: S603
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | _ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        start_new_session=True,  # Ctrl-C is for the parent, which then ends the child.
    ) as child:
        assert child.stdin
        assert child.stdout
        try:
            with child.stdin:
                pickle.dump((reading, seconds), child.stdin)
            while (message := pickle.load(child.stdout)) is not None:  # noqa: S301
                if isinstance(message, Exception):
                    raise message
                yield message
        except EOFError, pickle.UnpicklingError:
            limits = f"{MAX_MEMORY_BYTES >> 20} MB of memory and {seconds} seconds"
            raise reading.refusal(f"is damaged, or cannot be read within {limits}") from None
        finally:
            child.kill()


def _child() -> None:
    """Send the chunks, and then None or the error that ended them."""
    reading, seconds = pickle.load(sys.stdin.buffer)  # noqa: S301
    _limit(seconds)
    ending = None
    with sys.stdout.buffer as parent:
        try:
            for chunk in reading.chunks():
                pickle.dump(chunk, parent)
        except (InputError, OSError) as error:
            error.__context__ = None  # Its frames may hold all the memory that there is.
            ending = error.with_traceback(None)
        pickle.dump(ending, parent)


def _limit(seconds: int) -> None:
    if sys.platform == "linux":
        import resource

        limits = {resource.RLIMIT_DATA: MAX_MEMORY_BYTES, resource.RLIMIT_CPU: seconds}
        for kind, limit in limits.items():
            inherited, _ = resource.getrlimit(kind)
            if inherited == resource.RLIM_INFINITY or inherited > limit:
                resource.setrlimit(kind, (limit, limit))
