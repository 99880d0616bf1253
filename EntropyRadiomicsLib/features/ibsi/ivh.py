"""IBSI's intensity-volume histogram: the share of a region that has at least each intensity."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.measurements import Feature, Measurements
from EntropyRadiomicsLib.features import firstorder
from EntropyRadiomicsLib.features.base import IBSI
from EntropyRadiomicsLib.features.ibsi.base import SampleFamily

if TYPE_CHECKING:
    from EntropyRadiomicsLib.features.intensity.sample import Sample

_SLACK = 1e-9  # of a step, so that round-off never decides a bin
_VOLUME = "Share of the voxels that lie at least {}% of the way up the range of intensities"
_INTENSITY = "Lowest intensity that at most {}% of the voxels reach; with ivh_bin_count, a bin's number"
_FEATURES = (
    Feature("V10", _VOLUME.format(10), ibsi_tag="ivh_v10"),
    Feature("V90", _VOLUME.format(90), ibsi_tag="ivh_v90"),
    Feature("V10MinusV90", "V10 − V90", ibsi_tag="ivh_diff_v10_v90"),
    Feature("I10", _INTENSITY.format(10), "image unit", ibsi_tag="ivh_i10"),
    Feature("I90", _INTENSITY.format(90), "image unit", ibsi_tag="ivh_i90"),
    Feature("I10MinusI90", "I10 − I90", "image unit", ibsi_tag="ivh_diff_i10_i90"),
)
_NAMES = [feature.name for feature in _FEATURES]


class _Bins(NamedTuple):
    """Bins 0 to `last` of equal width from `start`. Bin k stands for the value `first + k × step`."""

    start: float
    width: float
    last: int
    first: float
    step: float

    def threshold(self, percent: int) -> float:
        """Where the first bin starts that is this far up the range."""
        return self.start + (math.ceil(percent * self.last / 100) - _SLACK) * self.width

    def above(self, intensity: float) -> float:
        """The value of the bin after this intensity's."""
        return self.first + (min(_bin(intensity, self.start, self.width), self.last) + 1) * self.step


class _Continuum(NamedTuple):
    """The limit of ever finer bins."""

    low: float
    high: float

    def threshold(self, percent: int) -> float:
        return self.low + (percent / 100 - _SLACK) * (self.high - self.low)

    def above(self, intensity: float) -> float:
        return intensity


def measure(sample: Sample) -> Measurements:
    """Measure every feature."""
    from EntropyRadiomicsLib.features.intensity.levels import is_flat

    ordered, size = sample.ordered, len(sample.ordered)
    low, high = _range(sample)
    if is_flat(np.array([low, high])):
        return Measurements.missing(_NAMES, firstorder.ONE_INTENSITY)
    scale = _scale(sample, low, high)
    if isinstance(scale, _Bins) and not scale.last:
        return Measurements.missing(_NAMES, "the range of intensities lies within one bin of ivh_bin_width")
    v10, v90 = (float(size - ordered.searchsorted(scale.threshold(percent))) / size for percent in (10, 90))
    i10, i90 = (scale.above(float(ordered[size - size * percent // 100 - 1])) for percent in (10, 90))
    return Measurements(dict(zip(_NAMES, (v10, v90, v10 - v90, i10, i90, i10 - i90), strict=True)))


def _range(sample: Sample) -> tuple[float, float]:
    """The limits of resegmentation. The region's own stand in where there are none, and for a number of bins."""
    limits = (None, None) if sample.settings.ivh_bin_count else sample.context.limits
    low, high = (
        float(sample.ordered[end] if limit is None or math.isinf(limit) else limit)
        for end, limit in zip((0, -1), limits, strict=True)
    )
    return min(low, float(sample.ordered[0])), high  # a voxel stored as a limit may be just below it in 32 bits


def _scale(sample: Sample, low: float, high: float) -> _Bins | _Continuum:
    count, width = sample.settings.ivh_bin_count, sample.settings.ivh_bin_width
    if count:
        return _Bins(low, (high - low) / count, count - 1, 1.0, 1.0)
    if width:
        return _Bins(low, width, _bin(high, low, width), low + width / 2, width)
    if sample.image.array.dtype.kind != "f" or _is_whole(sample.ordered):
        start = math.ceil(low)
        return _Bins(start, 1.0, math.floor(high) - start, start, 1.0)
    return _Continuum(low, high)


def _bin(intensity: float, start: float, width: float) -> int:
    return math.floor((intensity - start) / width + _SLACK)


def _is_whole(values: Array) -> bool:
    return values[0].is_integer() and np.array_equal(values, np.rint(values))


FAMILY = SampleFamily(
    name="ivh",
    title="Intensity-volume histogram, over the absolute limits of resegmentation or else the region's own range",
    label="intensity-volume histogram",
    source=IBSI,
    features=_FEATURES,
    measure=measure,
)
