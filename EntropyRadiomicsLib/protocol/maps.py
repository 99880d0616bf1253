"""The windows of feature maps."""

from pydantic import Field

from EntropyRadiomicsLib.protocol.base import Settings

LARGEST_RADIUS = 64


class MapSettings(Settings):
    """The windows of feature maps. A window reaches this many voxels from its centre along each axis."""

    radius: int = Field(2, ge=1, le=LARGEST_RADIUS, description="The radius for first-order and texture features.")
    entropy_radius: int = Field(
        6, ge=1, le=LARGEST_RADIUS, description="The radius for an entropy at scale 1. It is multiplied by the scale."
    )
