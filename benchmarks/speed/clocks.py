"""Time and memory, of a call or of a whole command. Memory is read as Linux reports it."""

import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from benchmarks.runs import GRAPHIRE


class Cost(NamedTuple):
    seconds: float
    megabytes: int | None = None
    """The peak of resident memory."""


def timed(function: Callable, *arguments: object) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def command(*arguments: object) -> Cost:
    start, peak = time.perf_counter(), 0
    with TemporaryFile() as output:
        child = subprocess.Popen([*GRAPHIRE, *map(str, arguments)], stdout=output, stderr=output)
        while child.poll() is None:
            peak = max(peak, peak_megabytes(child.pid))
            time.sleep(0.02)
        output.seek(0)
        assert child.returncode == 0, output.read().decode()
    return Cost(time.perf_counter() - start, peak)


def peak_megabytes(pid: int) -> int:
    found = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) // 1024 if found else 0
