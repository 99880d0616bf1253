"""Every classic family, and which of its features a protocol chooses."""

from functools import lru_cache
from typing import Any

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.measurements import Family
from EntropyRadiomicsLib.core.wording import suggestion
from EntropyRadiomicsLib.features import firstorder, lbp, peaks, suv
from EntropyRadiomicsLib.features.base import FusedFamily, IntensityFamily
from EntropyRadiomicsLib.features.ibsi import gldzm, histogram, ivh, spatial
from EntropyRadiomicsLib.features.ibsi.base import SampleFamily
from EntropyRadiomicsLib.features.shape import shape2d, shape3d
from EntropyRadiomicsLib.features.sift import family as sift
from EntropyRadiomicsLib.features.texture import glcm, gldm, glrlm, glszm, haralick, ngtdm
from EntropyRadiomicsLib.protocol.features import FeatureSettings

FAMILIES = (
    shape3d.FAMILY,
    shape2d.FAMILY,
    firstorder.FAMILY,
    glcm.FAMILY,
    gldm.FAMILY,
    glrlm.FAMILY,
    glszm.FAMILY,
    ngtdm.FAMILY,
    haralick.FAMILY,
    gldzm.FAMILY,
    histogram.FAMILY,
    ivh.FAMILY,
    spatial.FAMILY,
    peaks.FAMILY,
    lbp.FAMILY,
    sift.FAMILY,
    suv.FAMILY,
)
MAPPED = {family.name: family for family in FAMILIES if isinstance(family, FusedFamily)}


@lru_cache(maxsize=256)
def chosen(settings: FeatureSettings, kind: type[Family] = Family) -> list[tuple[Any, list[str]]]:
    """List each chosen family of this kind with its chosen features, in the catalogue's order.

    Raises:
        InputError: If the settings name a feature that a family does not have.
    """
    found = [(family, _names(family, getattr(settings, family.name))) for family in FAMILIES]
    return [(family, names) for family, names in found if names and isinstance(family, kind)]


def column_names(settings: FeatureSettings) -> list[str]:
    """List the names of the values that `features.measure` gives."""
    families = [*chosen(settings, FusedFamily), *chosen(settings, SampleFamily), *chosen(settings, IntensityFamily)]
    return [f"{family.name}_{name}" for family, names in families for name in names]


def check_name(family: Family, name: str) -> None:
    """Refuse a name that the family does not have."""
    if name not in family.feature_names:
        hint = suggestion(name, family.feature_names).strip() or "`entropy-radiomics features` lists them."
        raise InputError(f"The family {family.name} has no feature {name!r}. {hint}")


def _names(family: Family, choice: tuple[str, ...]) -> list[str]:
    for name in choice:
        if name not in ("all", "ibsi"):
            check_name(family, name)
    if "ibsi" in choice and not any(each.ibsi_tag for each in family.features):
        raise InputError(f"IBSI has standardised no feature of the family {family.name}. Choose all, none or names.")
    return [
        each.name
        for each in family.features
        if each.name in choice or ("all" in choice and not each.optional) or ("ibsi" in choice and each.ibsi_tag)
    ]
