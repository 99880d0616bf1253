"""The GLSZM's counts."""

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.jit import inner, leaf
from EntropyRadiomicsLib.features.texture.kernels.neighbours import Stack
from EntropyRadiomicsLib.features.texture.kernels.size_formulas import EVERY, QUANTITIES, size_features
from EntropyRadiomicsLib.features.texture.kernels.sparse_matrix import CELL
from EntropyRadiomicsLib.features.texture.kernels.zones import Zones, find_zones, zone_starts

_SMALL_TABLE = 1 << 15  # up to this size, each level has room for any zone and no row need be placed


def values(stack: Stack, wanted: int) -> Array:
    """The quantities of `size_features` for each region."""
    return of_zones(stack, find_zones(stack), wanted)


def of_zones(stack: Stack, zones: Zones, wanted: int = EVERY) -> Array:
    """The same from the zones, whose sizes may stand for any positive whole number."""
    largest = int(zones.sizes.max())
    roomy = (stack.top + 1) * largest
    table = np.zeros((roomy if roomy <= _SMALL_TABLE else min(roomy, int(zones.sizes.sum()))) + 1, np.uint32)
    out = np.empty((len(stack), QUANTITIES))
    _measure(
        *(stack.levels.take(zones.firsts), zones.sizes, zone_starts(stack, zones)),
        *(np.arange(stack.top + 1, dtype=np.int64) * largest, len(table) > roomy, table),
        *(np.empty(min(len(table), len(zones.sizes)) + 1, CELL), np.zeros(stack.top + 1), np.zeros(largest + 1)),
        *(wanted, out),
    )
    return out


@leaf
def _measure(
    all_levels: Array,
    all_sizes: Array,
    starts: Array,
    rows: Array,
    roomy: bool,
    table: Array,
    cells: Array,
    by_level: Array,
    by_size: Array,
    wanted: int,
    out: Array,
) -> None:
    """Count the zones by level and size. A level's row of the table starts at `rows[level]`."""
    for region in range(len(starts) - 1):
        levels, sizes = all_levels[starts[region] : starts[region + 1]], all_sizes[starts[region] : starts[region + 1]]
        if not roomy:
            _pack_rows(levels, sizes, rows)
        found = 0
        for zone in range(len(sizes)):
            level, size = levels[zone], sizes[zone]
            key, cell = np.uint64(rows[level] + size), cells[np.uint64(found)]  # kept only if it is new
            cell["row"], cell["column"] = level, size
            found += table[key] == 0
            table[key] += 1
        for cell in cells[:found]:
            key = np.uint64(rows[cell["row"]] + cell["column"])
            cell["count"], table[key] = table[key], 0
        size_features(cells[:found], wanted, by_level, by_size, out[region])


@inner
def _pack_rows(levels: Array, sizes: Array, rows: Array) -> None:
    """Make each level's row as long as its largest zone."""
    for level in range(len(rows)):
        rows[level] = 0
    for zone in range(len(sizes)):
        rows[levels[zone]] = max(rows[levels[zone]], sizes[zone])
    end = 0
    for level in range(len(rows)):
        rows[level], end = end, end + rows[level]
