"""The jackknife that takes the bias of a small region out of a statistic, by leaving out one quadrant at a time.

Quadrants (octants in 3D) meet at the centroid of the mask. What lies exactly on a dividing line belongs half to each
side, so each axis has three cells, and flipping the image changes nothing.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.arrays import Array, Floats, Mask
from EntropyRadiomicsLib.core.jit import leaf

_SIDES = np.array([[1.0, 0.0], [0.5, 0.5], [0.0, 1.0]])
_KEPT = {n: np.insert(1 - reduce(np.kron, [_SIDES] * n), 0, 1.0, axis=1) for n in (2, 3)}
_MOST_WIDENING = 2.0


class Spread(NamedTuple):
    """By region, in the shape (region, 1, 1, 1). The jackknife of the log deviation multiplies it by `widening`."""

    mean: Floats
    deviation: Floats
    widening: Floats


class Quadrants:
    """The quadrants of each region of a mask with the axes (region, slice, row, column).

    Attributes:
        kept: By cell and subset, the cell's weight. The first subset is everything; each other lacks one quadrant.
    """

    def __init__(self, mask: Mask, dimensions: int) -> None:
        self._axes = (1, 2, 3)[-dimensions:]
        columns = mask.sum(axis=1, dtype=np.int32)
        profiles = [columns.sum(axis=2), columns.sum(axis=1)]
        if dimensions == 3:
            profiles.insert(0, mask.sum(axis=(2, 3)))
        self._count = profiles[0].sum(axis=1, keepdims=True)
        self._moments = [(profile @ np.arange(profile.shape[1]))[:, None] for profile in profiles]
        self.kept = _KEPT[dimensions]

    def cells(self, shape: tuple[int, ...], side: int) -> NDArray[np.int8]:
        """For each place in an array of this shape, the cell that holds the centre of the window that starts there."""
        cells = np.zeros((shape[0], 1, 1, 1), np.int8)
        for axis, moment in zip(self._axes, self._moments, strict=True):
            beyond = np.arange(side - 1, side - 1 + 2 * shape[axis], 2) * self._count - 2 * moment
            along = [length if other in (0, axis) else 1 for other, length in enumerate(shape)]
            cells = cells * 3 + (np.sign(beyond).astype(np.int8) + 1).reshape(along)
        return cells if cells.shape == shape else cells.repeat(shape[1], axis=1)

    def spread(self, values: Floats, inside: Mask, side: int) -> Spread:
        """Measure the spread of the values inside each region, where each value stands for a window of this side."""
        moments, rows = np.zeros((3, len(values), len(self.kept))), (len(values), -1)
        _add_moments(values.reshape(rows), inside.reshape(rows), self.cells(values.shape, side).reshape(rows), moments)
        counts, sums, squares = (moment @ self.kept for moment in moments)
        means = sums / counts
        logs = np.log(np.maximum(squares / counts - means**2, 1e-300)) / 2
        widening = np.minimum(np.maximum(np.exp(jackknife(logs, counts) - logs[:, 0]), 1), _MOST_WIDENING)
        return Spread(*(column.reshape(-1, 1, 1, 1) for column in (means[:, 0], np.exp(logs[:, 0]), widening)))


@leaf
def _add_moments(values: Floats, inside: Mask, cells: Array, moments: Floats) -> None:
    """Sum 1, the value and its square, by region and cell. The sums of one cell stay in registers while it lasts."""
    for region in range(len(values)):
        cell, count, total, squares = 0, 0.0, 0.0, 0.0
        own = moments[:, region]
        for i in range(values.shape[1]):
            if inside[region, i]:
                if cells[region, i] != cell:
                    own[0, cell], own[1, cell], own[2, cell] = count, total, squares
                    cell = cells[region, i]
                    count, total, squares = own[0, cell], own[1, cell], own[2, cell]
                value = values[region, i]
                count, total, squares = count + 1, total + value, squares + value * value
        own[0, cell], own[1, cell], own[2, cell] = count, total, squares


def jackknife(values: Floats, counts: Floats) -> Floats:
    """The delete-a-group jackknife for unequal groups, from a statistic and a sample size by region and subset."""
    shifts = np.where(counts[:, 1:] > 0, values[:, :1] - values[:, 1:], 0)
    return values[:, 0] + (shifts * counts[:, 1:]).sum(axis=1) / counts[:, 0]
