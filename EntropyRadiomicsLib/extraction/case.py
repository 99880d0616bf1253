"""From a case to its rows."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from EntropyRadiomicsLib import features
from EntropyRadiomicsLib.core.case import Case, CaseResult, Engine, Row, Variant
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.measurements import Measurements
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.extraction.case_sites import Site, View, read_sites, turn_for
from EntropyRadiomicsLib.extraction.region import measure_region
from EntropyRadiomicsLib.preprocess.orientation import slice_axis
from EntropyRadiomicsLib.preprocess.steps import Prepared, RegionTooSmallError, finished, placed
from EntropyRadiomicsLib.protocol.augmentation import AugmentationSettings
from EntropyRadiomicsLib.protocol.model import Protocol
from EntropyRadiomicsLib.protocol.names import DIAGNOSTICS, prefix

_Diagnostics = dict[str, float | str]
_Outcome = tuple[Measurements, _Diagnostics] | str
"""A sequence's share of a row, or the reason that it has none."""


def extract_case(
    case: Case, protocol: Protocol, *, engine: Engine = "native", variants: Sequence[Variant] = ()
) -> list[CaseResult]:
    """The plain result, then one for each variant. Each has the same rows, in the same order.

    Raises:
        InputError: If the case gives no row at all.
    """
    sites, problems = read_sites(case, protocol)
    results = [CaseResult() for _ in range(1 + len(variants))]
    plain = results[0]
    plain.failures += [_located(message, sequence=sequence) for sequence, message in problems]
    extractor = _Extractor(case, protocol, engine)
    slivers: dict[str, dict[str, str]] = {}
    for site in sites:
        outcomes, errors = extractor.outcomes(site)
        template = next((outcome[0] for outcome in outcomes.values() if not isinstance(outcome, str)), None)
        for sequence, error in errors.items():
            segment = site.identity["segment"] if len(sites) > 1 else ""
            message = _located(str(error), segment=segment, slice=site.identity.get("slice", ""), sequence=sequence)
            if "slice" not in site.identity or not isinstance(error, RegionTooSmallError):
                plain.failures.append(message)
            elif template is None:
                slivers.setdefault(site.identity["segment"], {})[site.identity["slice"]] = message
        if template is not None:
            plain.rows.append(_row(site, outcomes, template))
            for result, variant in zip(results[1:], variants, strict=True):
                result.rows.append(_row(site, extractor.outcomes(site, variant)[0], template))
    _report_slivers(plain, slivers)
    if not plain.rows:
        raise InputError("; ".join(message.rstrip(".") for message in plain.failures) + ".")
    return results


def prepare(image: Volume, region: Region, protocol: Protocol) -> tuple[Volume, Region]:
    """The image and the region as the filters get them.

    The image may be turned, cropped or resampled; its geometry says where it lies in the patient.
    """
    turn = turn_for(image, protocol)
    prepared = prepared_view(View(turn.image(image), turn.region(region, image.array.shape)), protocol)
    return prepared.image, prepared.region


def prepared_view(view: View, protocol: Protocol) -> Prepared:
    return finished(*placed(*view, protocol, voxels=features.margin(protocol.features)), protocol)


def region_size(prepared: Prepared) -> float:
    """Cubic millimetres, or square millimetres in a picture."""
    spacing = prepared.drawn_on.spacing
    return np.count_nonzero(prepared.outline.mask) * math.prod(spacing[1:] if prepared.drawn_on.is_picture else spacing)


@dataclass(frozen=True)
class _Extractor:
    case: Case
    protocol: Protocol
    engine: Engine

    def outcomes(self, site: Site, variant: Variant | None = None) -> tuple[dict[str, _Outcome], dict[str, InputError]]:
        """Each sequence's outcome, and the errors of those that were refused."""
        outcomes: dict[str, _Outcome] = {}
        errors = {}
        for sequence, view in site.views.items():
            try:
                outcomes[sequence] = view if isinstance(view, str) else self._measure(site, sequence, view, variant)
            except InputError as error:
                outcomes[sequence], errors[sequence] = str(error), error
        return outcomes, errors

    def _measure(self, site: Site, sequence: str, view: View, variant: Variant | None) -> _Outcome:
        protocol, warnings = site.terms[sequence]
        prepared = self._altered(site, view, protocol, variant) if variant else prepared_view(view, protocol)
        measurements, levels = measure_region(
            prepared, protocol, across=slice_axis(view.image), engine=self.engine, with_rings=bool(self.case.masks)
        )
        measurements.warnings[:0] = warnings
        z, y, x = view.image.spacing
        return measurements, {
            "voxels": int(np.count_nonzero(prepared.region.mask)),
            "size": float(region_size(prepared)),
            "spacing_x": x,
            "spacing_y": y,
            "spacing_z": z,
            "levels": levels,
            "modality": view.image.modality or "",
        }

    def _altered(self, site: Site, view: View, protocol: Protocol, variant: Variant) -> Prepared:
        from EntropyRadiomicsLib.preprocess.variants import augmentation_reach, augmented, perturbed

        across = slice_axis(view.image)
        if variant.kind == "perturbed":
            region = perturbed(*view, protocol.regions.perturbation, self._generator(site, variant, 0))
            return prepared_view(View(view.image, region), protocol)
        settings = protocol.augmentation or AugmentationSettings()
        reach, voxels = augmentation_reach(*view, settings), features.margin(protocol.features)
        image, region = placed(*view, protocol, voxels=voxels, millimetres=reach)
        random, room = self._generator(site, variant, settings.seed), max(protocol.regions.outer_rings, default=0)
        return finished(*augmented(image, region, across, settings, random, room=room), protocol)

    def _generator(self, site: Site, variant: Variant, seed: int) -> np.random.Generator:
        """Seeded by what the site is, never by its place in a cohort; the same for all its sequences."""
        mask = next(view.region.mask for view in site.views.values() if isinstance(view, View))
        key = f"{seed} {variant.kind} {variant.number} {self.case.patient} {mask.shape}".encode()
        return np.random.default_rng(list(hashlib.sha256(key + mask.tobytes()).digest()))


def _row(site: Site, outcomes: dict[str, _Outcome], template: Measurements) -> Row:
    """Join the sequences. One without an outcome gets the template's names, undefined."""
    row = Row(dict(site.identity), {}, Measurements())
    for sequence, outcome in outcomes.items():
        part, diagnostics = (
            (Measurements.missing(template.values, outcome), _NONE) if isinstance(outcome, str) else outcome
        )
        start = prefix(sequence)
        row.diagnostics |= {DIAGNOSTICS + start + name: value for name, value in diagnostics.items()}
        if len(outcomes) == 1 and not sequence:
            row.measurements = part
        else:
            part.warnings = [_located(warning, sequence=sequence) for warning in part.warnings]
            row.measurements.include(part, start)
    return row


_NONE: _Diagnostics = {
    **dict.fromkeys(("voxels", "size", "spacing_x", "spacing_y", "spacing_z", "levels"), math.nan),
    "modality": "",
}


def _report_slivers(result: CaseResult, slivers: dict[str, dict[str, str]]) -> None:
    """A lesion's end slices are often too small, which is no failure unless all its slices are."""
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
