"""Boxes of voxels around a region."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from EntropyRadiomicsLib.core.arrays import Mask
from EntropyRadiomicsLib.core.volume import Box, Region, Volume


@dataclass(frozen=True, eq=False)
class CarriedRegion(Region):
    """A region from a mask on another grid, which remembers that grid and its own voxels there."""

    frame: Volume
    drawn: Region


def as_drawn(image: Volume, region: Region) -> tuple[Volume, Region]:
    """The grid that the region was drawn on, and the region there."""
    return (region.frame, region.drawn) if isinstance(region, CarriedRegion) else (image, region)


def grown(box: Box, margins: Sequence[int], shape: Sequence[int]) -> Box:
    """The box with a margin along each axis, as far as the image goes."""
    z, y, x = (
        slice(max(side.start - margin, 0), min(side.stop + margin, size))
        for side, margin, size in zip(box, margins, shape, strict=True)
    )
    return z, y, x


def union(boxes: Sequence[Box]) -> Box:
    z, y, x = (slice(min(s.start for s in sides), max(s.stop for s in sides)) for sides in zip(*boxes, strict=True))
    return z, y, x


def within(box: Box, outer: Box) -> Box:
    """Where a box lies in the crop of a larger one."""
    z, y, x = (slice(side.start - at.start, side.stop - at.start) for side, at in zip(box, outer, strict=True))
    return z, y, x


def corner(box: Box) -> tuple[int, ...]:
    return tuple(side.start for side in box)


def mask_on(region: Region, box: Box) -> Mask:
    """The region's mask on a box that holds it. Not to be written to."""
    if box == region.box:
        return region.mask
    mask = np.zeros([side.stop - side.start for side in box], bool)
    mask[within(region.box, box)] = region.mask
    return mask


def cropped(image: Volume, region: Region, margins: Sequence[int]) -> tuple[Volume, Region]:
    """A view of the image around the region, and the region on that view.

    It is one voxel thick only where the image is, or a lesion in one slice of a volume would pass for a picture.
    """
    margins = [max(margin, int(side == 1)) for margin, side in zip(margins, region.mask.shape, strict=True)]
    box = grown(region.box, margins, image.array.shape)
    return image.crop(box), Region(region.name, region.mask, within(region.box, box))
