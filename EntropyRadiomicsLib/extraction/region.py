"""Every feature of one prepared region: its shape, then each image type in the region and in its rings."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from types import ModuleType
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib import entropy, features, filters
from EntropyRadiomicsLib.core.case import Engine
from EntropyRadiomicsLib.core.measurements import Measurements
from EntropyRadiomicsLib.core.threads import started, thread_count, thread_limit, thread_map
from EntropyRadiomicsLib.core.volume import Box, Region, Volume
from EntropyRadiomicsLib.entropy.families import column_names as entropy_names
from EntropyRadiomicsLib.extraction.image_types import image_types, intensity_limits
from EntropyRadiomicsLib.features.families import column_names as classic_names
from EntropyRadiomicsLib.preprocess.boxes import grown, mask_on, union, within
from EntropyRadiomicsLib.preprocess.rings import layers, rings
from EntropyRadiomicsLib.preprocess.steps import Prepared, count_gaps, gap_warnings
from EntropyRadiomicsLib.protocol.features import FeatureSettings
from EntropyRadiomicsLib.protocol.model import Protocol
from EntropyRadiomicsLib.protocol.names import prefix

_THREADED_VOXELS = 8000  # below this, handing image types to threads costs more than it gains
_THREADED_SHAPE = 200_000  # the same for measuring the shape beside them


class _Filtered(NamedTuple):
    name: str
    image: Volume
    features: FeatureSettings


def measure_region(
    prepared: Prepared, protocol: Protocol, *, across: int, engine: Engine, with_rings: bool
) -> tuple[Measurements, int]:
    """Measure the features, named `[<ring>_]<filter>_<family>_<Name>`, and the first image type's grey levels."""
    image, region, outline, grid, other_patches = prepared
    is_large = engine == "native" and outline.mask.size >= _THREADED_SHAPE
    with thread_limit(thread_count() if is_large else 1):
        shape = started(partial(_shape, prepared, protocol.features, _engines(engine)[0]))

    parts: dict[str, Region | str] = {"": region}
    ring_warnings: list[str] = []
    if with_rings:
        parts |= measurable_rings(image, outline, protocol, ring_warnings)
    measured = _measure_parts(image, parts, protocol, across, engine, outline if image is grid else None)

    result = Measurements(warnings=gap_warnings(prepared, protocol))
    result.include(shape(), "original_")
    result.warnings += ring_warnings
    for ring in parts:
        for name, by_part, _ in measured:
            _include(result, by_part[ring], prefix(ring, name))
    for size, patch, whole in other_patches:
        for name, by_part, _ in _measure_parts(patch, {"": whole}, protocol, across, engine):
            _include(result, by_part[""], prefix(size, name))
    return result, measured[0][2] if measured else 0


def _measure_parts(
    image: Volume,
    parts: dict[str, Region | str],
    protocol: Protocol,
    across: int,
    engine: Engine,
    outline: Region | None = None,
) -> list[tuple[str, dict[str, Measurements], int]]:
    """Give each image type's name, its features in each part, and its grey levels in the first: the region itself.

    `outline` is that region before resegmentation, where it lies on the image's grid.
    """
    regions = [part for part in parts.values() if isinstance(part, Region)]
    voxels, millimetres = features.margin(protocol.features), features.reach(protocol.features)
    margins = [max(voxels, count) for count in layers(millimetres, image.spacing)]
    outline = outline if outline and features.reads_outline(protocol.features) else regions[0]
    box = grown(union([part.box for part in (outline, *regions)]), margins, image.array.shape)
    job = _Job(protocol, parts, outline, image.is_picture, box, margins, across, *_engines(engine))

    filtered = _filtered(image, box, regions, protocol, across)
    batch = thread_count() if regions[0].mask.size >= _THREADED_VOXELS else 1
    measured: list[tuple[str, dict[str, Measurements], int]] = []
    while images := list(islice(filtered, batch)):
        measured += thread_map(job.measure, images)
    return measured


def _engines(engine: Engine) -> tuple[ModuleType, ModuleType]:
    """The modules that measure classic features and entropies."""
    if engine == "native":
        return features, entropy
    from EntropyRadiomicsLib.reference import entropyhub, pyradiomics

    return pyradiomics, entropyhub


def _shape(prepared: Prepared, settings: FeatureSettings, classic: ModuleType) -> Measurements:
    """Measure the outline's shape. Two habits of PyRadiomics are followed under its convention only."""
    image, region, outline, grid, _ = prepared
    mask, as_pyradiomics = outline.mask, settings.convention == "pyradiomics"
    cut = as_pyradiomics and image is grid and region.box != outline.box
    if cut:
        mask = mask[within(region.box, outline.box)]
    if not grid.is_picture and 1 in mask.shape:
        mask = np.pad(mask, 1)  # or it would pass for a picture
        if settings.shape and not as_pyradiomics:  # which gives such lesions columns that others lack
            settings = settings.model_copy(update={"shape2D": ()})
    result = classic.measure_shape(Volume(mask, grid.spacing, axes=grid.axes), settings)
    if not result.values and (settings.shape or settings.shape2D):
        kind, family = ("picture", "shape2D") if grid.is_picture else ("lesion in a volume", "shape")
        result.warnings.append(f"there are no shape columns: a {kind} needs the family {family}, which is not chosen")
    elif cut and result.values:
        result.warnings.append(
            "as in PyRadiomics, shape is measured only within the resegmented region's bounding box, which cuts this "
            "lesion. Set features.convention to standard to measure it as drawn"
        )
    return result


def measurable_rings(
    image: Volume, outline: Region, protocol: Protocol, warnings: list[str]
) -> dict[str, Region | str]:
    """Each ring, or the reason that it cannot be measured."""
    found: dict[str, Region | str] = {}
    least = protocol.regions.minimum_voxels
    for name, ring in rings(image, outline, protocol.regions):
        voxels = 0 if ring is None else np.count_nonzero(ring.mask)
        reason = f"the ring has {voxels} voxels with a value inside the image, and the protocol needs {least}"
        found[name] = reason if ring is None or voxels < least else ring
    if protocol.regions.outer_rings:
        reach = layers(max(protocol.regions.outer_rings), image.spacing)
        sides = zip(outline.box, reach, image.array.shape, strict=True)
        if any(size > 1 and (side.start < count or side.stop + count > size) for side, count, size in sides):
            warnings.append("an outer ring reaches past the edge of the image, and is measured as far as that goes")
    return found


def _filtered(image: Volume, box: Box, regions: list[Region], protocol: Protocol, across: int) -> Iterator[_Filtered]:
    for made, measured, flat_axis in image_types(protocol.filters, protocol.features, protocol.overrides, across):
        needs_mask = filters.BY_NAME[made.types[0]].needs_mask
        mask = np.any([mask_on(region, box) for region in regions], axis=0) if needs_mask else None
        for name, values in filters.filtered_images(image, box, made, mask=mask, flat_axis=flat_axis):
            yield _Filtered(name, values, measured)


def _include(result: Measurements, part: Measurements, start: str) -> None:
    if start != "original_":
        part.warnings = [f"{start[:-1]}: {warning}" for warning in part.warnings]
    result.include(part, start)


@dataclass(frozen=True)
class _Job:
    """What is measured on each filtered image, whose voxels are those of `box`. `outline` holds the lesion."""

    protocol: Protocol
    parts: dict[str, Region | str]
    outline: Region
    is_picture: bool
    box: Box
    margins: list[int]
    across: int
    classic: ModuleType
    entropies: ModuleType

    def measure(self, filtered: _Filtered) -> tuple[str, dict[str, Measurements], int]:
        by_part, levels = {}, {}
        for ring, part in self.parts.items():
            with_entropy = not ring or self.protocol.regions.ring_entropy
            if isinstance(part, str):
                by_part[ring] = self._undefined(filtered, part, with_entropy)
            else:
                by_part[ring], levels[ring] = self._measure(filtered, part, ring, with_entropy)
        return filtered.name, by_part, levels[""]

    def _measure(self, filtered: _Filtered, part: Region, ring: str, with_entropy: bool) -> tuple[Measurements, int]:
        region, outline = (
            Region(each.name, each.mask, within(each.box, self.box)) for each in (part, part if ring else self.outline)
        )
        box = grown(outline.box, self.margins, filtered.image.array.shape)
        image, mask = filtered.image.crop(box), mask_on(region, box)
        if filtered.name != "original" and count_gaps(filtered.image, region):
            return self._undefined(filtered, filters.missing_reason(filtered.name), with_entropy), 0
        limits = (None, None) if ring else intensity_limits(self.protocol, filtered.name)
        context = features.Context(mask_on(outline, box), limits, self.is_picture)
        result, levels = self.classic.measure(image, mask, filtered.features, context)
        if with_entropy and self.protocol.entropy:
            tight = image if box == region.box else image.crop(within(region.box, box))
            result.include(self.entropies.measure(tight, region.mask, self.protocol.entropy, flat_axis=self.across))
        return result, levels

    def _undefined(self, filtered: _Filtered, reason: str, with_entropy: bool) -> Measurements:
        names = classic_names(filtered.features)
        if with_entropy and self.protocol.entropy:
            names = [*names, *entropy_names(self.protocol.entropy)]
        return Measurements.missing(names, reason)
