"""Where frames lie in the patient."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Vector, Volume
from EntropyRadiomicsLib.io.dicom.files import Frame, parsing
from EntropyRadiomicsLib.io.formats import damaged
from EntropyRadiomicsLib.io.masks.align import TOLERANCE

SAME_PLANE = 0.01
"""Millimetres."""
MEASURES = "PixelMeasuresSequence"
_APART_MM, _APART_STEPS = 50, 10


@dataclass(frozen=True)
class Planes:
    """Parallel frames of one size, stacked along their normal.

    Attributes:
        axes: The normal, then the directions in which the row and the column index grow.
        positions: Of each frame's first pixel.
    """

    shape: tuple[int, int]
    pixel_spacing: tuple[float, float]
    axes: NDArray[np.float64]
    positions: NDArray[np.float64]

    @property
    def heights(self) -> NDArray[np.float64]:
        return self.positions @ self.axes[0]

    def volume(self, array: NDArray[Any], step: float) -> Volume:
        """The array, with its first slice at the lowest frame."""
        normal, down, across = map(vector, self.axes)
        origin = vector(self.positions[self.heights.argmin()])
        return Volume(array, (float(step), *self.pixel_spacing), origin, (normal, down, across))


def vector(values: NDArray[np.float64]) -> Vector:
    x, y, z = (values + 0.0).tolist()
    return x, y, z


def planes_of(frames: list[Frame], name: str) -> Planes | None:
    """The frames' geometry, or None if it is not given. InputError unless they stack squarely."""
    found = []
    for frame in frames:
        with parsing(frame.path):
            position = frame.numbers("PlanePositionSequence", "ImagePositionPatient", 3)
            orientation = frame.numbers("PlaneOrientationSequence", "ImageOrientationPatient", 6)
            spacing = frame.numbers(MEASURES, "PixelSpacing", 2)
            if position is None or orientation is None or spacing is None:
                return None
            found.append([*position, *orientation, *spacing, int(frame.dataset.Rows), int(frame.dataset.Columns)])
    positions, layouts = np.split(np.array(found), [3], axis=1)
    if not np.allclose(layouts, layouts[0], rtol=0, atol=2e-4):
        raise InputError(f"The slices of {name} differ in size, spacing or direction. Keep the slices of one stack.")
    across, down, spacing, shape = np.split(layouts[0], [3, 6, 8])
    axes = np.array([np.cross(across, down), down, across])
    if np.abs(axes @ axes.T - np.eye(3)).max() > 0.02 or spacing.min() <= 0:
        raise damaged(name, "its orientation or pixel spacing is not valid")
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    if (np.ptp(positions @ axes[1:].T, axis=0) / spacing).max() > TOLERANCE:
        raise InputError(
            f"The slices of {name} are shifted sideways against each other, as by a tilted gantry. "
            "Resample them to a rectangular grid, and save that as NRRD."
        )
    return Planes((int(shape[0]), int(shape[1])), (float(spacing[0]), float(spacing[1])), axes, positions)


def even_step(heights: NDArray[np.float64], name: str) -> float:
    """The distance between the slices of an image, from their sorted heights. InputError unless it is even."""
    gaps = np.diff(heights)
    if gaps.min() < SAME_PLANE:
        raise InputError(
            f"{name} has several images at one position, as echoes, b-values or time points give. "
            "Put those of one volume in a folder of their own."
        )
    even = np.linspace(heights[0], heights[-1], heights.size)
    step = float(even[1] - even[0])
    if np.abs(heights - even).max() > max(0.05 * step, SAME_PLANE):
        usual = float(np.sort(gaps)[(gaps.size - 1) // 2])
        worst = int(np.abs(gaps - usual).argmax())
        raise InputError(
            f"{name} has missing or unevenly spaced slices: they are {usual:.4g} mm apart, but {gaps[worst]:.4g} mm "
            f"after the one at {heights[worst]:.5g} mm. Export the whole series again, or resample it evenly."
        )
    return step


def separate_stacks(heights: NDArray[np.float64]) -> list[NDArray[np.intp]]:
    """The frames from low to high, split at each gap that is too wide to be a few missing slices."""
    order = np.argsort(heights)
    gaps = np.diff(heights[order])
    return np.split(order, 1 + np.flatnonzero(gaps > max(_APART_MM, _APART_STEPS * gaps.min(initial=np.inf))))


def fits(heights: NDArray[np.float64], step: float) -> bool:
    """Whether planes lie whole steps apart."""
    if step < SAME_PLANE:
        return False
    steps = (heights - heights.min()) / step
    return bool(np.abs(steps - np.round(steps)).max() <= TOLERANCE)


def smallest_gap(heights: NDArray[np.float64]) -> float | None:
    """The step of planes of which some may be left out, averaged over their range. None for a single plane."""
    gaps = np.diff(np.sort(heights))
    gaps = gaps[gaps > 5 * SAME_PLANE]
    return float(gaps.sum() / np.round(gaps / gaps.min()).sum()) if gaps.size else None


def step_along(image: Volume, normal: NDArray[np.float64]) -> float:
    """The image's spacing along its axis that is nearest to the normal."""
    return image.spacing[int(np.abs(np.array(image.axes) @ normal).argmax())]
