"""The formulas that GLRLM, GLSZM, GLDZM and GLDM share: each counts things by grey level (row) and size (column)."""

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.jit import inner
from EntropyRadiomicsLib.features.texture.kernels.sparse_matrix import count_log, entropy, store

QUANTITIES = 16
EVERY = -1
"""In place of the one quantity that a map needs."""
_UNIFORMITIES, _VARIANCES, _ENTROPY, _PERCENTAGE = 8, 12, 14, 15


@inner
def size_features(cells: Array, wanted: int, by_level: Array, by_size: Array, out: Array) -> None:
    """Write the quantities of texture/_sizes.py, in their order: `EVERY` one, or at least the wanted.

    `by_level` and `by_size` are zero before and after.
    """
    every = wanted == EVERY
    if every or wanted < _UNIFORMITIES:
        store(_emphases(cells), out)
    if every or _UNIFORMITIES <= wanted < _VARIANCES:
        store(_non_uniformities(cells, by_level, by_size), out[_UNIFORMITIES:])
    if every or wanted >= _VARIANCES:
        total = levels = sizes = logs = 0.0
        for cell in cells:
            total += cell["count"]
            levels += cell["count"] * cell["row"]
            sizes += cell["count"] * cell["column"]
            logs += count_log(cell["count"])
        out[_ENTROPY], out[_PERCENTAGE] = entropy(total, logs), total / sizes
        if wanted < _ENTROPY:
            level_mean, size_mean = levels / total, sizes / total
            level_spread = size_spread = 0.0
            for cell in cells:
                i, j = cell["row"] - level_mean, cell["column"] - size_mean
                level_spread += cell["count"] * i * i
                size_spread += cell["count"] * j * j
            out[_VARIANCES], out[_VARIANCES + 1] = level_spread / total, size_spread / total


@inner
def _emphases(cells: Array) -> tuple[float, ...]:
    total = small = large = low = high = small_low = small_high = large_low = large_high = 0.0
    for cell in cells:
        i, j, count = float(cell["row"]), float(cell["column"]), cell["count"]
        is_small, is_large, is_high = count / (j * j), count * j * j, i * i
        is_low = 1 / is_high
        total += count
        small += is_small
        large += is_large
        low += count * is_low
        high += count * is_high
        small_low += is_small * is_low
        small_high += is_small * is_high
        large_low += is_large * is_low
        large_high += is_large * is_high
    joint = small_low / total, small_high / total, large_low / total, large_high / total
    return small / total, large / total, low / total, high / total, *joint


@inner
def _non_uniformities(cells: Array, by_level: Array, by_size: Array) -> tuple[float, ...]:
    """Compute the non-uniformity of the levels and of the sizes, each plain and normalised."""
    total = levels = sizes = 0.0
    for cell in cells:
        by_level[cell["row"]] += cell["count"]
        by_size[cell["column"]] += cell["count"]
        total += cell["count"]
    for cell in cells:
        levels += by_level[cell["row"]] * by_level[cell["row"]]
        sizes += by_size[cell["column"]] * by_size[cell["column"]]
        by_level[cell["row"]] = by_size[cell["column"]] = 0
    return levels / total, levels / total / total, sizes / total, sizes / total / total
