"""Sentences that say how a table's features were measured, for a paper's methods section."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import partial

from EntropyRadiomicsLib.core.version import VERSION
from EntropyRadiomicsLib.core.wording import counted, listed
from EntropyRadiomicsLib.extraction.catalogue import families
from EntropyRadiomicsLib.extraction.conformance import departures, filters_of, standardised
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.filters import FILTERS, STANDARDISED, all_overrides
from EntropyRadiomicsLib.protocol import Protocol
from EntropyRadiomicsLib.protocol.entropy import EntropySettings
from EntropyRadiomicsLib.protocol.features import FeatureSettings
from EntropyRadiomicsLib.protocol.names import SHAPE_FAMILIES, FeatureName, parse
from EntropyRadiomicsLib.protocol.preprocess import PreprocessSettings
from EntropyRadiomicsLib.protocol.regions import RegionSettings

_ROWS = {
    "lesion": "each segmented region",
    "slice": "each slice of a region",
    "largest_slice": "each region's largest slice",
}
_TARGETS = {"zscore": "mean 0 and SD 1", "range": "the range 0 to 1", "mean": "mean 1"}
_OVER = {
    "other_tissue": "tissue (the image without air, padding and, unless it was nearly all the tissue, the region)",
    "tissue": "tissue (the image without air and padding)",
    "segment": "reference segment “{}”",
}
_RANGES = {"absolute": "", "relative": " times the region's maximum", "sigma": " SD from the region's mean"}


def sentences(table: FeatureTable, columns: Collection[str]) -> Iterator[str]:
    """Describe the measurement from the table's own protocol, as far as it led to these columns."""
    names = [name for column in columns if (name := parse(column))]
    protocol = table.protocol
    if protocol is None:
        count = counted(len(columns), "feature")
        yield f"The table supplied {count}. It does not record how the images were measured, so that is not given here."
        return
    release = table.recorded_versions.get("entropy-radiomics", VERSION)
    engine = ", computing with PyRadiomics and EntropyHub" if table.engine == "reference" else ""
    yield (
        f"Features of {_ROWS[protocol.regions.rows]} were measured with EntropyRadiomics {release} under the protocol "
        f"“{protocol.name}”{engine}."
    )
    if sequences := list(dict.fromkeys(name.sequence for name in names if name.sequence)):
        yield f"The sequences were {listed(sequences)}."
    if protocol.choices:
        yield "The preprocessing was chosen from a survey of the cohort's scans, without their labels."
    yield from _per_sequence(protocol, names, lambda own, _: _preprocessing(own.preprocess))
    yield from _regions(protocol.regions, {name.ring for name in names})
    yield from _per_sequence(protocol, names, _image_types)
    by_name = {family.name: family for family in families()}
    labels = Counter(by_name[name.family].label for name in names)
    counts = (f"{count:,} {label}" for label, count in labels.items())
    yield f"The analysis had {counted(len(names), 'feature')}: {listed(counts, most=30)}."
    yield from standardised(names)
    yield from _per_sequence(protocol, names, _feature_settings)
    yield from _per_sequence(protocol, names, partial(departures, frame=table.frame))


def _per_sequence(
    protocol: Protocol, names: list[FeatureName], describe: Callable[[Protocol, list[FeatureName]], Iterator[str]]
) -> Iterator[str]:
    """Describe the settings once, or for each sequence where they differ."""
    if not protocol.sequences:
        yield from describe(protocol, names)
        return
    texts = {
        sequence: " ".join(describe(protocol.for_sequence(sequence), [n for n in names if n.sequence == sequence]))
        for sequence in dict.fromkeys(name.sequence for name in names)
    }
    alike = len(set(texts.values())) == 1
    for text in filter(None, dict.fromkeys(texts.values())):
        yield text if alike else f"For {listed(key for key in texts if texts[key] == text)}: {text}"


def _image_types(protocol: Protocol, names: list[FeatureName]) -> Iterator[str]:
    image_types = dict.fromkeys(name.image_type for name in names if name.family not in SHAPE_FAMILIES)
    if set(image_types) - {"original"}:
        used = filters_of(names)
        yield f"The image types were {listed(image_types, most=30)}{_filter_settings(protocol, used)}."
        if kinds := [kind for kind in protocol.filters.types if kind in STANDARDISED and kind in used]:
            yield f"For {listed(kinds, most=30)}, the definitions were those of IBSI 2."
        if "riesz" in used:
            yield "It gives no reference values for the features of a Riesz transform."


def _feature_settings(protocol: Protocol, names: list[FeatureName]) -> Iterator[str]:
    present = {name.family for name in names}
    used = [family for family in families() if family.name in present]
    if any(family.is_texture for family in used):
        yield _texture(protocol.features)
    if "ivh" in present or any(family.is_texture for family in used):
        kinds = filters_of(names)
        for override in all_overrides(protocol.filters, protocol.features, protocol.overrides):
            changed = _as_settings(override.model_dump(exclude={"image_type"}, exclude_none=True))
            if changed and override.image_type in kinds:
                yield f"For {override.image_type}, {changed.replace('ivh', 'intensity-volume histogram')}."
    if "suv" in present:
        region = "the voxels within those limits" if protocol.preprocess.resegment else "the region as drawn"
        yield (
            f"The SUV features were measured on the scan's own voxels, without resampling or smoothing, in {region}. "
            "SUVpeak was the highest mean in a sphere of 1 ml that is centred on one of them."
        )
    if protocol.entropy and any(family.label == "entropy" for family in used):
        yield _entropy(protocol.entropy)


def _preprocessing(settings: PreprocessSettings) -> Iterator[str]:
    if n4 := settings.bias_correction:
        yield (
            f"The bias field was corrected with N4 in SimpleITK ({counted(n4.levels, 'level')} of up to "
            f"{counted(n4.iterations, 'iteration')}, fitted to the tissue at {n4.samples} voxels a side)."
        )
    if normalize := settings.normalize:
        target = _TARGETS[normalize.method]
        over = _OVER.get(normalize.over, normalize.over).format(normalize.segment)
        clipped = f", clipped at ±{normalize.clip:g}" if normalize.clip else ""
        scaled = f" and multiplied by {normalize.scale:g}" if normalize.scale != 1 else ""
        yield f"Intensities were normalised to {target} over the {over}{clipped}{scaled}."
    if resample := settings.resample:
        spacing = " × ".join(f"{step:g} mm" if step else "unchanged" for step in resample.spacing)
        yield (
            f"Images were resampled to {spacing} with {resample.interpolator} interpolation, and masks with "
            f"{resample.mask_interpolator} interpolation."
        )
        if resample.tolerance:
            yield f"A spacing within {resample.tolerance:.0%} of that was kept."
        if resample.smoothing and any(resample.smoothing):
            widths = " × ".join(f"{width:g}" for width in resample.smoothing)
            yield f"Each image was first smoothed to one sharpness: the grid's, under a Gaussian of SD {widths} voxels."
    for kind, unit in _RANGES.items():
        if settings.resegment and (limits := getattr(settings.resegment, kind)) and limits != (None, None):
            ends = (
                f"{side} {limit:g}" for side, limit in zip(("below", "above"), limits, strict=True) if limit is not None
            )
            yield f"Voxels {' or '.join(ends)}{unit} were left out of the region."


def _regions(settings: RegionSettings, rings: set[str]) -> Iterator[str]:
    if settings.patch_size:
        sizes = listed([settings.patch_size, *settings.other_patches.values()])
        yield f"Each region's bounding box was resized to {sizes} pixels a side."
    places = (("outer", settings.outer_rings, "around the region"), ("inner", settings.inner_rings, "inside its edge"))
    measured = [
        f"the {width:g} mm {place}"
        for kind, widths, place in places
        for width in widths
        if any(ring.startswith(kind) for ring in rings)
    ]
    if measured:
        yield f"Rings were measured too: {listed(measured)}."


def _filter_settings(protocol: Protocol, kinds: set[str]) -> str:
    used = [entry.describe(protocol.filters) for entry in FILTERS if entry.describe and entry.name in kinds]
    return f" ({'; '.join(used)})" if used else ""


def _texture(settings: FeatureSettings) -> str:
    bins = f"{settings.bin_count} bins" if settings.bin_width is None else f"bins of width {settings.bin_width:g}"
    bins += "" if settings.bin_start is None else f" from {settings.bin_start:g}"
    source = "IBSI" if settings.convention == "ibsi" else "PyRadiomics"
    return (
        f"Texture followed the definitions of {source}, with {bins} and neighbours at a distance of "
        f"{listed(settings.distances)}{' within slices' if settings.force_2d else ''}."
    )


def _entropy(settings: EntropySettings) -> str:
    measures = listed(f"{measure}{settings.dimensions}D" for measure in settings.measures)
    scales = "scale 1" if settings.scales == 1 else f"scales 1 to {settings.scales}"
    changed = _as_settings(getattr(settings, settings.convention).model_dump(exclude_defaults=True))
    return (
        f"Entropy was measured inside the mask as {measures} at {scales}, in the “{settings.convention}” convention "
        f"with its default parameters{f', except that {changed}' if changed else ''}."
    )


def _as_settings(values: dict[str, object]) -> str:
    return listed((f"{key.replace('_', ' ')} was {value}" for key, value in values.items()), most=30)
