"""What every estimator provides.

A fit is kept as plain arrays. Validation and a saved model both predict with those, so predictions need no
scikit-learn and do not change with its version. An estimator therefore imports scikit-learn inside its `fit`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from EntropyRadiomicsLib.learning.data.rows import Rows
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers
from EntropyRadiomicsLib.stats.shapley import walked

ROWS_AT_ONCE = 512


class Fitted(ABC):
    """A fitted estimator.

    Attributes:
        patient_data: What it holds of single patients, as a phrase; "" for nothing.
        swaps_quickly: Whether `predict_swapped` spares a whole prediction for each group.
    """

    patient_data: ClassVar[str] = ""
    swaps_quickly: ClassVar[bool] = False

    @abstractmethod
    def predict(self, values: Floats) -> Floats:
        """Give rows × raw outputs; a classifier's are its probabilities."""

    def predict_in_blocks(self, values: Floats) -> Floats:
        """Predict a few rows at a time, so that memory stays small."""
        starts = range(0, len(values), ROWS_AT_ONCE)
        return np.concatenate([self.predict(values[start : start + ROWS_AT_ONCE]) for start in starts])

    def walk(self, rows: Floats, reference: Floats, taken: Flags) -> Floats:
        """Give rows × steps × raw outputs, with the columns that a step has not `taken` at the reference's values."""
        return walked(self.predict_in_blocks, rows, reference, taken)

    def predict_swapped(self, values: Floats, others: Floats, groups: Sequence[Integers]) -> Floats:
        """Give groups × rows × raw outputs, with each group of columns in turn taken from `others`."""
        outputs = []
        for columns in groups:
            swapped = values.copy()
            swapped[:, columns] = others[:, columns]
            outputs.append(self.predict(swapped))
        return np.stack(outputs)

    @property
    def examples(self) -> Floats | None:
        """Training rows, if it holds them and its answer at their mean says little about them."""
        return None

    def fits_width(self, columns: int) -> bool:
        """Check the number of columns, where `predict` would not always fail on a wrong one."""
        return True


class FitInput(NamedTuple):
    """What an estimator is fitted to. Fits to the same rows may leave work for each other in `shared`.

    Attributes:
        covariates: How many of the last columns are covariates.
    """

    rows: Rows
    seed: int
    shared: dict[Any, Any]
    covariates: int = 0


class Estimator(NamedTuple):
    """A way to learn outputs from rows.

    Attributes:
        title: Its name in the report.
        fit: Takes a `FitInput`, and the parameters of its settings as keywords.
        votes: Whether training rows vote, so that their weights must not be scaled to the cohort's strata.
    """

    title: str
    fit: Callable[..., Fitted]
    votes: bool = False


def with_first_class(scores: Floats) -> Floats:
    """Give the first of two classes a score of zero, since scikit-learn keeps only the second's log-odds."""
    return np.concatenate([np.zeros_like(scores), scores], axis=-1) if scores.shape[-1] == 1 else scores
