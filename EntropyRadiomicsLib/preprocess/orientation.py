"""One order of axes for every way of storing an image. Only views are made, and no voxel moves in the patient."""

import math
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.volume import Region, Vector, Volume


class Turn(NamedTuple):
    """For each new axis, the stored axis that it comes from, and whether that is reversed."""

    order: tuple[int, ...] = (0, 1, 2)
    flips: tuple[bool, ...] = (False, False, False)

    def image(self, image: Volume) -> Volume:
        if self == Turn():
            return image
        first = [0, 0, 0, 1]
        for axis, flip in zip(*self, strict=True):
            first[axis] = image.array.shape[axis] - 1 if flip else 0
        x, y, z, _ = (image.affine @ first).tolist()
        a, b, c = (_scaled(image.axes[axis], -1 if flip else 1) for axis, flip in zip(*self, strict=True))
        i, j, k = (image.spacing[axis] for axis in self.order)
        return Volume(image.array.transpose(self.order)[self._steps], (i, j, k), (x, y, z), (a, b, c), image.modality)

    def region(self, region: Region, shape: tuple[int, ...]) -> Region:
        """The region of an image of this stored shape, on the turned image."""
        if self == Turn():
            return region
        sides = [(region.box[axis], shape[axis], flip) for axis, flip in zip(*self, strict=True)]
        z, y, x = (slice(size - side.stop, size - side.start) if flip else side for side, size, flip in sides)
        return Region(region.name, np.ascontiguousarray(region.mask.transpose(self.order)[self._steps]), (z, y, x))

    @property
    def _steps(self) -> tuple[slice, ...]:
        return tuple(slice(None, None, -1 if flip else 1) for flip in self.flips)


def slice_axis(image: Volume) -> int:
    """The array axis across the acquisition plane.

    That is an axis of one voxel, or else the one across the plane with square pixels, or else the one with the widest
    spacing. Where several qualify, as when voxels are cubes, it is the one nearest to head–foot.
    """
    if image.is_picture:
        return 0
    steps = image.spacing
    candidates = (
        [axis for axis in range(3) if image.array.shape[axis] == 1]
        or [axis for axis in range(3) if math.isclose(steps[axis - 1], steps[axis - 2], rel_tol=0.01)]
        or [steps.index(max(steps))]
    )
    return max(candidates, key=lambda axis: _uprightness(image.axes[axis]))


def slices_first(image: Volume) -> Turn:
    """The turn that only brings the axis across the acquisition plane to the front."""
    across = slice_axis(image)
    return Turn((across, *(axis for axis in range(3) if axis != across)))


def patient_order(image: Volume) -> Turn:
    """The turn to acquired slices, then rows, then columns, each running towards the left, the back or the head.

    The columns are the in-plane axis that lies nearer to left–right, or in a sagittal plane to front–back.
    """
    if image.axes == Volume.axes and slice_axis(image) == 0:
        return Turn()
    across, *plane = slices_first(image).order
    forward = [_forward(vector) for vector in image.axes]
    plane.sort(key=lambda axis: (-forward[axis].index(max(forward[axis])), forward[axis]))
    order = (across, *plane)
    return Turn(order, tuple(bool(np.dot(forward[axis], image.axes[axis]) < 0) for axis in order))


def _forward(vector: Vector) -> list[float]:
    """The direction with its largest part positive. It is rounded, or a header's round-off would decide at 45°."""
    rounded = [round(part, 4) for part in vector]
    return rounded if max(rounded, key=abs) > 0 else [-part for part in rounded]


def _uprightness(vector: Vector) -> tuple[float, ...]:
    x, y, z = _forward(vector)
    return abs(z), abs(y), x, y, z


def _scaled(vector: Vector, factor: float) -> Vector:
    return vector[0] * factor, vector[1] * factor, vector[2] * factor
