"""Normalisation, and resegmentation by intensity."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Floats
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.preprocess.acquisition import air_limit, sorted_sample
from EntropyRadiomicsLib.preprocess.boxes import corner
from EntropyRadiomicsLib.preprocess.tissue import tissue_slices
from EntropyRadiomicsLib.protocol.preprocess import NormalizeSettings, ResegmentSettings

_LEAST_OTHER = 0.1  # of the region's voxels; the corners of a round lesion's bounding box are more


class Referenced(NormalizeSettings):
    """A normalisation with the statistics of one case's reference segment, which serve all its regions and slices."""

    offset: float
    unit: float

    @classmethod
    def of(cls, image: Volume, reference: Region, settings: NormalizeSettings) -> Referenced:
        if not np.isfinite(image.array[reference.box][reference.mask]).any():
            raise InputError(f"the image has no values in the reference segment '{reference.name}'")
        scaling = Scaling.of(image, reference, settings)
        return cls(**settings.model_dump(), offset=scaling.offset, unit=scaling.unit)


@dataclass(frozen=True)
class Scaling:
    """A normalisation with its statistics, so that it can be applied to just the part of an image that is needed."""

    offset: float
    unit: float
    settings: NormalizeSettings

    @classmethod
    def of(cls, image: Volume, region: Region, settings: NormalizeSettings) -> Scaling:
        """Take the statistics from the finite voxels. The standard deviation divides by n − 1, as SimpleITK's does."""
        if isinstance(settings, Referenced):
            return cls(settings.offset, settings.unit, settings)
        counts, sums, squares, lows, highs = _statistics_over(image, region, settings.over)
        mean, subject = sums.sum() / counts.sum(), settings.over.removeprefix("other_")
        if settings.method == "mean":
            if mean <= 0:
                raise InputError(f"the {subject}'s mean is {mean:g}, so it cannot be the unit. Use `zscore`")
            return cls(0, mean, settings)
        if lows.min() == highs.max():
            raise InputError(
                f"the {subject} cannot be normalised, because all its voxels are {lows.min():g}. "
                "Check the file, or set preprocess.normalize to null"
            )
        if settings.method == "range":
            return cls(lows.min(), highs.max() - lows.min(), settings)
        spread = squares.sum() + (counts * (sums / counts - mean) ** 2).sum()
        return cls(mean, math.sqrt(spread / (counts.sum() - 1)), settings)

    def __call__(self, image: Volume) -> Volume:
        values = np.subtract(image.array, self.offset, dtype=np.float64, order="C")
        values /= self.unit
        if self.settings.clip is not None:
            np.clip(values, -self.settings.clip, self.settings.clip, out=values, where=np.isfinite(values))
        values *= self.settings.scale
        return image.with_array(values)


def finite_slices(array: Array) -> Iterator[Array]:
    """Yield the finite voxels a slice at a time, so that a large image is never copied whole."""
    for plane in array:
        yield plane[np.isfinite(plane)] if plane.dtype.kind == "f" else plane


def _statistics_over(image: Volume, region: Region, over: str) -> Floats:
    """The five rows of `_statistics`.

    The region joins the other tissue where that is too little, as in a picture that is cut out along the lesion. The
    whole image stands in where no tissue varies, as in a phantom.
    """
    found = np.reshape(list(_statistics(_voxels(image, region, over))), (-1, 5)).T
    counts, *_, lows, highs = found
    varies = counts.size and lows.min() < highs.max()
    if over == "other_tissue" and not (varies and counts.sum() >= _LEAST_OTHER * np.count_nonzero(region.mask)):
        return _statistics_over(image, region, "tissue")
    if over == "tissue" and not varies:
        return _statistics_over(image, region, "image")
    return found


def _voxels(image: Volume, region: Region, over: str) -> Iterator[Array]:
    """The finite voxels that give the statistics, in parts."""
    if over in ("region", "segment"):
        return finite_slices(image.array[region.box][region.mask][None])
    if over in ("tissue", "other_tissue"):
        slices = tissue_slices(image, region, without_region=over == "other_tissue")
        return (plane[inside] for plane, inside in slices)
    if over == "body" and (least := _body_start(image)) is not None:
        return (plane[plane >= np.float64(least)] for plane in finite_slices(image.array))
    return finite_slices(image.array)


def _body_start(image: Volume) -> float | None:
    """The intensity at which air ends, or None if the image shows no body that varies."""
    sample = sorted_sample(image)
    if not sample.size:
        return None
    limit = air_limit(sample)
    return limit if sample[np.searchsorted(sample, limit)] < sample[-1] else None


def _statistics(parts: Iterator[Array]) -> Iterator[tuple[float, ...]]:
    """Yield the count, sum, squared deviations, least and greatest of each part."""
    for part in parts:
        values = part.ravel().astype(np.float64)
        if values.size:
            yield values.size, values.sum(), values.var() * values.size, values.min(), values.max()


def resegmented(image: Volume, region: Region, settings: ResegmentSettings) -> Region:
    """The part of the region whose intensities lie within the limits, ends included."""
    values = image.array[region.box]
    mask = region.mask.copy()
    for mode, limits in (("absolute", settings.absolute), ("relative", settings.relative), ("sigma", settings.sigma)):
        if limits is None:
            continue
        inside = values[mask]
        # In the image's own precision, so that a voxel that is stored as a limit is kept.
        offset, unit = (
            (inside.mean(), inside.std()) if mode == "sigma" else (0, inside.max() if mode == "relative" else 1)
        )
        low, high = (None if limit is None else offset + unit * limit for limit in limits)
        if low is not None:
            mask &= values >= low
        if high is not None:
            mask &= values <= high
        if not mask.any():
            raise InputError(
                f"resegmentation leaves no voxel: the region's intensities run from {inside.min():g} to "
                f"{inside.max():g}. Check the image's units, or widen preprocess.resegment.{mode}"
            )
    kept = Region.from_mask(region.name, mask, corner(region.box))
    assert kept is not None
    return kept
