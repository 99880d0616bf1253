"""SIFT descriptors of a region: the mean and SD of each of their 128 elements.

A small or smooth lesion has no keypoints, so a descriptor is taken at every pixel of the region, in its slice, at one
scale, and turned to the dominant direction of the gradient there. A volume's slices are pooled.
"""

import math

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.arrays import Array, Floats, Mask
from EntropyRadiomicsLib.core.measurements import Feature, Measurements
from EntropyRadiomicsLib.core.threads import thread_map
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.features.base import IntensityFamily, plane_axis
from EntropyRadiomicsLib.filters.window import nan_for_infinity
from EntropyRadiomicsLib.protocol.features import FeatureSettings

_CAMERA_BLUR = 0.5
"""The blur that SIFT takes every image to have already, in pixels."""

_BATCH = 256
_SUMMARIES = {"Mean": "Mean", "SD": "Standard deviation"}
_FEATURES = tuple(
    Feature(
        f"{summary}{element + 1:03}",
        f"{words} over the region of the weight of gradients {45 * (element % 8)}° from the dominant direction, "
        f"in row {element // 32 + 1} and column {element // 8 % 4 + 1} of the 4×4 cells",
    )
    for summary, words in _SUMMARIES.items()
    for element in range(128)
)


def _margin(settings: FeatureSettings) -> int:
    """Count the pixels around a region that descriptors read: the turned cells' corner, a difference and the blur."""
    return math.ceil(7.5 * math.sqrt(2) * settings.sift_scale) + 1 + math.ceil(4 * settings.sift_scale)


def measure(image: Volume, mask: Mask, settings: FeatureSettings) -> Measurements:
    """Measure every feature. A region of more than `sift_points` voxels is sampled, one at random in each equal run."""
    axis, scale, points = plane_axis(image, settings), settings.sift_scale, settings.sift_points
    slices, places = np.moveaxis(image.array, axis, 0), np.argwhere(np.moveaxis(mask, axis, 0))
    voxels = len(places)
    if voxels > points:
        edges = np.arange(points + 1) * voxels // points
        places = places[np.random.default_rng(0).integers(edges[:-1], edges[1:])]
    groups = np.split(places, np.flatnonzero(np.diff(places[:, 0])) + 1)
    found = np.concatenate(thread_map(lambda group: descriptors(slices[group[0, 0]], group[:, 1:], scale), groups))

    names = FAMILY.feature_names
    spoiled, found = np.isnan(found).any(), found[found.any(axis=1)]
    if spoiled or not len(found):
        reason = "a pixel near the region is missing" if spoiled else "the image is flat in and around the region"
        return Measurements.missing(names, reason)
    result = Measurements(dict(zip(names, [*found.mean(axis=0).tolist(), *found.std(axis=0).tolist()], strict=True)))
    if len(found) == 1:
        result.include(Measurements.missing(names[128:], "one descriptor has no spread"))
    if voxels > points:
        result.estimates = dict.fromkeys(names, f"from a seeded sample of {points:,} of {voxels:,} voxels")
    return result


def descriptors(plane: Array, places: NDArray[np.intp], scale: float) -> Floats:
    """The unit descriptor at each (row, column): zero where the slice is flat, NaN where it reads a missing pixel."""
    from EntropyRadiomicsLib.features.sift._descriptor import describe, dominant_direction

    gradient = gradients(plane, scale)
    places = np.ascontiguousarray(places, np.int64)

    def of_batch(first: int) -> Floats:
        batch = places[first : first + _BATCH]
        return describe(*gradient, batch, dominant_direction(*gradient, batch, scale), scale)

    return np.concatenate(thread_map(of_batch, range(0, len(places), _BATCH)))


def gradients(plane: Array, scale: float) -> tuple[Floats, Floats]:
    """The size and direction of the blurred slice's gradient, in turns from the x axis towards the y axis.

    The slice's outermost pixels have none, and nor has any whose differences are round-off.
    """
    from scipy.ndimage import gaussian_filter

    values = nan_for_infinity(plane)
    blurred = gaussian_filter(values, math.sqrt(scale**2 - _CAMERA_BLUR**2), mode="mirror")
    down, right = np.zeros(values.shape), np.zeros(values.shape)
    down[1:-1, 1:-1] = blurred[2:, 1:-1] - blurred[:-2, 1:-1]
    right[1:-1, 1:-1] = blurred[1:-1, 2:] - blurred[1:-1, :-2]
    size = np.sqrt(down**2 + right**2)
    size[size <= 1e-13 * np.abs(blurred)] = 0
    return size, np.nan_to_num(np.arctan2(down, right) / (2 * np.pi))


FAMILY = IntensityFamily(
    name="sift",
    title="SIFT descriptors",
    label="SIFT",
    source="Lowe, Int J Comput Vis 2004",
    features=_FEATURES,
    measure=measure,
    margin=_margin,
)
