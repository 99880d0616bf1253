"""Interpolation to another grid."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np
import SimpleITK as sitk

from EntropyRadiomicsLib.core.arrays import Array, Floats, Mask
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.threads import thread_count
from EntropyRadiomicsLib.core.volume import Box, Region, Volume
from EntropyRadiomicsLib.preprocess.boxes import as_drawn, cropped, grown, mask_on
from EntropyRadiomicsLib.preprocess.separable import interpolate, positions
from EntropyRadiomicsLib.protocol.preprocess import ResampleSettings

MOST_VOXELS = 200_000_000
"""The limit on a resampled region with its margin."""

_REACH = 24  # voxels beyond which a cubic spline's weights are below round-off
_GAUSSIAN_REACH = 4  # standard deviations
_INTERPOLATORS = {
    "nearest": sitk.sitkNearestNeighbor,
    "linear": sitk.sitkLinear,
    "bspline": sitk.sitkBSpline,
    "gaussian": sitk.sitkGaussian,
    "label_gaussian": sitk.sitkLabelGaussian,
    "hamming": sitk.sitkHammingWindowedSinc,
    "cosine": sitk.sitkCosineWindowedSinc,
    "welch": sitk.sitkWelchWindowedSinc,
    "lanczos": sitk.sitkLanczosWindowedSinc,
    "blackman": sitk.sitkBlackmanWindowedSinc,
}


def new_spacing(image: Volume, region: Region, settings: ResampleSettings) -> Floats:
    """Give the spacing to resample to.

    An axis of one voxel keeps its spacing; on PyRadiomics' grid, so does one along which the region has one.
    """
    image, region = as_drawn(image, region)
    wanted = np.array([*settings.spacing, 0][2::-1], float)
    sizes = np.array(region.mask.shape if settings.grid == "corner" else image.array.shape)
    close = np.abs(wanted - image.spacing) <= settings.tolerance * wanted
    return np.where((wanted == 0) | (sizes == 1) | close, image.spacing, wanted)


def resampled(
    image: Volume,
    region: Region,
    settings: ResampleSettings,
    margins: Sequence[int],
    scaling: Callable[[Volume], Volume] | None = None,
) -> tuple[Volume, Region]:
    """The image around the region, and the region, at the new spacing.

    Args:
        margins: New voxels to keep around the region, along each axis.
        scaling: A normalisation to apply first.
    """
    spacing = new_spacing(image, region, settings)
    sigmas = _sigmas(image, spacing, settings)
    if np.allclose(image.spacing, spacing) and not sigmas.any():
        image, region = cropped(image, region, margins)
        return scaling(image) if scaling else image, region

    drawn = as_drawn(image, region)
    grid = _new_grid(*drawn, spacing, margins, settings.grid)
    mask = _mask(*drawn, grid, settings.mask_interpolator)
    moved = Region.from_mask(region.name, mask)
    if moved is None:
        raise InputError(
            f"the region's {region.mask.sum()} voxels vanish when it is resampled to {_text(spacing)} mm. "
            "Use a finer preprocess.resample.spacing, or set preprocess.resample to null"
        )
    reach = _REACH + np.ceil(_GAUSSIAN_REACH * sigmas).astype(int)
    source = image.crop(grown(_covered(image, grid), reach.tolist(), image.array.shape))
    source = scaling(source) if scaling else source
    source = _smoothed(source, sigmas) if sigmas.any() else source
    values = _interpolated_around_gaps(source, grid, settings.interpolator, mask)
    if settings.rounding == "nearest":
        values = np.rint(values)
    elif settings.rounding == "truncate" and source.array.dtype.kind == "f":
        values = values.astype(source.array.dtype)
    elif settings.rounding == "truncate":
        values = _truncated(values, image, grid, settings.interpolator)
    return Volume(values, grid.spacing, grid.origin, grid.axes, image.modality), moved


def on_grid(image: Volume, grid: Volume, *, nearest: bool = False) -> Volume:
    """The image at the voxels of another, in patient space. It is NaN, or a mask False, beyond its field of view."""
    if nearest:
        values = _interpolated(image, grid, "nearest", sitk.sitkUInt8).astype(bool)
    else:
        values = _interpolated(image, grid, "linear", outside=np.nan)
    return Volume(values, grid.spacing, grid.origin, grid.axes, image.modality)


def _sigmas(image: Volume, spacing: Floats, settings: ResampleSettings) -> Floats:
    """The Gaussian that brings the image to the common sharpness, in its own voxels along each axis.

    A voxel averages over its width, a blur whose variance is width² / 12, and variances add.
    """
    if settings.smoothing is None:
        return np.zeros(3)
    old = np.array(image.spacing)
    variances = (np.array(settings.smoothing[::-1]) * spacing) ** 2 + (spacing**2 - old**2) / 12
    return np.where(np.array(image.array.shape) > 1, np.sqrt(variances.clip(0)) / old, 0)


def _smoothed(image: Volume, sigmas: Floats) -> Volume:
    """Blur as if each NaN had its nearest finite neighbour's value, and keep it NaN."""
    from scipy.ndimage import gaussian_filter

    gaps = ~np.isfinite(image.array)
    whole = gaps_filled(image.array, gaps) if gaps.any() else image.array
    values = gaussian_filter(whole, sigmas, output=np.float64, truncate=_GAUSSIAN_REACH)
    values[gaps] = np.nan
    return image.with_array(values)


def _new_grid(image: Volume, region: Region, spacing: Floats, margins: Sequence[int], anchor: str) -> Volume:
    """The part of the new grid that holds the region and its margin."""
    old, sizes = np.array(image.spacing), np.array(image.array.shape)
    ratio = old / spacing
    starts, stops = np.array([(side.start, side.stop) for side in region.box]).T
    first_index = np.zeros(3)
    if anchor == "region":
        offset = starts - 0.5 + 0.5 / ratio
        first_index, counts = np.ceil((-0.5 - offset) * ratio + 1e-6), np.ceil((sizes - 0.5 - offset) * ratio - 1e-6)
        low, high = np.floor((starts - 1 - offset) * ratio), np.ceil((stops - offset) * ratio)
    elif anchor == "centre":
        counts = np.ceil(np.round(sizes * ratio, 6))
        offset = (sizes - 1 - (counts - 1) / ratio) / 2
        low, high = np.floor((starts - 1 - offset) * ratio), np.ceil((stops - offset) * ratio)
    else:
        counts = np.ceil(sizes * ratio)
        offset = 0.5 * (spacing - old) / old
        low, high = np.floor((starts - 0.5) * ratio), np.ceil((stops - 0.5) * ratio)
    is_thin = np.maximum(low, first_index) == np.minimum(high, counts - 1)
    room = np.maximum(margins, is_thin)
    low, high = np.maximum(low - room, first_index), np.minimum(high + room, counts - 1)
    _check_size(image, spacing, high - low + 1)
    first = offset + low / ratio
    # ITK's own arithmetic places the grid, because its round-off decides a voxel that lies midway between two.
    origin = image.with_array(np.zeros((1, 1, 1), bool)).to_sitk().TransformContinuousIndexToPhysicalPoint(first[::-1])
    empty = np.broadcast_to(np.uint8(0), (high - low + 1).astype(int).tolist())
    return Volume(empty, tuple(spacing.tolist()), origin, image.axes)


def _check_size(image: Volume, spacing: Floats, shape: Floats) -> None:
    """Refuse a grid that is too large, or one that loses an axis, since a volume would then pass for a picture."""
    change = f"resampling from {_text(np.array(image.spacing))} to {_text(spacing)} mm"
    if np.prod(shape) > MOST_VOXELS:
        raise InputError(
            f"{change} would give {np.prod(shape):,.0f} voxels, and the limit is {MOST_VOXELS:,}. Check the image's "
            "spacing, or use a coarser preprocess.resample.spacing"
        )
    if ((shape == 1) & (np.array(image.array.shape) > 1)).any():
        raise InputError(
            f"{change} would leave the image one voxel thick. Crop it less closely, or use a finer "
            "preprocess.resample.spacing"
        )


def _covered(image: Volume, grid: Volume) -> Box:
    """The box of the image's voxels that the grid lies over."""
    corners = list(itertools.product(*((0, size - 1) for size in grid.array.shape), [1]))
    indices = np.linalg.solve(image.affine, grid.affine @ np.transpose(corners))[:3]
    z, y, x = (slice(int(along.min()), int(along.max()) + 1) for along in indices)
    return z, y, x


def _mask(image: Volume, region: Region, grid: Volume, interpolator: str) -> Mask:
    box = grown(region.box, (1, 1, 1), image.array.shape)
    if interpolator == "linear":
        drawn = image.crop(box).with_array(mask_on(region, box))
        return interpolate(drawn, positions(drawn, grid), cubic=False) >= 0.5 - 1e-6
    z, y, x = (slice(0, side.stop) for side in box)  # from the image's own origin, for the same round-off
    return on_grid(image.with_array(mask_on(region, (z, y, x))), grid, nearest=True).array


def _interpolated_around_gaps(image: Volume, grid: Volume, interpolator: str, mask: Mask) -> Array:
    """Interpolate as if each NaN had its nearest finite neighbour's value, then put the NaNs outside the mask back."""
    gaps = ~np.isfinite(image.array)
    if not gaps.any():
        return _fastest(image, grid, interpolator)
    values = _fastest(image.with_array(gaps_filled(image.array, gaps)), grid, interpolator)
    values[on_grid(image.with_array(gaps), grid, nearest=True).array & ~mask] = np.nan
    return values


def _fastest(image: Volume, grid: Volume, interpolator: str) -> Floats:
    """Interpolate axis by axis where that gives ITK's values, and otherwise with ITK.

    On the image's very edge, ITK's round-off decides what is inside.
    """
    if interpolator in ("linear", "bspline") and grid.axes == image.axes:
        places = positions(image, grid)
        if not any(np.isin((-0.5, size - 0.5), at).any() for at, size in zip(places, image.array.shape, strict=True)):
            return interpolate(image, places, cubic=interpolator == "bspline")
    return _interpolated(image, grid, interpolator)


def gaps_filled(array: Array, gaps: Mask) -> Array:
    """The array with each gap given the value of the nearest voxel that is none."""
    from scipy.ndimage import distance_transform_edt

    return array[tuple(distance_transform_edt(gaps, return_distances=False, return_indices=True))]


def _truncated(values: Floats, image: Volume, grid: Volume, interpolator: str) -> Array:
    """The values cast to the image's integer type, as ITK casts them.

    Round-off decides between 99.999… and 100, and it depends on the size of the image. So where a value is that
    close to a whole number, the whole image is interpolated again.
    """
    whole = np.rint(values)
    if np.any((np.abs(values - whole) < 1e-8) & (whole != 0)):
        values = _interpolated(image, grid, interpolator)
    limits = np.iinfo(image.array.dtype)
    return np.clip(values, limits.min, limits.max).astype(image.array.dtype)


def _interpolated(
    image: Volume, grid: Volume, interpolator: str, pixel: int = sitk.sitkFloat64, outside: float = 0
) -> Array:
    resampler = sitk.ResampleImageFilter()
    resampler.SetNumberOfThreads(thread_count())
    resampler.SetSize(grid.array.shape[::-1])
    resampler.SetOutputSpacing(grid.spacing[::-1])
    resampler.SetOutputOrigin(grid.origin)
    resampler.SetOutputDirection(np.array(grid.axes[::-1]).T.ravel().tolist())
    resampler.SetOutputPixelType(pixel)
    resampler.SetDefaultPixelValue(outside)
    resampler.SetInterpolator(_INTERPOLATORS[interpolator])
    return sitk.GetArrayFromImage(resampler.Execute(image.to_sitk()))


def _text(spacing: Floats) -> str:
    return " × ".join(f"{side:.3g}" for side in spacing[::-1])
