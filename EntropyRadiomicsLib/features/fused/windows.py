"""First-order and texture features of sliding windows, from the same kernels as whole regions."""

import logging
import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from EntropyRadiomicsLib.core.arrays import Array, Mask
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.jit import leaf
from EntropyRadiomicsLib.core.lanes import WIDTH
from EntropyRadiomicsLib.core.threads import thread_map
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.features.base import KernelColumn, flat_axis
from EntropyRadiomicsLib.features.families import MAPPED, check_name
from EntropyRadiomicsLib.features.fused.matrices import MCC, texture_values
from EntropyRadiomicsLib.features.intensity import statistics
from EntropyRadiomicsLib.features.intensity.intensities import Intensities
from EntropyRadiomicsLib.features.intensity.levels import bin_edges, binning_warnings, is_binned, level_counts
from EntropyRadiomicsLib.features.layout import Shape, flat_positions, with_border
from EntropyRadiomicsLib.features.texture.kernels.neighbours import Stack, reach_in
from EntropyRadiomicsLib.protocol.features import FeatureSettings

_BLOCK_VOXELS = 1 << 17  # windows are copied and measured in blocks of about this many voxels


def window_function(
    image: Volume, mask: Mask, radius: int, name: str, settings: FeatureSettings
) -> Callable[[Array], Array]:
    """Make a function from centres to a feature, such as `glcm_Contrast`, of the window around each; NaN if undefined.

    A window has the mask's voxels within `radius` of its centre along each axis. Grey levels are the whole mask's.
    """
    kernel, column = output = _output(name)
    axis = flat_axis(image, settings)
    radii = tuple(0 if index == axis else min(radius, side - 1) for index, side in enumerate(mask.shape))
    sides = tuple(2 * each + 1 for each in radii)
    intensities = Intensities(image, mask)
    edges = _edges(intensities.ordered(), is_binned(output), settings)
    if kernel == "firstorder":
        inside = with_border(mask, radii)
        source = np.full(inside.shape, math.inf)  # sorts behind every intensity
        source[inside] = intensities.values
        windows = sliding_window_view(source, sides)

        def rows(centres: Array) -> Array:
            ordered = windows[tuple(centres.T)].reshape(len(centres), -1)
            ordered.sort()
            sizes = np.count_nonzero(ordered < math.inf, axis=1)
            with_dispersion = column >= statistics.FIRST_DISPERSION
            return statistics.values(
                ordered, sizes, edges, math.prod(image.spacing), settings, with_dispersion=with_dispersion
            )

    else:
        whole, reach = intensities.stack(edges, radii), reach_in(sides, settings.distances, axis)

        def rows(centres: Array) -> Array:
            stack = _windows(whole, centres, sides, reach)
            return texture_values(stack, [kernel], image.spacing, settings, with_mcc=output == MCC, wanted=column)[
                kernel
            ]

    def of_centres(centres: Array) -> Array:
        centres = np.asarray(centres, np.int64)
        if (centres < 0).any() or not mask[tuple(centres.T)].all():
            raise InputError("The centre of each window must lie inside the mask.")
        size = max(1, _BLOCK_VOXELS // (math.prod(sides) * max(settings.distances) ** 2 + 64))
        blocks = [centres[start : start + size] for start in range(0, len(centres), size)]
        found = np.concatenate([np.empty(0), *thread_map(lambda block: rows(block)[:, column].copy(), blocks)])
        return np.where(np.isfinite(found), found, math.nan)

    return of_centres


def _output(name: str) -> KernelColumn:
    family, _, feature = name.partition("_")
    if family not in MAPPED:
        raise InputError(f"{name} has no map. Choose an entropy, or a feature of {', '.join(MAPPED)}.")
    check_name(MAPPED[family], feature)
    return MAPPED[family].outputs[feature]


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
    levels = np.zeros((len(centres) + 1) * math.prod(shape) + WIDTH, np.uint16)
    at, starts = np.empty(len(centres) * math.prod(sides), np.uint32), np.zeros(len(centres) + 1, np.int64)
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
    box = (len(levels) - WIDTH) // len(starts)
    voxels = 0
    for window in range(len(corners)):
        for index in range(len(sources)):
            level, target = source[np.uint64(corners[window] + sources[index])], (window + 1) * box + targets[index]
            levels[np.uint64(target)], at[np.uint64(voxels)] = level, target
            voxels += level > 0
        starts[window + 1] = voxels
