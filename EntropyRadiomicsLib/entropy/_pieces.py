"""Work on a large array in pieces that stay in the processor's cache, on all cores."""

from collections.abc import Callable
from typing import TypeVar

from EntropyRadiomicsLib.core.threads import thread_map

Result = TypeVar("Result")

_PIECE = 1 << 17


def in_pieces(function: Callable[[slice], Result], count: int, size: int = 1) -> list[Result]:
    """Call the function on runs of `count` items of `size` numbers each. The runs do not depend on the cores."""
    step = max(1, _PIECE // max(size, 1))
    return thread_map(function, (slice(start, min(start + step, count)) for start in range(0, count, step)))
