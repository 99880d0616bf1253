"""Texture matrices as lists of their non-zero cells, so that their cost follows the voxels and not the grey levels."""

import math

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.jit import inner

CELL = np.dtype([("row", np.uint32), ("column", np.uint32), ("count", np.float64)])

FEW = 1000
"""Below this many voxels, a large share of them are the first in their cell."""

_TABULATED = 1024
_COUNT_LOG = np.arange(_TABULATED) * np.log2(np.arange(_TABULATED).clip(1))


@inner
def count_log(count: float) -> float:
    """count × log2(count), which is 0 at 0."""
    whole = int(count)
    if whole == count and whole < _TABULATED:
        return _COUNT_LOG[np.uint64(whole)]
    return count * math.log2(count)


@inner
def entropy(total: float, count_logs: float) -> float:
    """Compute an entropy in bits, from the sum of the counts and the sum of their `count_log`."""
    return (count_log(total) - count_logs) / total


@inner
def store(values: tuple[float, ...], out: Array) -> None:
    for index in range(len(values)):
        out[index] = values[index]
