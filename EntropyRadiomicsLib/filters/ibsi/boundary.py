"""IBSI's four rules for what lies beyond the image's edge, and how far a kernel may reach."""

from collections.abc import Sequence

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Integers
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Box
from EntropyRadiomicsLib.filters.base import WHOLE_IMAGE, Reach
from EntropyRadiomicsLib.protocol.filters import MOST_REACH, Boundary


def sources(places: Integers, length: int, boundary: Boundary) -> Integers:
    """Give the voxel of an axis that stands at each place. Under `zero` the caller must blank those outside."""
    if boundary == "periodic":
        return places % length
    if boundary == "mirror":  # about the edge itself, so the last voxel comes twice
        turn = places % (2 * length)
        return np.minimum(turn, 2 * length - 1 - turn)
    return np.minimum(np.maximum(places, 0), length - 1)


def padded(array: Array, box: Box, margins: Sequence[int], boundary: Boundary) -> Array:
    """Copy the box and its margins in single precision, with the rule's values beyond the image."""
    wanted = [(side.start - margin, side.stop + margin) for side, margin in zip(box, margins, strict=True)]
    cut = [axis for axis, (start, stop) in enumerate(wanted) if start < 0 or stop > array.shape[axis]]
    if not cut:
        (a, b), (c, d), (e, f) = wanted
        return array[a:b, c:d, e:f].astype(np.float32, order="C")
    if boundary == "periodic":
        array = array[tuple(slice(None) if axis in cut else slice(*ends) for axis, ends in enumerate(wanted))]
        for axis in cut:
            array = array[(slice(None),) * axis + (np.arange(*wanted[axis]) % array.shape[axis],)]
        return array.astype(np.float32, order="C")
    window = np.zeros([stop - start for start, stop in wanted], np.float32)
    held = [slice(max(start, 0), min(stop, length)) for (start, stop), length in zip(wanted, array.shape, strict=True)]
    known = [slice(side.start - start, side.stop - start) for side, (start, _) in zip(held, wanted, strict=True)]
    window[tuple(known)] = array[tuple(held)]
    for axis in reversed(cut) if boundary != "zero" else ():
        start, lines = wanted[axis][0], window.swapaxes(0, axis)
        outside = np.r_[: known[axis].start, known[axis].stop : len(lines)]
        lines[outside] = lines[sources(outside + start, array.shape[axis], boundary) - start]
    return window


def reach_under(boundary: Boundary, *, voxels: int = 0, millimetres: float = 0) -> Reach:
    """Give a kernel's reach. Under `periodic` it may read the image's far side."""
    return WHOLE_IMAGE if boundary == "periodic" else Reach(voxels, millimetres)


def kernel_radius(millimetres: float, step: float, setting: str) -> int:
    """Give a kernel's half-width in voxels, rounded as IBSI does.

    Raises:
        InputError: If it is past the limit.
    """
    radius = int(millimetres / step + 0.5)
    if radius > MOST_REACH:
        raise InputError(
            f"a kernel that reaches {millimetres:g} mm would reach {radius:,} voxels of {step:g} mm, and the limit is "
            f"{MOST_REACH}. Lower filters.{setting}, or resample to larger voxels"
        )
    return radius
