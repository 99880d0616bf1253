"""The intensity scale that a scanner gave an image, the size that it was saved at, and where its air ends."""

import math
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.io.images.volumes import Unplaced
from EntropyRadiomicsLib.preprocess.sorting import sorted_doubles

_SAMPLE = 8192
_FEWEST = 32
_BODY = 0.1037  # of the way from the 1st to the 99th percentile; not round, so that no whole intensity lies on it
_CUT_TO_LESION = 0.75  # of the picture's height or width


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
    values = _surroundings(image, region)
    if values.size < _FEWEST:
        return IntensityScale(math.nan, math.nan)
    low = percentile(values, 1)
    body = values[np.searchsorted(values, air_limit(values)) :]
    return IntensityScale(low, percentile(body, 50) - low)


def picture_size(image: Volume, region: Region) -> float:
    """Measure a picture in pixels, as the side of a square of its area. That is the only trace of its resolution.

    It is NaN where the file states a pixel size, and where the picture is cut to the lesion and so has its size.
    """
    sides = image.array.shape[1:]
    is_unsized = image.spacing[1:] == (1, 1) and (image.is_picture or isinstance(image, Unplaced))
    is_cut = any(extent > _CUT_TO_LESION * side for extent, side in zip(region.mask.shape[1:], sides, strict=True))
    return math.sqrt(math.prod(sides)) if is_unsized and not is_cut else math.nan


def sorted_sample(image: Volume) -> Floats:
    """Sample the image's finite voxels on a regular grid, and sort them."""
    step = _step(image)
    sample = image.array[::step, ::step, ::step]
    return sorted_doubles(sample[np.isfinite(sample)] if sample.dtype.kind == "f" else sample)


def percentile(ordered: Floats, percent: int) -> float:
    """Read a percentile off sorted values."""
    return float(ordered[ordered.size * percent // 100])


def air_limit(ordered: Floats) -> float:
    """Find the intensity at which the body starts, from sorted values."""
    low = percentile(ordered, 1)
    return low + _BODY * (percentile(ordered, 99) - low)


def _step(image: Volume) -> int:
    dimensions = max(1, sum(side > 1 for side in image.array.shape))
    return max(1, int((image.array.size / _SAMPLE) ** (1 / dimensions)))


def _surroundings(image: Volume, region: Region) -> Floats:
    """Sample the finite voxels outside the region on a regular grid, and sort them.

    The region's whole bounding box is left out where enough remains, because a lesion's signal spills past its outline.
    """
    step = _step(image)
    sample = image.array[::step, ::step, ::step]
    box = tuple(slice(-(-side.start // step), -(-side.stop // step)) for side in region.box)
    outside = np.isfinite(sample)
    corners = outside[box] & ~region.mask[tuple(slice(-side.start % step, None, step) for side in region.box)]
    outside[box] = False
    if np.count_nonzero(outside) < _FEWEST:
        outside[box] = corners
    return sorted_doubles(sample[outside])
