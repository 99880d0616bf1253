"""Column names: `[<sequence>_][<ring>_]<filter>_<family>_<Name>`."""

import re
from functools import lru_cache
from typing import NamedTuple, get_args

from EntropyRadiomicsLib.protocol.features import FAMILY_NAMES
from EntropyRadiomicsLib.protocol.filters import FilterName

DIAGNOSTICS = "diagnostics_"
ENTROPY_FAMILIES = ("entropy", "entropyhub")
SHAPE_FAMILIES = ("shape", "shape2D")

_FAMILY = "|".join(ENTROPY_FAMILIES + FAMILY_NAMES)
_COLUMN = re.compile(rf"(?:(.+?)_)??(?:((?:outer|inner)[\d-]+mm|patch\d+px)_)?([^_]+)_({_FAMILY})_(.+?)(?:_s(\d+))?")
# These families are known after any tool's filter. The others count only after one of ours, so that a clinical column
# such as `nodule_shape_lobulated` is no feature.
_UNMISTAKABLE = ("shape2D", "firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm", "haralick", "entropyhub")
_FILTER_STEMS = tuple(name.partition("-")[0] for name in get_args(FilterName))


class FeatureName(NamedTuple):
    """The parts of a column name. `sequence` and `ring` are empty where it has none. A further patch is in `ring`."""

    sequence: str
    ring: str
    image_type: str
    family: str
    name: str
    scale: int | None


@lru_cache(maxsize=2**15)  # each step of a study asks again
def parse(column: str) -> FeatureName | None:
    """Split a feature's column name into its parts. Any other column gives None.

    Example:
        >>> parse("t1_outer8mm_original_glcm_Contrast").ring
        'outer8mm'
    """
    match = None if column.startswith(DIAGNOSTICS) else _COLUMN.fullmatch(column)
    if match is None:
        return None
    sequence, ring, image_type, family, name, scale = match.groups("")
    if family not in _UNMISTAKABLE and not image_type.startswith(_FILTER_STEMS):
        return None
    return FeatureName(sequence, ring, image_type, family, name, int(scale) if scale else None)


def prefix(*parts: str) -> str:
    """Join the parts that are not empty: `prefix("t1", "", "original")` gives `t1_original_`."""
    return "".join(f"{part}_" for part in parts if part)
