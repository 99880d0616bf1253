"""The part of an image that a filter reads, and the missing voxels in it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from EntropyRadiomicsLib.core.arrays import Array, Mask
from EntropyRadiomicsLib.core.threads import thread_count
from EntropyRadiomicsLib.core.volume import Box, Volume
from EntropyRadiomicsLib.preprocess.boxes import grown, within


def around(box: Box, margins: Sequence[int], shape: Sequence[int]) -> tuple[Box, Box]:
    """The box with the margins that the image has room for, and where the box lies inside that window."""
    window = grown(box, margins, shape)
    return window, within(box, window)


def filled(window: Array) -> tuple[Array, Mask | None]:
    """The window with its mean in place of each NaN or infinity, and where those were (None if nowhere)."""
    if window.dtype.kind != "f":
        return window, None
    known = np.isfinite(window)
    if known.all():
        return window, None
    mean = window.mean(where=known, dtype=np.float64) if known.any() else 0
    return np.where(known, window, window.dtype.type(mean)), ~known


def near(missing: Mask, margins: Sequence[int]) -> Mask:
    """The voxels that have a missing one within the margins."""
    from scipy.ndimage import maximum_filter

    return maximum_filter(missing, [2 * margin + 1 for margin in margins], mode="constant")


def nan_for_infinity(window: Array, dtype: DTypeLike = np.float64) -> Array:
    """Copy the window as floats, with NaN for infinity, so that a missing voxel spoils every sum that reads it."""
    values = window.astype(dtype, order="C")
    values[np.isinf(values)] = np.nan
    return values


def run_itk(itk_filter: Any, window: Volume) -> Array:
    """Apply a SimpleITK filter, on as many threads as this case may use."""
    import SimpleITK as sitk

    itk_filter.SetNumberOfThreads(thread_count())
    return sitk.GetArrayFromImage(itk_filter.Execute(window.to_sitk()))
