"""From intensities to grey levels, which are numbered from 1."""

import math

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.jit import inner
from EntropyRadiomicsLib.features import firstorder
from EntropyRadiomicsLib.features.base import KernelColumn
from EntropyRadiomicsLib.protocol.features import MOST_LEVELS, FeatureSettings

MANY_LEVELS = 1000
_COLLAPSED_SHARE = 0.99
DOUBLE_ROUND_OFF = 1e-12
_SINGLE_ROUND_OFF = 2.4e-7


def is_binned(output: KernelColumn) -> bool:
    """Whether a feature depends on the grey levels."""
    return output.kernel != "firstorder" or firstorder.COLUMNS[output.column].name in firstorder.BINNED


def bin_edges(ordered: Array, settings: FeatureSettings, *, needed: bool = True) -> Array:
    """The lowest intensity of each level, for a region's sorted intensities. The last level is occupied.

    If no chosen feature needs levels, there is just one, so that a bin width which nothing uses refuses nothing.
    """
    low, high = float(ordered[0]), float(ordered[-1])
    if not math.isfinite(high - low):
        raise InputError("The region holds intensities that are not finite. Mend the image, or mask those voxels out.")
    if not needed:
        return np.array([low])
    exact = settings.convention == "pyradiomics"
    slack = 0.0 if exact else DOUBLE_ROUND_OFF * max(-low, high)
    if settings.bin_width is not None:
        edges = _edges_by_width(low, high, settings.bin_width, slack, settings)
    else:
        assert settings.bin_count is not None
        if high - low <= slack and not exact:
            return np.array([low])
        start, stop = (low, high) if high > low else (low - 0.5, high + 0.5)
        width = (stop - start) / settings.bin_count
        if not exact and _is_single_precision(ordered):
            slack = min(_SINGLE_ROUND_OFF * max(-low, high), 0.01 * width)
        edges = np.arange(settings.bin_count) * width + (start - slack)
    return edges[: max(1, edges.searchsorted(high, "right"))]


def is_flat(ordered: Array) -> bool:
    """Whether sorted intensities differ by no more than round-off."""
    return bool(ordered[-1] - ordered[0] <= DOUBLE_ROUND_OFF * max(-ordered[0], ordered[-1]))


def _edges_by_width(low: float, high: float, width: float, slack: float, settings: FeatureSettings) -> Array:
    if settings.bin_start is not None:
        start = settings.bin_start
    elif settings.convention == "ibsi":
        start = low
    else:
        start = (low + slack) - (low + slack) % width
    if (high - start) / width >= MOST_LEVELS:
        raise InputError(
            f"A bin width of {width:g} splits intensities from {start:g} to {high:g} into "
            f"{(high - start) / width + 1:,.0f} grey levels, and the limit is {MOST_LEVELS:,}. "
            "Use a wider bin_width, or a bin_count."
        )
    edges = np.arange(start, max(high, start) + 2 * width, width) - 2 * slack
    return edges if edges.size else np.array([start])


def _is_single_precision(ordered: Array) -> bool:
    """Whether the intensities were rounded to 32-bit floats, whatever they are stored as now."""
    sample = ordered[:: len(ordered) // 64 + 1]
    if (np.frexp(sample)[0] * 2.0**24 % 1).any():
        return False
    return max(-ordered[0], ordered[-1]) > 2**24 or bool((sample % 1).any())  # smaller whole numbers are exact


def level_counts(ordered: Array, edges: Array) -> Array:
    """Count the voxels in each level."""
    bounds = np.concatenate([[0], ordered.searchsorted(edges[1:]), [len(ordered)]])
    return bounds[1:] - bounds[:-1]


def binning_warnings(ordered: Array, counts: Array, settings: FeatureSettings) -> list[str]:
    """What a user should know if the levels do not describe the region well."""
    warnings = []
    if np.sort(counts)[-2:].sum() >= _COLLAPSED_SHARE * len(ordered):
        if is_flat(ordered):
            advice = "The region has one intensity: check that the mask lies on the lesion."
        elif settings.bin_width is None:
            advice = "The region has very few intensities, or outliers that resegmentation would remove."
        else:
            advice = f"A bin width of {settings.bin_width:g} is too wide for these intensities: use a bin_count."
        share = "all" if np.count_nonzero(counts) <= 2 else f"{_COLLAPSED_SHARE:.0%} or more"
        warnings.append(
            f"Binning puts {share} of the region in one or two grey levels, so texture features say little. {advice}"
        )
    if len(counts) > MANY_LEVELS:
        warnings.append(
            f"Binning gives more than {MANY_LEVELS:,} grey levels, so texture features mostly measure noise and size. "
            "Use a wider bin_width, or a smaller bin_count."
        )
    if settings.bin_start is not None and ordered[0] < settings.bin_start:
        warnings.append(f"Intensities below bin_start ({settings.bin_start:g}) were put in the first grey level.")
    return warnings


@inner
def level_of(value: float, edges: Array, per_unit: float) -> int:
    """Find a value's level by arithmetic, and correct it by comparison with the edges themselves."""
    top = len(edges)
    level = min(max(int((value - edges[0]) * per_unit), 0) + 1, top)
    while level > 1 and value < edges[np.uint64(level - 1)]:
        level -= 1
    while level < top and value >= edges[np.uint64(level)]:
        level += 1
    return level


@inner
def levels_per_unit(edges: Array) -> float:
    span = edges[-1] - edges[0]
    return (len(edges) - 1) / span if span > 0 else 0.0
