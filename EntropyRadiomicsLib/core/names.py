"""Column names: `[<sequence>_][<ring>_]<filter>_<family>_<Name>`."""

from __future__ import annotations

import re
from typing import NamedTuple

DIAGNOSTICS = "diagnostics_"
ENTROPY_FAMILIES = ("entropy", "entropyhub")
SHAPE_FAMILIES = ("shape", "shape2D")
INTENSITY_FAMILIES = ("firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm", "haralick", "lbp", "sift")

_FAMILY = "|".join(ENTROPY_FAMILIES + SHAPE_FAMILIES + INTENSITY_FAMILIES)
_COLUMN = re.compile(rf"(?:(.+?)_)??(?:((?:outer|inner)[\d-]+mm)_)?([^_]+)_({_FAMILY})_(.+?)(?:_s(\d+))?")
# A clinical column such as `nodule_shape_lobulated` is no feature: these families count only after one of our filters.
_EVERYDAY_WORDS = ("shape", "entropy", "lbp", "sift")
_FILTERS = ("original", "normalize", "median", "wavelet", "log", "square", "exponential", "gradient", "lbp")


class FeatureName(NamedTuple):
    """The parts of a column name. `sequence` and `ring` are empty where it has none."""

    sequence: str
    ring: str
    image_type: str
    family: str
    name: str
    scale: int | None


def parse(column: str) -> FeatureName | None:
    """The parts of a feature's column name, or None for any other column."""
    match = None if column.startswith(DIAGNOSTICS) else _COLUMN.fullmatch(column)
    if match is None:
        return None
    sequence, ring, image_type, family, name, scale = match.groups("")
    if family in _EVERYDAY_WORDS and not image_type.startswith(_FILTERS):
        return None
    return FeatureName(sequence, ring, image_type, family, name, int(scale) if scale else None)


def prefix(*parts: str) -> str:
    """The start of a column name, from the parts that are not empty: `prefix("t1", "", "original")`."""
    return "".join(f"{part}_" for part in parts if part)
