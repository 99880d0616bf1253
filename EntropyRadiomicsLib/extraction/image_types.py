"""What a protocol's settings come to for each of its image types."""

from typing import NamedTuple

from EntropyRadiomicsLib import filters
from EntropyRadiomicsLib.protocol.features import FeatureSettings
from EntropyRadiomicsLib.protocol.filters import FilterSettings
from EntropyRadiomicsLib.protocol.model import Protocol
from EntropyRadiomicsLib.protocol.overrides import Override


class ImageTypeSettings(NamedTuple):
    """The settings that make and measure one image type. `flat_axis` is as in `FilterInput`."""

    filters: FilterSettings
    features: FeatureSettings
    flat_axis: int | None


def image_types(
    made: FilterSettings, measured: FeatureSettings, overrides: tuple[Override, ...], across: int
) -> tuple[ImageTypeSettings, ...]:
    """Work out each image type's settings. `across` is the acquired slices' axis, which resampling may hide."""
    types = []
    for name in made.types:
        settings = measured
        for override in filters.all_overrides(made, measured, overrides):
            settings = override.applied_to(settings) if override.image_type == name else settings
        if settings.force_2d and settings.force_2d_axis is None:
            settings = settings.model_copy(update={"force_2d_axis": across})
        flat_axis = settings.force_2d_axis if settings.force_2d or filters.BY_NAME[name].always_2d else None
        types.append(ImageTypeSettings(made.model_copy(update={"types": (name,)}), settings, flat_axis))
    return tuple(types)


def intensity_limits(protocol: Protocol, image_type: str) -> tuple[float | None, float | None]:
    """Give the absolute limits of resegmentation, which bound a lesion's intensities until a filter changes them."""
    resegment = protocol.preprocess.resegment
    return (resegment.absolute if resegment and image_type == "original" else None) or (None, None)
