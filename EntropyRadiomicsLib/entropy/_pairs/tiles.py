"""Templates as integers in tiles of 64, the form that the pair kernels read."""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Integers
from EntropyRadiomicsLib.core.jit import leaf
from EntropyRadiomicsLib.core.lanes import WIDTH, greatest, least, load, store, where
from EntropyRadiomicsLib.entropy.templates import Pixels

FAR: dict[type, int] = {np.uint8: 255, np.int16: 2**15 - 8, np.int32: 2**31 - 8}
"""The bound on a distance between codes, with room for the little that kernels add. Fewer bits run faster."""

_RAMPS: dict[type, Array] = {dtype: np.repeat(np.array([0, far], dtype), WIDTH) for dtype, far in FAR.items()}
_SORTED_FROM = 16 * WIDTH
_CACHE_LINE = 64
_BRANCHES = 4
_UNROLLED = (3, 4, 9)


class Tiles(NamedTuple):
    """Each group of templates starts a new tile.

    Attributes:
        codes: By tile, position and template. Spare places repeat the group's last template.
        boxes: The least and the greatest code, by tile and position.
        layout: For each tile: its group, the group's first tile, the number of its templates, and the first of them.
        ramp: 64 zeros and then 64 times FAR. A window on it puts all but the first few lanes out of reach.
        unrolled: An item for each position, or none. Its length is part of its type, so the usual sizes of template
            are compiled apart, with their loops unrolled.
    """

    codes: Array
    boxes: Array
    layout: Integers
    ramp: Array
    unrolled: tuple[int, ...]


def make_tiles(
    pixels: Pixels, bounds: Integers, dtype: type, *, factor: float = 1.0, origin: float = 0.0, sort: bool = False
) -> Tiles:
    """Tiles of (pixels − origin) × factor, rounded. These must differ by less than FAR, or be bytes."""
    if sort:
        pixels = pixels.take(alike_together(pixels, bounds), axis=1)
    count = int(((bounds[1:] - bounds[:-1] + (WIDTH - 1)) // WIDTH).sum())
    codes = aligned((count, len(pixels), WIDTH), dtype)
    boxes = np.empty((count, len(pixels), 2), codes.dtype)
    layout = np.empty((count, 4), np.int64)
    _pack(np.ascontiguousarray(pixels), bounds, float(origin), float(factor), codes, boxes, layout, _RAMPS[dtype])
    return Tiles(codes, boxes, layout, _RAMPS[dtype], (0,) * len(pixels) if len(pixels) in _UNROLLED else ())


def aligned(shape: tuple[int, ...], dtype: type) -> Array:
    """An empty array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    start = -memory.__array_interface__["data"][0] % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def alike_together(pixels: Pixels, bounds: Integers) -> Integers:
    """A k-d tree order for the templates of each group. Tiles then have small boxes, and many pairs can be skipped."""
    keys = np.arange(pixels.shape[1])
    for start, stop in itertools.pairwise(bounds):
        if stop - start < _SORTED_FROM:
            continue
        group, size = keys[start:stop], WIDTH
        while size < len(group):
            size *= _BRANCHES
        while size > WIDTH:
            _sort_keys(np.ascontiguousarray(pixels), group, size)
            whole = len(group) // size * size
            group[:whole].reshape(-1, size).sort()
            group[whole:].sort()
            group &= 0xFFFFFFFF
            size //= _BRANCHES
    return keys


@leaf
def _sort_keys(pixels: Pixels, keys: Integers, size: int) -> None:
    """For each run of templates, put the pixel at the run's widest position above each template's number."""
    for start in range(0, len(keys), size):
        run = keys[start : start + size]
        widest, width = 0, 0.0
        for position in range(len(pixels)):
            low = high = pixels[position, run[0]]
            for i in range(0, len(run), 1 + len(run) // 32):
                low, high = min(low, pixels[position, run[i]]), max(high, pixels[position, run[i]])
            if high - low > width:
                widest, width = position, float(high - low)
        if width > 0:
            middle, factor = pixels[widest, run[0]], 2**16 / width
            for i in range(len(run)):
                run[i] += int(max(-1e9, min(1e9, (pixels[widest, run[i]] - middle) * factor))) * 2**32


@leaf
def _pack(
    pixels: Pixels, bounds: Integers, origin: float, factor: float, codes: Any, boxes: Any, layout: Integers, ramp: Any
) -> None:
    tile = 0
    for group in range(len(bounds) - 1):
        first, stop = tile, bounds[group + 1]
        for start in range(bounds[group], stop, WIDTH):
            count = min(WIDTH, stop - start)
            layout[tile, 0], layout[tile, 1], layout[tile, 2], layout[tile, 3] = group, first, count, start
            for position in range(len(pixels)):
                for lane in range(count):
                    pixel = pixels[position, np.uint64(start + lane)]
                    codes[tile, position, lane] = np.int32(np.rint((pixel - origin) * factor))
                lanes = where(
                    load(ramp, (WIDTH - count,)) < 1, load(codes, (tile, position, 0)), codes[tile, position, count - 1]
                )
                store(lanes, codes, (tile, position, 0))
                boxes[tile, position, 0], boxes[tile, position, 1] = least(lanes), greatest(lanes)
            tile += 1
