"""IBSI's intensity histogram: the first-order statistics of the grey levels, and the histogram's mode and slopes."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from EntropyRadiomicsLib.core.measurements import Feature, Measurements
from EntropyRadiomicsLib.features import firstorder
from EntropyRadiomicsLib.features.base import IBSI
from EntropyRadiomicsLib.features.ibsi.base import SampleFamily

if TYPE_CHECKING:
    from EntropyRadiomicsLib.features.intensity.sample import Sample

_STATISTICS = {
    column: replace(
        each,
        formula=each.formula.replace("intensities", "grey levels").replace("intensity", "grey level"),
        unit="",
        optional=False,
        ibsi_tag=each.ibsi_tag.replace("stat_", "ih_"),
    )
    for column, each in enumerate(firstorder.COLUMNS)
    if each.ibsi_tag.startswith("stat_") and each.name not in ("Energy", "RootMeanSquared")
}
_SLOPE = "{} slope of the number of voxels over the levels, by central differences; grows with the region"
_GRADIENTS = (
    Feature("MaximumGradient", _SLOPE.format("Highest"), ibsi_tag="ih_max_grad"),
    Feature("MaximumGradientLevel", "The first level that has the highest slope", ibsi_tag="ih_max_grad_g"),
    Feature("MinimumGradient", _SLOPE.format("Lowest"), ibsi_tag="ih_min_grad"),
    Feature("MinimumGradientLevel", "The first level that has the lowest slope", ibsi_tag="ih_min_grad_g"),
)
_MODE = Feature("Mode", "The commonest level; of several, the nearest to the mean, then the lower", ibsi_tag="ih_mode")


def measure(sample: Sample) -> Measurements:
    """Measure every feature."""
    from EntropyRadiomicsLib.features.intensity import statistics

    counts, result = sample.counts, Measurements()
    levels = np.arange(1.0, len(counts) + 1)
    ordered = np.repeat(levels, counts)
    row = statistics.of_region(ordered, levels[:1], 1.0, sample.settings, with_dispersion=True).tolist()
    for column, feature in _STATISTICS.items():
        result.values[feature.name] = row[column]
        if not math.isfinite(row[column]):
            flat = ordered[0] == ordered[-1]
            result.undefined(feature.name, firstorder.ONE_LEVEL if flat else firstorder.NO_MIDDLE)
    commonest = levels[counts == counts.max()]
    result.values["Mode"] = float(commonest[np.abs(commonest - result.values["Mean"]).argmin()])
    names = [feature.name for feature in _GRADIENTS]
    if len(counts) == 1:
        result.include(Measurements.missing(names, firstorder.ONE_LEVEL))
    else:
        slopes = np.gradient(counts)
        found = slopes.max(), slopes.argmax() + 1, slopes.min(), slopes.argmin() + 1
        result.values.update(zip(names, map(float, found), strict=True))
    return result


FAMILY = SampleFamily(
    name="histogram",
    title="Intensity histogram: statistics of the grey levels, whose entropy and uniformity are under firstorder",
    label="intensity histogram",
    source=IBSI,
    features=(*_STATISTICS.values(), _MODE, *_GRADIENTS),
    measure=measure,
    is_texture=True,
)
