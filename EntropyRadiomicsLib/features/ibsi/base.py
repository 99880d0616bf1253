"""The kind of family that reads a `Sample`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from EntropyRadiomicsLib.core.measurements import Family, Measurements

if TYPE_CHECKING:
    from EntropyRadiomicsLib.features.intensity.sample import Sample


@dataclass(frozen=True, kw_only=True)
class SampleFamily(Family):
    """Like an `IntensityFamily`, but it shares the fused pass's sort and grey levels, and sees the region as drawn."""

    measure: Callable[[Sample], Measurements]
