"""Filling the table that `pair_table` describes, in one pass along a direction."""

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.jit import inner
from EntropyRadiomicsLib.core.lanes import WIDTH, convert, equal, load, smaller, store, where
from EntropyRadiomicsLib.features.texture.kernels.sparse_matrix import FEW

_BATCH = 64  # strips whose keys stay in the fastest cache until they are counted
KEYS = _BATCH * WIDTH
COPIES = 4
"""Neighbours often have the same key. Each is counted in another copy of the table, and need not wait for the last."""
_SHORT = 6  # voxels in a strip, below which lanes are slower than one voxel at a time


@inner
def count_direction(
    region: tuple[Array, Array, Array],
    step: int,
    along_row: bool,
    layout: tuple[int, int, bool],
    counting: tuple[Array, Array, Array, Array],
    table: Array,
) -> int:
    """Fill the table. Returns how many keys were touched.

    Args:
        region: The stack's `levels` and `at`, and the region's `strips`.
        layout: The top level, the table's width, and whether pairs are told apart. If not, each is a run of 1 or more.
        counting: Room for the runs by position, `KEYS` keys, the touched keys, and any `COPIES` of the table.
    """
    levels, at, strips = region
    runs, keys, touched, copies = counting
    size = strips[-1] - strips[0]
    few, short = size < FEW, size < _SHORT * (len(strips) - 1)
    count = run = np.int64(0)
    for first in range(0, len(strips) - 1, _BATCH):
        batch = strips[first : first + _BATCH + 1]
        voxels = at[batch[0] : batch[-1]]
        if short:
            _find_keys(levels, voxels, step, layout, runs, keys)
        else:
            _find_keys_by_strip(levels, at, batch, step, along_row, layout, runs, keys)
            if along_row and step == 1:
                run = _lengthen_runs(runs, voxels, run, keys)
        if len(copies):
            _count_in_copies(keys[: len(voxels)], copies)
        else:
            count = _count_and_note(keys[: len(voxels)], few, table, touched, count)
    for key in range(len(copies)):
        total = copies[key, 0] + copies[key, 1] + copies[key, 2] + copies[key, 3]
        if total:
            table[key], touched[np.uint64(count)] = total, key
            copies[key, 0] = copies[key, 1] = copies[key, 2] = copies[key, 3] = 0
            count += 1
    return int(count)


@inner
def _find_keys(
    levels: Array, voxels: Array, step: int, layout: tuple[int, int, bool], runs: Array, keys: Array
) -> None:
    """List each voxel's place in the table, and write at its position how many voxels of its run precede it."""
    top, width, pairs = layout
    for index in range(len(voxels)):
        voxel = voxels[index]
        back = np.uint64(np.int64(voxel) - step)
        here, before = np.int64(levels[voxel]), np.int64(levels[back])
        run = runs[voxel] = (np.int64(runs[back]) + 1) * (here == before)
        keys[index] = here * width + (before if pairs & (here != before) else top + 1 + run)


@inner
def _find_keys_by_strip(
    levels: Array,
    at: Array,
    strips: Array,
    step: int,
    along_row: bool,
    layout: tuple[int, int, bool],
    runs: Array,
    keys: Array,
) -> None:
    """Do the same for a strip at a time.

    Along a row, predecessors lie in the strip itself, so only one is seen. What the lanes past a strip's end write is
    replaced by later strips, or never read.
    """
    top, width, pairs = layout
    known = 0 if along_row else width - top - 2
    for strip in range(len(strips) - 1):
        position = at[strips[strip]]
        here, before = load(levels, (position,)), load(levels, (position - step,))
        same = equal(here, before)
        run = where(same, smaller(load(runs, (position - step,)), known) + 1, 0)
        store(run, runs, (position,))
        column = convert(run, np.uint32) + (top + 1)
        if pairs:
            column = where(same, column, convert(before, np.uint32))
        store(convert(here, np.uint32) * width + column, keys, (strips[strip] - strips[0],))


@inner
def _lengthen_runs(continues: Array, voxels: Array, run: np.int64, keys: Array) -> np.int64:
    """Move the keys of runs along a row to their true lengths. `run` carries over from one batch to the next."""
    for index in range(len(voxels)):
        kept = -np.int64(continues[voxels[index]])  # a mask of bits, where a branch would follow the texture
        keys[index] += run & kept
        run = (run + 1) & kept
    return run


@inner
def _count_in_copies(keys: Array, copies: Array) -> None:
    whole = len(keys) - len(keys) % COPIES
    for four in range(whole // COPIES):
        first = COPIES * four
        a, b = keys[np.uint64(first)], keys[np.uint64(first + 1)]
        c, d = keys[np.uint64(first + 2)], keys[np.uint64(first + 3)]
        copies[a, 0] += 1
        copies[b, 1] += 1
        copies[c, 2] += 1
        copies[d, 3] += 1
    for key in keys[whole:]:
        copies[key, 0] += 1


@inner
def _count_and_note(keys: Array, few: bool, table: Array, touched: Array, count: int) -> int:
    """Count the keys, and note each new one. Among `few`, that is too common to predict, and takes no branch."""
    for key in keys:
        before = table[key]
        table[key] = before + 1
        if few or not before:
            touched[np.uint64(count)] = key
            count += before == 0
    return count
