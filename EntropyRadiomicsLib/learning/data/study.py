"""The rows of a study, with each column in its role."""

from __future__ import annotations

from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True)
class StudyData:
    """The labelled rows of a feature table. Every member has the same row index as that table.

    Attributes:
        label_column: The name of the column that `labels` came from.
        features: The radiomic predictors as floats, NaN where undefined.
        covariates: The clinical predictors, numeric or text. It may have no columns.
        size: The columns that state a region's size. It may have no columns.
        units: What gets one prediction: the patient, or the patient's lesion where a patient has several labels.
        exclusions: One line for each thing that was left out: `what`, `count`, `reason`.
        diagnostics: The table's columns of size, spacing and modality, which a model compares new cases with.
    """

    label_column: str
    classes: tuple[str, ...]
    patients: pd.Series
    labels: pd.Series
    units: pd.Series
    features: pd.DataFrame
    covariates: pd.DataFrame
    size: pd.DataFrame
    site: pd.Series | None
    exclusions: pd.DataFrame
    diagnostics: pd.DataFrame = field(default_factory=pd.DataFrame)
