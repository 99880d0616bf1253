"""The formulas that GLRLM, GLSZM and GLDM share: each counts things by grey level (row) and size (column)."""

from __future__ import annotations

from EntropyRadiomicsLib.features.cells import Array, count_log, entropy, inner, store

QUANTITIES = 16


@inner
def size_features(cells: Array, by_level: Array, by_size: Array, out: Array) -> None:
    """Write the quantities of `texture_catalogue._SIZE_FORMULAS`, in their order.

    `by_level` and `by_size` are zero before and after.
    """
    total = levels = sizes = logs = 0.0
    small = large = low = high = small_low = small_high = large_low = large_high = 0.0
    for cell in cells:
        i, j, count = float(cell["row"]), float(cell["column"]), cell["count"]
        by_level[cell["row"]] += count
        by_size[cell["column"]] += count
        total += count
        levels += count * i
        sizes += count * j
        logs += count_log(count)
        is_small, is_large, is_high = count / (j * j), count * j * j, i * i
        is_low = 1 / is_high
        small += is_small
        large += is_large
        low += count * is_low
        high += count * is_high
        small_low += is_small * is_low
        small_high += is_small * is_high
        large_low += is_large * is_low
        large_high += is_large * is_high
    level_mean, size_mean = levels / total, sizes / total
    level_spread = size_spread = level_squares = size_squares = 0.0
    for cell in cells:
        i, j = cell["row"] - level_mean, cell["column"] - size_mean
        level_spread += cell["count"] * i * i
        size_spread += cell["count"] * j * j
        level_squares += by_level[cell["row"]] * by_level[cell["row"]]
        size_squares += by_size[cell["column"]] * by_size[cell["column"]]
        by_level[cell["row"]] = by_size[cell["column"]] = 0
    store((small, large, low, high, small_low, small_high, large_low, large_high), out)
    uniformities = (level_squares, level_squares / total, size_squares, size_squares / total)
    store((*uniformities, level_spread, size_spread, 0.0, 0.0), out[8:])
    for index in range(QUANTITIES):
        out[index] /= total
    out[14], out[15] = entropy(total, logs), total / sizes
