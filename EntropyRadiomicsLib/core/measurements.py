"""Feature values with their reasons and warnings, and the catalogue entries that describe them."""

from __future__ import annotations

import math
from dataclasses import dataclass, field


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

    def undefined(self, name: str, reason: str) -> None:
        self.values[name] = math.nan
        self.reasons[name] = reason

    def include(self, other: Measurements, prefix: str = "") -> None:
        """Add the other's values, with the prefix on each name."""
        self.values.update({prefix + name: value for name, value in other.values.items()})
        self.reasons.update({prefix + name: reason for name, reason in other.reasons.items()})
        self.estimates.update({prefix + name: note for name, note in other.estimates.items()})
        self.warnings += [warning for warning in other.warnings if warning not in self.warnings]


@dataclass(frozen=True)
class Feature:
    """A catalogue entry. An `optional` feature is measured only when a protocol names it."""

    name: str
    formula: str
    unit: str = ""
    optional: bool = False


@dataclass(frozen=True)
class Family:
    """Features that are computed together. `name` is the family's part of a column name."""

    name: str
    title: str
    source: str
    features: tuple[Feature, ...]
