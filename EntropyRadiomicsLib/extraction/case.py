"""From a case to its rows."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from EntropyRadiomicsLib import features
from EntropyRadiomicsLib.core.case import Case, CaseResult, Engine, Row, Variant
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.measurements import Measurements
from EntropyRadiomicsLib.core.volume import Region
from EntropyRadiomicsLib.extraction.locations import ImageRegion, Location, read_locations
from EntropyRadiomicsLib.extraction.preparing import placed_lesion, prepared_lesion, region_size
from EntropyRadiomicsLib.extraction.region import measure_region
from EntropyRadiomicsLib.extraction.units import physical_unit
from EntropyRadiomicsLib.extraction.uptake import measure_uptake
from EntropyRadiomicsLib.preprocess.acquisition import intensity_scale, picture_size
from EntropyRadiomicsLib.preprocess.orientation import slice_axis
from EntropyRadiomicsLib.preprocess.steps import Prepared, RegionTooSmallError, finished
from EntropyRadiomicsLib.protocol.augmentation import AugmentationSettings
from EntropyRadiomicsLib.protocol.model import Protocol
from EntropyRadiomicsLib.protocol.names import DIAGNOSTICS, prefix

_Diagnostics = dict[str, float | str]
_Share = tuple[Measurements, _Diagnostics] | str
"""A sequence's share of a row, or the reason that it has none."""


def extract_case(
    case: Case, protocol: Protocol, *, engine: Engine = "native", variants: Sequence[Variant] = ()
) -> list[CaseResult]:
    """The plain result, then one for each variant. Each has the same rows, in the same order.

    Raises:
        InputError: If the case gives no row at all.
    """
    locations, problems = read_locations(case, protocol)
    results = [CaseResult() for _ in range(1 + len(variants))]
    plain = results[0]
    plain.failures += [_located(message, sequence=sequence) for sequence, message in problems]
    extractor = _Extractor(case, protocol, engine)
    slivers: dict[str, dict[str, str]] = {}
    for location in locations:
        shares, errors = extractor.shares(location)
        templates = extractor.templates(location, shares)
        for sequence, error in errors.items():
            segment = location.identity["segment"] if len(locations) > 1 else ""
            message = _located(str(error), segment=segment, slice=location.identity.get("slice", ""), sequence=sequence)
            if "slice" not in location.identity or not isinstance(error, RegionTooSmallError):
                plain.failures.append(message)
            elif not templates:
                slivers.setdefault(location.identity["segment"], {})[location.identity["slice"]] = message
        if templates:
            plain.rows.append(_row(location, shares, templates))
            for result, variant in zip(results[1:], variants, strict=True):
                result.rows.append(_row(location, extractor.shares(location, variant)[0], templates))
    _report_slivers(plain, slivers)
    if not plain.rows:
        raise InputError("; ".join(message.rstrip(".") for message in plain.failures) + ".")
    return results


@dataclass(frozen=True)
class _Extractor:
    case: Case
    protocol: Protocol
    engine: Engine

    def shares(
        self, location: Location, variant: Variant | None = None
    ) -> tuple[dict[str, _Share], dict[str, InputError]]:
        """Each sequence's share, and the errors of those that were refused."""
        shares: dict[str, _Share] = {}
        errors = {}
        for sequence, lesion in location.lesions.items():
            try:
                shares[sequence] = (
                    lesion if isinstance(lesion, str) else self._measure(location, sequence, lesion, variant)
                )
            except InputError as error:
                shares[sequence], errors[sequence] = str(error), error
        return shares, errors

    def templates(self, location: Location, shares: dict[str, _Share]) -> dict[str, Measurements]:
        """For each sequence, values that have its columns' names. It is empty if no sequence was measured."""
        measured = {sequence: share[0] for sequence, share in shares.items() if not isinstance(share, str)}
        if not measured:
            return {}
        lead = next(iter(measured))
        return measured | {
            sequence: self._stand_in(location, lead, sequence) or measured[lead]
            for sequence in shares
            if sequence not in measured
        }

    def _stand_in(self, location: Location, lead: str, missing: str) -> Measurements | None:
        """The lead's lesion under a missing sequence's choice of columns, if that is not the lead's own."""
        own, wanted = (self.protocol.for_sequence(sequence) for sequence in (lead, missing))
        if (own.filters, own.features, own.entropy) == (wanted.filters, wanted.features, wanted.entropy):
            return None
        lesion, protocol = location.lesions[lead], location.terms[lead].protocol
        assert isinstance(lesion, ImageRegion)
        unitless = wanted.features.model_copy(update={"bin_count": 2, "bin_width": None, "bin_start": None})
        chosen = {"filters": wanted.filters, "features": unitless, "overrides": (), "entropy": wanted.entropy}
        protocol = protocol.model_copy(update=chosen)
        prepared = prepared_lesion(lesion, protocol)
        side = max(prepared.image.spacing)
        cubic = prepared._replace(image=replace(prepared.image, spacing=(side, side, side)))  # as 3D entropy demands
        across = slice_axis(lesion.image)
        found, _ = measure_region(cubic, protocol, across=across, engine=self.engine, with_rings=bool(self.case.masks))
        found.include(measure_uptake(*lesion, protocol))
        return found

    def _measure(self, location: Location, sequence: str, lesion: ImageRegion, variant: Variant | None) -> _Share:
        protocol, warnings = location.terms[sequence]
        drawn, prepared = (
            self._altered(location, lesion, protocol, variant)
            if variant
            else (lesion.region, prepared_lesion(lesion, protocol))
        )
        measurements, levels = measure_region(
            prepared, protocol, across=slice_axis(lesion.image), engine=self.engine, with_rings=bool(self.case.masks)
        )
        measurements.include(measure_uptake(lesion.image, drawn, protocol))
        measurements.warnings[:0] = warnings
        z, y, x = lesion.image.spacing
        acquired = intensity_scale(*lesion)
        return measurements, {
            "voxels": int(np.count_nonzero(prepared.region.mask)),
            "size": float(region_size(prepared)),
            "spacing_x": x,
            "spacing_y": y,
            "spacing_z": z,
            "levels": levels,
            "modality": lesion.image.modality or "",
            "unit": physical_unit(lesion.image, sequence, self.case.images[sequence]),
            "intensity_scale": acquired.scale,
            "intensity_offset": acquired.offset,
            "picture_size": picture_size(*lesion),
        }

    def _altered(
        self, location: Location, lesion: ImageRegion, protocol: Protocol, variant: Variant
    ) -> tuple[Region, Prepared]:
        """The variant's region on the image as it was read, and what is measured."""
        from EntropyRadiomicsLib.preprocess.variants import augmentation_reach, augmented, perturbed

        across = slice_axis(lesion.image)
        if variant.kind == "perturbed":
            region = perturbed(*lesion, protocol.regions.perturbation, self._generator(location, variant, 0))
            return region, prepared_lesion(ImageRegion(lesion.image, region), protocol)
        settings = protocol.augmentation or AugmentationSettings()
        image, region = placed_lesion(lesion, protocol, augmentation_reach(*lesion, settings))
        random = self._generator(location, variant, settings.seed)
        room = max(protocol.regions.outer_rings, default=0) + features.reach(protocol.features)
        return lesion.region, finished(*augmented(image, region, across, settings, random, room=room), protocol)

    def _generator(self, location: Location, variant: Variant, seed: int) -> np.random.Generator:
        """Seeded by what the location is, never by its place in a cohort; the same for all its sequences."""
        mask = next(lesion.region.mask for lesion in location.lesions.values() if isinstance(lesion, ImageRegion))
        key = f"{seed} {variant.kind} {variant.number} {self.case.patient} {mask.shape}".encode()
        return np.random.default_rng(list(hashlib.sha256(key + mask.tobytes()).digest()))


def _row(location: Location, shares: dict[str, _Share], templates: dict[str, Measurements]) -> Row:
    """Join the sequences. One without a share gets its template's names, undefined."""
    row = Row(dict(location.identity), {}, Measurements())
    for sequence, share in shares.items():
        names = templates[sequence].values
        part, diagnostics = (Measurements.missing(names, share), _NONE) if isinstance(share, str) else share
        start = prefix(sequence)
        row.diagnostics |= {DIAGNOSTICS + start + name: value for name, value in diagnostics.items()}
        if len(shares) == 1 and not sequence:
            row.measurements = part
        else:
            part.warnings = [_located(warning, sequence=sequence) for warning in part.warnings]
            row.measurements.include(part, start)
    return row


_NONE: _Diagnostics = {
    **dict.fromkeys(("voxels", "size", "spacing_x", "spacing_y", "spacing_z", "levels"), math.nan),
    **dict.fromkeys(("modality", "unit"), ""),
    **dict.fromkeys(("intensity_scale", "intensity_offset", "picture_size"), math.nan),
}


def _report_slivers(result: CaseResult, slivers: dict[str, dict[str, str]]) -> None:
    """Warn of slices that were too small for a row, as end slices often are. If all were, the segment fails."""
    for segment, messages in slivers.items():
        first = next((row for row in result.rows if row.identity["segment"] == segment), None)
        if first is None:
            result.failures.append(f"no slice is large enough, for example {next(iter(messages.values()))}")
        else:
            numbers = ", ".join(messages)
            first.measurements.warnings.append(f"these slices of the segment are too small and have no row: {numbers}")


def _located(message: str, *, segment: str = "", slice: str = "", sequence: str = "") -> str:
    named = (("segment", segment), ("slice", slice), ("sequence", sequence))
    place = ", ".join(f"{kind} {name}" for kind, name in named if name)
    return f"{place}: {message}" if place else message
