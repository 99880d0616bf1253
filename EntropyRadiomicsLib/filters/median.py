"""The median of the cube around each voxel, or of the square in its slice. Edge voxels repeat beyond the image."""

from collections.abc import Iterator

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.filters.base import Filter, FilterInput
from EntropyRadiomicsLib.filters.window import around, filled, near, run_itk


def _median(given: FilterInput) -> Iterator[Array]:
    import SimpleITK as sitk

    radii = [0 if axis == given.plane_axis else given.settings.median_radius for axis in range(3)]
    outer, inner = around(given.box, radii, given.array.shape)
    window, missing = filled(given.array[outer])
    median = sitk.MedianImageFilter()
    median.SetRadius(radii[::-1])
    result = run_itk(median, given.image.with_array(window))
    if missing is not None:
        result[near(missing, radii)] = np.nan
    yield result[inner]


FILTER = Filter("median", _median, describe=lambda settings: f"median radius {settings.median_radius}")
