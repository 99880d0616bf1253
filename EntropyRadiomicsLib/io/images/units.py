"""Units of length, as image headers spell them."""

from __future__ import annotations

import re

from EntropyRadiomicsLib.core.errors import InputError

_MILLIMETRES = {
    **dict.fromkeys(("mm", "millimeter", "pixel", "voxel", "px", "?", "???", "unknown", "none", "1"), 1.0),
    **dict.fromkeys(("um", "µm", "μm", "\\u00b5m", "micron", "micrometer"), 0.001),
    **dict.fromkeys(("nm", "nanometer"), 1e-6),
    **dict.fromkeys(("cm", "centimeter"), 10.0),
    **dict.fromkeys(("m", "meter"), 1000.0),
    **dict.fromkeys(("in", "inch"), 25.4),
}


def millimetres(unit: str, name: str) -> float:
    """The millimetres in one such unit of the file `name`. A word that stands for no unit counts as 1."""
    word = re.sub("e?s$" if "inch" in unit.lower() else "s$", "", unit.strip().lower().replace("metre", "meter"))
    if word not in _MILLIMETRES:
        raise InputError(f"{name} gives its voxel size in '{unit[:20]}', which is no known length. Save it in mm.")
    return _MILLIMETRES[word]
