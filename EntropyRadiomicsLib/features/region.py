"""The classic features of one region."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.measurements import Measurements
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.features import firstorder, haralick, lbp, shape, shape2d, sift
from EntropyRadiomicsLib.features.catalogue import chosen
from EntropyRadiomicsLib.features.cells import Array
from EntropyRadiomicsLib.features.levels import bin_edges, binning_warnings, is_flat, level_counts, place_levels
from EntropyRadiomicsLib.features.neighbours import Stack, reach_in, with_border
from EntropyRadiomicsLib.features.texture import TEXTURE_FAMILIES, column_of, texture_values
from EntropyRadiomicsLib.preprocess.orientation import slice_axis
from EntropyRadiomicsLib.protocol.features import FeatureSettings

Mask = NDArray[np.bool_]


class _Plan(NamedTuple):
    """What a protocol asks for, worked out once.

    Attributes:
        columns: For first-order, texture and Haralick features: the family that computes them, their full names and
            their places in its values.
        binned: Whether any of them depends on the grey levels.
    """

    columns: tuple[tuple[str, tuple[str, ...], Array], ...]
    textures: frozenset[str]
    with_mcc: bool
    binned: bool
    names: dict[str, tuple[str, ...]]


def measure(image: Volume, mask: Mask, settings: FeatureSettings) -> tuple[Measurements, int]:
    """Every chosen intensity feature inside the mask, and the number of occupied grey levels.

    The image needs `margin(settings)` voxels around the mask, where the whole image has them.
    """
    plan = _plan(settings)
    result = Measurements()
    rows, stack, levels = _from_intensities(image, mask, settings, plan, result.warnings)
    if stack is not None:
        rows |= texture_values(stack, plan.textures, image.spacing, settings, with_mcc=plan.with_mcc)
    for family, names, places in plan.columns:
        row = rows[family][0]
        found = row[places].tolist()
        result.values.update(zip(names, found, strict=True))
        if not math.isfinite(sum(found)):
            for name, value in zip(names, found, strict=True):
                if not math.isfinite(value):
                    result.undefined(name, _reason(family, name, row, levels))
    _add_descriptors(result, image, mask, settings, plan)
    return result, levels


def measure_shape(region_mask: Volume, settings: FeatureSettings) -> Measurements:
    """The chosen features of `shape_families`."""
    names, result = chosen(settings), Measurements()
    for family in shape_families(region_mask, settings):
        found = (shape if family == "shape" else shape2d).measure(region_mask, convention=settings.convention)
        _add_chosen(result, found, family, names)
    return result


def shape_families(region_mask: Volume, settings: FeatureSettings) -> list[str]:
    """`shape2D` in a picture and `shape` in a volume; with forced 2D, both for a lesion that lies in one slice."""
    axis = flat_axis(region_mask, settings)
    if region_mask.is_picture:
        families = ["shape2D"]
    elif axis is not None and np.count_nonzero(np.moveaxis(region_mask.array, axis, 0).any(axis=(1, 2))) == 1:
        families = ["shape", "shape2D"]
    else:
        families = ["shape"]
    return [family for family in families if getattr(settings, family)]


def grey_levels(image: Volume, mask: Mask, settings: FeatureSettings) -> int:
    """The number of grey levels that the region occupies."""
    ordered = np.sort(intensities(image, mask))
    return int(np.count_nonzero(level_counts(ordered, bin_edges(ordered, settings))))


def margin(settings: FeatureSettings) -> int:
    """The voxels around a region that its features look at."""
    return max(
        lbp.margin(settings.lbp_radius) if settings.lbp else 0, sift.margin(settings.sift_scale) if settings.sift else 0
    )


def flat_axis(image: Volume, settings: FeatureSettings) -> int | None:
    """The array axis along which voxels are not neighbours, if 2D is forced."""
    if not settings.force_2d:
        return None
    return slice_axis(image) if settings.force_2d_axis is None else settings.force_2d_axis


def intensities(image: Volume, mask: Mask) -> Array:
    """The region's values in storage order."""
    values = image.array[mask].astype(np.float64, copy=False)
    if not values.size:
        raise InputError("The mask is empty, so there is nothing to measure.")
    return values


def region_stack(values: Array, mask: Mask, edges: Array, reach: tuple[int, ...]) -> Stack:
    """The grey levels of one region, from its `intensities`."""
    bordered = with_border(mask, reach)
    at = bordered.ravel().nonzero()[0]
    levels = np.zeros(bordered.size, np.uint16)
    place_levels(values, edges, at, levels)
    return Stack(levels, at, np.array([0, len(at)]), bordered.shape, reach, len(edges))


@lru_cache(maxsize=64)
def _plan(settings: FeatureSettings) -> _Plan:
    names = chosen(settings)
    columns, sources = [], set()
    for family in ("firstorder", *TEXTURE_FAMILIES, "haralick"):
        if family in names:
            source, aliases = ("glcm", haralick.SOURCES) if family == "haralick" else (family, {})
            known_as = [aliases.get(name, name) for name in names[family]]
            places = np.array([column_of(source, name) for name in known_as])
            columns.append((source, tuple(f"{family}_{name}" for name in names[family]), places))
            sources.update(known_as)
    textures = frozenset(source for source, _, _ in columns) - {"firstorder"}
    binned = bool(textures or sources.intersection(firstorder.BINNED))
    return _Plan(tuple(columns), textures, "MCC" in sources, binned, names)


def _from_intensities(
    image: Volume, mask: Mask, settings: FeatureSettings, plan: _Plan, warnings: list[str]
) -> tuple[dict[str, Array], Stack | None, int]:
    """First-order values, the grey levels if a texture needs them, and how many levels are occupied.

    The intensities take most of the memory, and are freed on return.
    """
    values = intensities(image, mask)
    ordered = np.sort(values)
    edges = bin_edges(ordered, settings, needed=plan.binned)
    rows, stack, occupied = {}, None, 0
    if "firstorder" in plan.names:
        sizes = np.array([len(ordered)])
        rows["firstorder"] = firstorder.values(ordered[None], sizes, edges, math.prod(image.spacing), settings)
    if plan.binned:
        counts = level_counts(ordered, edges)
        warnings += binning_warnings(ordered, counts, settings)
        occupied = int(np.count_nonzero(counts))
    del ordered
    if plan.textures:
        stack = region_stack(values, mask, edges, reach_in(mask.shape, settings.distances, flat_axis(image, settings)))
    return rows, stack, occupied


def _add_descriptors(result: Measurements, image: Volume, mask: Mask, settings: FeatureSettings, plan: _Plan) -> None:
    if not settings.lbp and not settings.sift:
        return
    forced = flat_axis(image, settings)
    axis = slice_axis(image) if forced is None else forced
    if settings.lbp:
        _add_chosen(result, lbp.measure(image, mask, radius=settings.lbp_radius, flat_axis=axis), "lbp", plan.names)
    if settings.sift:
        found = sift.measure(image, mask, scale=settings.sift_scale, points=settings.sift_points, flat_axis=axis)
        _add_chosen(result, found, "sift", plan.names)


def _add_chosen(result: Measurements, found: Measurements, family: str, names: dict[str, tuple[str, ...]]) -> None:
    for name in names[family]:
        name = f"{family}_{name}"
        result.values[name] = found.values[name]
        if name in found.reasons:
            result.reasons[name] = found.reasons[name]
        if name in found.estimates:
            result.estimates[name] = found.estimates[name]
    result.warnings += found.warnings


def _reason(family: str, name: str, row: Array, levels: int) -> str:
    """Why a value of the family's row is not a number."""
    if family == "firstorder":
        if is_flat(row[[column_of(family, "Minimum"), column_of(family, "Maximum")]]):
            return "every voxel of the region has the same intensity"
        if name == "firstorder_RobustMeanAbsoluteDeviation":
            return "no voxel lies between the 10th and the 90th percentile"
        return "the intensities are too large or too small for floating-point arithmetic"
    if np.isnan(row).all():
        return "no two voxels of the region are neighbours"
    if levels == 1:
        return "every voxel of the region has the same grey level"
    if name == "ngtdm_Busyness":
        return "level times share is the same for all grey levels, so the divisor is 0"
    return "the grey level does not vary among neighbouring voxels"
