"""Templates as integers in tiles of 64, the form that the pair kernels read."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.jit import kernel
from EntropyRadiomicsLib.entropy.lanes import WIDTH
from EntropyRadiomicsLib.entropy.templates import Floats, Integers

_SORTED_FROM = 8 * WIDTH
_CACHE_LINE = 64


class Tiles(NamedTuple):
    """Each group of templates starts a new tile.

    Attributes:
        codes: By tile, position and template. Spare places repeat the group's last template.
        boxes: The least and the greatest code, by tile and position.
        layout: For each tile: its group, the group's first tile, and the number of templates in it.
    """

    codes: NDArray[np.int32]
    boxes: NDArray[np.int32]
    layout: Integers


def make_tiles(pixels: Floats, bounds: Integers, *, factor: float, origin: float = 0.0) -> Tiles:
    """Tiles of (pixels − origin) × factor, rounded. The differences between these must fit in 31 bits."""
    count = int((-(-np.diff(bounds) // WIDTH)).sum())
    tiles = Tiles(
        _aligned((count, len(pixels), WIDTH), np.int32),
        np.empty((count, len(pixels), 2), np.int32),
        np.empty((count, 3), np.int64),
    )
    _pack(pixels, bounds, float(origin), float(factor), *tiles)
    return tiles


def alike_together(pixels: Floats, bounds: Integers) -> Floats:
    """The templates of each group in k-d tree order: tiles then have small boxes, and most pairs can be skipped."""
    if np.diff(bounds).max() < _SORTED_FROM:
        return pixels
    order = np.arange(pixels.shape[1])
    _kd_order(pixels, bounds, order, np.empty(len(order)), np.empty((WIDTH, 2), np.int64))
    return pixels.take(order, axis=1)


def _aligned(shape: tuple[int, ...], dtype: type) -> NDArray[Any]:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


@kernel()
def _pack(
    pixels: Floats, bounds: Integers, origin: float, factor: float, codes: Any, boxes: Any, layout: Integers
) -> None:
    tile = 0
    for group in range(len(bounds) - 1):
        first, stop = tile, bounds[group + 1]
        for start in range(bounds[group], stop, WIDTH):
            count = min(WIDTH, stop - start)
            layout[tile, 0], layout[tile, 1], layout[tile, 2] = group, first, count
            for position in range(len(pixels)):
                source, target = pixels[position, start:], codes[tile, position]
                for lane in range(count):
                    target[lane] = np.int32(np.rint((source[lane] - origin) * factor))
                for lane in range(count, WIDTH):
                    target[lane] = target[count - 1]
                low = high = target[0]
                for lane in range(WIDTH):
                    low, high = min(low, target[lane]), max(high, target[lane])
                boxes[tile, position, 0], boxes[tile, position, 1] = low, high
            tile += 1


@kernel()
def _kd_order(pixels: Floats, bounds: Integers, order: Integers, keys: Floats, stack: Integers) -> None:
    """Halve each group along its widest position, again and again, at multiples of the tile size."""
    for group in range(len(bounds) - 1):
        stack[0, 0], stack[0, 1] = bounds[group], bounds[group + 1]
        depth = 1
        while depth:
            depth -= 1
            start, stop = stack[depth, 0], stack[depth, 1]
            if stop - start <= WIDTH:
                continue
            widest, width = 0, -1.0
            for position in range(len(pixels)):
                low = high = pixels[position, order[start]]
                for i in range(start, stop, (stop - start) // 32):
                    low, high = min(low, pixels[position, order[i]]), max(high, pixels[position, order[i]])
                if high - low > width:
                    widest, width = position, high - low
            for i in range(start, stop):
                keys[i] = pixels[widest, order[i]]
            middle = start + (stop - start + 2 * WIDTH - 1) // (2 * WIDTH) * WIDTH
            _select(keys, order, start, stop, middle)
            stack[depth, 1], stack[depth + 1, 0], stack[depth + 1, 1] = middle, middle, stop
            depth += 2


@kernel()
def _select(keys: Floats, order: Integers, start: int, stop: int, middle: int) -> None:
    """Quickselect without branches. It may stop short among equal keys, which costs only a little speed later."""
    stalls = 0
    while stop - start > 4 and stalls < 2:
        a, b, c = keys[start], keys[middle], keys[stop - 1]
        pivot = max(min(a, b), min(max(a, b), c))
        split = np.uint64(start)
        for i in range(np.uint64(start), np.uint64(stop)):
            key, template = keys[i], order[i]
            keys[i], order[i] = keys[split], order[split]
            keys[split], order[split] = key, template
            split += np.uint64((key < pivot) | ((key == pivot) & (stalls == 1)))
        cut: Any = np.int64(split)
        stalls = stalls + 1 if (cut == start) | (cut == stop) else 0
        start, stop = (cut, stop) if cut <= middle else (start, cut)
