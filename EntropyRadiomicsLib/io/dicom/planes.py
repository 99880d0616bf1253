"""Where frames lie in the patient, and how large their pixels are."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.io.dicom.files import Frame, is_spect, parsing
from EntropyRadiomicsLib.io.formats import damaged
from EntropyRadiomicsLib.io.images.volumes import TOLERANCE, vector

SAME_PLANE = 0.01
"""Millimetres."""
MEASURES, ORIENTATION = "PixelMeasuresSequence", "PlaneOrientationSequence"
_SPACINGS = (  # from the patient's own scale to the detector's and the film's
    (MEASURES, "PixelSpacing"),
    ("ProjectionPixelCalibrationSequence", "ObjectPixelSpacingInCenterOfBeam"),
    ("FramePixelDataPropertiesSequence", "ImagerPixelSpacing"),
    (None, "ImagePlanePixelSpacing"),
    (None, "NominalScannedPixelSpacing"),
)


@dataclass(frozen=True)
class Planes:
    """Parallel frames of one size.

    Attributes:
        axes: The normal, then the directions in which the row and the column index grow.
        positions: Of each frame's first pixel.
    """

    shape: tuple[int, int]
    pixel_spacing: tuple[float, float]
    axes: Floats
    positions: Floats

    @property
    def heights(self) -> Floats:
        return self.positions @ self.axes[0]

    @property
    def shifts(self) -> Floats:
        """How many rows and columns each frame lies to the side of the lowest."""
        return (self.positions - self.positions[self.heights.argmin()]) @ self.axes[1:].T / self.pixel_spacing

    def only(self, chosen: NDArray[np.intp]) -> Planes:
        return replace(self, positions=self.positions[chosen])

    def grid(self, count: int, step: float) -> Volume:
        """Slices that are `step` apart, stacked squarely on the lowest frame."""
        normal, down, across = map(vector, self.axes)
        origin, array = vector(self.positions[self.heights.argmin()]), np.broadcast_to(False, (count, *self.shape))
        return Volume(array, (float(step), *self.pixel_spacing), origin, (normal, down, across))

    def stacked(self, count: int, step: float) -> Volume | None:
        """As `grid`, but along the line that the frames follow, which a tilted gantry slants. None without one."""
        grid, heights, shifts = self.grid(count, step), self.heights, self.shifts
        if np.ptp(shifts, axis=0).max() <= TOLERANCE:
            return grid
        if np.ptp(heights) < SAME_PLANE:
            return None
        shares = (heights - heights.min()) / np.ptp(heights)
        if np.abs(shifts - np.outer(shares, shifts[heights.argmax()])).max() > TOLERANCE:
            return None
        stride = (self.positions[heights.argmax()] - grid.origin) * step / np.ptp(heights)
        length = float(np.linalg.norm(stride))
        return replace(grid, spacing=(length, *self.pixel_spacing), axes=(vector(stride / length), *grid.axes[1:]))


def pixel_spacing(frame: Frame) -> Floats | None:
    """The millimetres between rows and between columns, from the first place that states them."""
    for group, keyword in _SPACINGS:
        spacing = frame.numbers(group, keyword, 2)
        if spacing is not None and spacing.min() > 0:
            if keyword == "ImagerPixelSpacing":
                return spacing / max(frame.number(None, "EstimatedRadiographicMagnificationFactor", 1), 1)
            return spacing
    return None


def planes_of(frames: list[Frame], name: str) -> Planes | None:
    """The frames' geometry, or None if it is not given. InputError unless they are parallel and of one size."""
    found = []
    for frame in frames:
        with parsing(frame.path):
            place, spacing = _place(frame), pixel_spacing(frame)
            if place is None or spacing is None:
                return None
            found.append([*place, *spacing, int(frame.dataset.Rows), int(frame.dataset.Columns)])
    positions, layouts = np.split(np.array(found), [3], axis=1)
    if not np.allclose(layouts, layouts[0], rtol=0, atol=2e-4):
        raise InputError(f"The slices of {name} differ in size, spacing or direction. Keep the slices of one stack.")
    across, down, spacing, shape = np.split(layouts[0], [3, 6, 8])
    axes = np.array([np.cross(across, down), down, across])
    if np.abs(axes @ axes.T - np.eye(3)).max() > 0.02:
        raise damaged(name, "its orientation is not valid")
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    return Planes((int(shape[0]), int(shape[1])), (float(spacing[0]), float(spacing[1])), axes, positions)


def _place(frame: Frame) -> Floats | None:
    """The position, then the orientation. A dose grid and a SPECT give one position, and offsets from it."""
    dataset, offset = frame.dataset, 0.0
    if "GridFrameOffsetVector" in dataset and frame.index:
        offset = float(dataset.GridFrameOffsetVector[frame.index] - dataset.GridFrameOffsetVector[0])
    elif "DetectorInformationSequence" in dataset and is_spect(dataset):
        offset = frame.index * float(dataset.SpacingBetweenSlices)
        frame = Frame(frame.path, dataset.DetectorInformationSequence[0], 0)
    position = frame.numbers("PlanePositionSequence", "ImagePositionPatient", 3)
    orientation = frame.numbers(ORIENTATION, "ImageOrientationPatient", 6)
    if position is None or orientation is None:
        return None
    if offset:
        position += offset * np.cross(orientation[:3], orientation[3:])
    return np.concatenate([position, orientation])


def fits(heights: Floats, step: float) -> bool:
    """Whether planes lie whole steps apart."""
    if step < SAME_PLANE:
        return False
    steps = (heights - heights.min()) / step
    return bool(np.abs(steps - np.round(steps)).max() <= TOLERANCE)


def smallest_gap(heights: Floats) -> float | None:
    """The step of planes of which some may be left out, averaged over their range. None for a single plane."""
    gaps = np.diff(np.sort(heights))
    gaps = gaps[gaps > 5 * SAME_PLANE]
    return float(gaps.sum() / np.round(gaps / gaps.min()).sum()) if gaps.size else None


def step_along(image: Volume, normal: Floats) -> float:
    """The image's spacing along its axis that is nearest to the normal."""
    return image.spacing[int(np.abs(np.array(image.axes) @ normal).argmax())]
