"""Putting a mask on an image's grid."""

from __future__ import annotations

import itertools

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.io.images.raster import Unplaced
from EntropyRadiomicsLib.io.limits import size_text

Matrix = NDArray[np.float64]

TOLERANCE = 0.25
"""How far, in voxels, a grid may be off anywhere through round-off. Below a half, the nearest voxel is the same."""
ALIGN_ADVICE = "If it does belong to this image, set `regions: {align_masks: true}` in the protocol to resample it."
_SAME = np.eye(4)


class Placement:
    """How the voxels of a mask's grid map to those of an image. InputError if they do not, unless `align` is set."""

    def __init__(self, grid: Volume, image: Volume, name: str, *, align: bool) -> None:
        self.shape, shape = image.array.shape, grid.array.shape[:3]
        if isinstance(grid, Unplaced) or isinstance(image, Unplaced):
            self.matrix, self.is_exact = _without_geometry(grid, image, name), True
            return
        if (grid.spacing, grid.origin, grid.axes) == (image.spacing, image.origin, image.axes):
            self.matrix, self.is_exact = _SAME, True
            return
        matrix = _index_matrix(grid, image)
        snapped = _snapped(matrix, shape)
        self.matrix, self.is_exact = (matrix, False) if snapped is None else (snapped, True)
        if snapped is None and not align:
            corners = _corners(matrix, (0, 0, 0), shape)
            if (corners.max(axis=0) < -0.5).any() or (corners.min(axis=0) > np.array(self.shape) - 0.5).any():
                raise InputError(f"{name} {outside(self.shape, wholly=True)}")
            raise InputError(
                f"{name} is on another grid ({_describe(grid)}) than the image ({_describe(image)}). {ALIGN_ADVICE}"
            )

    def place(self, region: Region) -> Region:
        """The region on the image's grid. The InputError of one that leaves the image continues its name."""
        if not self.is_exact:
            return self._resampled(region)
        placed = region if self.matrix is _SAME else _reoriented(region, self.matrix)
        if any(side.start < 0 or side.stop > size for side, size in zip(placed.box, self.shape, strict=True)):
            inside = tuple(
                slice(max(-side.start, 0), max(size - side.start, 0))
                for side, size in zip(placed.box, self.shape, strict=True)
            )
            raise InputError(outside(self.shape, wholly=not placed.mask[inside].any()))
        return placed

    def _resampled(self, region: Region) -> Region:
        from scipy import ndimage

        start, shape = np.array([side.start for side in region.box]), np.array(self.shape)
        inside = 0
        for index, plane in enumerate(region.mask):
            rows, columns = np.nonzero(plane)
            voxels = np.column_stack([np.full(rows.size, index), rows, columns]) + start
            centres = voxels @ self.matrix[:3, :3].T + self.matrix[:3, 3]
            inside += int(((centres >= -0.5 - 1e-6) & (centres <= shape - 0.5 + 1e-6)).all(axis=1).sum())
        if inside < region.mask.sum():
            raise InputError(outside(self.shape, wholly=not inside))
        corners = _corners(self.matrix, start - 0.5, np.array(region.mask.shape) + 1)
        low = np.clip(np.floor(corners.min(axis=0)), 0, shape - 1).astype(int)
        high = np.clip(np.ceil(corners.max(axis=0)), 0, shape - 1).astype(int) + 1
        back = np.linalg.inv(self.matrix)
        offset = back[:3, :3] @ low + back[:3, 3] - start + 1e-6  # round-off must not decide ties
        mask = ndimage.affine_transform(
            region.mask.view(np.uint8), back[:3, :3], offset, tuple(high - low), order=0, mode="grid-constant"
        )
        placed = Region.from_mask(region.name, mask.view(bool), tuple(low.tolist()))
        if placed is None:
            raise InputError("is too small to cover the centre of any voxel of the image. Draw it on this image.")
        return placed


def outside(shape: tuple[int, ...], *, wholly: bool) -> str:
    if wholly:
        return "lies wholly outside the image. Check that it was drawn on this image, and that both kept their origin."
    hint = " The image is one slice: for a DICOM series, give its folder." if shape[0] == 1 else ""
    return f"lies partly outside the image. Give the whole image, or trim the segment to it.{hint}"


def _without_geometry(grid: Volume, image: Volume, name: str) -> Matrix:
    shape = grid.array.shape[:3]
    if not isinstance(grid, Unplaced):
        # Viewers put a picture at the origin with unit pixels, and may save its mask cropped or turned.
        snapped = _snapped(_index_matrix(grid, image), shape)
        if snapped is not None:
            corners = _corners(snapped, (0, 0, 0), shape)
            if (corners >= 0).all() and (corners < image.array.shape).all():
                return snapped
    if shape != image.array.shape:
        raise InputError(
            f"{name} has {size_text(shape[::-1])} voxels and the image {size_text(image.array.shape[::-1])}, and one "
            "of them has no position in the patient to align them by. Save the mask at the size of its image."
        )
    return _SAME


def _index_matrix(grid: Volume, image: Volume) -> Matrix:
    matrix = np.linalg.solve(image.affine, grid.affine)
    if grid.is_picture and image.is_picture and (_is_two_dimensional(grid) or _is_two_dimensional(image)):
        matrix[0, 3] = 0
    return matrix


def _is_two_dimensional(picture: Volume) -> bool:
    """A 2D file says where it lies within its plane, and not where the plane is."""
    return (picture.spacing[0], picture.origin[2], picture.axes[0]) == (1, 0, (0, 0, 1))


def _snapped(matrix: Matrix, shape: tuple[int, ...]) -> Matrix | None:
    """The flips, swaps and whole-voxel shift that the matrix is, to round-off, or None."""
    snapped = np.round(matrix)
    turn = snapped[:3, :3]
    thin = [axis for axis in range(3) if shape[axis] == 1]
    turn[:, thin] = 0  # the thickness of a single slice moves no voxel
    for axis, free in zip(thin, np.flatnonzero(~turn.any(axis=1)), strict=False):
        turn[free, axis] = 1
    if not np.array_equal(turn @ turn.T, np.eye(3)):
        return None
    return snapped if np.abs(_corners(matrix - snapped, (0, 0, 0), shape)).max() <= TOLERANCE else None


def _corners(matrix: Matrix, start: NDArray | tuple[int, ...], shape: NDArray | tuple[int, ...]) -> Matrix:
    sides = [(first, first + size - 1) for first, size in zip(start, shape, strict=True)]
    return np.array(list(itertools.product(*sides))) @ matrix[:3, :3].T + matrix[:3, 3]


def _reoriented(region: Region, matrix: Matrix) -> Region:
    turn = matrix[:3, :3]
    mask = region.mask.transpose(np.abs(turn).argmax(axis=1))
    mask = np.flip(mask, tuple(np.flatnonzero(turn.sum(axis=1) < 0)))
    low = _corners(matrix, tuple(side.start for side in region.box), region.mask.shape).min(axis=0)
    z, y, x = (slice(int(first), int(first) + size) for first, size in zip(low, mask.shape, strict=True))
    return Region(region.name, np.ascontiguousarray(mask), (z, y, x))


def _describe(volume: Volume) -> str:
    spacing = "×".join(f"{step:.4g}" for step in volume.spacing[::-1])
    origin = ", ".join(f"{position:.5g}" for position in volume.origin)
    return f"{size_text(volume.array.shape[2::-1])} voxels of {spacing} mm from {origin}"
