"""Boxes of voxels with a border, flattened so that a neighbour is a fixed step away."""

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array

Shape = tuple[int, ...]


def flat_positions(indices: Array, shape: Shape) -> Array:
    """Turn rows of (slice, row, column), which may be negative, into distances in a flattened box."""
    return indices @ np.array([shape[1] * shape[2], shape[2], 1])


def with_border(array: Array, reach: Shape, dtype: type | None = None) -> Array:
    """Pad with zeros. This avoids the overhead of `numpy.pad`, which would show on a small lesion."""
    shape = [side + 2 * width for side, width in zip(array.shape, reach, strict=True)]
    bordered = np.zeros(shape, dtype or array.dtype)
    inside_of(bordered, reach)[...] = array
    return bordered


def inside_of(bordered: Array, reach: Shape) -> Array:
    """A view without the border."""
    return bordered[tuple(slice(width, side - width) for side, width in zip(bordered.shape, reach, strict=True))]
