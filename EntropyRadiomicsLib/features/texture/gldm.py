"""GLDM: each voxel counted by its level and by how many of its neighbours are close to that level."""

from EntropyRadiomicsLib.features.base import FusedFamily
from EntropyRadiomicsLib.features.texture._sizes import size_columns, size_names

NAMES = size_names("SmallDependence", "LargeDependence", "GrayLevel", "Dependence", "Dependence")

FAMILY = FusedFamily.of_kernel(
    "gldm",
    size_columns(NAMES, "voxels", "dependence", ("GrayLevelNonUniformityNormalized", "DependencePercentage")),
    title="Grey-level dependence: 1 plus the number of a voxel's neighbours that have its level",
    label="GLDM",
    source="Sun and Wee 1983",
)
