"""Coarse-graining, and the templates that lie wholly inside a mask.

Arrays here have the axes (region, slice, row, column). A lesion is one region; a map has a region for each window.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Integers, Mask
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.jit import leaf
from EntropyRadiomicsLib.core.threads import cached_property
from EntropyRadiomicsLib.entropy._shuffle import shuffled

Pixels: TypeAlias = Array
"""By position and template: float64, or int32 where all are whole."""
Shape: TypeAlias = tuple[int, int, int]

MOST_PIXELS = 400_000_000
"""The limit on the number of templates times the pixels in each."""


class Undefined(Exception):
    """A value does not exist. The message says why, in plain words."""


FLAT = "every pixel of the region has the same intensity"
FLAT_MEANS = "the region has one intensity throughout once averaged at this scale"
TOO_SMALL = "the region is too small or too thin for this scale"
NO_MATCH = "no two templates match within the tolerance"


@dataclass(frozen=True)
class Templates:
    """Where templates lie in an array. Only templates of the same group are compared with each other.

    Attributes:
        anchors: The flat index of each template's first pixel, group by group.
        offsets: The flat distance from there to each of its pixels, in an array of the template's shape.
        sizes: The number of templates in each group, by region and group.
    """

    anchors: Integers
    offsets: Integers
    sizes: Integers

    @cached_property
    def bounds(self) -> Integers:
        """Where each group starts, and where the last ends."""
        return np.concatenate(([0], np.cumsum(self.sizes)))

    @cached_property
    def pairs(self) -> Integers:
        """The number of pairs in each region."""
        return pair_counts(self.bounds).reshape(self.sizes.shape).sum(axis=1)

    @cached_property
    def shuffled(self) -> "Templates":
        """The same templates, each group in a random order with a fixed seed."""
        return replace(self, anchors=shuffled(self.anchors, self.bounds))

    def gather(self, array: Array) -> Pixels:
        """The templates' pixels, by position and template."""
        pixels = np.empty((self.offsets.size, len(self.anchors)), array.dtype)
        flat = array.ravel()
        for row, offset in zip(pixels, self.offsets.flat, strict=True):
            flat[offset:].take(self.anchors, out=row, mode="clip")
        return pixels


def pair_counts(bounds: Integers) -> Integers:
    """The number of pairs in each group."""
    sizes = bounds[1:] - bounds[:-1]
    return sizes * (sizes - 1) // 2


def centred(pixels: Pixels) -> Pixels:
    """Each template less its own mean, times the number of positions, so that whole pixels stay whole if they fit."""
    if pixels.dtype.kind == "i" and int(max(pixels.max(), -pixels.min())) * len(pixels) >= 2**28:
        pixels = pixels.astype(float)
    scaled = pixels * len(pixels)
    scaled -= pixels.sum(axis=0, dtype=pixels.dtype)
    return scaled


def is_flat(low: Any, high: Any) -> Any:
    """Whether the extremes of a region differ by no more than round-off."""
    return high - low <= 1e-13 * np.maximum(abs(low), abs(high))


def template_shape(size: int | tuple[int, int], dimensions: int, *, extra: int = 0) -> Shape:
    """A square, rectangle or cube, with `extra` more pixels along each of its sides."""
    height, width = (size, size) if isinstance(size, int) else size
    return (height + extra if dimensions == 3 else 1, height + extra, width + extra)


def slide(array: Array, shape: Shape, operation: np.ufunc, step: int = 1) -> Array:
    """Combine the pixels, `step` apart, of a window at each place where it fits. Windows are indexed by first pixel."""
    for axis, count in enumerate(shape, start=1):
        if count > 1:
            length = max(0, array.shape[axis] - (count - 1) * step)
            parts = [array[(slice(None),) * axis + (slice(k * step, k * step + length),)] for k in range(count)]
            array = operation(parts[0], parts[1])
            for part in parts[2:]:
                operation(array, part, out=array)
    return array


def blocks(array: Array, shape: Shape) -> Array:
    """Cut the array into whole blocks, from the first pixel on.

    Each spatial axis becomes two: the block, and the place in it.
    """
    z, y, x = (length // side for length, side in zip(array.shape[1:], shape, strict=True))
    return array[:, : z * shape[0], : y * shape[1], : x * shape[2]].reshape(
        len(array), z, shape[0], y, shape[1], x, shape[2]
    )


def find_templates(inside: Mask, shape: Shape, *, dimensions: int, delay: int, grid: int = 1) -> Templates:
    """The templates whose pixels, `delay` × `grid` apart, are all inside.

    A group is the templates whose anchors lie on one grid of the given step, and in 2D also in one slice.
    """
    step = delay * grid
    fits = slide(inside, shape, np.logical_and, step)
    count = np.count_nonzero(fits)
    if count * math.prod(shape) > MOST_PIXELS:
        raise InputError(
            f"The region's entropy templates hold over {MOST_PIXELS:,} pixels. Use a smaller m or a coarser spacing."
        )
    z, y, x = (np.arange(side) * step for side in shape)
    offsets = (z[:, None, None] * inside.shape[2] + y[:, None]) * inside.shape[3] + x
    layers = grid if dimensions == 3 else inside.shape[1]
    anchors, sizes = np.empty(count + 1, np.int64), np.empty((len(inside), layers * grid**2), np.int64)
    _list_anchors(np.ascontiguousarray(fits), inside.shape, layers, grid, anchors, sizes)
    return Templates(anchors[:count], offsets, sizes)


@leaf
def _list_anchors(
    fits: Mask, shape: tuple[int, ...], layers: int, grid: int, anchors: Integers, sizes: Integers
) -> None:
    """List where templates fit, as flat indices of `shape`, by grid. `anchors` has one place to spare."""
    count = 0
    for region in range(len(fits)):
        for group in range(sizes.shape[1]):
            before = count
            for z in range(group // (grid * grid), fits.shape[1], layers):
                for y in range(group // grid % grid, fits.shape[2], grid):
                    row = ((region * shape[1] + z) * shape[2] + y) * shape[3]
                    for x in range(group % grid, fits.shape[3], grid):
                        anchors[np.uint64(count)] = row + x
                        count += fits[region, np.uint64(z), np.uint64(y), np.uint64(x)]
            sizes[region, group] = count - before
