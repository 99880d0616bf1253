"""Pairs and runs of grey levels along one direction, read from the one table that `pair_counts` fills.

A voxel whose predecessor along the direction has another level counts as that pair. One whose predecessor has the same
level counts by its position in their run. So one table, with a row for each level, holds both matrices: the columns up
to the top level are pairs (0 is a predecessor outside the region), and column `top + n` has the runs of n or more.
"""

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.jit import inner


@inner
def add_implied(keys: int, top: int, width: int, table: Array, touched: Array) -> int:
    """Add the runs that pairs start, and the equal pairs that runs hold. Returns how many keys are touched now."""
    for index in range(keys):
        level, column = _place(touched[index], width)
        implied = np.uint64(level * width + (top + 1 if column <= top else level))
        touched[np.uint64(keys)] = implied
        keys += table[implied] == 0
        table[implied] += table[touched[index]]
    return keys


@inner
def _place(key: np.uint32, width: int) -> tuple[np.int64, np.int64]:
    """A key's row and column. Unsigned division is the quicker."""
    row = np.int64(key // np.uint32(width))
    return row, np.int64(key) - row * width


@inner
def run_cells(table: Array, keys: Array, top: int, width: int, cells: Array) -> int:
    """List the runs by level and exact length."""
    size = 0
    for key in keys:
        level, column = _place(key, width)
        count = np.int64(table[key]) - np.int64(table[key + 1])
        cell = cells[np.uint64(size)]  # kept only if it is a run
        cell["row"], cell["column"], cell["count"] = level, max(column - top, 0), count
        size += (column > top) & (count > 0)
    return size


@inner
def pair_cells(table: Array, keys: Array, top: int, width: int, symmetrical: bool, cells: Array) -> int:
    """List the co-occurrences. A symmetrical pair is listed both ways at once, and its mirror image cleared."""
    size = 0
    for key in keys:
        second, first = _place(key, width)
        count = float(table[key])
        if count and 0 < first <= top:
            if symmetrical:
                count += table[first * width + second]
                table[first * width + second] = 0
            if symmetrical and first != second:
                cell = cells[size]
                cell["row"], cell["column"], cell["count"] = second, first, count
                size += 1
            cell = cells[size]
            cell["row"], cell["column"], cell["count"] = first, second, count
            size += 1
    return size


@inner
def pool_cells(cells: Array, weight: float, pool: Array, size: int, slots: Array, width: int, last: bool) -> int:
    """Add weighted cells to the first `size` of the pool, whose places `slots` keeps until the last direction."""
    for cell in cells:
        key = np.int64(cell["row"]) * width + cell["column"]
        if not slots[key]:
            new = pool[size]
            new["row"], new["column"], new["count"] = cell["row"], cell["column"], 0.0
            size += 1
            slots[key] = size
        pool[slots[key] - 1]["count"] += weight * cell["count"]
    if last:
        for cell in pool[:size]:
            slots[np.int64(cell["row"]) * width + cell["column"]] = 0
    return size


@inner
def share_a_line(levels: Array, voxels: Array, offset: Array, step: int, shape: Array) -> bool:
    """Whether any two voxels lie on one line. If none do, the region is flat that way and has no runs to speak of."""
    for voxel in voxels:
        if levels[np.uint64(voxel + step)]:
            return True
    for voxel in voxels:
        room, rest = len(levels), np.int64(voxel)
        for axis in range(2, -1, -1):
            rest, index = divmod(rest, shape[axis])
            if offset[axis]:
                room = min(room, shape[axis] - 1 - index if offset[axis] > 0 else index)
        for distance in range(1, room + 1):
            if levels[voxel + distance * step]:
                return True
    return False
