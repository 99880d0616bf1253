"""Threads inside one case. Kernels release the GIL, so independent calls scale over the cores."""

import functools
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


class cached_property(functools.cached_property[Result]):
    """That of `functools`, without the lock that all instances share before Python 3.12.

    A getter that called `thread_map` would hold that lock while the pool's threads wait for it, for ever.
    """

    def __init__(self, getter: Callable[[Any], Result]) -> None:
        super().__init__(getter)
        self.lock = nullcontext()


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count() -> int:
    """The threads that `thread_map` would use here."""
    return _limit.get() or cores()


@contextmanager
def thread_limit(count: int | None) -> Iterator[None]:
    """Use at most this many threads inside the block; None means all cores."""
    token = _limit.set(count)
    try:
        yield
    finally:
        _limit.reset(token)


def thread_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply the function to each item, on threads, and keep the order.

    A call made from inside another runs on its caller's thread.
    """
    items = list(items)
    if len(items) < 2 or thread_count() == 1:
        return [function(item) for item in items]
    return list(_pool(thread_count(), os.getpid()).map(function, items))


def started(function: Callable[[], Result]) -> Callable[[], Result]:
    """Start the function on a spare thread, and give a call that waits for its result. With no spare, it runs now."""
    if thread_count() == 1:
        result = function()
        return lambda: result
    return _pool(thread_count(), os.getpid()).submit(function).result


@functools.cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Keep one pool per size and process: a forked child does not inherit its parent's threads."""
    return ThreadPoolExecutor(threads, initializer=_limit.set, initargs=(1,))
