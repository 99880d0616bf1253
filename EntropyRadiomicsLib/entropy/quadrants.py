"""The jackknife that takes the bias of a small region out of a statistic, by leaving out one quadrant at a time.

Quadrants (octants in 3D) meet at the centroid of the mask. What lies exactly on a dividing line belongs half to each
side, so each axis has three cells, and flipping the image changes nothing.
"""

from __future__ import annotations

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.entropy.templates import Floats, Mask

_SIDES = np.array([[1.0, 0.0], [0.5, 0.5], [0.0, 1.0]])
_MOST_WIDENING = 2.0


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
        self.kept = np.insert(1 - reduce(np.kron, [_SIDES] * dimensions), 0, 1.0, axis=1)

    def cells(self, shape: tuple[int, ...], side: int) -> NDArray[np.int8]:
        """For each place in an array of this shape, the cell that holds the centre of the window that starts there."""
        cells = np.zeros(shape, np.int8)
        for axis, moment in zip(self._axes, self._moments, strict=True):
            beyond = (2 * np.arange(shape[axis]) + side - 1) * self._count - 2 * moment
            cells *= 3
            cells += np.expand_dims(np.sign(beyond).astype(np.int8) + 1, tuple({1, 2, 3} - {axis}))
        return cells

    def spread(self, values: Floats, inside: Mask, side: int) -> tuple[Floats, Floats]:
        """By region: the mean of the values inside, and their standard deviation, jackknifed on the log scale."""
        regions, cells = len(values), len(self.kept)
        numbers = inside.sum(axis=(1, 2, 3))
        labels = np.repeat(np.arange(regions) * cells, numbers) + self.cells(values.shape, side)[inside]
        chosen = values[inside]
        counts, sums, squares = (
            np.bincount(labels, weights, regions * cells).reshape(regions, cells) @ self.kept
            for weights in (None, chosen, chosen * chosen)
        )
        means = sums / counts
        logs = np.log(np.maximum(squares / counts - means**2, np.finfo(float).tiny)) / 2
        return means[:, 0], np.exp(np.clip(jackknife(logs, counts), logs[:, 0], logs[:, 0] + np.log(_MOST_WIDENING)))


def jackknife(values: Floats, counts: Floats) -> Floats:
    """The delete-a-group jackknife for unequal groups, from a statistic and a sample size by region and subset."""
    shifts = np.where(counts[:, 1:] > 0, values[:, :1] - values[:, 1:], 0)
    return values[:, 0] + (shifts * counts[:, 1:]).sum(axis=1) / counts[:, 0]
