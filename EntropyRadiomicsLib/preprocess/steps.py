"""The steps from an image and a region as read to the ones that are measured."""

from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.core.wording import counted
from EntropyRadiomicsLib.preprocess.boxes import cropped, grown
from EntropyRadiomicsLib.preprocess.intensities import Scaling, resegmented
from EntropyRadiomicsLib.preprocess.rings import layers
from EntropyRadiomicsLib.protocol.model import Protocol
from EntropyRadiomicsLib.protocol.regions import RegionSettings


class RegionTooSmallError(InputError):
    """The region is below the protocol's minimum size."""


class Prepared(NamedTuple):
    """What is measured.

    Attributes:
        region: The voxels whose intensities count, on the image's grid.
        outline: The region that has the shape and the rings, on the grid of `drawn_on`. That is the image, unless the
            image is a resized patch.
        other_patches: The name, image and region of the patch at each further size.
    """

    image: Volume
    region: Region
    outline: Region
    drawn_on: Volume
    other_patches: tuple[tuple[str, Volume, Region], ...] = ()


def placed(
    image: Volume, region: Region, protocol: Protocol, *, voxels: int = 0, millimetres: float = 0
) -> tuple[Volume, Region]:
    """Normalise, then resample or crop. Only the part of the image that later steps read is converted.

    Args:
        voxels, millimetres: The room that the caller needs around the region, beyond the rings.
    """
    if gaps := count_gaps(image, region):
        raise InputError(
            f"the image is NaN or infinite at {gaps:,} of the region's {region.mask.sum():,} voxels. "
            "Take those voxels out of the mask, or give them values in the image"
        )
    settings = protocol.preprocess
    scaling = Scaling.of(image, region, settings.normalize) if settings.normalize else None
    room = millimetres + max(protocol.regions.outer_rings, default=0)
    if settings.resample:
        from EntropyRadiomicsLib.preprocess.resampling import new_spacing, resampled

        spacing = new_spacing(image, region, settings.resample).tolist()
        margins = [max(count + voxels, settings.resample.margin) for count in layers(room, spacing)]
        return resampled(image, region, settings.resample, margins, scaling)
    unfiltered = protocol.filters.types == ("original",)
    if settings.crop_margin is not None or (unfiltered and (scaling or millimetres)):
        margins = [max(count + voxels, settings.crop_margin or 0) for count in layers(room, image.spacing)]
        image, region = cropped(image, region, margins)
    return scaling(image) if scaling else image, region


def finished(image: Volume, region: Region, protocol: Protocol) -> Prepared:
    """Check the region's size, resegment it, and make a patch of it."""
    settings, outline = protocol.preprocess, region
    _refuse_small(region, protocol.regions, " after resampling" if settings.resample else "")
    if settings.resegment:
        region = resegmented(image, region, settings.resegment)
        _refuse_small(region, protocol.regions, " after resegmentation")
        outline = region if settings.resegment.shape else outline
    if protocol.regions.patch_size:
        others = tuple((name, *_patch(image, region, size)) for name, size in protocol.regions.other_patches.items())
        return Prepared(*_patch(image, region, protocol.regions.patch_size), outline, image, others)
    return Prepared(image, region, outline, image)


def count_gaps(image: Volume, region: Region) -> int:
    """The voxels of the region that are NaN or infinite."""
    if image.array.dtype.kind != "f":
        return 0
    return int(np.count_nonzero(region.mask & ~np.isfinite(image.array[region.box])))


def gap_warnings(prepared: Prepared, protocol: Protocol) -> list[str]:
    """A warning if interpolation had to do without voxels close to the region."""
    if protocol.preprocess.resample:
        array = prepared.drawn_on.array
        if not np.isfinite(array[grown(prepared.outline.box, (4, 4, 4), array.shape)]).all():
            return ["voxels near the region are NaN or infinite; resampling used the nearest value in their place"]
    return []


def _refuse_small(region: Region, settings: RegionSettings, when: str) -> None:
    voxels = int(np.count_nonzero(region.mask))
    if voxels < settings.minimum_voxels:
        raise RegionTooSmallError(
            f"the region is too small: it has {counted(voxels, 'voxel')}{when}, and the protocol needs "
            f"{settings.minimum_voxels}. Check the mask, or lower regions.minimum_voxels (at least 2)"
        )
    if sum(side > 1 for side in region.mask.shape) < settings.minimum_dimensions:
        raise RegionTooSmallError(
            f"the region is too thin: it spans {' × '.join(map(str, region.mask.shape[::-1]))} voxels{when}, and the "
            f"protocol needs more than one along {settings.minimum_dimensions} axes. Check the mask, or lower "
            "regions.minimum_dimensions"
        )


def _patch(image: Volume, region: Region, size: int) -> tuple[Volume, Region]:
    """The bounding box, resized by linear interpolation and smoothed first where it shrinks."""
    from scipy.ndimage import gaussian_filter, zoom

    source = image.crop(region.box)
    if not np.isfinite(source.array).all():
        raise InputError(
            "the region's bounding box holds voxels that are NaN or infinite, and a patch is measured whole. "
            "Give them values in the image, or set regions.patch_size to null"
        )
    shape = [size if side > 1 else 1 for side in source.array.shape]
    steps = np.divide(source.array.shape, shape)
    smooth = gaussian_filter(source.array.astype(float), np.maximum(steps - 1, 0) / 2, mode="nearest")
    values = zoom(smooth, 1 / steps, order=1, mode="nearest", grid_mode=True)
    values = values.clip(float(source.array.min()), float(source.array.max()))  # against round-off
    x, y, z, _ = (source.affine @ [*(steps - 1) / 2, 1]).tolist()
    patch = Volume(values, tuple((steps * image.spacing).tolist()), (x, y, z), image.axes, image.modality)
    return patch, Region(
        region.name, np.ones(shape, bool), (slice(0, shape[0]), slice(0, shape[1]), slice(0, shape[2]))
    )
