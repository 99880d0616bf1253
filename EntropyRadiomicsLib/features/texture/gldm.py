"""GLDM: each voxel counted by its level and by how many of its neighbours are close to that level."""

from EntropyRadiomicsLib.core.measurements import Feature
from EntropyRadiomicsLib.features.base import FusedFamily
from EntropyRadiomicsLib.features.texture._sizes import size_columns, size_names, size_tags

NAMES = size_names("SmallDependence", "LargeDependence", "GrayLevel", "Dependence", "Dependence")
_TAGS = size_tags("ngl", "ld", "hd", "c", "dc", "dc", "dc")
# In the order that kernels/gldm.py writes them.
COLUMNS = (
    *size_columns(NAMES, _TAGS, "voxels", "dependence", ("GrayLevelNonUniformityNormalized", "DependencePercentage")),
    Feature(
        "DependenceEnergy", "Sum of the squared shares of (level, dependence)", optional=True, ibsi_tag="ngl_dc_energy"
    ),
)

FAMILY = FusedFamily.of_kernel(
    "gldm",
    COLUMNS,
    title="Grey-level dependence: 1 plus the number of a voxel's neighbours that have its level",
    label="GLDM",
    source="Sun and Wee 1983",
    beyond_pyradiomics=("DependenceEnergy",),
)
