"""The fused families of one whole region."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.measurements import Measurements
from EntropyRadiomicsLib.features import firstorder
from EntropyRadiomicsLib.features.base import FusedFamily
from EntropyRadiomicsLib.features.families import chosen
from EntropyRadiomicsLib.features.fused.matrices import MCC, texture_values
from EntropyRadiomicsLib.features.ibsi.base import SampleFamily
from EntropyRadiomicsLib.features.intensity import levels, statistics
from EntropyRadiomicsLib.features.intensity.sample import Sample
from EntropyRadiomicsLib.features.texture.kernels import glszm
from EntropyRadiomicsLib.features.texture.kernels.neighbours import Stack
from EntropyRadiomicsLib.protocol.features import FeatureSettings


class _Plan(NamedTuple):
    """What a protocol asks for, worked out once.

    Attributes:
        columns: For each family: its kernel, its columns' names, and their places in that kernel's row.
        binned: Whether any feature depends on the grey levels.
        shared: Whether other families read the sample afterwards.
    """

    columns: list[tuple[str, list[str], Array]]
    textures: set[str]
    with_mcc: bool
    with_dispersion: bool
    binned: bool
    shared: bool


def measure(sample: Sample) -> tuple[Measurements, int]:
    """Measure the chosen features of the fused families, and count the occupied grey levels."""
    settings = sample.settings
    plan, result = _plan(settings), Measurements()
    rows, stack, occupied = _from_intensities(sample, plan, result.warnings)
    if stack is not None:
        if settings.gldzm and "glszm" in plan.textures and not stack.of_slices:
            rows["glszm"] = glszm.of_zones(stack, sample.zones)  # the GLDZM needs these zones too
        rows |= texture_values(
            stack, plan.textures - rows.keys(), sample.image.spacing, settings, with_mcc=plan.with_mcc
        )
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
    with_dispersion = any(firstorder.FAMILY.outputs[name] in wanted for name in firstorder.DISPERSIONS)
    others = [family for family, _ in chosen(settings, SampleFamily)]
    binned = any(map(levels.is_binned, wanted)) or any(family.is_texture for family in others)
    return _Plan(columns, textures, MCC in wanted, with_dispersion, binned, bool(others))


def _from_intensities(sample: Sample, plan: _Plan, warnings: list[str]) -> tuple[dict[str, Array], Stack | None, int]:
    """Give the first-order values, the grey levels if a texture needs them, and how many levels are occupied.

    The intensities take most of the memory, and are freed unless another family needs them.
    """
    settings = sample.settings
    edges = sample.edges if plan.binned else levels.bin_edges(sample.ordered, settings, needed=False)
    rows, occupied = {}, 0
    if settings.firstorder:
        voxel = math.prod(sample.image.spacing)
        row = statistics.of_region(sample.ordered, edges, voxel, settings, with_dispersion=plan.with_dispersion)
        rows["firstorder"] = row[None]
    if plan.binned:
        warnings += levels.binning_warnings(sample.ordered, sample.counts, settings)
        occupied = int(np.count_nonzero(sample.counts))
    if not plan.shared:
        del sample.ordered
    stack = sample.aggregated if plan.textures else None
    if not plan.shared:
        del sample.intensities
    return rows, stack, occupied


def _reason(kernel: str, name: str, row: Array, occupied: int) -> str:
    """Say why a value of the kernel's row is not a number."""
    if kernel == "firstorder":
        if levels.is_flat(row[[firstorder.FAMILY.outputs[end].column for end in ("Minimum", "Maximum")]]):
            return firstorder.ONE_INTENSITY
        if name == "firstorder_RobustMeanAbsoluteDeviation":
            return firstorder.NO_MIDDLE
        if name == "firstorder_CoefficientOfVariation" and math.isfinite(
            row[firstorder.FAMILY.outputs["Variance"].column]
        ):
            return firstorder.ZERO_MEAN
        if name == "firstorder_QuartileCoefficientOfDispersion":
            return "the 25th and the 75th percentile add up to 0"
        return "the intensities are too large or too small for floating-point arithmetic"
    if np.isnan(row).all():
        return "no two voxels of the region are neighbours"
    if occupied == 1:
        return firstorder.ONE_LEVEL
    if name == "ngtdm_Busyness":
        return "level times share is the same for all grey levels, so the divisor is 0"
    return "the grey level does not vary among neighbouring voxels"
