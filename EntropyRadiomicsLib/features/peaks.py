"""Intensity peaks: the mean intensity in a sphere of 1 cm³, as in IBSI and as in PET's SUVpeak."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Mask
from EntropyRadiomicsLib.core.measurements import Feature, Measurements
from EntropyRadiomicsLib.core.volume import Vector, Volume
from EntropyRadiomicsLib.features.base import IBSI, IntensityFamily
from EntropyRadiomicsLib.protocol.features import FeatureSettings

RADIUS = (3000 / (4 * math.pi)) ** (1 / 3)
"""Of the sphere, in millimetres. The image needs this much around the mask, where the whole image has it."""


class Peaks(NamedTuple):
    """The sphere's mean where the region is brightest, and its highest mean at any voxel of the region (SUVpeak)."""

    local_peak: float
    global_peak: float


def intensity_peaks(image: Volume, mask: Mask) -> Peaks:
    """Measure both peaks of a mask on the image's grid. Of equally bright voxels, the highest mean counts.

    The sphere holds each voxel whose centre is in it, in the region or not, that is inside the image and finite.

    Example:
        >>> intensity_peaks(Volume(np.full((3, 3, 3), 2.0)), np.ones((3, 3, 3), bool)).global_peak
        2.0
    """
    from EntropyRadiomicsLib.features._spheres import sphere_means

    values, means = image.array[mask], sphere_means(image.array, mask, _sphere(image.spacing, mask.shape))
    return Peaks(float(means[values == values.max()].max()), float(means.max()))


@lru_cache(maxsize=64)
def _sphere(spacing: Vector, shape: tuple[int, ...]) -> Array:
    """The sphere's rows of voxels, as far as they can lie in the image: (slice, row, half the length)."""
    deep, high, wide = (min(int(RADIUS / step), side - 1) for step, side in zip(spacing, shape, strict=True))
    z, y = np.mgrid[-deep : deep + 1, -high : high + 1].reshape(2, -1)
    left = RADIUS**2 - (z * spacing[0]) ** 2 - (y * spacing[1]) ** 2
    halves = np.minimum(np.sqrt(left[left >= 0]) // spacing[2], wide)
    return np.column_stack([z[left >= 0], y[left >= 0], halves]).astype(np.int64)


def measure(image: Volume, mask: Mask, settings: FeatureSettings) -> Measurements:
    """Measure both features."""
    return Measurements(dict(zip(FAMILY.feature_names, intensity_peaks(image, mask), strict=True)))


FAMILY = IntensityFamily(
    name="localintensity",
    title="Local intensity: means in a sphere of 1 cm³, which may reach out of the region",
    label="local intensity",
    source=IBSI,
    features=(
        Feature("LocalPeak", "The mean around the region's brightest voxel", "image unit", ibsi_tag="loc_peak_loc"),
        Feature(
            "GlobalPeak", "The highest mean around any voxel of the region", "image unit", ibsi_tag="loc_peak_glob"
        ),
    ),
    measure=measure,
    reach=RADIUS,
)
