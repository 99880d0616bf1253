"""A region on an image of another grid, by nearest neighbour."""

from __future__ import annotations

import numpy as np

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.io.images.volumes import slice_at, uneven_levels
from EntropyRadiomicsLib.io.masks.matching import corners

_ROUND_OFF = 1e-6


def resampled(matrix: Floats, image: Volume, region: Region) -> Region:
    """The image's voxels whose centres are in the region. The InputError of one that leaves it continues its name."""
    from scipy import ndimage

    start, shape = np.array([side.start for side in region.box]), np.array(image.array.shape)
    _check_inside(matrix, image, region)
    ends = corners(matrix, start - 0.5, np.array(region.mask.shape) + 1)
    ends[:, 0] = slice_at(image, ends[:, 0])
    low = np.clip(np.floor(ends.min(axis=0)), 0, shape - 1).astype(int)
    high = np.clip(np.ceil(ends.max(axis=0)), 0, shape - 1).astype(int) + 1
    back, levels = np.linalg.inv(matrix), uneven_levels(image)
    mask = np.empty(high - low, np.uint8)
    for index, plane in enumerate(mask[:, None], low[0]):
        first = back[:3] @ [index if levels is None else levels[index], *low[1:], 1]
        offset = first - start + _ROUND_OFF  # round-off must not decide ties
        ndimage.affine_transform(
            region.mask.view(np.uint8), back[:3, :3], offset, output=plane, order=0, mode="grid-constant"
        )
    placed = Region.from_mask(region.name, mask.view(bool), tuple(low.tolist()))
    if placed is None:
        raise InputError("is too small to cover the centre of any voxel of the image. Draw it on this image.")
    return placed


def _check_inside(matrix: Floats, image: Volume, region: Region) -> None:
    start, shape = [side.start for side in region.box], np.array(image.array.shape)
    inside = 0
    for index, plane in enumerate(region.mask):
        rows, columns = np.nonzero(plane)
        centres = (np.column_stack([np.full(rows.size, index), rows, columns]) + start) @ matrix[:3, :3].T
        centres += matrix[:3, 3]
        centres[:, 0] = slice_at(image, centres[:, 0])
        inside += int((np.abs(centres - (shape - 1) / 2) <= shape / 2 + _ROUND_OFF).all(axis=1).sum())
    if inside < region.mask.sum():
        raise InputError(outside(image.array.shape, wholly=not inside))


def outside(shape: tuple[int, ...], *, wholly: bool) -> str:
    """What to say of a segment that leaves an image of this shape."""
    if wholly:
        return "lies wholly outside the image. Check that it was drawn on this image, and that both kept their origin."
    hint = " The image is one slice: for a DICOM series, give its folder." if shape[0] == 1 else ""
    return f"lies partly outside the image. Give the whole image, or trim the segment to it.{hint}"
