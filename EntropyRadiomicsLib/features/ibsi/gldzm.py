"""GLDZM: the GLSZM's zones, counted by grey level and by their distance from the edge of the region as drawn."""

from __future__ import annotations

from typing import TYPE_CHECKING

from EntropyRadiomicsLib.core.measurements import Measurements
from EntropyRadiomicsLib.features.base import IBSI
from EntropyRadiomicsLib.features.ibsi.base import SampleFamily
from EntropyRadiomicsLib.features.texture._sizes import size_columns, size_names, size_tags

if TYPE_CHECKING:
    from EntropyRadiomicsLib.features.intensity.sample import Sample

NAMES = (*size_names("SmallDistance", "LargeDistance", "GrayLevelZone", "Distance", "Distance")[:-1], "ZonePercentage")
_TAGS = size_tags("dzm", "sd", "ld", "z", "zd", "zd", "z")


def measure(sample: Sample) -> Measurements:
    """Measure every feature."""
    from EntropyRadiomicsLib.features.texture.kernels import gldzm

    rows = gldzm.values(sample.stack, sample.aggregated, sample.zones, sample.context.outline, sample.free_axes)
    return Measurements(dict(zip(NAMES, rows.mean(axis=0).tolist(), strict=True)))


FAMILY = SampleFamily(
    name="gldzm",
    title="Grey-level distance zones: connected voxels of one level, by the fewest steps along the axes that lead from "
    "them out of the region as drawn",
    label="GLDZM",
    source=f"Thibault, Angulo and Meyer 2014, as in {IBSI}",
    features=tuple(size_columns(NAMES, _TAGS, "zones", "distance")),
    measure=measure,
    is_texture=True,
)
