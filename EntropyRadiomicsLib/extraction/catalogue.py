"""Every feature that the library can measure."""

from functools import cache

from EntropyRadiomicsLib.core.measurements import Family, Feature
from EntropyRadiomicsLib.entropy import families as entropies
from EntropyRadiomicsLib.features import families as classic
from EntropyRadiomicsLib.protocol.names import parse


def families() -> tuple[Family, ...]:
    """List the classic families, then the entropies."""
    return (*classic.FAMILIES, *entropies.FAMILIES)


def describe(column: str) -> Feature | None:
    """Find the catalogue's entry for a table's column. A column that is no feature of ours gives None.

    Example:
        >>> describe("t1_original_glcm_JointEntropy").unit
        'bits'
    """
    name = parse(column)
    return _entries().get((name.family, name.name)) if name else None


@cache
def _entries() -> dict[tuple[str, str], Feature]:
    return {(family.name, feature.name): feature for family in families() for feature in family.features}


def mapped_features() -> dict[str, str]:
    """Give the formula of each usual feature that can be mapped, by the name that `feature_map` takes."""
    scales = [(entropies.FAMILIES[0], "_s1"), *((family, "") for family in classic.MAPPED.values())]
    return {
        f"{family.name}_{feature.name}{scale}": feature.formula
        for family, scale in scales
        for feature in family.features
        if not feature.optional
    }
