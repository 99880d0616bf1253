"""EntropyHub's rules for putting intensities into classes (DispEn) and distances into bins (DistEn)."""

import math
from statistics import NormalDist

import numpy as np

from EntropyRadiomicsLib.core.arrays import Floats, Integers
from EntropyRadiomicsLib.entropy._pairs import totals as pairs
from EntropyRadiomicsLib.entropy._pairs.tiles import alike_together
from EntropyRadiomicsLib.entropy.templates import Pixels, Undefined, pair_counts

_FEW_PAIRS = 1 << 18  # among so few, one distance rounded into the next bin could move the entropy by 1e-6
_ROUND_OFF = 1e-11
_KMEANS_ROUNDS = 200


def classify(values: Floats, classes: int, mapping: str) -> Integers:
    """The class of each value, from 0 up."""
    if mapping == "equal":
        numbers = np.empty(len(values), np.int64)
        ends = np.round(np.arange(classes + 1) * (len(values) / classes)).astype(int)
        numbers[np.argsort(values, kind="stable")] = np.repeat(np.arange(classes), np.diff(ends))
        return numbers
    if mapping == "linear":
        cuts = np.arange(values.min(), values.max(), np.ptp(values) / classes)[1:]
    elif mapping == "kmeans":
        cuts = _kmeans_cuts(np.sort(values), classes)
    else:
        cuts = values.mean() + values.std() * np.array([NormalDist().inv_cdf(k / classes) for k in range(1, classes)])
    return sum((values >= cut for cut in cuts), start=np.zeros(len(values), np.int64))


def _kmeans_cuts(ordered: Floats, classes: int) -> Floats:
    """Find the cuts between classes by Lloyd's algorithm.

    It starts from equally spaced centres, where EntropyHub starts at random.
    """
    sums = np.concatenate(([0], np.cumsum(ordered)))
    centres = ordered[0] + np.ptp(ordered) * (np.arange(classes) + 0.5) / classes
    for _ in range(_KMEANS_ROUNDS):
        cuts = (centres[1:] + centres[:-1]) / 2
        ends = np.concatenate(([0], np.searchsorted(ordered, cuts), [len(ordered)]))
        centres = np.divide(np.diff(sums[ends]), np.diff(ends), out=centres, where=np.diff(ends) > 0)
    return cuts


def distance_histogram(pixels: Pixels, bounds: Integers, rule: str | int) -> Integers:
    """The pairs in equal bins from the least distance to the greatest. A distance on an edge is in the upper bin."""
    number = int(pair_counts(bounds).sum())
    pixels = pixels.take(alike_together(pixels, bounds), axis=1)
    in_codes = number > _FEW_PAIRS or pixels.dtype.kind == "i"
    listed = list(pairs.distances(pixels, bounds, pairs.closest(pixels, bounds) if in_codes else None))
    least = min(float(distances.min()) for distances, _ in listed)
    starts = bounds[:-1][bounds[1:] > bounds[:-1]]
    greatest = float((np.maximum.reduceat(pixels, starts, axis=1) - np.minimum.reduceat(pixels, starts, axis=1)).max())
    if greatest - least <= _ROUND_OFF * greatest:
        raise Undefined("all pairs of templates are equally far apart, so there is nothing to put into bins")
    bins = rule if isinstance(rule, int) else math.ceil(_bins(rule, number, pixels, bounds))
    width = (greatest - least) / bins
    if in_codes and bins <= pairs.MOST_BINS and np.ptp(pixels) <= 4 * (greatest - least):
        return pairs.histogram(pixels, bounds, start=least, width=width, bins=bins).sum(axis=0)
    counts = np.zeros(bins, np.int64)
    for distances, _ in pairs.distances(pixels, bounds) if in_codes else listed:
        distances -= least - _ROUND_OFF * greatest
        distances /= width
        found = np.bincount(distances.astype(int), minlength=bins)
        counts += found[:bins]
        counts[-1] += found[bins:].sum()
    return counts


def _bins(rule: str, number: int, pixels: Pixels, bounds: Integers) -> float:
    if rule == "sqrt":
        return math.sqrt(number)
    if rule == "rice":
        return 2 * number ** (1 / 3)
    if rule == "sturges" or number < 3:
        return math.log2(number) + 1
    mean = sum(distances.sum() for distances, _ in pairs.distances(pixels, bounds)) / number
    second = third = 0.0
    for distances, _ in pairs.distances(pixels, bounds):
        distances -= mean
        second, third = second + (distances**2).sum(), third + (distances**2 * distances).sum()
    skewness = third / number / (second / number) ** 1.5
    error = math.sqrt(6 * (number - 2) / ((number + 1) * (number + 3)))
    return 1 + math.log2(number) + math.log2(1 + abs(skewness) / error)
