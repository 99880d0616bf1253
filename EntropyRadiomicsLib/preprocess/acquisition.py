"""The intensity scale that a scanner gave an image, read away from the lesion."""

import math
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.core.volume import Region, Volume

_SAMPLE = 8192
_FEWEST = 32
_BODY = 0.1  # of the way from the darkest to the brightest percentile, where air ends


class IntensityScale(NamedTuple):
    """A gain multiplies both, and an offset adds to `offset` alone.

    Attributes:
        offset: The first percentile, which is the level of air where the image has any.
        scale: How far above it the body's median lies.
    """

    offset: float
    scale: float


def intensity_scale(image: Volume, region: Region) -> IntensityScale:
    """Measure the scale outside the region. It is NaN where the region leaves too little of the image."""
    values = surroundings(image, region)
    if values.size < _FEWEST:
        return IntensityScale(math.nan, math.nan)
    low, high = values[values.size // 100], values[-1 - values.size // 100]
    body = values[np.searchsorted(values, low + _BODY * (high - low)) :]
    return IntensityScale(float(low), float(body[body.size // 2] - low))


def surroundings(image: Volume, region: Region) -> Floats:
    """Sample the finite voxels outside the region on a regular grid, and sort them.

    The region's whole bounding box is left out where enough remains, because a lesion's signal spills past its outline.
    """
    shape = image.array.shape
    step = max(1, int((image.array.size / _SAMPLE) ** (1 / max(1, sum(side > 1 for side in shape)))))
    sample = image.array[::step, ::step, ::step]
    box = tuple(slice(-(-side.start // step), -(-side.stop // step)) for side in region.box)
    outside = np.isfinite(sample)
    corners = outside[box] & ~region.mask[tuple(slice(-side.start % step, None, step) for side in region.box)]
    outside[box] = False
    if np.count_nonzero(outside) < _FEWEST:
        outside[box] = corners
    return np.sort(sample[outside].astype(np.float64))
