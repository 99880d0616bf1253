"""Which voxels show tissue, and which air or padding.

The limit between them does not count the voxels of air, as a percentile or Otsu's threshold would, so more or less of
it changes nothing. Nor does a gain or an offset.
"""

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.arrays import Array, Mask
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.preprocess.boxes import grown, mask_on
from EntropyRadiomicsLib.preprocess.orientation import slice_axis

SHARE = 0.25
"""Air ends this far along the way from the darkest part of the image to the tissue's mean."""
_HIGHEST = 0.4  # and no further than this towards the level beside the region
_WINDOW = 5  # pixels a side, over which noise is averaged
_BESIDE = 10  # voxels around the region, which are mostly tissue
_LARGE = 0.1  # of the tissue's voxels
_BINS = 4096


def tissue_mask(image: Volume, region: Region) -> Mask:
    """Find the finite voxels that are neither padding nor air.

    What lies around the region is taken for tissue. Otherwise, plain tissue around a bright lesion would pass for air.
    """
    array, across = image.array, slice_axis(image)
    window = [1 if axis == across else _WINDOW for axis in range(3)]
    shown = _without_padding(array, across)
    if not shown.any():
        return shown
    heights = np.zeros(array.shape, np.float32)
    np.subtract(array, array[shown].min().astype(np.float64), out=heights, where=shown)
    means = _local_means(heights, shown, window)
    beside = _level_beside(means, shown, region, window)
    # The means find noisy air, and the voxels' own values find air that is thin or touches the skin.
    bright = shown & (means >= _air_limit(means[shown], beside))
    tissue = bright & (heights >= min(SHARE * heights[bright].mean(dtype=np.float64), _HIGHEST * beside))
    return shown if _is_darker_tissue(array, shown & ~tissue, tissue, across) else tissue


def _is_darker_tissue(array: Array, dark: Mask, tissue: Mask, across: int) -> bool:
    """Whether a large dark part is too bright for air. One that surrounds the tissue is air with an offset."""
    if np.count_nonzero(dark) < _LARGE * np.count_nonzero(tissue):
        return False
    slices = np.moveaxis(dark, across, 0)
    surrounds = np.concatenate([slices[:, [0, -1]].ravel(), slices[:, :, [0, -1]].ravel()]).mean() > 0.5
    return not surrounds and bool(0 < array[tissue].mean(dtype=np.float64) < 2 * array[dark].mean(dtype=np.float64))


def _without_padding(array: Array, across: int) -> Mask:
    """Leave out 0 or the lowest value, if it fills a side of the image or a corner of a slice."""
    shown = np.isfinite(array)
    if not shown.any():
        return shown
    ends = (slice(None, _WINDOW), slice(-_WINDOW, None))
    parts = [np.moveaxis(array, axis, 0)[end] for axis in range(3) if array.shape[axis] > 1 for end in (0, -1)]
    parts += [np.moveaxis(array, across, 0)[end, rows, columns] for end in (0, -1) for rows in ends for columns in ends]
    for value in {0, array[shown].min()}:
        if any((part == value).all() for part in parts):
            shown &= array != value
    return shown


def _local_means(heights: NDArray[np.float32], shown: Mask, window: list[int]) -> NDArray[np.float32]:
    """Average the shown voxels of each window, so that padding counts as the image's edge does."""
    from scipy.ndimage import uniform_filter

    sums, counts = (uniform_filter(part, window, np.float32, mode="constant") for part in (heights, shown))
    sums[sums < 1e-9 * sums.max()] = 0  # what a running sum leaves of round-off
    return np.divide(sums, counts, out=sums, where=shown)


def _level_beside(means: NDArray[np.float32], shown: Mask, region: Region, window: list[int]) -> float:
    """The upper quartile around the region, or the highest level if the region leaves nothing."""
    from scipy.ndimage import maximum_filter

    box = grown(region.box, [_BESIDE] * 3, means.shape)
    beside = means[box][shown[box] & ~maximum_filter(mask_on(region, box), window)]
    return float(np.percentile(beside, 75) if beside.size else means[shown].max())


def _air_limit(values: NDArray[np.float32], beside: float) -> float:
    """Lower the limit from its highest, until it agrees with the mean above it."""
    low, high = float(values.min()), float(values.max())
    if high - low <= 1e-4 * high:
        return -np.inf
    width = (high - low) / (_BINS - 1)
    counts = np.bincount(((values - low) / width + 0.5).astype(np.uint16))
    above, sums = (np.cumsum(part[::-1])[::-1] for part in (counts, counts * np.arange(len(counts))))
    limit = _HIGHEST * (beside - low) / width
    while (lower := SHARE * sums[int(limit)] / above[int(limit)]) < limit:
        limit = lower
    return low + limit * width
