"""The `lesion` convention: estimators made for irregular regions of any size. docs/entropy.md defines them.

Everything here works on a stack of regions at once and gives a value for each, NaN where it is undefined.
"""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Floats, Integers, Mask
from EntropyRadiomicsLib.core.threads import cached_property
from EntropyRadiomicsLib.entropy._pairs import totals as pairs
from EntropyRadiomicsLib.entropy._pairs.sampling import Statistic, evaluate
from EntropyRadiomicsLib.entropy.conventions import _patterns as patterns
from EntropyRadiomicsLib.entropy.conventions._jackknife import Quadrants, Spread, jackknife
from EntropyRadiomicsLib.entropy.conventions._means import classified, moving_means, rounded
from EntropyRadiomicsLib.entropy.templates import (
    FLAT,
    FLAT_MEANS,
    NO_MATCH,
    TOO_SMALL,
    Pixels,
    Templates,
    Undefined,
    centred,
    find_templates,
    is_flat,
    pair_counts,
    slide,
    template_shape,
)
from EntropyRadiomicsLib.protocol.entropy import EntropySettings

STEPS = 2**10
"""Means are rounded to this many steps a standard deviation. That hides round-off, and mostly fits in 16 bits."""
TIE = 1e-5
"""PermEn takes intensities for equal if they differ by no more than this many standard deviations."""
FEWEST_TEMPLATES = 8

_SMALLEST_SUM = 2.0**-40  # in a smaller sum of similarities, the kernel's floor on each could show

Result = tuple[Floats, str]


class Regions:
    """Regions, each standardised by its own mean and jackknifed standard deviation."""

    def __init__(self, values: Floats, mask: Mask, settings: EntropySettings) -> None:
        self.settings, self.quadrants = settings, Quadrants(mask, settings.dimensions)
        low = values.min(axis=(1, 2, 3), where=mask, initial=np.inf, keepdims=True)
        high = values.max(axis=(1, 2, 3), where=mask, initial=-np.inf, keepdims=True)
        varies = ~is_flat(low, high)
        self.mask = mask & varies
        # What lies outside the mask is scaled too, but never counts.
        self.values = values - np.where(varies, low, 0)
        self.values /= np.where(varies, high - low, 1)
        mean, deviation, self.widening = self.quadrants.spread(self.values, self.mask, 1)
        self.values -= mean
        self.values /= deviation * self.widening
        self.room = np.empty(values.size)  # fresh memory for each scale would cost as much as its means


class Scale:
    """The moving means of one width. They last until the next scale of the same regions is made."""

    def __init__(self, regions: Regions, scale: int) -> None:
        self.regions, self.scale = regions, scale
        self.settings, self.parameters = regions.settings, regions.settings.lesion
        window = template_shape(scale, self.settings.dimensions)
        self.inside = slide(regions.mask, window, np.logical_and)
        self._means = moving_means(regions.values, window, regions.room)
        self._found: dict[int, Templates] = {}

    def measure(self, name: str) -> Result:
        """The value of each region, and a note if it is an estimate. Raises Undefined if none has a value."""
        if not self.regions.mask.any():
            raise Undefined(FLAT)
        side = template_side(name, self.settings)
        if side not in self._found:
            self._found[side] = templates_of(self.inside, side, self.scale, self.settings)
        templates = self._found[side]
        usable = is_usable(templates)
        if not usable.any():
            raise Undefined(TOO_SMALL)
        values, note = _ESTIMATORS[name](self, templates)
        values = np.where(usable & np.isfinite(values), values, np.nan)
        if np.isnan(values).all():
            raise Undefined(FLAT_MEANS if name in ("DispEn", "DistEn") else NO_MATCH)
        return values, note

    @cached_property
    def _steps(self) -> Pixels:
        regions = len(self.inside)
        return rounded(self._means, self.inside, np.zeros(regions), np.full(regions, float(STEPS)))

    @cached_property
    def _spread(self) -> Spread:
        return self.regions.quadrants.spread(self._means, self.inside, self.scale)

    def _restandardised(self, widening: Floats) -> tuple[Pixels, Mask]:
        """The means in steps of their own widened standard deviation, and the regions in which they vary."""
        mean, deviation, _ = self._spread
        varies = deviation > TIE
        factor = np.where(varies, STEPS / (deviation * widening), 0)
        return rounded(self._means, self.inside, np.where(varies, mean, 0), factor), varies.ravel()

    def _sample(self, templates: Templates) -> Result:
        reach = math.ceil(self.parameters.sample_r * STEPS) - 1

        def totals(pixels: Pixels, bounds: Integers) -> Floats | Integers:
            if self.parameters.sample_m == 1:
                return pairs.matches_within(pixels, bounds, reach, len(pixels), positions=True) / [1, len(pixels)]
            return self._with_corners(lambda part: pairs.matches_within(part, bounds, reach, len(part))[:, 0], pixels)

        return self._log_ratio(totals, templates)

    def _fuzzy(self, templates: Templates) -> Result:
        divisor = 2 * (self.parameters.fuzzy_r * STEPS) ** 2

        def totals(pixels: Pixels, bounds: Integers) -> Floats:
            def similarity(part: Pixels) -> Floats:
                return pairs.gaussian_sums(centred(part), bounds, divisor * len(part) ** 2)

            if self.parameters.fuzzy_m == 1:
                return np.column_stack((similarity(pixels), pair_counts(bounds)))
            return self._with_corners(similarity, pixels)

        return self._log_ratio(totals, templates, nested=self.parameters.fuzzy_m == 1)

    def _espinosa(self, templates: Templates) -> Result:
        reach = math.floor(self.parameters.espinosa_r * STEPS)
        needed = pairs.positions_needed(templates.offsets.size, self.parameters.espinosa_share)

        def totals(pixels: Pixels, bounds: Integers) -> Integers:
            return np.column_stack((pairs.matches_within(pixels, bounds, reach, needed), pair_counts(bounds)))

        return self._log_ratio(totals, templates)

    def _distribution(self, templates: Templates) -> Result:
        bins, width = self.parameters.distribution_bins, self.parameters.distribution_width * STEPS

        def variance(counts: Floats) -> Floats:
            number = counts.sum(axis=1)
            squares = np.nansum(counts * np.log(counts / number[:, None]) ** 2, axis=1) / number
            return (squares - patterns.shannon(counts) ** 2) / number

        statistic = Statistic(
            lambda pixels, bounds: pairs.histogram(pixels, bounds, start=0, width=width, bins=bins),
            patterns.shannon,
            variance,
        )
        means, varies = self._restandardised(self._spread.widening)
        values, note = evaluate(statistic, means, templates, exact=self.settings.exact)
        return np.where(varies, values / math.log(bins), np.nan), note

    def _permutation(self, templates: Templates) -> Result:
        positions = templates.offsets.size
        codes = patterns.order_codes(self._means, templates.offsets, TIE)
        return self._patterns(codes, positions, templates) / math.lgamma(positions + 1), ""

    def _dispersion(self, templates: Templates) -> Result:
        classes, width = self.parameters.dispersion_classes, self.parameters.dispersion_width * STEPS
        means, varies = self._restandardised(self.regions.widening)
        codes = patterns.class_codes(classified(means, classes, width), templates.offsets, classes)
        return np.where(varies, self._patterns(codes, classes, templates), np.nan), ""

    def _patterns(self, codes: Array, base: int, templates: Templates) -> Floats:
        quadrants = self.regions.quadrants
        cells = quadrants.cells(self.inside.shape, self.scale * (1 + self.parameters.delay))
        return jackknife(*patterns.symmetric_entropy(codes, base, templates, cells, quadrants.kept))

    def _with_corners(self, total: Callable[[Pixels], Any], pixels: Pixels) -> Floats:
        """Give by group the total of whole templates, and the mean total of the smaller templates at their corners."""
        dimensions = self.settings.dimensions
        positions = np.arange(len(pixels)).reshape([round(len(pixels) ** (1 / dimensions))] * dimensions)
        corners = itertools.product((slice(-1), slice(1, None)), repeat=dimensions)
        return np.column_stack((total(pixels), np.mean([total(pixels[positions[c].ravel()]) for c in corners], axis=0)))

    def _log_ratio(self, totals: Callable[..., Any], templates: Templates, *, nested: bool = True) -> Result:
        """Compute ln(B / A), where `totals` gives A and B.

        If `nested`, a pair adds to A only if it adds a whole 1 to B.
        """
        statistic = Statistic(
            totals,
            lambda sums: np.where(sums[:, 0] > _SMALLEST_SUM, np.log(sums[:, 1] / sums[:, 0]), np.nan),
            lambda sums: 1 / sums[:, 0] + (-1 if nested else 1) / sums[:, 1],
        )
        return evaluate(statistic, self._steps, templates, exact=self.settings.exact)


_ESTIMATORS = {
    "SampEn": Scale._sample,
    "FuzzEn": Scale._fuzzy,
    "PermEn": Scale._permutation,
    "DispEn": Scale._dispersion,
    "DistEn": Scale._distribution,
    "EspEn": Scale._espinosa,
}


def template_side(name: str, settings: EntropySettings) -> int:
    """The side of the largest template that a measure uses."""
    p = settings.lesion
    sides = {"SampEn": p.sample_m + 1, "FuzzEn": p.fuzzy_m + 1, "DistEn": p.distribution_m, "EspEn": p.espinosa_m}
    return sides.get(name, 2)


def templates_of(inside: Mask, side: int, scale: int, settings: EntropySettings) -> Templates:
    shape = template_shape(side, settings.dimensions)
    return find_templates(inside, shape, dimensions=settings.dimensions, delay=settings.lesion.delay, grid=scale)


def is_usable(templates: Templates) -> Mask:
    return (templates.sizes.sum(axis=1) >= FEWEST_TEMPLATES) & (templates.pairs > 0)


def fits(mask: Mask, name: str, scale: int, settings: EntropySettings) -> bool:
    """Whether a region is large enough for a measure at a scale."""
    inside = slide(mask, template_shape(scale, settings.dimensions), np.logical_and)
    return bool(is_usable(templates_of(inside, template_side(name, settings), scale, settings)).all())
