"""The length of the vector of central differences, in single precision. Edge voxels repeat beyond the image."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.filters.base import Filter, FilterInput
from EntropyRadiomicsLib.filters.window import around, nan_for_infinity, run_itk


def _gradient(given: FilterInput) -> Iterator[NDArray[np.float32]]:
    import SimpleITK as sitk

    outer, inner = around(given.box, (1, 1, 1), given.array.shape)
    gradient = sitk.GradientMagnitudeImageFilter()
    gradient.SetUseImageSpacing(given.settings.gradient_uses_spacing)
    window = nan_for_infinity(given.array[outer], np.promote_types(given.array.dtype, np.float32))
    yield run_itk(gradient, given.image.with_array(window))[inner]


FILTER = Filter("gradient", _gradient)
