"""Putting a mask on an image's grid."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.io.addresses import check_mask_numbers
from EntropyRadiomicsLib.io.images.volumes import (
    TOLERANCE,
    Scan,
    Stack,
    Unplaced,
    stored_levels,
    stored_slices,
    uneven_levels,
)
from EntropyRadiomicsLib.io.limits import size_text
from EntropyRadiomicsLib.io.masks.matching import (
    SAME,
    corners,
    index_matrix,
    lies_within,
    matrix_by_forms,
    matrix_by_stored_slices,
    reoriented,
    snapped,
)
from EntropyRadiomicsLib.io.masks.resampling import outside, resampled
from EntropyRadiomicsLib.io.masks.segments import Target

Placement = Callable[[Region], Region]
"""Takes a region from its mask's grid to the image's. Its InputError continues the region's name."""

ALIGN_ADVICE = "If it does belong to this image, set `regions: {align_masks: true}` in the protocol to resample it."
_LEAST_ROTATION = 0.05  # degrees


def placement_of(grid: Volume, target: Target, name: str) -> Placement:
    """How the regions of the mask `name` get onto the image. InputError if the grids differ, unless it may align."""
    image, shape = target.image, grid.array.shape[:3]
    if isinstance(grid, Stack) and isinstance(image, Stack):
        return partial(exactly, _by_numbers(grid, image, name, target.warnings), image)
    if isinstance(grid, Stack) or isinstance(image, Stack):
        _check_stack(grid, target, name)
    if isinstance(grid, Unplaced) or isinstance(image, Unplaced):
        if isinstance(image, Scan) and image.missing and shape[0] == len(image.array) - len(image.missing):
            _check_size(shape, (shape[0], *image.array.shape[1:]), name)
            return partial(_on_stored_slices, SAME, image)
        return partial(exactly, _without_geometry(grid, image, name), image)
    if isinstance(grid, Scan) and (grid.missing or grid.levels is not None):
        return partial(exactly, _same_series(grid, image, name), image)
    if isinstance(image, Scan) and (exact := matrix_by_stored_slices(grid, image)) is not None:
        target.warnings.append(
            "the mask's header does not follow the tilted, uneven or missing slices, as is usual with viewers and "
            "converters, so it is matched to them voxel for voxel"
        )
        return partial(_on_stored_slices, exact, image)
    matrix = matrix_by_forms(grid, target, name)
    if uneven_levels(image) is None and (exact := snapped(matrix, shape)) is not None:
        return partial(exactly, exact, image)
    if target.align:
        return partial(resampled, matrix, image)
    refusal = _another_grid(grid, image, matrix)
    if uneven_levels(image) is None:
        raise InputError(f"{name} {refusal}")
    return partial(_where_slices_coincide, matrix, image, refusal)


def within(region: Region, shape: tuple[int, ...]) -> Region:
    """The region, unless it leaves an image of this shape."""
    sides = list(zip(region.box, shape, strict=True))
    if any(side.start < 0 or side.stop > size for side, size in sides):
        inside = tuple(slice(max(-side.start, 0), max(size - side.start, 0)) for side, size in sides)
        raise InputError(outside(shape, wholly=not region.mask[inside].any()))
    return region


def exactly(matrix: Floats, image: Volume, region: Region) -> Region:
    """The placement for a matrix from `snapped`."""
    return within(reoriented(region, matrix), image.array.shape)


def _on_stored_slices(matrix: Floats, image: Scan, region: Region) -> Region:
    """For a mask that has no slices where the series has none."""
    stored = stored_slices(image)
    region = within(reoriented(region, matrix), (stored.size, *image.array.shape[1:]))
    slices = stored[region.box[0]]
    mask = np.zeros((slices[-1] - slices[0] + 1, *region.mask.shape[1:]), bool)
    mask[slices - slices[0]] = region.mask
    return Region(region.name, mask, (slice(int(slices[0]), int(slices[-1]) + 1), *region.box[1:]))


def _where_slices_coincide(matrix: Floats, image: Volume, refusal: str, region: Region) -> Region:
    """No even grid equals an uneven one. It is enough that the mask has a voxel at each of the region's own."""
    placed, levels = resampled(matrix, image, region), uneven_levels(image)
    assert levels is not None
    back = np.linalg.inv(matrix)
    top, left, size = placed.box[1].start, placed.box[2].start, (1, *placed.mask.shape[1:])
    voxels = np.concatenate([corners(back, (level, top, left), size) for level in levels[placed.box[0]]])
    has_same_pixels = np.allclose(np.abs(back[:3, 1:3]).sum(axis=0), 1, atol=0.01)
    if not has_same_pixels or np.abs(voxels - np.round(voxels)).max() > TOLERANCE:
        raise InputError(refusal)
    return placed


def _by_numbers(grid: Stack, image: Stack, name: str, warnings: list[str]) -> Floats:
    """Numbered masks lie on the pictures of the same numbers. They may be of the lesion's slices alone."""
    check_mask_numbers(name, grid.numbers, image.numbers)
    _check_size(grid.array.shape[:3], (len(grid.array), *image.array.shape[1:]), name)
    if grid.numbers != image.numbers:
        is_drawn = [bool(plane.any()) for plane in grid.array]
        is_cut = is_drawn[0] or (is_drawn[-1] and grid.numbers[-1] < image.numbers[-1])
        if is_cut and not all(is_drawn):
            raise InputError(
                f"{name} has black pictures for some slices, but none for the slice next to the lesion's end, so a "
                "part of the lesion may be lost. Add the missing pictures."
            )
        warnings.append("only some slices have a mask's picture, and the others are taken to show no lesion")
    matrix = SAME.copy()
    matrix[0, 3] = grid.numbers[0] - image.numbers[0]
    return matrix


def _check_stack(grid: Volume, target: Target, name: str) -> None:
    """Against anything but numbered pictures, only the order of slices can tell."""
    image = target.image
    if not image.is_picture:
        if isinstance(grid, Scan) or isinstance(image, Scan):
            raise InputError(
                f"{name} cannot be matched to its image: nothing shows at which end of a DICOM series numbered "
                "pictures start. Give image and mask both as pictures, or the mask as a volume with positions."
            )
        target.warnings.append(
            "only one of image and mask is numbered pictures. They are matched to the other's slices in the order "
            "that its file stores, so check where the mask lies"
        )


def _without_geometry(grid: Volume, image: Volume, name: str) -> Floats:
    shape = grid.array.shape[:3]
    if not isinstance(grid, Unplaced):
        # Viewers put a picture at the origin, and may save its mask cropped or turned.
        exact = snapped(index_matrix(grid, image), shape)
        if exact is not None and lies_within(exact, shape, image):
            return exact
    _check_size(shape, image.array.shape, name)
    return SAME


def _check_size(shape: tuple[int, ...], wanted: tuple[int, ...], name: str) -> None:
    if shape != wanted:
        raise InputError(
            f"{name} has {size_text(shape[::-1])} voxels and the image {size_text(wanted[::-1])}, and one of them "
            "has no position in the patient to align them by. Save the mask at the size of its image."
        )


def _same_series(grid: Scan, image: Volume, name: str) -> Floats:
    """A mask that is a series of uneven or missing slices fits only an image that has those very slices."""
    if isinstance(image, Scan) and (grid.array.shape[:3], grid.missing) == (image.array.shape, image.missing):
        drift = np.abs(stored_levels(grid) - stored_levels(image)).max()
        exact = snapped(index_matrix(grid, image), image.array.shape)
        if exact is not None and (exact == SAME).all() and drift <= TOLERANCE:
            return SAME
    raise InputError(f"{name} has missing or unevenly spaced slices, other than the image's. Export it again, whole.")


def _another_grid(grid: Volume, image: Volume, matrix: Floats) -> str:
    ends = corners(matrix, (0, 0, 0), grid.array.shape[:3])
    if (ends.max(axis=0) < -0.5).any() or (ends.min(axis=0) > np.array(image.array.shape) - 0.5).any():
        return outside(image.array.shape, wholly=True)
    nearest = np.abs(np.array(grid.axes) @ np.transpose(image.axes)).max(axis=1)
    angle = math.degrees(math.acos(min(nearest.min(), 1)))
    turned = f", and its directions are rotated or tilted by {angle:.2g}°" if angle > _LEAST_ROTATION else ""
    return f"is on another grid ({_describe(grid)}) than the image ({_describe(image)}){turned}. {ALIGN_ADVICE}"


def _describe(volume: Volume) -> str:
    spacing = "×".join(f"{step:.4g}" for step in volume.spacing[::-1])
    origin = ", ".join(f"{position:.5g}" for position in volume.origin)
    uneven = "" if uneven_levels(volume) is None else ", in uneven slices"
    return f"{size_text(volume.array.shape[2::-1])} voxels of {spacing} mm from {origin}{uneven}"
