"""From a feature table to a study's rows: which columns predict, and what is left out."""

from __future__ import annotations

import re
from collections.abc import Sequence

import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.tables.columns import find_column, named
from EntropyRadiomicsLib.io.tables.sheets import UNNAMED
from EntropyRadiomicsLib.io.tables.values import as_category, as_numbers, as_text, number_table
from EntropyRadiomicsLib.learning.data.acquisition import acquisition_columns, acquisition_table
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.data.units import label_units
from EntropyRadiomicsLib.learning.outcomes import Outcome
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.protocol.names import DIAGNOSTICS, SHAPE_FAMILIES, parse

SITE_NAMES = ("site", "centre", "center", "institution", "hospital")
ROW_NAMES = ("lesion", "segment", "slice")
DIAGNOSTIC = re.compile(rf"{DIAGNOSTICS}(?:(?P<sequence>.+)_)?(?P<what>size|spacing_[xyz]|modality)")
_SHAPE_SIZES = ("MeshVolume", "VoxelVolume", "MeshSurface", "PixelSurface")
_FOREIGN_SIZE = re.compile(
    r"(.*[_. ])?(total|tumou?r|lesion)?(volume|area)([_. ]?(cc|ml|[cm]m[23]|count))?", re.IGNORECASE
)
_RATIO = re.compile(r"[_. ](to|per)[_. ]|surface[_. ]volume|ratio", re.IGNORECASE)

Exclusion = tuple[str, int, str]


def study_data(
    table: pd.DataFrame,
    outcome: Outcome,
    *,
    patient: str = "patient",
    covariates: Sequence[str] = (),
    site: str | None = None,
    settings: AnalysisSettings,
    training: bool = True,
) -> StudyData:
    """Take the labelled rows of a feature table, and give each column its role.

    Args:
        site: The column that names each row's site. By default, one that has a name of `SITE_NAMES`.
        training: False for a cohort that only tests a model, and so may have few patients or a single label.
            Its covariates stay as they are, for the model to read as its own were.
    """
    if table.columns.has_duplicates:
        raise InputError(
            f"Columns repeat: {listing(table.columns[table.columns.duplicated()])}. Rename or remove them."
        )
    table = table.rename(columns=str) if table.index.is_unique else table.rename(columns=str).reset_index(drop=True)
    columns = list(table.columns)
    outcome, patient = outcome.found_in(columns), find_column(columns, patient)
    covariates = list(dict.fromkeys(find_column(columns, name) for name in covariates))
    site = site_column(columns, site, outcome, settings if training else None)
    roles = [*outcome.columns, patient, *covariates]
    if len(set(roles)) < len(roles):
        raise InputError("The label, the patient and the covariates must be different columns.")

    labels = outcome.read(table)
    exclusions = [("rows", int(labels.isna().sum()), f"no label in column '{outcome.column}'")]
    table, labels = table[labels.notna()], labels.dropna()
    patients = as_text(table[patient])
    units = label_units(patients, labels, table, settings)
    if training:
        outcome.check(patients, labels, settings)

    acquired = acquisition_columns(name for name in columns if name not in (*outcome.columns, patient, site))
    features = _features(table, {*roles, *acquired, site or "", *named(table, ROW_NAMES)}, exclusions)
    measured = features.notna().any(axis=1)
    exclusions.append(("rows", int((~measured).sum()), "no feature has a value"))
    table, patients, labels = table[measured], patients[measured], labels[measured]
    if training and not measured.all():
        outcome.check(patients, labels, settings)
    diagnostics = table[[column for column in columns if DIAGNOSTIC.fullmatch(column)]]
    typed = {name: _covariate(table[name]) for name in covariates if training}
    return StudyData(
        outcome=outcome.learned_from(labels[~units[measured].duplicated()]) if training else outcome,
        patients=patients,
        labels=labels,
        units=units[measured],
        features=features[measured],
        covariates=pd.DataFrame(typed, index=table.index) if training else table[covariates],
        size=_size(diagnostics, features[measured]),
        site=None if site is None else as_category(table[site]),
        exclusions=pd.DataFrame([line for line in exclusions if line[1]], columns=["what", "count", "reason"]),
        diagnostics=diagnostics,
        acquisition=acquisition_table(table[acquired], features[measured]),
    )


def site_column(
    columns: Sequence[str], site: str | None, outcome: Outcome, settings: AnalysisSettings | None
) -> str | None:
    """Find the column of sites, if there is one. Settings that need one are refused without it."""
    usual = [column for column in named(columns, SITE_NAMES) if column not in outcome.columns]
    found = find_column(columns, site) if site else next(iter(usual), None)
    if found is None and settings is not None:
        if settings.combat:
            raise InputError("ComBat needs each row's site. Add a `site` column, or turn `analysis.combat` off.")
        if settings.validation.design == "leave-one-site-out":
            raise InputError("Leaving one site out needs two or more sites. Add a `site` column.")
    return found


def _features(table: pd.DataFrame, reserved: set[str], exclusions: list[Exclusion]) -> pd.DataFrame:
    """Take the columns with PyRadiomics-style names if there are any, or else every numeric one."""
    free = [column for column in table.columns if column not in reserved and not column.startswith(DIAGNOSTICS)]
    predictors = [column for column in free if parse(column)]
    reason = "not named as features or as covariates"
    if not predictors:
        predictors = [column for column in free if not UNNAMED.fullmatch(column) and _is_numeric(table[column])]
        reason = "not numeric, or unnamed"
    others = sorted(set(free) - set(predictors), key=free.index)
    exclusions.append(("columns", len(others), f"{reason}: {listing(others)}"))
    features = number_table(table, predictors)
    empty = features.columns[features.isna().all()]
    exclusions.append(("features", len(empty), f"undefined in every row: {listing(empty)}"))
    if len(empty) == len(predictors):
        raise InputError("The table has no feature with a value. Give a table of numeric features, or a cohort.")
    return features.drop(columns=empty)


def _is_numeric(cells: pd.Series) -> bool:
    """Whether a column holds numbers. A stray word among them is refused later, rather than dropping it unseen."""
    if pd.api.types.is_numeric_dtype(cells):
        return True
    numbers, words = as_numbers(cells)
    return bool(numbers.count() > 9 * len(words))


def _covariate(cells: pd.Series) -> pd.Series:
    """Read floats, or else text with None where missing. Many different numbers among words are refused."""
    numbers, words = as_numbers(cells)
    if not words or numbers.nunique() > 10:
        return number_table(cells.to_frame(), [str(cells.name)]).iloc[:, 0]
    text = as_category(cells)
    return text.mask(text == "", None)


def _size(diagnostics: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
    if measured := [column for column in diagnostics.columns if column.endswith("_size")]:
        return number_table(diagnostics, measured).dropna(axis=1, how="all")
    return features[[column for column in features.columns if _states_size(column)]]


def _states_size(column: str) -> bool:
    if name := parse(column):
        return name.family in SHAPE_FAMILIES and name.name in _SHAPE_SIZES and not name.ring
    return bool(_FOREIGN_SIZE.fullmatch(column)) and not _RATIO.search(column)
