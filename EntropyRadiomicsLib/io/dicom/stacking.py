"""How a series' slices are spaced: evenly, unevenly on purpose, or with some of them missing."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.dicom.files import Frame
from EntropyRadiomicsLib.io.dicom.planes import MEASURES, SAME_PLANE, Planes
from EntropyRadiomicsLib.io.images.volumes import Scan, check_grid
from EntropyRadiomicsLib.io.limits import check_voxels

_ROUNDING_MM = 0.101  # some scanners write positions to a tenth of a millimetre
_APART_MM, _APART_STEPS = 50, 10
_LEAST_HOLE = 1.75  # in steps


def stack_grid(frames: list[Frame], planes: Planes, name: str) -> Scan:
    """The grid of frames that run from low to high, with room for the slices that are missing among them."""
    heights, missing = planes.heights, tuple[int, ...]()
    thicknesses = np.abs([frame.number(MEASURES, "SliceThickness", 0) for frame in frames])
    stored = np.arange(len(frames))
    if not is_even(heights):
        stored[1:] = np.cumsum(_steps_in_gaps(np.diff(heights), thicknesses, _number_jumps(frames)))
        check_voxels(name, (*planes.shape[::-1], stored[-1] + 1))
        heights = np.interp(np.arange(stored[-1] + 1), stored, heights)
        missing = tuple(np.setdiff1d(np.arange(heights.size), stored).tolist())
    lone = thicknesses[0] or abs(frames[0].number(MEASURES, "SpacingBetweenSlices", 0)) or 1.0
    step = float(np.diff(np.linspace(heights[0], heights[-1], heights.size))[0]) if heights.size > 1 else lone
    grid = planes.stacked(heights.size, step)
    if grid is None:
        raise InputError(
            f"The slices of {name} are shifted sideways against each other, and not along one line as by a tilted "
            "gantry. Keep the slices of one stack."
        )
    check_grid(grid, name)
    return Scan(
        grid.array,
        grid.spacing,
        grid.origin,
        grid.axes,
        frame_of_reference=str(frames[0].dataset.get("FrameOfReferenceUID") or ""),
        instances={frame.reference: at for frame, at in zip(frames, stored.tolist(), strict=True)},
        thickness=float(thicknesses.max()),
        missing=missing,
        levels=None if is_even(heights) else (heights - heights[0]) / step,
    )


def separate_stacks(heights: Floats) -> list[NDArray[np.intp]]:
    """The frames from low to high, split at each gap that is too wide to be a few missing slices."""
    order = np.argsort(heights)
    gaps = np.diff(heights[order])
    return np.split(order, 1 + np.flatnonzero(gaps > max(_APART_MM, _APART_STEPS * gaps.min(initial=np.inf))))


def _slack(step: Floats | float) -> Floats:
    return np.asarray(np.maximum(np.maximum(0.05 * step, SAME_PLANE), np.minimum(_ROUNDING_MM, 0.22 * step)))


def is_even(heights: Floats) -> bool:
    even = np.linspace(heights[0], heights[-1], heights.size)
    return heights.size < 3 or bool(np.abs(heights - even).max() <= _slack(even[1] - even[0]))


def _number_jumps(frames: list[Frame]) -> Floats:
    """How many instance numbers each gap spans, where those run in order; else ones."""
    jumps = np.diff([frame.number(None, "InstanceNumber", 0) for frame in frames])
    return jumps / jumps[np.abs(jumps).argmin()] if (jumps > 0).all() or (jumps < 0).all() else np.ones(jumps.size)


def _steps_in_gaps(gaps: Floats, thicknesses: Floats, jumps: Floats) -> NDArray[np.intp]:
    """For each gap, 1 if the scan was made so, and otherwise 1 more than the slices that are missing there.

    A scan changes its spacing for several slices, or changes their thickness too. So a lone wide gap is a hole, and
    so is any gap that skips as many instance numbers as slices.
    """
    runs = np.concatenate([[0], np.cumsum(np.abs(np.diff(gaps)) > _slack(gaps[1:]))])
    lengths = np.bincount(runs)[runs]
    finest = float(gaps[lengths > 2].min() if lengths.max() > 2 else np.sort(gaps)[(gaps.size - 1) // 2])
    multiples = gaps / finest
    is_multiple = np.abs(multiples - np.round(multiples)) < 0.2
    (regular,) = np.nonzero((lengths > 2) | ((lengths == 2) & ~is_multiple) | (np.abs(multiples - 1) < 0.2))
    after = np.searchsorted(regular, np.arange(gaps.size))
    usual = np.maximum(gaps[regular[np.maximum(after - 1, 0)]], gaps[regular[np.minimum(after, regular.size - 1)]])
    covered = np.maximum(thicknesses[1:], thicknesses[:-1])
    is_thicker = (covered > 1.2 * thicknesses.min()) & (covered > 0.8 * gaps)
    steps = np.where((gaps > _LEAST_HOLE * usual) & ~is_thicker, gaps / usual, 1)
    is_skipped = is_multiple & (jumps > 1) & (np.round(multiples) == jumps)
    return np.asarray(np.round(np.where(is_skipped, jumps, steps)), np.intp)
