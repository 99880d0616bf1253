"""Seeded estimates for regions with too many pairs of templates.

Each group is shuffled and cut into equal parts, and all pairs within each part are compared. Every template is used
equally often, so the variance of the estimate is no more than that of as many independent pairs. The parts grow until
five standard errors are within 0.1% of the value.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Floats, Integers
from EntropyRadiomicsLib.core.lanes import WIDTH
from EntropyRadiomicsLib.entropy._pairs import abreast
from EntropyRadiomicsLib.entropy._pieces import in_pieces
from EntropyRadiomicsLib.entropy.templates import Pixels, Templates, pair_counts

EXACT_PAIRS = 500_000_000
"""A value with more pairs than this may be estimated."""

_FIRST_PAIRS = 20_000_000
_SMALLEST_PART = 64
_STANDARD_ERROR = 0.001 / 5


class Statistic(NamedTuple):
    """A value that comes from totals over pairs.

    Attributes:
        totals: From pixels and group bounds, totals by group and column.
        value: From totals by region, the value by region; NaN where undefined.
        variance: From totals by region, an upper bound of the value's variance if the pairs were drawn at random.
    """

    totals: Callable[[Pixels, Integers], Floats | Integers]
    value: Callable[[Floats], Floats]
    variance: Callable[[Floats], Floats]


def evaluate(statistic: Statistic, array: Array, templates: Templates, *, exact: bool) -> tuple[Floats, str]:
    """The value by region, and a note if it is an estimate. Only a single region is ever estimated."""
    pairs = int(templates.pairs.sum())
    wanted = _FIRST_PAIRS if pairs > EXACT_PAIRS and not exact and len(templates.sizes) == 1 else pairs
    while wanted < pairs / 2:
        totals, used = _sample(statistic, array, templates.shuffled, wanted / pairs)
        value = statistic.value(totals)
        shortfall = float((statistic.variance(totals * used / pairs) / (_STANDARD_ERROR * value) ** 2)[0])
        if shortfall <= 1:
            return value, f"estimated to within 0.1% from {used:,} of {pairs:,} pairs of templates, with a fixed seed"
        wanted = int(used * (1.2 * shortfall if np.isfinite(shortfall) else 10))
    by_group = statistic.totals(templates.gather(array), templates.bounds).reshape(*templates.sizes.shape, -1)
    return statistic.value(by_group.sum(axis=1, dtype=float)), ""


def _sample(statistic: Statistic, array: Array, templates: Templates, share: float) -> tuple[Floats, int]:
    """The totals of all pairs, estimated from about this share of them, and the number of pairs that were used."""
    bounds, sizes = templates.bounds, templates.sizes.ravel()
    parts = np.clip(sizes // _SMALLEST_PART, 1, int(1 / share))
    firsts, group = np.cumsum(parts) - parts, np.repeat(np.arange(len(sizes)), parts)
    cuts = bounds[group] + sizes[group] * (np.arange(len(group)) - firsts[group]) // parts[group]
    part_bounds = np.append(cuts, bounds[-1])
    used = np.add.reduceat(pair_counts(part_bounds), firsts)
    weights = (pair_counts(bounds) / np.maximum(used, 1))[group]
    return weights[None] @ _part_totals(statistic, array, templates, part_bounds), int(used.sum())


def _part_totals(statistic: Statistic, array: Array, templates: Templates, bounds: Integers) -> Array:
    if not abreast.suits(bounds, templates.offsets.size):
        return statistic.totals(templates.gather(array), bounds)

    def totals(blocks: slice) -> Floats | Integers:
        own = bounds[blocks.start * WIDTH : blocks.stop * WIDTH + 1]
        return statistic.totals(abreast.gather(array, templates.anchors, templates.offsets, own), own)

    blocks = math.ceil((len(bounds) - 1) / WIDTH)
    return np.concatenate(in_pieces(totals, blocks, 2 * len(templates.anchors) // blocks))
