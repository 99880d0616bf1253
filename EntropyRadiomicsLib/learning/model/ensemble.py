"""The fitted parts of a model: from measured values to prepared ones, and from those to predictions."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from EntropyRadiomicsLib.learning.estimators.base import Fitted
from EntropyRadiomicsLib.learning.outcomes import Decision
from EntropyRadiomicsLib.learning.steps.base import Transform
from EntropyRadiomicsLib.learning.steps.combat import ComBat
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers, Strings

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
        """Give rows × raw outputs."""
        return self.fitted.predict_in_blocks(prepared.take(self.columns, axis=1))

    def walk(self, prepared: Floats, reference: Floats, taken: Flags) -> Floats:
        """Give `Fitted.walk`, predicting only at the steps that change one of these columns."""
        own = taken[:, self.columns]
        changes = np.r_[True, (own[1:] != own[:-1]).any(axis=1)]
        outputs = self.fitted.walk(prepared.take(self.columns, axis=1), reference[self.columns], own[changes])
        return outputs[:, changes.cumsum() - 1]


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

    def walk(self, prepared: Floats, reference: Floats, taken: Flags) -> Floats:
        """Give the `calibrated` outputs along a walk, as `shapley_values` takes them."""
        raw = np.tensordot(self.weights, [member.walk(prepared, reference, taken) for member in self.members], axes=1)
        return self.decision.predict(raw.reshape(-1, raw.shape[2])).values.reshape(*raw.shape[:2], -1)
