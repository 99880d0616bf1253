"""Pairs and runs of grey levels along one direction, counted together in one pass.

A voxel whose predecessor along the direction has another level counts as that pair. One whose predecessor has the same
level counts by its position in their run. So one table, with a row for each level, holds both matrices: the columns up
to the top level are pairs (0 is a predecessor outside the region), and column `top + n` has the runs of n or more.
"""

from typing import Any

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.jit import inner

_VECTOR = 32  # positions that vector instructions take at once
_SPARSE = 10  # positions per voxel past which it pays to skip those outside the region
_FEW = 1000


@inner
def find_keys(levels: Array, voxels: Array, step: int, top: int, width: int, pairs: bool, keys: Array) -> None:
    """Write each voxel's place in the table at its position. Without `pairs`, a pair counts as a run of 1 or more."""
    end = voxels[-1] + 1
    if step < _VECTOR or end - voxels[0] > _SPARSE * len(voxels):
        for voxel in voxels:  # with the last key kept in a variable, LLVM turns `_key` into branches, at triple cost
            at, back = np.uint64(voxel), np.uint64(voxel - step)
            keys[at] = _key(levels[at], levels[back], keys[back], top, width, pairs)
        return
    piece = step - step % _VECTOR  # no position in a piece depends on another, so the loop is vectorised
    for first in range(voxels[0], end, piece):
        here, before = levels[first : min(first + piece, end)], levels[first - step :]
        own, others = keys[first:], keys[first - step :]
        for index in range(len(here)):
            own[index] = _key(here[index], before[index], others[index], top, width, pairs)


@inner
def _key(level: int, other: int, other_key: Any, top: int, width: int, pairs: bool) -> np.uint32:
    """Compute a voxel's key from its predecessor's level and key.

    Both cases are worked out, in 32 bits, so that the choice needs no branch.
    """
    row = np.uint32(np.int64(level) * width)
    in_pair = np.uint32(row + other * pairs + (top + 1) * (not pairs))
    run_start: Any = np.uint32(row + top + 1)
    in_run = np.uint32(max(other_key, run_start) + 1)
    return in_run if level == other else in_pair


@inner
def count_keys(voxel_keys: Array, voxels: Array, table: Array, touched: Array) -> int:
    """Fill the table. Returns how many keys were touched."""
    keys = 0
    if len(voxels) > 2 * len(table):  # then it costs less to search the table than to watch for new keys
        for voxel in voxels:
            table[voxel_keys[np.uint64(voxel)]] += 1
        for place in range(len(table)):
            touched[np.uint64(keys)] = place
            keys += table[place] > 0
    else:
        few = len(voxels) < _FEW  # then a new key is too common to predict, and is noted without a branch
        for voxel in voxels:
            key = voxel_keys[np.uint64(voxel)]
            count = table[key]
            table[key] = count + 1
            if few or not count:
                touched[np.uint64(keys)] = key
                keys += count == 0
    return keys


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
        room, rest = len(levels), voxel
        for axis in range(2, -1, -1):
            rest, index = divmod(rest, shape[axis])
            if offset[axis]:
                room = min(room, shape[axis] - 1 - index if offset[axis] > 0 else index)
        for distance in range(1, room + 1):
            if levels[voxel + distance * step]:
                return True
    return False
