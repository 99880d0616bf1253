"""The moving means of the `lesion` convention, and their rounding. The axes are region, slice, row and column."""

import math

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Floats, Mask
from EntropyRadiomicsLib.core.jit import leaf
from EntropyRadiomicsLib.entropy._pieces import in_pieces
from EntropyRadiomicsLib.entropy.templates import Shape, slide


def moving_means(values: Floats, window: Shape, room: Floats) -> Floats:
    """The mean of the window at each place where it fits, written into `room`: a flat array of the size of `values`."""
    if max(window) == 1:
        return values
    places = [max(0, length - side + 1) for length, side in zip(values.shape[1:], window, strict=True)]
    means = room[: len(values) * math.prod(places)].reshape(len(values), *places)

    def fill(slices: slice) -> None:
        sums = slide(values[:, slices.start : slices.stop + window[0] - 1], window, np.add)
        np.divide(sums, math.prod(window), out=means[:, slices])

    in_pieces(fill, means.shape[1], values[:, 0].size)
    return means


def rounded(means: Floats, inside: Mask, origins: Floats, factors: Floats) -> Array:
    """Round (means − origin) × factor, where each region has its own origin and factor. Outside is 0."""
    steps = np.empty(means.shape, np.int32)
    flat = means.ravel(), inside.ravel(), origins.ravel(), factors.ravel(), steps.ravel()
    in_pieces(lambda piece: _round(*flat, piece.start, piece.stop), steps.size)
    return steps


def classified(steps: Array, classes: int, width: float) -> Array:
    """The class of each step. The classes have this width and lie evenly about 0, and the outer two are open.

    A step's class is the whole part of step / width + classes / 2. Comparing with each class's first step is quicker.
    """
    near = np.ceil((np.arange(1, classes) - classes / 2) * width)[:, None] + [-1, 0, 1]
    cuts = near[np.arange(classes - 1), (near / width + classes / 2 >= np.arange(1, classes)[:, None]).argmax(axis=1)]
    symbols = np.zeros(steps.shape, np.uint8)
    for cut in cuts:
        symbols += (steps >= int(cut)).view(np.uint8)
    return symbols


@leaf
def _round(means: Floats, inside: Mask, origins: Floats, factors: Floats, steps: Array, start: int, stop: int) -> None:
    size = len(means) // len(origins)
    for region in range(start // size, (stop - 1) // size + 1):
        first, origin, factor = max(start, region * size), origins[region], factors[region]
        source, kept, target = means[first:], inside[first:], steps[first : min(stop, (region + 1) * size)]
        for i in range(len(target)):
            step = np.rint((source[i] - origin) * factor)
            target[i] = np.int32(step if kept[i] else 0.0)
