"""GLSZM: connected zones counted by grey level and size."""

from EntropyRadiomicsLib.features.base import FusedFamily
from EntropyRadiomicsLib.features.texture._sizes import size_columns, size_names

NAMES = size_names("SmallArea", "LargeArea", "GrayLevelZone", "SizeZone", "Zone")

FAMILY = FusedFamily.of_kernel(
    "glszm",
    size_columns(NAMES, "zones", "size"),
    title="Grey-level zones: connected voxels with one level",
    label="GLSZM",
    source="Thibault et al. 2009",
)
