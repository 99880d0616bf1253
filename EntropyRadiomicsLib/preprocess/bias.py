"""N4 bias field correction, by SimpleITK."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import SimpleITK as sitk

from EntropyRadiomicsLib.core.arrays import Array, Mask
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.preprocess.separable import interpolate
from EntropyRadiomicsLib.preprocess.tissue import tissue_mask
from EntropyRadiomicsLib.protocol.preprocess import BiasCorrectionSettings

_MOST_NEGATIVE = 0.05  # of the tissue's voxels; interpolation leaves a few
_FEWEST_VOXELS = 64
_ITK_THREADS = threading.Lock()


def bias_corrected(image: Volume, region: Region, settings: BiasCorrectionSettings) -> Volume:
    """Divide the image by its bias field, whose geometric mean over the tissue is 1.

    The field is fitted within the tissue's bounding box, so it does not depend on the air around that.
    """
    tissue = tissue_mask(image, region)
    usable = tissue & (image.array > 0)
    body = Region.from_mask("", usable)
    negative = np.count_nonzero(tissue & (image.array < 0))
    if body is None or negative > _MOST_NEGATIVE * np.count_nonzero(tissue):
        raise InputError(
            "N4 needs tissue with positive intensities, as an MRI has before it is normalised or subtracted. "
            "Give the image as it was acquired, or set preprocess.bias_correction to null"
        )
    step = max(np.multiply(body.mask.shape, image.spacing)) / settings.samples
    lines = [
        np.linspace(side.start, side.stop - 1, np.clip(round(size * spacing / step), min(size, 2), size)).round()
        for side, size, spacing in zip(body.box, body.mask.shape, image.spacing, strict=True)
    ]
    sampled = np.ix_(*(line.astype(int) for line in lines))
    field = _log_field(image.array[sampled], usable[sampled], settings)
    places = [
        np.interp(np.arange(size), line, np.arange(len(line)))
        for size, line in zip(image.array.shape, lines, strict=True)
    ]
    gains = interpolate(Volume(np.exp(-field)), places, cubic=False)
    return image.with_array(np.multiply(gains, image.array, out=gains))


def _log_field(values: Array, mask: Mask, settings: BiasCorrectionSettings) -> Array:
    """Fit the logarithm of the field. ITK takes no axis of one voxel, so a picture goes in with two."""
    inside = values[mask].astype(np.float64)
    if inside.size < _FEWEST_VOXELS or values.squeeze().ndim < 2:
        raise InputError("the image shows too little tissue for N4. Set preprocess.bias_correction to null")
    if inside.min() == inside.max():
        return np.zeros(values.shape)
    relative = np.where(mask, values / np.median(inside), 1)
    image = sitk.GetImageFromArray(relative.squeeze().astype(np.float32), isVector=False)
    with _one_itk_thread():
        n4 = sitk.N4BiasFieldCorrectionImageFilter()
        n4.SetMaximumNumberOfIterations([settings.iterations] * settings.levels)
        n4.Execute(image, sitk.GetImageFromArray(mask.squeeze().astype(np.uint8), isVector=False))
        field = sitk.GetArrayFromImage(n4.GetLogBiasFieldAsImage(image)).reshape(values.shape).astype(np.float64)
    return field - field[mask].mean()


@contextmanager
def _one_itk_thread() -> Iterator[None]:
    """N4's sums follow the number of threads, and its inner filters heed only ITK's global setting."""
    with _ITK_THREADS:
        before = sitk.ProcessObject.GetGlobalDefaultNumberOfThreads()
        sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
        try:
            yield
        finally:
            sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(before)
