"""A seeded shuffle within groups.

The order is that of NumPy's `Generator.shuffle`, called on each group in turn. That mispredicts a branch for each draw
that it rejects, and takes several times as long.
"""

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Integers
from EntropyRadiomicsLib.core.jit import leaf

_SEED = 0
_DRAWN_AT_ONCE = 1 << 15


def shuffled(items: Integers, bounds: Integers) -> Array:
    """The items, which are not negative, with those between each two bounds in a random order."""
    items, source = items.astype(np.uint32 if items.max() < 2**32 else np.int64), np.random.PCG64(_SEED)
    group, placed = 0, 0
    while group < len(bounds) - 1:
        draws = source.random_raw(_DRAWN_AT_ONCE).astype("<u8", copy=False).view("<u4")
        group, placed = _swap(items, bounds, draws, group, placed)
    return items


@leaf
def _swap(items: Array, bounds: Integers, draws: Array, group: int, placed: int) -> tuple[int, int]:
    """Go on with Fisher and Yates' shuffle until the draws run out. Gives the group, and its items that are placed."""
    used = 0
    while group < len(bounds) - 1:
        own = items[bounds[group] : bounds[group + 1]]
        last, mask = len(own) - 1 - placed, 0xFFFFFFFF
        while last > 0:
            while mask >> 1 >= last:
                mask >>= 1
            while last > mask >> 1:
                if used == len(draws):
                    return group, len(own) - 1 - last
                drawn = draws[np.uint64(used)] & mask
                here, there = np.uint64(last), np.uint64(min(drawn, last))  # a rejected draw swaps nothing
                own[here], own[there] = own[there], own[here]
                last, used = last - (drawn <= last), used + 1
        group, placed = group + 1, 0
    return group, placed
