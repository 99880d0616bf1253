"""Feature values with their reasons and warnings, and the catalogue entries that describe them."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache


@dataclass
class Measurements:
    """Named values. A value is finite, or it is NaN and has a reason.

    Attributes:
        estimates: For each value that is a seeded estimate and not exact, how it was made.
        warnings: What a user should know about these values, in plain words.
    """

    values: dict[str, float] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    estimates: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def missing(cls, names: Collection[str], reason: str) -> Measurements:
        """Make values that are all undefined for one reason."""
        return cls(dict.fromkeys(names, math.nan), dict.fromkeys(names, reason))

    def undefined(self, name: str, reason: str) -> None:
        self.values[name] = math.nan
        self.reasons[name] = reason

    def only(self, names: Collection[str]) -> Measurements:
        """Keep these values, in this order."""
        reasons = {name: self.reasons[name] for name in names if name in self.reasons}
        estimates = {name: self.estimates[name] for name in names if name in self.estimates}
        return Measurements({name: self.values[name] for name in names}, reasons, estimates, self.warnings)

    def include(self, other: Measurements, prefix: str = "") -> None:
        """Add the other's values, with the prefix on each name."""
        self.values.update(zip(_prefixed(prefix, tuple(other.values)), other.values.values(), strict=True))
        self.reasons.update({prefix + name: reason for name, reason in other.reasons.items()})
        self.estimates.update({prefix + name: note for name, note in other.estimates.items()})
        self.warnings += [warning for warning in other.warnings if warning not in self.warnings]


@lru_cache(maxsize=256)
def _prefixed(prefix: str, names: tuple[str, ...]) -> tuple[str, ...]:
    """Every region has the same names, so they are joined and hashed once."""
    return tuple(prefix + name for name in names)


@dataclass(frozen=True)
class Feature:
    """A catalogue entry. An `optional` feature is measured only when a protocol names it.

    `ibsi_tag` is that of its IBSI 1 reference values, without the aggregation. It is empty if there are none.
    """

    name: str
    formula: str
    unit: str = ""
    optional: bool = False
    ibsi_tag: str = ""


@dataclass(frozen=True, kw_only=True)
class Family:
    """Features that are computed together.

    Attributes:
        name: The family's part of a column name.
        title: Its heading in the catalogue.
        label: What a methods text calls it, as in "24 GLCM features".
        is_texture: Whether a methods text must state the bins and the neighbours for it.
        in_pyradiomics: Whether the reference engine can compute it, and so `verify` compares it.
        beyond_pyradiomics: The features that the reference engine lacks even so.
    """

    name: str
    title: str
    label: str
    source: str
    features: tuple[Feature, ...]
    is_texture: bool = False
    in_pyradiomics: bool = False
    beyond_pyradiomics: tuple[str, ...] = ()

    @property
    def feature_names(self) -> list[str]:
        return [feature.name for feature in self.features]
