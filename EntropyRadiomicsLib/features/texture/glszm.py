"""GLSZM: connected zones counted by grey level and size."""

from EntropyRadiomicsLib.features.base import FusedFamily
from EntropyRadiomicsLib.features.texture._sizes import size_columns, size_names, size_tags

NAMES = size_names("SmallArea", "LargeArea", "GrayLevelZone", "SizeZone", "Zone")
_TAGS = size_tags("szm", "sz", "lz", "z", "zs", "zs", "z")

FAMILY = FusedFamily.of_kernel(
    "glszm",
    size_columns(NAMES, _TAGS, "zones", "size"),
    title="Grey-level zones: connected voxels with one level",
    label="GLSZM",
    source="Thibault et al. 2009",
)
