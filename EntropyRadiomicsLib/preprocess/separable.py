"""Linear and cubic interpolation between parallel grids, one axis at a time.

It gives ITK's values to round-off, from 12 products a voxel where ITK's cubic spline takes 64.
"""

import numpy as np

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.core.volume import Volume


def positions(image: Volume, grid: Volume) -> list[Floats]:
    """Along each axis, the image's continuous index at each of the grid's voxels."""
    firsts = np.linalg.solve(image.affine, [*grid.origin, 1])
    found = []
    for axis, count in enumerate(grid.array.shape):
        places = firsts[axis] + np.arange(count) * grid.spacing[axis] / image.spacing[axis]
        halves = np.rint(2 * places) / 2
        found.append(np.where(np.abs(places - halves) < 1e-10, halves, places))
    return found


def interpolate(image: Volume, places: list[Floats], *, cubic: bool) -> Floats:
    """The values at those positions, which are 0 beyond the image."""
    values = image.array
    for axis in sorted(range(3), key=lambda axis: len(places[axis]) / image.array.shape[axis]):  # shrink first
        at, size = places[axis], values.shape[axis]
        if np.array_equal(at, np.rint(at)):
            values = values.take(at.astype(int), axis, mode="clip")
        else:
            values = (_cubic if cubic else _linear)(values.astype(np.float64, copy=False), at, axis)
        values.swapaxes(0, axis)[(at < -0.5) | (at >= size - 0.5)] = 0
    return values.astype(np.float64, copy=False)


def _linear(values: Floats, at: Floats, axis: int) -> Floats:
    below = np.floor(at).astype(int)
    low, result = (values.take(index, axis, mode="clip") for index in (below, below + 1))
    result -= low
    result *= _along(at - below, axis)
    result += low
    return result


def _cubic(values: Floats, at: Floats, axis: int) -> Floats:
    """A cubic B-spline through the values, which are mirrored about the first and the last."""
    from scipy.ndimage import spline_filter1d

    coefficients = spline_filter1d(values, 3, axis, mode="mirror")
    below = np.floor(at).astype(int)
    t, u = at - below, 1 - (at - below)
    last = values.shape[axis] - 1
    result: Floats = np.zeros(())
    for step, weight in enumerate((u**3 / 6, 2 / 3 - t**2 * (1 - t / 2), 2 / 3 - u**2 * (1 - u / 2), t**3 / 6), -1):
        term = coefficients.take(np.abs((below + step + last) % max(2 * last, 1) - last), axis)
        term *= _along(weight, axis)
        result = np.add(term, result, out=term)
    return result


def _along(weights: Floats, axis: int) -> Floats:
    return weights.reshape([-1 if other == axis else 1 for other in range(3)])
