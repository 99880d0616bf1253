"""The median and the gradient. As in SimpleITK, the image's edge voxels repeat beyond it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.threads import thread_map
from EntropyRadiomicsLib.core.volume import Box, Vector
from EntropyRadiomicsLib.filters.window import around, filled, near

_SORTED_AT_ONCE = 1 << 18


def median(array: NDArray[Any], box: Box, *, radius: int, flat_axis: int | None) -> NDArray[Any]:
    """SimpleITK's Median: the middle value of the cube, or with `flat_axis` the square, around each voxel."""
    margins = [0 if axis == flat_axis else radius for axis in range(3)]
    window, missing = filled(_extended(array, box, margins))
    if radius == 1 and flat_axis is not None:
        result = _median_of_nine(window.swapaxes(0, flat_axis)).swapaxes(0, flat_axis)
    else:
        result = _sorted_median(window, [2 * margin + 1 for margin in margins])
    if missing is not None:
        inner = tuple(slice(margin, margin + length) for margin, length in zip(margins, result.shape, strict=True))
        result[near(missing, margins)[inner]] = np.nan
    return result


def gradient(array: NDArray[Any], box: Box, *, spacing: Vector) -> NDArray[np.float32]:
    """SimpleITK's GradientMagnitude: the length of the vector of central differences, in single precision."""
    window = _extended(array, box, (1, 1, 1)).astype(np.float64)
    window[np.isinf(window)] = np.nan
    squares = np.zeros([length - 2 for length in window.shape])
    for axis in (2, 1, 0):
        lines = np.moveaxis(window, axis, 0)[:, 1:-1, 1:-1]
        squares += np.moveaxis(((lines[2:] - lines[:-2]) * (0.5 / spacing[axis])) ** 2, 0, axis)
    return np.sqrt(squares).astype(np.float32)


def _extended(array: NDArray[Any], box: Box, margins: Sequence[int]) -> NDArray[Any]:
    """The box with its full margins."""
    window, inner = around(box, margins, array.shape)
    lacking = [
        (margin - side.start, margin - (length - side.stop))
        for margin, side, length in zip(margins, inner, array[window].shape, strict=True)
    ]
    return np.pad(array[window], lacking, mode="edge")


def _median_of_nine(slices: NDArray[Any]) -> NDArray[Any]:
    """With each column of a 3×3 square sorted, its median is that of the top low, mid middle and bottom high."""
    low, middle, high = _in_order(slices[:, :-2], slices[:, 1:-1], slices[:, 2:])
    low = np.maximum(np.maximum(low[..., :-2], low[..., 1:-1]), low[..., 2:])
    high = np.minimum(np.minimum(high[..., :-2], high[..., 1:-1]), high[..., 2:])
    middle = _in_order(middle[..., :-2], middle[..., 1:-1], middle[..., 2:])[1]
    return _in_order(low, middle, high)[1]


def _in_order(a: NDArray[Any], b: NDArray[Any], c: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    low, high = np.minimum(a, b), np.maximum(a, b)
    return np.minimum(low, c), np.maximum(low, np.minimum(high, c)), np.maximum(high, c)


def _sorted_median(window: NDArray[Any], size: list[int]) -> NDArray[Any]:
    wide = window.astype(np.int32) if window.dtype.itemsize < 4 else window  # numpy's SIMD sort, on every processor
    cubes = sliding_window_view(wide, tuple(size))
    result = np.empty(cubes.shape[:3], window.dtype)
    count = size[0] * size[1] * size[2]
    step = max(_SORTED_AT_ONCE // (count * result.shape[2]), 1)

    def fill(start: tuple[int, int]) -> None:
        rows = (start[0], slice(start[1], start[1] + step))
        values = cubes[rows].copy().reshape(-1, result.shape[2], count)
        values.sort()
        result[rows] = values[..., count // 2]

    thread_map(fill, [(plane, row) for plane in range(result.shape[0]) for row in range(0, result.shape[1], step)])
    return result
