"""The classic features of one region."""

import numpy as np

from EntropyRadiomicsLib.core.arrays import Mask
from EntropyRadiomicsLib.core.measurements import Measurements
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.features.base import IntensityFamily, ShapeFamily, flat_axis
from EntropyRadiomicsLib.features.families import chosen
from EntropyRadiomicsLib.features.fused import whole
from EntropyRadiomicsLib.features.ibsi.base import SampleFamily
from EntropyRadiomicsLib.features.intensity import levels
from EntropyRadiomicsLib.features.intensity.intensities import Intensities
from EntropyRadiomicsLib.features.intensity.sample import Context, Sample
from EntropyRadiomicsLib.protocol.features import FeatureSettings


def measure(
    image: Volume, mask: Mask, settings: FeatureSettings, context: Context | None = None
) -> tuple[Measurements, int]:
    """Measure every chosen intensity feature inside the mask, and count the occupied grey levels.

    The image needs `margin(settings)` voxels and `reach(settings)` millimetres around the mask, where the whole
    image has them.

    Example:
        >>> measure(Volume(pixels), mask, FeatureSettings(bin_count=16))[0].values["glcm_Contrast"]
    """
    context = context or Context.plain(image, mask)
    sample = Sample(image, mask, settings.limited_by(context.limits[0]), context)
    sample = sample.tight() if reach(settings) else sample
    sample = sample.slices_first() if settings.average_slices else sample
    result, occupied = whole.measure(sample)
    for family, names in chosen(settings, SampleFamily):
        result.include(family.measure(sample).only(names), f"{family.name}_")
    for family, names in chosen(settings, IntensityFamily):
        result.include(family.measure(image, mask, settings).only(names), f"{family.name}_")
    return result, occupied


def measure_shape(region_mask: Volume, settings: FeatureSettings) -> Measurements:
    """Measure the chosen features of `shape_families`."""
    result = Measurements()
    for family, names in shape_families(region_mask, settings):
        result.include(family.measure(region_mask, settings).only(names), f"{family.name}_")
    return result


def shape_families(region_mask: Volume, settings: FeatureSettings) -> list[tuple[ShapeFamily, list[str]]]:
    """List the chosen 2D families for a picture, and the 3D ones for a volume.

    With forced 2D, a lesion that lies in one slice of a volume gets both.
    """
    axis = flat_axis(region_mask, settings)
    if region_mask.is_picture:
        dimensions = [2]
    elif axis is not None and np.count_nonzero(np.moveaxis(region_mask.array, axis, 0).any(axis=(1, 2))) == 1:
        dimensions = [2, 3]
    else:
        dimensions = [3]
    return [(family, names) for family, names in chosen(settings, ShapeFamily) if family.dimensions in dimensions]


def grey_levels(image: Volume, mask: Mask, settings: FeatureSettings) -> int:
    """Count the grey levels that the region occupies."""
    ordered = Intensities(image, mask).ordered()
    return int(np.count_nonzero(levels.level_counts(ordered, levels.bin_edges(ordered, settings))))


def margin(settings: FeatureSettings) -> int:
    """Give the number of voxels around a region that its features read."""
    return max((family.margin(settings) for family, _ in chosen(settings, IntensityFamily)), default=0)


def reach(settings: FeatureSettings) -> float:
    """Give the millimetres around a region that its features read."""
    return max((family.reach for family, _ in chosen(settings, IntensityFamily)), default=0)


def reads_outline(settings: FeatureSettings) -> bool:
    """Whether a chosen family needs the image to hold `Context.outline`, and not just the mask."""
    return bool(chosen(settings, SampleFamily))
