"""What `check` says about a case: everything up to the measurements, without making them."""

from __future__ import annotations

from typing import Any

import numpy as np

from EntropyRadiomicsLib import entropy, features
from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.extraction.image_types import image_types, intensity_limits
from EntropyRadiomicsLib.extraction.locations import ImageRegion, Location, read_locations
from EntropyRadiomicsLib.extraction.preparing import prepared_lesion, region_size
from EntropyRadiomicsLib.extraction.region import measurable_rings
from EntropyRadiomicsLib.preprocess.orientation import slice_axis
from EntropyRadiomicsLib.preprocess.steps import Prepared, RegionTooSmallError
from EntropyRadiomicsLib.protocol.model import Protocol

_FACTS = ("modality", "spacing", "voxels", "size", "grey_levels", "usable_scales")
_FEW_LEVELS = 4


def inspect_case(case: Case, protocol: Protocol) -> list[dict[str, Any]]:
    """A line for each segment and sequence, and one for each thing that could not be read.

    Each has `segment`, `sequence`, `modality`, `spacing`, `voxels`, `size`, `grey_levels`, `usable_scales`, `status`
    ("ok", "warning" or "error") and `message`. Where rows are slices, the figures are the largest slice's.
    """
    locations, problems = read_locations(case, protocol)
    lines = []
    for segment in dict.fromkeys(location.identity["segment"] for location in locations):
        own = [location for location in locations if location.identity["segment"] == segment]
        for sequence in case.images:
            line = _inspect(own, sequence, with_rings=bool(case.masks))
            if (sequence, line["message"]) not in problems:
                lines.append({"segment": segment, "sequence": sequence} | line)
    return lines + [{"segment": "", "sequence": sequence} | _line("error", message) for sequence, message in problems]


def _line(status: str, message: str) -> dict[str, Any]:
    return dict.fromkeys(_FACTS) | {"status": status, "message": message}


def _inspect(locations: list[Location], sequence: str, *, with_rings: bool) -> dict[str, Any]:
    """One sequence of a segment, which is one location or one for each slice."""
    seen = [location.lesions[sequence] for location in locations]
    lesions = sorted(
        (lesion for lesion in seen if isinstance(lesion, ImageRegion)), key=lambda lesion: -lesion.region.mask.sum()
    )
    if not lesions:
        return _line("warning", str(seen[0]))
    image, (protocol, doubts) = lesions[0].image, locations[0].terms[sequence]
    facts: dict[str, Any] = {
        "modality": image.modality or "",
        "spacing": " × ".join(f"{step:.4g}" for step in image.spacing[: 0 if image.is_picture else None : -1]),
        "voxels": int(lesions[0].region.mask.sum()),
    }
    try:
        prepared = prepared_lesion(lesions[0], protocol)
        facts |= {"voxels": int(prepared.region.mask.sum()), "size": float(region_size(prepared))}
        warnings = doubts + _slice_warnings(lesions[1:], protocol)
        facts |= _resolution(prepared, protocol, slice_axis(image), warnings)
    except InputError as error:
        return _line("error", str(error)) | facts
    if with_rings:
        rings = measurable_rings(prepared.image, prepared.outline, protocol, warnings)
        warnings += [f"{name}: {ring}" for name, ring in rings.items() if isinstance(ring, str)]
    return _line("warning" if warnings else "ok", "; ".join(warnings)) | facts


def _slice_warnings(lesions: list[ImageRegion], protocol: Protocol) -> list[str]:
    slivers = 0
    for lesion in lesions:
        try:
            prepared_lesion(lesion, protocol)
        except RegionTooSmallError:
            slivers += 1
    return [f"{slivers} of its {len(lesions) + 1} slices are too small and will have no row"] if slivers else []


def _resolution(prepared: Prepared, protocol: Protocol, across: int, warnings: list[str]) -> dict[str, int]:
    """The grey levels and usable scales of the unfiltered image."""
    image, mask = prepared.image.crop(prepared.region.box), prepared.region.mask
    unfiltered = protocol.filters.model_copy(update={"types": ("original",)})
    settings = image_types(unfiltered, protocol.features, protocol.overrides, across)[0].features
    settings = settings.limited_by(intensity_limits(protocol, "original")[0])
    facts = {"grey_levels": features.grey_levels(image, mask, settings)}
    if facts["grey_levels"] < _FEW_LEVELS:
        flat = np.ptp(image.array[mask].astype(float)) == 0
        advice = "all its voxels are equal" if flat else "check the image's units, or change the binning"
        warnings.append(f"the region has only {facts['grey_levels']} grey levels, too few for texture: {advice}")
    if protocol.entropy:
        facts["usable_scales"] = entropy.usable_scales(image, mask, protocol.entropy, flat_axis=across)
        if facts["usable_scales"] < protocol.entropy.scales:
            usable, wanted = facts["usable_scales"], protocol.entropy.scales
            warnings.append(f"the region is large enough for only {usable} of the {wanted} entropy scales")
    return facts
