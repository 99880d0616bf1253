"""GLRLM: runs counted by grey level and length. kernels/pair_table.py finds them along with the GLCM's pairs."""

from EntropyRadiomicsLib.features.base import FusedFamily
from EntropyRadiomicsLib.features.texture._sizes import size_columns, size_names, size_tags

NAMES = size_names("ShortRun", "LongRun", "GrayLevelRun", "RunLength", "Run")
_TAGS = size_tags("rlm", "sr", "lr", "r", "rl", "rl", "r")

FAMILY = FusedFamily.of_kernel(
    "glrlm",
    size_columns(NAMES, _TAGS, "runs", "length"),
    title="Grey-level runs: straight rows of voxels with one level",
    label="GLRLM",
    source="Galloway 1975",
)
