"""Whether a mask's voxels are an image's own. A matrix takes the mask's (slice, row, column, 1) to the image's."""

from __future__ import annotations

import itertools
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.io.images.volumes import (
    TOLERANCE,
    Nifti,
    Scan,
    is_irregular,
    is_sheared,
    stored_levels,
    vector,
)
from EntropyRadiomicsLib.io.masks.segments import Target

SAME = np.eye(4)
_ONE_PLACE = {"sform": SAME, "qform": SAME}
_SAME_STEP = 1e-4


def index_matrix(grid: Volume, image: Volume, move: Floats = SAME) -> Floats:
    """The matrix by the two headers. `move` is applied to the mask in patient space first."""
    if move is SAME and (grid.spacing, grid.origin, grid.axes) == (image.spacing, image.origin, image.axes):
        return SAME
    matrix = np.linalg.solve(image.affine, move @ grid.affine)
    if grid.is_picture and image.is_picture and (_is_two_dimensional(grid) or _is_two_dimensional(image)):
        matrix[0, 3] = 0
    return matrix


def _is_two_dimensional(picture: Volume) -> bool:
    """A 2D file says where it lies within its plane, and not where the plane is."""
    return (picture.spacing[0], picture.origin[2], picture.axes[0]) == (1, 0, (0, 0, 1))


def snapped(matrix: Floats, shape: tuple[int, ...]) -> Floats | None:
    """The flips, swaps and whole-voxel shift that the matrix is, to round-off, or None."""
    if matrix is SAME:
        return SAME
    whole = np.round(matrix)
    turn = whole[:3, :3]
    thin = [axis for axis in range(3) if shape[axis] == 1]
    turn[:, thin] = 0  # the thickness of a single slice moves no voxel
    for axis, free in zip(thin, np.flatnonzero(~turn.any(axis=1)), strict=False):
        turn[free, axis] = 1
    if not np.array_equal(turn @ turn.T, np.eye(3)):
        return None
    return whole if np.abs(corners(matrix - whole, (0, 0, 0), shape)).max() <= TOLERANCE else None


def corners(matrix: Floats, start: ArrayLike, shape: ArrayLike) -> Floats:
    """Where the matrix takes the eight corner voxels of a box."""
    sides = zip(np.asarray(start), np.add(start, shape) - 1, strict=True)
    return np.array(list(itertools.product(*sides))) @ matrix[:3, :3].T + matrix[:3, 3]


def lies_within(matrix: Floats, shape: tuple[int, ...], image: Volume) -> bool:
    ends = corners(matrix, (0, 0, 0), shape)
    return bool((ends >= 0).all() and (ends < image.array.shape).all())


def reoriented(region: Region, matrix: Floats) -> Region:
    """The region under a matrix from `snapped`."""
    if matrix is SAME:
        return region
    turn = matrix[:3, :3]
    mask = region.mask.transpose(np.abs(turn).argmax(axis=1))
    mask = np.flip(mask, tuple(np.flatnonzero(turn.sum(axis=1) < 0)))
    low = corners(matrix, [side.start for side in region.box], region.mask.shape).min(axis=0)
    z, y, x = (slice(int(first), int(first) + size) for first, size in zip(low, mask.shape, strict=True))
    return Region(region.name, np.ascontiguousarray(mask), (z, y, x))


def has_two_places(volume: Volume) -> bool:
    """Whether it is a NIfTI with a form that is not the grid that it is measured on."""
    return isinstance(volume, Nifti) and not all(np.array_equal(move, SAME) for move in volume.forms.values())


def matrix_by_forms(grid: Volume, target: Target, name: str) -> Floats:
    """The matrix, where image or mask may be a NIfTI whose sform and qform disagree.

    Programs differ in which they read, and write the mask by that one. So like is compared with like, and the pair
    under which the mask has the image's voxels is taken. InputError if two pairs do, and nothing tells them apart.
    """
    image, shape = target.image, grid.array.shape[:3]
    if not (has_two_places(grid) or has_two_places(image)):
        return index_matrix(grid, image)
    matrices = {
        (own, other): index_matrix(grid, image, np.linalg.solve(images_move, own_move))
        for (own, own_move), (other, images_move) in itertools.product(_forms(grid).items(), _forms(image).items())
    }
    fits = {pair: exact for pair, matrix in matrices.items() if (exact := snapped(matrix, shape)) is not None}
    fits = {pair: exact for pair, exact in fits.items() if pair[0] == pair[1]} or fits
    if not fits:
        target.warnings.append("the image's or the mask's sform and qform disagree, so check where the mask lies")
        return index_matrix(grid, image, np.linalg.solve(_trusted(image, "The image"), _trusted(grid, name)))
    by_sforms = fits.get(("sform", "sform"))
    if has_two_places(grid) and by_sforms is not None:
        is_sure = np.array_equal(by_sforms, SAME) or (isinstance(grid, Nifti) and grid.is_scanners)
        candidates = [by_sforms] if is_sure else list(fits.values())  # else one is stale, and nothing shows which
    else:
        best = max(_likeness(exact, shape, image) for exact in fits.values())
        candidates = [exact for exact in fits.values() if _likeness(exact, shape, image) == best]
        if by_sforms is not None and not np.array_equal(by_sforms, candidates[0]):
            target.warnings.append("the image's sform and qform disagree. The mask follows the qform, and is placed so")
    if not all(np.array_equal(exact, candidates[0]) for exact in candidates):
        whose = name if has_two_places(grid) else "the image"
        raise InputError(
            f"The sform and the qform of {whose} disagree, and each puts the mask on other voxels. Make the two "
            "equal, or save image and mask again from one program."
        )
    return candidates[0]


def _forms(volume: Volume) -> Mapping[str, Floats]:
    return volume.forms if isinstance(volume, Nifti) else _ONE_PLACE


def _trusted(volume: Volume, name: str) -> Floats:
    """The move to the place by which a volume is resampled."""
    if not isinstance(volume, Nifti) or not volume.is_stretched:
        return _forms(volume).get("sform", SAME)
    if is_sheared(volume):
        raise InputError(
            f"{name} has the header that dcm2niix gives a tilted CT, whose positions are millimetres off, so it cannot "
            "be matched to another grid. Use the image and the mask of one conversion."
        )
    return SAME


def _likeness(matrix: Floats, shape: tuple[int, ...], image: Volume) -> tuple[bool, bool]:
    """A program that writes a mask may crop it, but keeps the directions that it read."""
    return np.array_equal(matrix[:3, :3], np.eye(3)), lies_within(matrix, shape, image)


def matrix_by_stored_slices(grid: Volume, image: Scan) -> Floats | None:
    """The matrix to the slices that a tilted, uneven or incomplete series has, if the mask takes them for even ones.

    ITK, and so Slicer and ITK-SNAP, stack them squarely at their mean distance. Other programs use the distance of
    the two at one end, which only a mask of all the slices can be known by.
    """
    if not is_irregular(image):
        return None
    levels, shape = stored_levels(image), grid.array.shape[:3]
    count, is_even = levels.size, image.levels is None and not image.missing
    normal, last = vector(np.cross(image.axes[2], image.axes[1])), levels[-1] - levels[-2]
    steps = ((levels[-1] / (count - 1), 0), (levels[1], 0), (last, levels[-1] - last * (count - 1)))
    for (number, (step, start)), stacking in itertools.product(enumerate(steps), (normal, image.axes[0])):
        if is_even and stacking == image.axes[0]:
            continue  # that is the image's own grid
        spacing, origin = (image.spacing[0] * step, *image.spacing[1:]), vector((image.affine @ [start, 0, 0, 1])[:3])
        matrix = index_matrix(grid, Volume(image.array, spacing, origin, (stacking, *image.axes[1:])))
        exact = snapped(matrix, shape)
        is_same_step = abs(np.abs(matrix[0, :3]).max() - 1) < _SAME_STEP
        if exact is not None and is_same_step and (number == 0 or _spans(exact, shape, count)):
            return exact
    return _from_its_corner(grid, image, count) if isinstance(grid, Nifti) and grid.is_stretched else None


def _spans(matrix: Floats, shape: tuple[int, ...], count: int) -> bool:
    slices = corners(matrix, (0, 0, 0), shape)[:, 0]
    return bool(slices.min() == 0 and slices.max() == count - 1)


def _from_its_corner(grid: Volume, image: Scan, count: int) -> Floats | None:
    """dcm2niix's header of a tilted CT has the size and the first voxel right, and the directions nearly."""
    turn = np.diag([*np.sign(np.sum(np.multiply(grid.axes, image.axes), axis=1)), 1])
    shape = (count, *image.array.shape[1:])
    turn[:3, 3] = (np.diag(turn)[:3] < 0) * np.subtract(shape, 1)
    first = [stored_levels(image)[int(turn[0, 3])], *turn[1:, 3]]
    is_anchored = np.abs(index_matrix(grid, image)[:, 3] - first).max() <= TOLERANCE
    return turn if grid.array.shape[:3] == shape and is_anchored else None
