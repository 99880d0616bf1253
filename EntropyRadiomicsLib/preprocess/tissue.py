"""Which voxels show tissue, and which air or padding. It works a slice at a time, so no large image is copied.

The limit between them does not count the voxels of air, as a percentile or Otsu's threshold would, so more or less of
it changes nothing. Nor does a gain or an offset.
"""

from collections.abc import Iterator

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Mask
from EntropyRadiomicsLib.core.volume import Box, Region, Volume
from EntropyRadiomicsLib.preprocess.boxes import grown, mask_on
from EntropyRadiomicsLib.preprocess.orientation import slice_axis

_SHARE = 0.25  # air ends this far along the way from the darkest part of the image to the tissue's mean,
_HIGHEST = 0.4  # and no further than this towards the level beside the region
_WINDOW = 5  # pixels a side, over which noise is averaged
_BESIDE = 10  # voxels around the region, which are mostly tissue
_LARGE = 0.1  # of the tissue's voxels
_STRAY = 0.5  # of the range: voxels that lie further below every patch are faults, and do not set the scale
_TOP = 16383


def tissue_mask(image: Volume, region: Region) -> Mask:
    """Find the finite voxels that are neither padding nor air."""
    return np.stack([inside for _, inside in tissue_slices(image, region)], slice_axis(image))


def tissue_slices(image: Volume, region: Region, *, without_region: bool = False) -> Iterator[tuple[Array, Mask]]:
    """Yield each acquired slice, and the mask of its tissue.

    What lies around the region is taken for tissue. Otherwise, plain tissue around a bright lesion would pass for air.

    Args:
        without_region: Treat the region's voxels as missing, so that they are no tissue and do not move its limit.
    """
    slices = _Slices(image, region if without_region else None)
    packed = _without_air(slices, region) if slices.darkest < slices.brightest else []
    for index, plane in enumerate(slices):
        kept = np.unpackbits(packed[index], axis=1, count=plane.shape[1]).view(bool) if packed else slices.shown(plane)
        yield plane, kept


class _Slices:
    """An image's acquired slices without their padding, on a scale from 0 to `_TOP`. They are NaN where `hidden`."""

    def __init__(self, image: Volume, hidden: Region | None) -> None:
        self.shape, self.across, self.hidden = image.array.shape, slice_axis(image), hidden
        self.planes = np.moveaxis(image.array, self.across, 0)
        self.padding: list[float] = []
        self.darkest, self.brightest = self._range()
        self.padding = [value for value in {0, self.darkest} if self._is_padded_with(value)]
        if self.padding:
            self.darkest, self.brightest = self._range()
        patch = min(map(self._darkest_patch, self))
        if self.darkest < patch - _STRAY * (self.brightest - patch) and patch < self.brightest:
            self.darkest = patch

    def __iter__(self) -> Iterator[Array]:
        parts = self.parts(self.hidden.box, self.hidden.mask) if self.hidden else {}
        for index, plane in enumerate(self.planes):
            if index in parts:
                sides, drawn = parts[index]
                plane = plane.astype(np.promote_types(plane.dtype, np.float32))
                plane[sides][drawn] = np.nan
            yield plane

    def parts(self, box: Box, mask: Mask) -> dict[int, tuple[tuple[slice, ...], Mask]]:
        """By the index of each slice that a box crosses, its rectangle there and that part of its mask."""
        sides = tuple(side for axis, side in enumerate(box) if axis != self.across)
        planes = np.moveaxis(mask, self.across, 0)
        return {index: (sides, plane) for index, plane in enumerate(planes, box[self.across].start)}

    def shown(self, plane: Array) -> Mask:
        shown = np.isfinite(plane)
        for value in self.padding:
            shown &= plane != value
        return shown

    def levels(self, plane: Array) -> tuple[Mask, Array, Array]:
        """The shown voxels, their levels, and the means of those in each window, so padding counts as an edge does."""
        from scipy.ndimage import uniform_filter

        shown = self.shown(plane)
        levels = np.subtract(plane, self.darkest, out=np.zeros(plane.shape), where=shown, dtype=np.float64)
        np.maximum(levels, 0, out=levels)
        if not shown.any():
            return shown, levels, levels
        levels *= _TOP / (self.brightest - self.darkest)
        sums, counts = (uniform_filter(part, _WINDOW, np.float64, mode="constant") for part in (levels, shown))
        return shown, levels, np.rint(np.divide(sums, counts, out=sums, where=shown))

    def _range(self) -> tuple[float, float]:
        parts = (plane[self.shown(plane)] for plane in self)
        ends = [float(end) for part in parts if part.size for end in (part.min(), part.max())]
        return min(ends, default=0), max(ends, default=0)

    def _darkest_patch(self, plane: Array) -> float:
        """The least value that 2×2 shown pixels all reach down to."""
        values = np.where(self.shown(plane), plane, self.brightest)
        rows = np.maximum(values[1:], values[:-1])
        return float(np.maximum(rows[:, 1:], rows[:, :-1]).min(initial=self.brightest))

    def _is_padded_with(self, value: float) -> bool:
        """Whether the value fills a side of the image, or a corner of its first or last slice."""
        planes, ends = self.planes, (slice(None, _WINDOW), slice(-_WINDOW, None))
        parts = [np.moveaxis(planes, axis, 0)[end] for axis in range(3) if planes.shape[axis] > 1 for end in (0, -1)]
        parts += [planes[end, rows, columns] for end in (0, -1) for rows in ends for columns in ends]
        return any((part == value).all() for part in parts)


def _without_air(slices: _Slices, region: Region) -> list[Array]:
    """Each slice's tissue as packed bits, or nothing if the dark part is a darker tissue.

    That is a large part that is too bright for air. But one that surrounds the rest is air with an offset.
    """
    least_mean, least_level = _air_limits(slices, region)
    packed, counts, sums, rims = [], np.zeros(2), np.zeros(2), []
    for plane in slices:
        shown, levels, means = slices.levels(plane)
        # The means find noisy air, and the voxels' own levels find air that is thin or touches the skin.
        tissue = shown & (means >= least_mean) & (levels >= least_level)
        dark = shown & ~tissue
        counts += [np.count_nonzero(part) for part in (dark, tissue)]
        sums += [plane[part].sum(dtype=np.float64) for part in (dark, tissue)]
        rims.append(np.append(dark[[0, -1]], dark[:, [0, -1]]).mean())
        packed.append(np.packbits(tissue, axis=1))
    if counts[0] <= _LARGE * counts[1] or np.mean(rims) > 0.5:
        return packed
    dark_mean, tissue_mean = sums / counts
    return [] if 0 < tissue_mean < 2 * dark_mean else packed


def _air_limits(slices: _Slices, region: Region) -> tuple[float, float]:
    """The lowest mean and level of tissue. The first is lowered until it agrees with the mean above it."""
    counts, beside = _survey(slices, region)
    above, sums = (np.cumsum(part[::-1])[::-1] for part in (counts, counts * np.arange(len(counts))))
    low = int(np.flatnonzero(counts)[0])
    limit = low + _HIGHEST * (beside - low)
    while (lower := low + _SHARE * (sums[int(limit)] / above[int(limit)] - low)) < limit:
        limit = lower
    return limit, min(_SHARE * sums[int(limit)] / above[int(limit)], _HIGHEST * beside)


def _survey(slices: _Slices, region: Region) -> tuple[Array, float]:
    """Count the voxels at each mean, and take the upper quartile around the region: the top, if nothing is there."""
    from scipy.ndimage import maximum_filter

    box = grown(region.box, [_BESIDE] * 3, slices.shape)
    parts = slices.parts(box, mask_on(region, box))
    counts, beside = np.zeros(_TOP + 1, np.int64), []
    for index, plane in enumerate(slices):
        shown, _, means = slices.levels(plane)
        counts += np.bincount(means[shown].astype(np.intp), minlength=len(counts))
        if index in parts:
            sides, drawn = parts[index]
            beside.append(means[sides][shown[sides] & ~maximum_filter(drawn, _WINDOW)].astype(np.uint16))
    found = np.concatenate(beside)
    return counts, float(np.percentile(found, 75) if found.size else np.flatnonzero(counts)[-1])
