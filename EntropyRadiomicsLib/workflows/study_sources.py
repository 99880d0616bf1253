"""Opening one source of a study, with the columns that the user named."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

import pandas as pd

from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.io.cohort.layout import FILE_COLUMN
from EntropyRadiomicsLib.io.cohort.table import Cohort, labelled
from EntropyRadiomicsLib.io.tables.columns import find_column, match_column
from EntropyRadiomicsLib.io.tables.join import join_labels, plain_id
from EntropyRadiomicsLib.io.tables.values import as_text
from EntropyRadiomicsLib.learning.data.predictors import Wanted
from EntropyRadiomicsLib.learning.data.roles import site_column
from EntropyRadiomicsLib.learning.data.subgroups import subgroup_table
from EntropyRadiomicsLib.learning.data.units import check_labels
from EntropyRadiomicsLib.learning.outcomes import Outcome
from EntropyRadiomicsLib.protocol import Protocol
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.protocol.names import DIAGNOSTICS, parse
from EntropyRadiomicsLib.workflows.people import cohort_without_people, names_a_person, table_without_people
from EntropyRadiomicsLib.workflows.sources import (
    Segments,
    kind_of,
    measured_rows,
    read_cases,
)

Table: TypeAlias = str | Path | pd.DataFrame
Opened: TypeAlias = Cohort | FeatureTable
Joiner: TypeAlias = Callable[[str | Path | None, Collection[str]], Opened]
"""Gives a source with these labels, if any, which may also list these patients of another cohort."""


class Roles(NamedTuple):
    """The columns that the user named."""

    outcome: Outcome
    patient: str
    covariates: tuple[str, ...]
    site: str | None
    keep: tuple[str, ...] = ()
    wanted: Wanted = Wanted()
    subgroups: tuple[str, ...] = ()
    external_site: str = ""


def read_source(source: Table, roles: Roles, likely: Protocol | None, segment: Segments) -> Joiner:
    """Read a source once, and return the function that gives it with a table of labels, or with none."""
    if kind_of(source) == "features":
        texts = [*roles.outcome.text_columns, *filter(None, [roles.site])]
        joined = [*roles.outcome.columns, *texts, *roles.covariates, *roles.subgroups]
        table = FeatureTable.load(source, text_columns=(roles.patient, *texts), likely=likely)
        return lambda labels, elsewhere: measured_rows(
            table, roles.patient, labels, segment, joined=joined, elsewhere=elsewhere
        )
    cases = read_cases(source, segment=segment, patient=roles.patient)
    if isinstance(cases, Case):
        raise InputError(f"{source} is one image. A study needs a cohort or a feature table.")
    return partial(labelled, cases)


def with_external(
    main: Opened, own: Joiner, external: Joiner, roles: Roles, labels: str | Path | None
) -> tuple[Opened, Opened]:
    """Both cohorts. An external one with labels of its own takes none from a table that lists only the study's IDs.

    Where the table serves both, `own` joins `main` again, so that the external patients are not called unmatched.
    """
    alone = external(None, ())
    if labels is None:
        return main, alone
    cells, own_ids = patient_cells(alone), as_text(patient_cells(main)["patient"])
    other_ids = as_text(cells["patient"])
    if all(match_column(cells.columns, name) for name in (*roles.outcome.columns, *roles.covariates)):
        ids = pd.concat([own_ids, other_ids], ignore_index=True)
        joined = join_labels(ids.to_frame(roles.patient), labels, patient=roles.patient)[0]
        if (joined[~ids.isin(own_ids)].drop(columns=roles.patient) == "").all(axis=None):
            return main, alone
    if both := list(other_ids[other_ids.map(plain_id).isin(own_ids.map(plain_id))].unique()):
        raise InputError(
            f"Both cohorts have the IDs {listing(both)}, so --labels would give the external patients the labels of "
            "the study's. If they are other people, give them other IDs, or put their labels and covariates in their "
            "own table. If they are the same, leave them out of one cohort."
        )
    return own(labels, list(other_ids)), external(labels, list(own_ids))


def patient_cells(opened: Opened) -> pd.DataFrame:
    """The source's own columns, with `patient`."""
    if isinstance(opened, FeatureTable):
        return opened.frame
    return _cells(opened).assign(patient=[case.patient for case in opened.cases])


def without_people(opened: Opened, roles: Roles) -> Opened:
    asked = [*roles.outcome.columns, *roles.covariates, *roles.subgroups, *filter(None, [roles.site])]
    if isinstance(opened, Cohort):
        return cohort_without_people(opened, roles.keep, asked)
    return table_without_people(opened, roles.keep, asked)


def _cells(cohort: Cohort) -> pd.DataFrame:
    return pd.DataFrame([{"segment": ", ".join(case.segments), **case.cells} for case in cohort.cases])


def only_subgroups(main: Opened, roles: Roles, labels: str | Path | None) -> tuple[str, ...]:
    """In another tool's table, any column of numbers may predict; so find those that were joined or kept for this."""
    joined: list[str] = []
    if isinstance(main, FeatureTable) and labels is not None and roles.subgroups:
        ids = main.frame["patient"].to_frame(roles.patient)
        joined = list(join_labels(ids, labels, patient=roles.patient)[0])
    return tuple(name for name in roles.subgroups if match_column(joined, name) or names_a_person(name))


def check_cohort(cohort: Cohort, roles: Roles, settings: AnalysisSettings | None) -> None:
    """Without settings, the cohort only tests the model: it needs the columns, but no site and no size."""
    cells = _cells(cohort)
    if roles.outcome.column.casefold() != "segment" and all(map(FILE_COLUMN.fullmatch, cells.columns[1:])):
        raise InputError(
            f"There is no column '{roles.outcome.column}': the cohort lists only files. Add the column, or join a "
            "table that has it with --labels."
        )
    outcome = roles.outcome.found_in(cells.columns)
    for name in roles.covariates:
        find_column(cells.columns, name)
    if settings is None:
        return
    site_column(list(cells.columns), roles.site, outcome, settings)
    measured = [name for name in roles.subgroups if name == "segment" or parse(name) or name.startswith(DIAGNOSTICS)]
    subgroup_table(cells, [name for name in roles.subgroups if name not in measured], outcome)
    if outcome.column != "segment":  # the segments' names are known only once the masks are read
        check_labels(outcome, pd.Series([case.patient for case in cohort.cases]), cells, settings)
