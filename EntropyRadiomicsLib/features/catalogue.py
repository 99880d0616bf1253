"""Every classic feature family, and which of its features a protocol chooses."""

from __future__ import annotations

from functools import lru_cache

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.measurements import Family
from EntropyRadiomicsLib.core.wording import closest
from EntropyRadiomicsLib.features import haralick, lbp, sift
from EntropyRadiomicsLib.features.shape_catalogue import SHAPE, SHAPE2D
from EntropyRadiomicsLib.features.texture_catalogue import FIRST_ORDER, GLCM, GLDM, GLRLM, GLSZM, NGTDM
from EntropyRadiomicsLib.protocol.features import FeatureSettings
from EntropyRadiomicsLib.protocol.names import SHAPE_FAMILIES

FAMILIES: tuple[Family, ...] = (
    *(SHAPE, SHAPE2D, FIRST_ORDER, GLCM, GLDM, GLRLM, GLSZM, NGTDM),
    *(haralick.FAMILY, lbp.FAMILY, sift.FAMILY),
)


@lru_cache(maxsize=64)
def chosen(settings: FeatureSettings) -> dict[str, tuple[str, ...]]:
    """The chosen features of each family that has any, in the catalogue's order. An unknown name is an InputError."""
    return {family.name: _names(family, choice) for family in FAMILIES if (choice := getattr(settings, family.name))}


def column_names(settings: FeatureSettings) -> list[str]:
    """The names of the values that `features.measure` gives."""
    names = chosen(settings)
    return [f"{family}_{name}" for family in names if family not in SHAPE_FAMILIES for name in names[family]]


def check_name(family: Family, name: str) -> None:
    """Refuse a name that the family does not have."""
    known = [feature.name for feature in family.features]
    if name not in known:
        close = closest(name, known)
        hint = f"Did you mean {close}?" if close else "`entropy-radiomics features` lists them."
        raise InputError(f"The family {family.name} has no feature {name!r}. {hint}")


def _names(family: Family, choice: tuple[str, ...]) -> tuple[str, ...]:
    for name in choice:
        if name != "all":
            check_name(family, name)
    usual = "all" in choice
    return tuple(entry.name for entry in family.features if entry.name in choice or (usual and not entry.optional))
