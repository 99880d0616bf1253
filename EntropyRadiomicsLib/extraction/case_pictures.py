"""What a forced 2D axis, which names an axis of a volume, means for a picture."""

from __future__ import annotations

from EntropyRadiomicsLib.protocol.features import FeatureSettings
from EntropyRadiomicsLib.protocol.model import Protocol

_ONE_DIRECTION = (
    "as in PyRadiomics, force2D takes one of a 2D image's two axes away, so texture and wavelets see one direction "
    "only. Leave force2D out to measure in the whole plane"
)


def picture_protocol(protocol: Protocol, *, has_two_axes: bool) -> tuple[Protocol, list[str]]:
    """The protocol for a picture or a slice, and its warnings.

    A picture's plane is the forced one, whichever axis it came from. But PyRadiomics counts the axis in the array as
    it is stored, so where that has only two axes, it takes away the rows or the columns. Its convention does so too.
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
