"""From a feature table to a study's rows: which columns predict, and what is left out."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.tables.columns import find_column, named
from EntropyRadiomicsLib.io.tables.values import as_category, as_numbers, as_text, number_table
from EntropyRadiomicsLib.learning.data.acquisition import acquisition_columns, acquisition_table, tissue_columns
from EntropyRadiomicsLib.learning.data.copies import described, merge_copies
from EntropyRadiomicsLib.learning.data.headings import states_metabolic_volume, states_size
from EntropyRadiomicsLib.learning.data.predictors import Exclusion, Predictors, Wanted, predictors
from EntropyRadiomicsLib.learning.data.sites import site_names
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.data.units import label_units
from EntropyRadiomicsLib.learning.outcomes import Outcome
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.protocol.names import DIAGNOSTICS

SITE_NAMES = ("site", "centre", "center", "institution", "hospital")
ROW_NAMES = ("lesion", "segment", "slice")
DIAGNOSTIC = re.compile(rf"{DIAGNOSTICS}(?:(?P<sequence>.+)_)?(?P<what>size|spacing_[xyz]|modality)")


def study_data(
    table: pd.DataFrame,
    outcome: Outcome,
    *,
    patient: str = "patient",
    covariates: Sequence[str] = (),
    site: str | None = None,
    settings: AnalysisSettings,
    wanted: Wanted = Wanted(),  # noqa: B008
    training: bool = True,
    study_features: Collection[str] = (),
    no_features: Collection[str] = (),
) -> StudyData:
    """Take the labelled rows of a feature table, and give each column its role.

    Args:
        site: The column that names each row's site. By default, one that has a name of `SITE_NAMES`.
        training: False for a cohort that only tests a model, and so may have few patients or a single label.
            Its covariates stay as they are, for the model to read as its own were.
        study_features: For such a cohort, the features of its study, which are then its own. A row with none of them
            stays, for the model to accept or refuse.
        no_features: Columns that are in the table only for another purpose.
    """
    table = _checked(table)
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
    reserved = {*roles, *acquired, site or "", *no_features, *named(table, ROW_NAMES)}
    free = [column for column in columns if column not in reserved and not column.startswith(DIAGNOSTICS)]
    if shared := [column for column in free if column in study_features]:
        found = Predictors(shared, [], [])
    else:
        found = predictors(table, free, patients, labels, wanted)
    numbers = number_table(table, list(dict.fromkeys([*found.chosen, *_set_aside(table, found)])))
    exclusions += found.exclusions
    features = _features(numbers[found.chosen], exclusions)
    measured = features.notna().any(axis=1) | (not training)
    exclusions.append(("rows", int((~measured).sum()), "no feature has a value"))
    table, patients, labels, units = table[measured], patients[measured], labels[measured], units[measured]
    sites = None if site is None else site_names(table[site])
    patients, copies = merge_copies(numbers[measured], patients, labels, sites)
    if copies:
        units = label_units(patients, labels, table, settings)
        exclusions.append(("patient IDs", sum(map(len, copies)) - len(copies), f"near-copies: {described(copies)}"))
    if training and (copies or not measured.all()):
        outcome.check(patients, labels, settings)
    diagnostics = table[[column for column in columns if DIAGNOSTIC.fullmatch(column)]]
    typed = {name: _covariate(table[name]) for name in covariates if training}
    return StudyData(
        outcome=outcome.learned_from(labels[~units.duplicated()]) if training else outcome,
        patients=patients,
        labels=labels,
        units=units,
        features=features[measured],
        covariates=pd.DataFrame(typed, index=table.index) if training else table[covariates],
        size=_size(diagnostics, numbers[measured]),
        site=sites,
        exclusions=pd.DataFrame([line for line in exclusions if line[1]], columns=["what", "count", "reason"]),
        diagnostics=diagnostics,
        copies=copies,
        acquisition=acquisition_table(table[acquired], features[measured]),
        tissue=tuple(tissue_columns(table)),
        table=pd.DataFrame() if training else table,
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


def _checked(table: pd.DataFrame) -> pd.DataFrame:
    if table.columns.has_duplicates:
        raise InputError(
            f"Columns repeat: {listing(table.columns[table.columns.duplicated()])}. Rename or remove them."
        )
    return table.rename(columns=str) if table.index.is_unique else table.rename(columns=str).reset_index(drop=True)


def _features(numbers: pd.DataFrame, exclusions: list[Exclusion]) -> pd.DataFrame:
    """Drop the features that have no value."""
    empty = numbers.columns[numbers.isna().all()]
    exclusions.append(("features", len(empty), f"undefined in every row: {listing(empty)}"))
    if len(empty) == numbers.shape[1]:
        why = "".join(f" Left out as {reason}." for what, count, reason in exclusions if count and what == "columns")
        raise InputError(f"The table has no feature with a value. Give a table of numeric features, or a cohort.{why}")
    return numbers.drop(columns=empty)


def _set_aside(table: pd.DataFrame, found: Predictors) -> list[str]:
    """List the usual features that patterns left out, which still show size and copies, unless they hold words."""
    chosen = set(found.chosen)
    return [column for column in found.usual if column not in chosen and not as_numbers(table[column])[1]]


def _covariate(cells: pd.Series) -> pd.Series:
    """Read floats, or else text with None where missing. Many different numbers among words are refused."""
    numbers, words = as_numbers(cells)
    if not words or numbers.nunique() > 10:
        return number_table(cells.to_frame(), [str(cells.name)]).iloc[:, 0]
    text = as_category(cells)
    return text.mask(text == "", None)


def _size(diagnostics: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
    if measured := [column for column in diagnostics.columns if column.endswith("_size")]:
        metabolic = features[list(filter(states_metabolic_volume, features.columns))]
        return pd.concat([number_table(diagnostics, measured), metabolic], axis=1).dropna(axis=1, how="all")
    return features[list(filter(states_size, features.columns))].dropna(axis=1, how="all")
