"""The fitted parts of a model: from measured values to prepared ones, and from those to predictions."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from EntropyRadiomicsLib.learning.estimators.base import Fitted
from EntropyRadiomicsLib.learning.outcomes import Decision
from EntropyRadiomicsLib.learning.steps.base import Transform
from EntropyRadiomicsLib.learning.steps.combat import ComBat
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.stats.arrays import Floats, Integers, Strings

ROWS_AT_ONCE = 512
REFERENCE_ROWS = 12


@stored("preparation", "steps")
@dataclass(frozen=True)
class Preparation:
    """The steps that turn measured values into what estimators take. All configurations share them."""

    steps: tuple[Transform, ...]

    def apply(self, values: Floats, sites: Strings) -> Floats:
        missing = np.isnan(values)
        for step in self.steps:
            values = step.transform(values, sites, missing)
        return values

    def of(self, columns: Integers) -> Self:
        return type(self)(tuple(step.of(columns) for step in self.steps))

    @property
    def harmonised_sites(self) -> tuple[str, ...]:
        return next((step.sites for step in self.steps if isinstance(step, ComBat)), ())


@stored("member", "columns", "estimator")
@dataclass(frozen=True)
class Member:
    """A fitted estimator, and the columns that it takes."""

    columns: Integers
    fitted: Fitted

    def __post_init__(self) -> None:
        if not self.fitted.fits_width(len(self.columns)):
            raise ValueError("an estimator uses a column that it is not given")

    def predict(self, prepared: Floats) -> Floats:
        """Give rows × raw outputs, a few rows at a time so that memory stays small."""
        blocks = (prepared[start : start + ROWS_AT_ONCE] for start in range(0, len(prepared), ROWS_AT_ONCE))
        if not np.array_equal(self.columns, np.arange(prepared.shape[1])):
            blocks = (block.take(self.columns, axis=1) for block in blocks)
        return np.concatenate([self.fitted.predict(block) for block in blocks])


@stored("ensemble", "members", "weights", "decision", "explains_from_examples")
@dataclass(frozen=True)
class Ensemble:
    """Members and their blend. One of release 0.1.0 lacks `explains_from_examples`, and so keeps its contributions."""

    members: tuple[Member, ...]
    weights: Floats
    decision: Decision
    explains_from_examples: bool = False

    def raw(self, prepared: Floats) -> Floats:
        """Give the members' weighted mean. Rows of one patient are averaged at this stage, before calibration."""
        return np.tensordot(self.weights, [member.predict(prepared) for member in self.members], axes=1)

    def references(self, width: int) -> Floats:
        """Give the prepared rows that contributions start from: the average one, or some that a member holds.

        kNN gives the same answer over a wide region around the average, so from there most contributions are zero.
        """
        for member in self.members:
            if self.explains_from_examples and (examples := member.fitted.examples) is not None:
                rows = np.zeros((REFERENCE_ROWS, width))
                rows[:, member.columns] = examples[np.linspace(0, len(examples) - 1, REFERENCE_ROWS).astype(int)]
                return rows
        return np.zeros((1, width))

    def calibrated(self, prepared: Floats) -> Floats:
        return self.decision.predict(self.raw(prepared)).values
