"""What the settings that name a volume's axes mean for a picture."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.filters import image_names
from EntropyRadiomicsLib.io.images.raster import Raster
from EntropyRadiomicsLib.protocol.features import FeatureSettings
from EntropyRadiomicsLib.protocol.filters import FilterSettings
from EntropyRadiomicsLib.protocol.model import Protocol

_ONE_DIRECTION = (
    "as in PyRadiomics, force2D takes one of a 2D image's two axes away, so texture and wavelets see one direction "
    "only. Leave force2D out to measure in the whole plane"
)


def picture_protocol(protocol: Protocol, raster: Raster) -> tuple[Protocol, list[str]]:
    """The protocol for a picture, or for a slice of the raster, and its warnings."""
    protocol, warnings = _with_forced_axis(_with_spacing(protocol, raster.order), has_two_axes=raster.has_two_axes)
    return protocol, [*warnings, *_absent_types(protocol.filters)]


@lru_cache(maxsize=16)
def _absent_types(made: FilterSettings) -> tuple[str, ...]:
    """A warning for each image type that a picture does not have."""
    picture = Volume(np.zeros((1, 2, 2)))
    absent = (kind for kind in made.types if not image_names(picture, made.model_copy(update={"types": (kind,)})))
    return tuple(f"there are no {kind} columns: that image type needs a volume" for kind in absent)


def _with_spacing(protocol: Protocol, order: tuple[int, ...]) -> Protocol:
    """Reorder a new spacing that is given for the stored axes, as the picture has them."""
    settings = protocol.preprocess
    if order[0] == 0 or settings.resample is None or settings.orientation != "stored":
        return protocol
    stored = [*settings.resample.spacing, 0][2::-1]
    resample = settings.resample.model_copy(update={"spacing": tuple(stored[axis] for axis in reversed(order))})
    return protocol.model_copy(update={"preprocess": settings.model_copy(update={"resample": resample})})


def _with_forced_axis(protocol: Protocol, *, has_two_axes: bool) -> tuple[Protocol, list[str]]:
    """Make a picture's plane the forced one, whichever axis it came from.

    But PyRadiomics counts the axis in the array as it is stored, so where that has only two axes, it takes away the
    rows or the columns. Its convention does so too.
    """
    features = protocol.features
    parts = [features, *(override.applied_to(features) for override in protocol.overrides)]
    drops = has_two_axes and features.convention == "pyradiomics"

    def axis(part: FeatureSettings) -> int | None:
        if part.force_2d_axis is None:
            return None
        return part.force_2d_axis + 1 if drops and part.force_2d and part.force_2d_axis < 2 else 0

    axes = [axis(part) for part in parts]
    if axes == [part.force_2d_axis for part in parts]:
        return protocol, []
    own, *overrides = (
        settings.model_copy(update={"force_2d_axis": new})
        for settings, new in zip((features, *protocol.overrides), axes, strict=True)
    )
    changed = protocol.model_copy(update={"features": own, "overrides": tuple(overrides)})
    return changed, [_ONE_DIRECTION] if any(axes) else []
