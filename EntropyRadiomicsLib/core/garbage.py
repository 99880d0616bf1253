"""Sparing the garbage collector its scans of the objects that libraries make on import."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_rarely() -> None:
    """For the processes that are the library's own. A third of a short command would go to those scans."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


@contextmanager
def collection_paused() -> Iterator[None]:
    """Let a block's many objects die young. Those that survive collections bring on a scan of everything."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
