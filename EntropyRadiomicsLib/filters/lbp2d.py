"""Local binary patterns in each slice, with the values of scikit-image's `local_binary_pattern`."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Floats, Integers, Mask
from EntropyRadiomicsLib.filters.base import Filter, FilterInput
from EntropyRadiomicsLib.filters.window import around, nan_for_infinity
from EntropyRadiomicsLib.protocol.filters import FilterSettings


def _patterns(given: FilterInput) -> Iterator[Floats]:
    """Yield the `lbp-2D` image. The image counts as zero beyond its edge."""
    sides, axis = list(given.box), given.plane_axis or 0
    sides[0], sides[axis] = sides[axis], sides[0]
    slices = given.array.swapaxes(0, axis)[sides[0]]
    yield np.array([_slice_patterns(plane, sides[1], sides[2], given.settings) for plane in slices]).swapaxes(0, axis)


def circle(plane: Array, rows: slice, columns: slice, *, radius: float, samples: int) -> Iterator[Floats]:
    """For each point on a circle, anticlockwise from the right: its bilinear value around every pixel of a rectangle.

    Round-off decides whether a point equals the centre in a flat patch, and depends on a pixel's place in the whole
    slice. So the weights come from that place, in scikit-image's order of operations.
    """
    reach = math.ceil(radius)
    outer, inner = around((slice(0, 1), rows, columns), (0, reach, reach), (1, *plane.shape))
    window = np.pad(nan_for_infinity(plane[outer[1:]]), reach)
    angles = 2 * np.pi * np.arange(samples) / samples
    for down, right in np.round([-radius * np.sin(angles), radius * np.cos(angles)], 5).T:
        across = _interpolated(window.T, columns, inner[2].start + reach, right).T
        yield _interpolated(across, rows, inner[1].start + reach, down)


def binary_code(bits: Iterable[Mask]) -> Integers:
    """The number whose lowest bit is the first."""
    code: Any = 0
    for place, bit in enumerate(bits):
        code = code | (bit.astype(np.int64) << place)
    return code


def smallest_rotation(code: Integers, bits: int) -> Integers:
    """The lowest value that each code takes as its bits turn round the circle."""
    smallest = code
    for _ in range(bits - 1):
        code = (code >> 1) | ((code & 1) << (bits - 1))
        smallest = np.minimum(smallest, code)
    return smallest


def _interpolated(lines: Floats, side: slice, first: int, offset: float) -> Floats:
    """The lines at `side` of the slice, the first of which is `first` here, each moved by the offset."""
    count = side.stop - side.start
    before, after = (lines[first + whole :][:count] for whole in (math.floor(offset), math.ceil(offset)))
    if offset == math.floor(offset):
        return before
    places = np.arange(side.start, side.stop) + offset
    fraction = (places - np.floor(places))[:, None]
    return (1 - fraction) * before + fraction * after


def _slice_patterns(plane: Array, rows: slice, columns: slice, settings: FilterSettings) -> Floats:
    count, centre = settings.lbp2d_samples, plane[rows, columns].astype(np.float64)
    total, squares, bits = np.zeros(centre.shape), np.zeros(centre.shape), []
    for point in circle(plane, rows, columns, radius=settings.lbp2d_radius, samples=count):
        total += point
        squares += point * point
        bits.append(point >= centre)
    result: Array
    if settings.lbp2d_method == "var":
        result = (squares - total * total / count) / count
    elif settings.lbp2d_method == "uniform":
        changes = np.diff(bits, axis=0).sum(axis=0, dtype=np.uint8)
        result = np.where(changes <= 2, np.sum(bits, axis=0, dtype=np.uint8), count + 1)
    else:
        result = binary_code(bits)
        if settings.lbp2d_method == "ror":
            result = smallest_rotation(result, count)
    return np.where(np.isfinite(total + centre), result, np.nan)


FILTER = Filter("lbp-2D", _patterns, always_2d=True)
