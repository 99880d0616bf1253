"""The rows of a study, with each column in its role."""

from __future__ import annotations

from dataclasses import dataclass, field

import pandas as pd

from EntropyRadiomicsLib.learning.outcomes import Outcome


@dataclass(frozen=True)
class StudyData:
    """The labelled rows of a feature table. Every member has the same row index as that table.

    Attributes:
        labels: Each row's known answer, as the outcome read it.
        features: The radiomic predictors as floats, NaN where undefined.
        covariates: The clinical predictors, numeric or text. It may have no columns.
        size: The columns that state a region's size. It may have no columns.
        units: What gets one prediction: the patient, or the patient's lesion where a patient has several labels.
        lost: Why each other patient of the source has no row here.
        exclusions: One line for each thing that was left out: `what`, `count`, `reason`.
        diagnostics: The table's columns of size, spacing and modality, which a model compares new cases with.
        acquisition: How each row was scanned, apart from its `site`, as numbers or text. It never predicts.
        tissue: The columns of `acquisition` that are in physical units, and so measure the tissue around the lesions.
        copies: The IDs of each patient who was entered more than once. `patients` has the first for all.
        subgroups: The columns to judge the predictions by, as numbers or text.
        table: Of a cohort that only tests, the table itself, in which the final model finds the rows that it can score.
    """

    outcome: Outcome
    patients: pd.Series
    labels: pd.Series
    units: pd.Series
    features: pd.DataFrame
    covariates: pd.DataFrame
    size: pd.DataFrame
    site: pd.Series | None
    exclusions: pd.DataFrame
    lost: dict[str, str] = field(default_factory=dict)
    diagnostics: pd.DataFrame = field(default_factory=pd.DataFrame)
    acquisition: pd.DataFrame = field(default_factory=pd.DataFrame)
    tissue: tuple[str, ...] = ()
    copies: tuple[tuple[str, ...], ...] = ()
    subgroups: pd.DataFrame = field(default_factory=pd.DataFrame)
    table: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def label_column(self) -> str:
        return self.outcome.column

    @property
    def site_column(self) -> str:
        """The name of the column of sites; "" for none."""
        return "" if self.site is None else str(self.site.name or "site")

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of the strata, which in a classification are its classes."""
        return self.outcome.stratum_names
