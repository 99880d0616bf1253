"""The jackknife that takes the bias of a small region out of a statistic, by leaving out one quadrant at a time.

Quadrants (octants in 3D) meet at the centroid of the mask. What lies exactly on a dividing line belongs half to each
side, so each axis has three cells, and flipping the image changes nothing.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.arrays import Floats, Mask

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
        profiles = [mask.sum(axis=tuple({1, 2, 3} - {axis})) for axis in self._axes]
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
        return cells if cells.shape == shape else np.broadcast_to(cells, shape)

    def spread(self, values: Floats, inside: Mask, side: int) -> Spread:
        """Measure the spread of the values inside each region, where each value stands for a window of this side."""
        regions, cells = len(values), len(self.kept)
        numbers = np.count_nonzero(inside, axis=(1, 2, 3)) if regions > 1 else np.count_nonzero(inside)
        labels = np.repeat(np.arange(regions) * cells, numbers) + self.cells(values.shape, side)[inside]
        chosen = values[inside]
        counts, sums, squares = (
            np.bincount(labels, weights, regions * cells).reshape(regions, cells) @ self.kept
            for weights in (None, chosen, chosen * chosen)
        )
        means = sums / counts
        logs = np.log(np.maximum(squares / counts - means**2, 1e-300)) / 2
        widening = np.minimum(np.maximum(np.exp(jackknife(logs, counts) - logs[:, 0]), 1), _MOST_WIDENING)
        return Spread(*(column.reshape(-1, 1, 1, 1) for column in (means[:, 0], np.exp(logs[:, 0]), widening)))


def jackknife(values: Floats, counts: Floats) -> Floats:
    """The delete-a-group jackknife for unequal groups, from a statistic and a sample size by region and subset."""
    shifts = np.where(counts[:, 1:] > 0, values[:, :1] - values[:, 1:], 0)
    return values[:, 0] + (shifts * counts[:, 1:]).sum(axis=1) / counts[:, 0]
