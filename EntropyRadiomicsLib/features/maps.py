"""First-order and texture features of sliding windows, from the same kernels as whole regions."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.threads import thread_map
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.features import firstorder, haralick
from EntropyRadiomicsLib.features.catalogue import FAMILIES, check_name
from EntropyRadiomicsLib.features.cells import Array, leaf
from EntropyRadiomicsLib.features.levels import bin_edges, binning_warnings, level_counts
from EntropyRadiomicsLib.features.neighbours import Shape, Stack, flat_positions, reach_in, with_border
from EntropyRadiomicsLib.features.region import Mask, flat_axis, intensities, region_stack
from EntropyRadiomicsLib.features.texture import TEXTURE_FAMILIES, column_of, texture_values
from EntropyRadiomicsLib.protocol.features import FeatureSettings

MAPPED_FAMILIES = ("firstorder", *TEXTURE_FAMILIES, "haralick")
_BLOCK_VOXELS = 1 << 17  # windows are copied and measured in blocks of about this many voxels


def window_values(
    image: Volume, mask: Mask, centres: Array, radius: int, name: str, settings: FeatureSettings
) -> Array:
    """The feature, such as `glcm_Contrast`, in the window around each centre; NaN where it is undefined.

    A window has the mask's voxels within `radius` of its centre along each axis. Grey levels are those of the whole
    mask. For many calls on one image, `window_function` bins only once.
    """
    return window_function(image, mask, radius, name, settings)(centres)


def window_function(
    image: Volume, mask: Mask, radius: int, name: str, settings: FeatureSettings
) -> Callable[[Array], Array]:
    """`window_values` as a function of the centres alone."""
    family, feature = _source_of(name)
    axis = flat_axis(image, settings)
    radii = tuple(0 if index == axis else min(radius, side - 1) for index, side in enumerate(mask.shape))
    sides = tuple(2 * each + 1 for each in radii)
    values = intensities(image, mask)
    edges = _edges(np.sort(values), family != "firstorder" or feature in firstorder.BINNED, settings)
    column = column_of(family, feature)
    if family == "firstorder":
        inside = with_border(mask, radii)
        source = np.full(inside.shape, math.inf)  # sorts behind every intensity
        source[inside] = values
        windows = sliding_window_view(source, sides)

        def rows(centres: Array) -> Array:
            ordered = windows[tuple(centres.T)].reshape(len(centres), -1)
            ordered.sort()
            sizes = np.count_nonzero(ordered < math.inf, axis=1)
            return firstorder.values(ordered, sizes, edges, math.prod(image.spacing), settings)

    else:
        whole, reach = region_stack(values, mask, edges, radii), reach_in(sides, settings.distances, axis)

        def rows(centres: Array) -> Array:
            stack = _windows(whole, centres, sides, reach)
            found = texture_values(stack, (family,), image.spacing, settings, with_mcc=feature == "MCC", wanted=column)
            return found[family]

    def of_centres(centres: Array) -> Array:
        centres = np.asarray(centres, np.int64)
        if (centres < 0).any() or not mask[tuple(centres.T)].all():
            raise InputError("The centre of each window must lie inside the mask.")
        size = max(1, _BLOCK_VOXELS // (math.prod(sides) * max(settings.distances) ** 2 + 64))
        blocks = [centres[start : start + size] for start in range(0, len(centres), size)]
        found = np.concatenate([np.empty(0), *thread_map(lambda block: rows(block)[:, column].copy(), blocks)])
        return np.where(np.isfinite(found), found, math.nan)

    return of_centres


def _source_of(name: str) -> tuple[str, str]:
    """The family that computes a feature, and its name there."""
    family, _, feature = name.partition("_")
    if family not in MAPPED_FAMILIES:
        raise InputError(f"{name} has no map. Choose an entropy, or a feature of {', '.join(MAPPED_FAMILIES)}.")
    check_name(next(entry for entry in FAMILIES if entry.name == family), feature)
    return ("glcm", haralick.SOURCES[feature]) if family == "haralick" else (family, feature)


def _edges(ordered: Array, binned: bool, settings: FeatureSettings) -> Array:
    edges = bin_edges(ordered, settings, needed=binned)
    if binned:
        for warning in binning_warnings(ordered, level_counts(ordered, edges), settings):
            logging.getLogger(__name__).warning(warning)
    return edges


def _windows(whole: Stack, centres: Array, sides: Shape, reach: Shape) -> Stack:
    """Copies of the windows of a region whose border is as wide as their radius.

    Each box has a border at its far sides only, which is the near border of what follows. The first box is empty.
    """
    shape = tuple(side + width for side, width in zip(sides, reach, strict=True))
    levels = np.zeros((len(centres) + 1) * math.prod(shape), np.uint16)
    at, starts = np.empty(len(centres) * math.prod(sides), np.int64), np.zeros(len(centres) + 1, np.int64)
    corners = flat_positions(centres, whole.shape)
    _copy_windows(whole.levels, corners, _positions(sides, whole.shape), _positions(sides, shape), levels, at, starts)
    return Stack(levels, at[: starts[-1]], starts, shape, reach, whole.top)


@lru_cache(maxsize=8)
def _positions(sides: Shape, shape: Shape) -> Array:
    """Where the voxels of a window in the first corner of a box are."""
    return flat_positions(np.indices(sides).reshape(3, -1).T, shape)


@leaf
def _copy_windows(
    source: Array, corners: Array, sources: Array, targets: Array, levels: Array, at: Array, starts: Array
) -> None:
    box = len(levels) // len(starts)
    voxels = 0
    for window in range(len(corners)):
        for index in range(len(sources)):
            level, target = source[np.uint64(corners[window] + sources[index])], (window + 1) * box + targets[index]
            levels[np.uint64(target)], at[np.uint64(voxels)] = level, target
            voxels += level > 0
        starts[window + 1] = voxels
