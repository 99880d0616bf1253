"""A published score: a sum of a few predictors in their own units."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.data.encoding import Input, encode
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.stats.arrays import Floats, Integers

INTERCEPT = "(intercept)"


@stored("formula", "inputs", "outputs", "coefficients", "intercepts", "fill")
@dataclass(frozen=True)
class Formula:
    """Inputs × outputs of `coefficients`, and an intercept for each output. `fill` stands in for a missing value.

    Attributes:
        outputs: The class of each sum, or one empty name.
    """

    inputs: tuple[Input, ...]
    outputs: tuple[str, ...]
    coefficients: Floats
    intercepts: Floats
    fill: Floats

    def __post_init__(self) -> None:
        shape = (len(self.inputs), len(self.outputs))
        if (self.coefficients.shape, self.fill.shape + self.intercepts.shape) != (shape, shape):
            raise ValueError("the score's numbers do not fit its predictors")

    @property
    def names(self) -> list[str]:
        """The columns that hold the sums."""
        return ["score"] if len(self.outputs) == 1 else [f"score_{name}" for name in self.outputs]

    def filled(self, values: Floats) -> Floats:
        """Give rows × inputs with `fill` in place of each missing value."""
        return np.where(np.isnan(values), self.fill, values)

    def sums(self, values: Floats) -> Floats:
        """Give rows × outputs, from rows × inputs."""
        return self.filled(values) @ self.coefficients + self.intercepts

    def columns(self, table: pd.DataFrame, unit: Integers | None = None) -> dict[str, Floats]:
        """Score each row or, given its `unit`, that unit's mean. NaN if the table lacks a predictor's column."""
        values = encode(table, self.inputs)
        sums = self.sums(values if unit is None else pd.DataFrame(values).groupby(unit).transform("mean").to_numpy())
        return dict(zip(self.names, sums.T + (np.nan if self.lacking(table) else 0), strict=True))

    def lacking(self, table: pd.DataFrame) -> list[str]:
        return list(dict.fromkeys(each.column for each in self.inputs if each.column not in table.columns))

    def table(self) -> pd.DataFrame:
        """Lay the formula out as score.csv has it: `predictor`, `coefficient` and, for several outputs, `class`."""
        predictors, numbers = (
            [INTERCEPT, *(each.name for each in self.inputs)],
            np.vstack([self.intercepts, self.coefficients]),
        )
        parts = [
            pd.DataFrame({"predictor": predictors, "coefficient": coefficients, "class": name})
            for name, coefficients in zip(self.outputs, numbers.T, strict=True)
        ]
        return pd.concat(parts, ignore_index=True) if len(parts) > 1 else parts[0].drop(columns="class")
