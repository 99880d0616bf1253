"""Garbage collection in the processes that are the library's own."""

import atexit
import gc


def collect_rarely() -> None:
    """Otherwise a third of a short command goes to scanning the objects that pandas and numba make on import."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
