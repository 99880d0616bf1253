"""Which voxels are neighbours, and how regions are laid out so that a neighbour is a fixed step away."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Mask
from EntropyRadiomicsLib.core.jit import inner, leaf
from EntropyRadiomicsLib.core.lanes import WIDTH, bits, equal, load, lowest_bit, store
from EntropyRadiomicsLib.core.threads import cached_property
from EntropyRadiomicsLib.features.layout import Shape, flat_positions, inside_of

STRETCH = 2048  # positions whose neighbours are summed together; they stay in the fastest cache
_RAMP = np.arange(WIDTH, dtype=np.uint32)


@lru_cache(maxsize=256)
def offsets(distances: tuple[int, ...], reach: Shape) -> Array:
    """One of each two opposite offsets at these Chebyshev distances, no longer than `reach` along any axis.

    Each points forward in storage order. Offsets that touch the most others come first, which `zones` relies on for
    its speed.
    """
    forward = [
        offset
        for offset in product(*(range(-most, most + 1) for most in reach))
        if offset > (0, 0, 0) and max(map(abs, offset)) in distances
    ]
    forward.sort(key=lambda offset: sum(map(abs, offset)))
    return np.array(sorted(forward, key=lambda offset: offset[0] == 0), np.int64).reshape(-1, 3)


def reach_in(shape: Shape, distances: tuple[int, ...], flat_axis: int | None) -> Shape:
    """How far a neighbour can be along each axis of a box."""
    return tuple(0 if axis == flat_axis else min(max(distances), side - 1) for axis, side in enumerate(shape))


@dataclass(frozen=True)
class Stack:
    """The grey levels of one region, or of many windows, in one flat array.

    Each lies in a box of its own, and a step of up to `reach` out of it lands on a zero.

    Attributes:
        levels: 0 outside the regions, and in `WIDTH` more places at the end, so that lanes can start anywhere.
        at: The positions of the regions' voxels, ascending.
        starts: Region k has the voxels `at[starts[k] : starts[k + 1]]`.
        shape: Of one box with its border.
        top: The highest grey level.
        of_slices: Whether the regions are the slices of one, whose values are to be averaged.
    """

    levels: Array
    at: Array
    starts: Array
    shape: Shape
    reach: Shape
    top: int
    of_slices: bool = False

    @classmethod
    def of_mask(cls, mask: Mask, reach: Shape, top: int) -> "Stack":
        """Make room for the levels of one region. They are 1 until they are written."""
        shape = tuple(side + 2 * width for side, width in zip(mask.shape, reach, strict=True))
        levels = np.zeros(math.prod(shape) + WIDTH, np.uint16)
        inside_of(levels[:-WIDTH].reshape(shape), reach)[...] = mask
        voxels = np.count_nonzero(mask)
        at = np.empty(voxels + WIDTH, np.uint32)
        _find_voxels(levels, _RAMP, at)
        return cls(levels, at[:voxels], np.array([0, voxels]), shape, reach, top)

    @cached_property
    def strips(self) -> Array:
        """Where in `at` each strip starts, and the last ends. A strip is up to `WIDTH` adjacent voxels of a row."""
        strips = np.empty(len(self.at) + 1, np.uint32)
        return strips[: _find_strips(self.levels, self.at, self.shape[2], strips)]

    def __len__(self) -> int:
        return len(self.starts) - 1

    def by_slice(self) -> "Stack":
        """Make a region of each occupied slice of a single region, which has no neighbours along its first axis."""
        starts = np.unique(self.at.searchsorted(np.arange(self.shape[0] + 1) * (self.shape[1] * self.shape[2])))
        return replace(self, starts=starts, shape=(1, *self.shape[1:]), of_slices=True)

    def steps(self, distances: tuple[int, ...]) -> Array:
        """The `offsets` as distances in `levels`."""
        return _steps(distances, self.reach, self.shape)

    def nines(self, distances: tuple[int, ...]) -> tuple[Array, int]:
        """The steps to all neighbours in rows of nine, and how many steps of 0, to the voxel itself, fill them up.

        A pass over the levels takes a row at once. Nine levels can be summed in 16 bits, and the nearest neighbours
        with the voxel itself make one row in 2D and three in 3D.
        """
        return _nines(distances, self.reach, self.shape)


@lru_cache(maxsize=256)
def _steps(distances: tuple[int, ...], reach: Shape, shape: Shape) -> Array:
    return flat_positions(offsets(distances, reach), shape)


@lru_cache(maxsize=256)
def _nines(distances: tuple[int, ...], reach: Shape, shape: Shape) -> tuple[Array, int]:
    steps = _steps(distances, reach, shape)
    own = -2 * len(steps) % 9
    return np.concatenate([steps, -steps, np.zeros(own, np.int64)]).reshape(-1, 9), own


@inner
def as_tuple(steps: Array) -> tuple[int, ...]:
    """Turn a row of `Stack.nines` into a tuple.

    A loop over a tuple is unrolled, so that the loop around it can be vectorised.
    """
    return steps[0], steps[1], steps[2], steps[3], steps[4], steps[5], steps[6], steps[7], steps[8]


@inner
def _adjacent(levels: Array, position: int) -> int:
    """Count the voxels that follow one another from this position on, up to `WIDTH`."""
    outside = bits(equal(load(levels, (position,)), 0))
    return lowest_bit(outside) if outside else WIDTH


@leaf
def _find_voxels(levels: Array, ramp: Array, at: Array) -> None:
    position: Any = np.int64(0)  # with a literal, numba would compile each kernel that gets it twice
    found = 0
    while found < len(at) - WIDTH:
        outside = bits(equal(load(levels, (position,)), 0))
        if outside & 1:
            position += lowest_bit(~outside | 1 << (WIDTH - 1))
        else:
            store(load(ramp, (0,)) + position, at, (found,))
            size = _adjacent(levels, position)
            position, found = position + size, found + size


@leaf
def _find_strips(levels: Array, at: Array, row: int, strips: Array) -> int:
    strips[0] = voxel = count = 0
    while voxel < len(at):
        position: Any = np.int64(at[voxel])
        voxel += min(_adjacent(levels, position), row - position % row)
        count += 1
        strips[count] = voxel
    return count + 1
