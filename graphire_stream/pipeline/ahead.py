"""Overlap two stages, with a queue of one between them."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, pairwise
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def one_ahead(
    stage: Callable[[Item], Result], items: Iterable[Item]
) -> Generator[Result, None, None]:
    """Like `map`, but a thread makes the next result while the caller is using this one."""
    with ThreadPoolExecutor(1, thread_name_prefix="ahead") as thread:
        started = (thread.submit(stage, item) for item in items)
        for current, _ in pairwise(chain(started, [None])):
            assert current is not None
            yield current.result()
