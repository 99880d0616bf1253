"""Volumes as they are stored, with what their masks need to know about where the voxels lie.

Unlike a volume that is measured, one of these may have sheared axes or uneven slices. See `rectangular`.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Box, Vector, Volume

TOLERANCE = 0.25
"""How far, in voxels, a grid may be off anywhere through round-off. Below a half, the nearest voxel is the same."""
_MOST_ROUND_OFF_SHEAR = 0.01  # the cosine between two axes; volumes move by under 0.01%
_LEAST_INDEPENDENCE = 0.3  # the volume between three unit axes; a gantry tilts by 30° at most, which leaves 0.87


class Unplaced(Volume):
    """An array or a picture. It has no place in the patient, so it meets its mask voxel by voxel."""


@dataclass(frozen=True, eq=False)
class Stack(Unplaced):
    """Numbered pictures as slices. `numbers` are those in their names."""

    numbers: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Nifti(Volume):
    """A NIfTI image, whose header may place it in two ways.

    Attributes:
        forms: For each of "sform" and "qform" that it has, the 4×4 matrix that moves a point to where that puts it.
        is_scanners: Whether its sform claims the scanner's own space. Today's programs all prefer such a one.
        is_stretched: Whether its sform is the inexact one that dcm2niix gives a tilted CT.
    """

    forms: Mapping[str, Floats] = field(default_factory=dict)
    is_scanners: bool = False
    is_stretched: bool = False


@dataclass(frozen=True, eq=False)
class Scan(Volume):
    """A DICOM image.

    Attributes:
        frame_of_reference: The coordinate system that its segmentations must share.
        instances: The slice of each SOP instance UID and frame number.
        thickness: The greatest slice thickness that it states, in mm, or 0.
        missing: The slices that the series lacks. Their voxels are NaN.
        levels: Where slices are uneven, the place of each along the first axis, in units of its spacing.
    """

    frame_of_reference: str = ""
    instances: Mapping[tuple[str, int], int] = field(default_factory=dict)
    thickness: float = 0.0
    missing: tuple[int, ...] = ()
    levels: Floats | None = None


@dataclass(frozen=True, eq=False)
class Projection(Scan, Unplaced):
    """A radiograph, an ultrasound or a screen capture.

    Attributes:
        panels: The parts of an ultrasound and the spacing of each, where they differ in scale.
    """

    panels: tuple[tuple[Box, Vector], ...] = ()


def vector(values: NDArray[Any]) -> Vector:
    x, y, z = (values + 0.0).tolist()
    return x, y, z


def grid_of(shape: tuple[int, ...], affine: Floats) -> Volume:
    """A volume that holds no values, from the 4×4 matrix that takes (slice, row, column, 1) to LPS."""
    spacing = np.linalg.norm(affine[:3, :3], axis=0)
    across, down, along = map(vector, (affine[:3, :3] / spacing).T)
    return Volume(np.broadcast_to(False, shape), vector(spacing), vector(affine[:3, 3]), (across, down, along))


def check_grid(volume: Volume, name: str) -> None:
    """Refuse a header whose numbers make no grid."""
    (a, b, c), (d, e, f), (g, h, i) = volume.axes
    determinant = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)
    is_finite = all(map(math.isfinite, (*volume.spacing, *volume.origin, determinant)))
    if not (is_finite and all(volume.spacing) and abs(determinant) > _LEAST_INDEPENDENCE):
        raise InputError(f"{name} has no valid spacing, direction or position. Correct its header, or export it again.")


def is_sheared(volume: Volume) -> bool:
    return any(abs(sum(map(mul, *pair))) > _MOST_ROUND_OFF_SHEAR for pair in combinations(volume.axes, 2))


def uneven_levels(volume: Volume) -> Floats | None:
    return volume.levels if isinstance(volume, Scan) else None


def is_irregular(scan: Scan) -> bool:
    """Whether its slices are tilted, uneven or incomplete."""
    return bool(scan.missing) or scan.levels is not None or is_sheared(scan)


def stored_slices(scan: Scan) -> NDArray[np.intp]:
    """The slices that are not missing."""
    return np.delete(np.arange(len(scan.array)), scan.missing)


def stored_levels(scan: Scan) -> Floats:
    """The place of each of those along the first axis."""
    return stored_slices(scan).astype(float) if scan.levels is None else scan.levels[stored_slices(scan)]


def slice_at(volume: Volume, level: Floats) -> Floats:
    """The fractional slice at each place along the first axis. It rounds to the nearest slice, also where uneven."""
    levels = uneven_levels(volume)
    if levels is None:
        return level
    below = np.clip(np.searchsorted(levels, level) - 1, 0, levels.size - 2)
    return np.asarray(below + (level - levels[below]) / (levels[below + 1] - levels[below]))


def voxels_at(volume: Volume, points: Floats) -> Floats:
    """The fractional (slice, row, column) of each LPS point."""
    inverse = np.linalg.inv(volume.affine)
    voxels = points @ inverse[:3, :3].T + inverse[:3, 3]
    voxels[:, 0] = slice_at(volume, voxels[:, 0])
    return voxels
