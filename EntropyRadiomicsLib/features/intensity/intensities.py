"""A region's intensities: taken from the image, put in order, and laid out as grey levels."""

from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Mask
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.jit import leaf
from EntropyRadiomicsLib.core.threads import cached_property
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.features.intensity.levels import level_of, levels_per_unit
from EntropyRadiomicsLib.features.layout import Shape
from EntropyRadiomicsLib.features.texture.kernels.neighbours import Stack
from EntropyRadiomicsLib.preprocess.sorting import sorted_doubles

_FEWEST_REPEATS = 4  # voxels for each possible value, from which counting is quicker than sorting


class _Coded(NamedTuple):
    """Whole numbers, each as its index among the `possible` ones."""

    codes: Array
    possible: Array


class Intensities:
    """The values inside a mask. Whole numbers that repeat often are counted and looked up, not sorted and binned."""

    def __init__(self, image: Volume, mask: Mask) -> None:
        self._stored, self._mask = image.array[mask], mask
        if not self._stored.size:
            raise InputError("The mask is empty, so there is nothing to measure.")
        self._coded = _coded(self._stored)

    @cached_property
    def values(self) -> Array:
        """In storage order, in double precision."""
        return self._stored.astype(np.float64, copy=False)

    def ordered(self) -> Array:
        """Sort them, in double precision."""
        if self._coded is None:
            return sorted_doubles(self._stored)
        counts = np.zeros(len(self._coded.possible), np.int64)
        _count(self._coded.codes, counts)
        return self._coded.possible.repeat(counts)

    def stack(self, edges: Array, reach: Shape) -> Stack:
        """Lay out their grey levels, with a border as wide as `reach`."""
        stack = Stack.of_mask(self._mask, reach, len(edges))
        if self._coded is None:
            _bin(self.values, edges, stack.at, stack.levels)
        else:
            levels = edges[1:].searchsorted(self._coded.possible, "right") + 1
            _look_up(self._coded.codes, levels, stack.at, stack.levels)
        return stack


def _coded(stored: Array) -> _Coded | None:
    if stored.dtype.kind not in "iu":
        return None
    low = stored.min()
    count = int(stored.max()) - int(low) + 1
    if count > min(len(stored) // _FEWEST_REPEATS, 1 << 16):
        return None
    codes = np.subtract(stored, low, dtype=np.uint16, casting="unsafe")  # both wrap around alike
    return _Coded(codes, (np.arange(count, dtype=np.uint64 if low > 0 else np.int64) + int(low)).astype(float))


@leaf
def _count(codes: Array, counts: Array) -> None:
    for code in codes:
        counts[code] += 1


@leaf
def _look_up(codes: Array, by_code: Array, at: Array, levels: Array) -> None:
    for index in range(len(at)):
        levels[at[index]] = by_code[codes[index]]


@leaf
def _bin(values: Array, edges: Array, at: Array, levels: Array) -> None:
    """Write each value's level at its position.

    Where the edges are even, arithmetic finds the nearest one, and one comparison with that decides. They are uneven
    only if a level is as narrow as the values' round-off.
    """
    low, per_unit, last = edges[0], levels_per_unit(edges), len(edges) - 1
    even = last > 0
    for edge in range(last + 1):
        even &= abs((edges[edge] - low) * per_unit - edge) < 0.25
    for index in range(len(at)):
        value = values[index]
        if even:
            nearest = np.uint64(min(max(int((value - low) * per_unit + 0.5), 1), last))
            levels[at[index]] = nearest + np.uint64(value >= edges[nearest])
        else:
            levels[at[index]] = level_of(value, edges, per_unit)
