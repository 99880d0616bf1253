"""The shape of a step: it is fitted to a `Fold`, and then changes the values or narrows the columns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from EntropyRadiomicsLib.learning.data.dataset import Dataset
from EntropyRadiomicsLib.learning.data.rows import Rows
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers, Strings


@dataclass(frozen=True)
class Fold:
    """All that a step may learn from: the training rows, as the steps before it left them.

    Attributes:
        missing: Rows × columns, true where a value was undefined.
        covariates: For each column, whether it is a covariate.
        measurements: Masks × rows × columns, as measured and without augmented copies.
        kept: The columns that no step has dropped.
        gaps: The columns that can need a value filled in, in any row that the steps will be applied to.
    """

    settings: AnalysisSettings
    rows: Rows
    sites: Strings
    missing: Flags
    covariates: Flags
    measurements: Floats
    kept: Integers
    gaps: Integers


class Step(ABC):
    """A step, as frozen arrays. One that is `features_only` runs after the others, on each set of features."""

    features_only: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def fit(cls, fold: Fold) -> Self | None:
        """Learn the step, or return None where the settings leave it out."""

    @abstractmethod
    def apply(self, fold: Fold) -> Fold:
        """Give the fold as this step leaves it."""

    def sentence(self, dataset: Dataset, settings: AnalysisSettings) -> str:
        """Say what the step did, for the methods text, or return ""."""
        return ""


@dataclass(frozen=True)
class Transform(Step):
    """A step that changes each column by itself, and is stored in the model. Its arrays' last axis is the columns."""

    @abstractmethod
    def transform(self, values: Floats, sites: Strings, missing: Flags) -> Floats:
        """Change rows × columns, of training patients or of new ones."""

    def apply(self, fold: Fold) -> Fold:
        return replace(fold, rows=fold.rows._replace(values=self.transform(fold.rows.values, fold.sites, fold.missing)))

    def of(self, columns: Integers) -> Self:
        """Cut the step down to these columns."""
        arrays = {name: value[..., columns] for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return replace(self, **arrays)


@dataclass(frozen=True)
class Screen(Step):
    """A step that keeps some columns."""

    kept: Integers

    def apply(self, fold: Fold) -> Fold:
        return replace(fold, kept=self.kept)
