"""The fused families of one whole region."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Mask
from EntropyRadiomicsLib.core.measurements import Measurements
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.features import firstorder
from EntropyRadiomicsLib.features.base import FusedFamily, flat_axis
from EntropyRadiomicsLib.features.families import chosen
from EntropyRadiomicsLib.features.fused import levels, statistics
from EntropyRadiomicsLib.features.fused.matrices import MCC, texture_values
from EntropyRadiomicsLib.features.texture.kernels.neighbours import Stack, reach_in
from EntropyRadiomicsLib.protocol.features import FeatureSettings


class _Plan(NamedTuple):
    """What a protocol asks for, worked out once.

    Attributes:
        columns: For each family: its kernel, its columns' names, and their places in that kernel's row.
        binned: Whether any of them depends on the grey levels.
    """

    columns: list[tuple[str, list[str], Array]]
    textures: set[str]
    with_mcc: bool
    binned: bool


def measure(image: Volume, mask: Mask, settings: FeatureSettings) -> tuple[Measurements, int]:
    """Measure the chosen features of the fused families, and count the occupied grey levels."""
    plan, result = _plan(settings), Measurements()
    rows, stack, occupied = _from_intensities(image, mask, settings, plan, result.warnings)
    if stack is not None:
        rows |= texture_values(stack, plan.textures, image.spacing, settings, with_mcc=plan.with_mcc)
    for kernel, names, places in plan.columns:
        row = rows[kernel][0]
        found = row[places].tolist()
        result.values.update(zip(names, found, strict=True))
        if not math.isfinite(sum(found)):
            for name, value in zip(names, found, strict=True):
                if not math.isfinite(value):
                    result.undefined(name, _reason(kernel, name, row, occupied))
    return result, occupied


@lru_cache(maxsize=64)
def _plan(settings: FeatureSettings) -> _Plan:
    columns, wanted = [], set()
    for family, names in chosen(settings, FusedFamily):
        outputs = [family.outputs[name] for name in names]
        places = np.array([output.column for output in outputs])
        columns.append((outputs[0].kernel, [f"{family.name}_{name}" for name in names], places))
        wanted.update(outputs)
    textures = {output.kernel for output in wanted} - {"firstorder"}
    return _Plan(columns, textures, MCC in wanted, any(map(levels.is_binned, wanted)))


def _from_intensities(
    image: Volume, mask: Mask, settings: FeatureSettings, plan: _Plan, warnings: list[str]
) -> tuple[dict[str, Array], Stack | None, int]:
    """Give the first-order values, the grey levels if a texture needs them, and how many levels are occupied.

    The intensities take most of the memory, and are freed on return.
    """
    values = levels.intensities(image, mask)
    ordered = np.sort(values)
    edges = levels.bin_edges(ordered, settings, needed=plan.binned)
    rows, stack, occupied = {}, None, 0
    if settings.firstorder:
        sizes = np.array([len(ordered)])
        rows["firstorder"] = statistics.values(ordered[None], sizes, edges, math.prod(image.spacing), settings)
    if plan.binned:
        counts = levels.level_counts(ordered, edges)
        warnings += levels.binning_warnings(ordered, counts, settings)
        occupied = int(np.count_nonzero(counts))
    del ordered
    if plan.textures:
        reach = reach_in(mask.shape, settings.distances, flat_axis(image, settings))
        stack = levels.region_stack(values, mask, edges, reach)
    return rows, stack, occupied


def _reason(kernel: str, name: str, row: Array, occupied: int) -> str:
    """Say why a value of the kernel's row is not a number."""
    if kernel == "firstorder":
        if levels.is_flat(row[[firstorder.FAMILY.outputs[end].column for end in ("Minimum", "Maximum")]]):
            return "every voxel of the region has the same intensity"
        if name == "firstorder_RobustMeanAbsoluteDeviation":
            return "no voxel lies between the 10th and the 90th percentile"
        return "the intensities are too large or too small for floating-point arithmetic"
    if np.isnan(row).all():
        return "no two voxels of the region are neighbours"
    if occupied == 1:
        return "every voxel of the region has the same grey level"
    if name == "ngtdm_Busyness":
        return "level times share is the same for all grey levels, so the divisor is 0"
    return "the grey level does not vary among neighbouring voxels"
