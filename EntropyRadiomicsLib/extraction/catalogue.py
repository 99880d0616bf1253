"""Every feature that the library can measure."""

from __future__ import annotations

from functools import cache

from EntropyRadiomicsLib.core.measurements import Family, Feature
from EntropyRadiomicsLib.entropy import catalogue as entropies
from EntropyRadiomicsLib.features import catalogue as classic
from EntropyRadiomicsLib.protocol.names import parse


def families() -> tuple[Family, ...]:
    return (*classic.FAMILIES, *entropies.FAMILIES)


def describe(column: str) -> Feature | None:
    """The catalogue's entry for a table's column, or None if the column is no feature of ours."""
    name = parse(column)
    return _entries().get((name.family, name.name)) if name else None


@cache
def _entries() -> dict[tuple[str, str], Feature]:
    return {(family.name, feature.name): feature for family in families() for feature in family.features}
