"""The `entropyhub` convention: the textbook estimators, as EntropyHub 2.0 computes them on block means."""

import math

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Floats, Integers, Mask
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.jit import leaf
from EntropyRadiomicsLib.core.threads import cached_property
from EntropyRadiomicsLib.entropy._pairs import totals as pairs
from EntropyRadiomicsLib.entropy._pairs.tiles import alike_together
from EntropyRadiomicsLib.entropy.conventions import _patterns as patterns
from EntropyRadiomicsLib.entropy.conventions._binning import classify, distance_histogram
from EntropyRadiomicsLib.entropy.conventions._memberships import SECOND_IS_A_DISTANCE, log_total_similarity
from EntropyRadiomicsLib.entropy.templates import (
    FLAT,
    FLAT_MEANS,
    NO_MATCH,
    TOO_SMALL,
    Pixels,
    Shape,
    Templates,
    Undefined,
    blocks,
    find_templates,
    is_flat,
    template_shape,
)
from EntropyRadiomicsLib.protocol.entropy import PARAMETER_PREFIXES, EntropySettings

_IN_A_BLOCK = (2, 4, 6)
_LARGEST_SUM = 2**28
_MAGNITUDES = (1e-100, 1e100)  # beyond these, the squares in a standard deviation may underflow or overflow


class Regions:
    """One region. Its blocks start at the first pixel of the array."""

    def __init__(self, values: Floats, mask: Mask, settings: EntropySettings) -> None:
        self.values, self.mask, self.settings = values, mask, settings
        largest = np.abs(values).max()
        if largest and not _MAGNITUDES[0] <= largest <= _MAGNITUDES[1]:
            raise InputError(
                f"The intensities reach {largest:.3g}, which the `entropyhub` convention cannot square. Rescale them."
            )
        self.largest_whole = largest if (values == np.rint(values)).all() else math.inf


class Scale:
    """The block means of one size."""

    def __init__(self, region: Regions, scale: int) -> None:
        self.settings, self.parameters, self.scale = region.settings, region.settings.entropyhub, scale
        block = template_shape(scale, self.settings.dimensions)
        self.inside = blocks(region.mask, block).all(axis=_IN_A_BLOCK)
        self._means = blocks(region.values, block).mean(axis=_IN_A_BLOCK)
        self._values = self._means[self.inside]
        self._flat = self._values.size and is_flat(self._values.min(), self._values.max())
        self._found: dict[Shape, Templates] = {}
        # The block sums of an integer image are exact, and faster to compare than its means.
        self._levels, self._step = self._means, 1.0
        if region.largest_whole * math.prod(block) < _LARGEST_SUM:
            self._levels, self._step = np.rint(self._means * math.prod(block)).astype(np.int32), 1 / math.prod(block)

    def measure(self, name: str) -> tuple[Floats, str]:
        """Compute one measure, as an array of one value, with no note: it is never an estimate.

        Raises Undefined if there is none.
        """
        shape = _shape(name, self.settings)
        if shape not in self._found:
            self._found[shape] = _templates(self.inside, shape, self.settings)
        templates = self._found[shape]
        if not templates.pairs.any():
            raise Undefined(TOO_SMALL)
        if self._flat:
            raise Undefined(FLAT if self.scale == 1 else FLAT_MEANS)
        return np.array([_ESTIMATORS[name](self, templates)]), ""

    def _sample(self, templates: Templates) -> float:
        r = self.parameters.sample_r * self._unit(self.parameters.sample_r_unit)
        codes, table = self._ranked(templates, math.nextafter(r, 0))
        parts = codes[self._corner(templates)], codes
        small, large = (int(pairs.matches(part, templates.bounds, table, len(part)).sum()) for part in parts)
        if not large:
            raise Undefined(NO_MATCH)
        return self._in_base(math.log(small / large))

    def _fuzzy(self, templates: Templates) -> float:
        pixels = templates.gather(self._levels)
        small, large = (
            self._log_similarity(part, templates.bounds) for part in (pixels[self._corner(templates)], pixels)
        )
        if not math.isfinite(small - large):
            raise Undefined(NO_MATCH)
        return self._in_base(small - large)

    def _espinosa(self, templates: Templates) -> float:
        p = self.parameters
        codes, table = self._ranked(templates, p.espinosa_r * self._unit(p.espinosa_r_unit))
        needed = pairs.positions_needed(len(codes), p.espinosa_share)
        found = int(pairs.matches(codes, templates.bounds, table, needed).sum())
        if not found:
            raise Undefined(NO_MATCH)
        return self._in_base(math.log(templates.pairs.sum() / found))

    def _distribution(self, templates: Templates) -> float:
        counts = distance_histogram(templates.gather(self._levels), templates.bounds, self.parameters.distribution_bins)
        entropy = float(patterns.shannon(counts))
        return entropy / math.log(len(counts)) if self.parameters.distribution_normalised else self._in_base(entropy, 2)

    def _permutation(self, templates: Templates) -> float:
        """Compute PermEn.

        Of equal pixels, EntropyHub records how many there are and which comes first, column by column.
        """
        by_column = np.arange(templates.offsets.size).reshape(templates.offsets.shape).ravel("F")
        ranks = patterns.ranks(templates.gather(self._levels))[by_column]
        for position in range(len(ranks) - 1, 0, -1):
            np.putmask(ranks[position], (ranks[:position] == ranks[position]).any(axis=0), len(ranks))
        entropy = patterns.pattern_entropy(ranks)
        return (
            entropy / math.lgamma(len(ranks) + 1) if self.parameters.permutation_normalised else self._in_base(entropy)
        )

    def _dispersion(self, templates: Templates) -> float:
        p = self.parameters
        symbols = np.zeros(self._means.shape, np.int8)
        symbols[self.inside] = classify(self._values, p.dispersion_classes, p.dispersion_mapping)
        entropy = patterns.pattern_entropy(templates.gather(symbols))
        most = templates.offsets.size * math.log(p.dispersion_classes)
        return entropy / most if p.dispersion_normalised else self._in_base(entropy)

    def _log_similarity(self, pixels: Pixels, bounds: Integers) -> float:
        """The logarithm of the sum of all pairs' similarities, each template less its own mean."""
        name, unit = self.parameters.fuzzy_membership, self._unit(self.parameters.fuzzy_r_unit)
        r, r2 = self.parameters.fuzzy_r * unit, self.parameters.fuzzy_r2 * (unit if name in SECOND_IS_A_DISTANCE else 1)
        return log_total_similarity(pixels, bounds, name, r, r2, step=self._step)

    def _ranked(self, templates: Templates, tolerance: float) -> tuple[Pixels, Array]:
        """The templates as ranks among the grey levels, and the table of the ranks that each matches."""
        ranks = np.zeros(self._means.shape, np.int32)
        levels, ranks[self.inside] = np.unique(self._values, return_inverse=True)
        table = np.empty((len(levels), 2), np.int32)
        _within(levels, tolerance, table)
        codes = templates.gather(ranks)
        return codes.take(alike_together(codes, templates.bounds), axis=1), table

    def _corner(self, templates: Templates) -> Integers:
        """The positions that the smaller template has in the larger."""
        positions = np.arange(templates.offsets.size).reshape(templates.offsets.shape)
        return positions[: -1 if self.settings.dimensions == 3 else None, :-1, :-1].ravel()

    def _unit(self, unit: str) -> float:
        return self._deviation if unit == "sd" else 1.0

    @cached_property
    def _deviation(self) -> float:
        return float(self._values.std())

    def _in_base(self, nats: float, usual: float = math.e) -> float:
        return nats / math.log(self.parameters.log_base or usual)


_ESTIMATORS = {
    "SampEn": Scale._sample,
    "FuzzEn": Scale._fuzzy,
    "PermEn": Scale._permutation,
    "DispEn": Scale._dispersion,
    "DistEn": Scale._distribution,
    "EspEn": Scale._espinosa,
}


def fits(mask: Mask, name: str, scale: int, settings: EntropySettings) -> bool:
    """Whether a region is large enough for a measure at a scale."""
    inside = blocks(mask, template_shape(scale, settings.dimensions)).all(axis=_IN_A_BLOCK)
    return bool(_templates(inside, _shape(name, settings), settings).pairs.all())


def _shape(name: str, settings: EntropySettings) -> Shape:
    size = getattr(settings.entropyhub, f"{PARAMETER_PREFIXES[name]}_m")
    return template_shape(size, settings.dimensions, extra=name in ("SampEn", "FuzzEn"))


def _templates(inside: Mask, shape: Shape, settings: EntropySettings) -> Templates:
    return find_templates(inside, shape, dimensions=settings.dimensions, delay=settings.entropyhub.delay)


@leaf
def _within(levels: Floats, tolerance: float, table: Array) -> None:
    """For each of the sorted levels: the first that is within the tolerance, and how many are."""
    low = high = 0
    for i in range(len(levels)):
        while levels[i] - levels[low] > tolerance:
            low += 1
        while high < len(levels) and levels[high] - levels[i] <= tolerance:
            high += 1
        table[i, 0], table[i, 1] = low, high - low
