"""GLRLM: runs counted by grey level and length. kernels/pair_table.py finds them along with the GLCM's pairs."""

from EntropyRadiomicsLib.features.base import FusedFamily
from EntropyRadiomicsLib.features.texture._sizes import size_columns, size_names

NAMES = size_names("ShortRun", "LongRun", "GrayLevelRun", "RunLength", "Run")

FAMILY = FusedFamily.of_kernel(
    "glrlm",
    size_columns(NAMES, "runs", "length"),
    title="Grey-level runs: straight rows of voxels with one level",
    label="GLRLM",
    source="Galloway 1975",
)
