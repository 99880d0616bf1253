"""Making a study and its external cohort comparable, and finding who in that cohort can test the final model."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import counted, listing
from EntropyRadiomicsLib.io.tables.values import as_category, as_text
from EntropyRadiomicsLib.learning.data.attrition import COPY
from EntropyRadiomicsLib.learning.data.copies import near_copies
from EntropyRadiomicsLib.learning.data.encoding import Input, encode
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.model.domain import domain_of, sequence_of
from EntropyRadiomicsLib.learning.model.fingerprints import fingerprints
from EntropyRadiomicsLib.learning.model.trained import TrainedModel

UNSUITED, TRAINED = "the model does not apply", "trained the model"


def shared_with(data: StudyData, external: StudyData) -> tuple[StudyData, list[str]]:
    """Cut the study down to the features that the external cohort has too, and say what a reader should know."""
    shared = data.features.columns.isin(external.features.columns)
    _refuse_unlike(data, external, data.features.columns[shared])
    notes = []
    if dropped := list(data.features.columns[~shared]):
        kept = {sequence_of(column) for column in data.features.columns[shared]}
        sequences = sorted({sequence_of(column) for column in dropped} - kept - {""})
        what = f"the sequence {listing(sequences)}" if sequences else listing(dropped, 3)
        notes.append(
            f"The external cohort lacks {what}, so the study was fitted on the {shared.sum():,} shared features."
        )
        line = pd.DataFrame(
            [("features", len(dropped), f"the external cohort lacks {what}")], columns=data.exclusions.columns
        )
        data = replace(
            data,
            features=data.features.loc[:, shared],
            exclusions=pd.concat([data.exclusions, line], ignore_index=True),
        )
    if (sizes := data.size.columns.isin(external.size.columns)).any():
        data = replace(data, size=data.size.loc[:, sizes])
    if both := sorted(set(data.patients) & set(external.patients)):
        notes.append(
            f"{len(both):,} patient IDs are in the external cohort too ({listing(both)}). If they are the same people, "
            "the external result is too good."
        )
    return data, notes


def scored_by(model: TrainedModel, external: StudyData) -> tuple[StudyData, list[str]]:
    """Cut the external cohort down to the patients that `predict` would validate the model on, and name the others."""
    table, reasons = external.table, model.refusals(external.table)
    patient, names = str(external.patients.name), as_text(table[external.patients.name])
    suited = table[reasons == ""] if (reasons == "").any() else table  # if none is, the model says why
    tested = model.testable(suited, external.outcome, patient=patient)
    rows = tested.table.index
    seen = suited.index.difference(rows)
    reasons[seen] = "the model knows this patient from its training"
    entered = names[rows].groupby(tested.patients).unique()
    copies = tuple(tuple(sorted(group)) for group in entered if len(group) > 1)
    lost = external.lost | dict.fromkeys(names, UNSUITED) | dict.fromkeys(names[seen], TRAINED)
    lost |= dict.fromkeys(names[rows], COPY)
    parts = ("features", "covariates", "size", "site", "diagnostics", "acquisition", "table")
    scored = replace(
        external,
        **{name: part.loc[rows] for name in parts if (part := getattr(external, name)) is not None},
        patients=tested.patients,
        labels=tested.labels,
        units=tested.units,
        copies=copies,
        lost={name: reason for name, reason in lost.items() if name not in set(tested.patients)},
    )
    left_out = [
        f"The external test leaves out {counted(len(own), 'row')}, as `predict` would: {reason} "
        f"({listing(own.unique())})."
        for reason, own in names.groupby(reasons)
        if reason
    ]
    return scored, [*left_out, *_filled_in(model, scored)]


def _filled_in(model: TrainedModel, external: StudyData) -> Iterator[str]:
    """Warn of each covariate that the model cannot read in some patients, as where sex is coded in another way."""
    for column in model.covariates:
        inputs = tuple(each for each in model.inputs if each.column == column)
        unread = np.isnan(encode(external.covariates, inputs)).all(axis=1)
        if unread.any():
            others = sorted(set(as_category(external.covariates[column])[unread]) - {""})
            levels = [str(each.level) for each in inputs]
            why = f" The model knows {listing(levels)}, but not {listing(others)}." if others else ""
            yield (
                f"The covariate '{column}' has no usable value for {external.patients[unread].nunique():,} of "
                f"{external.patients.nunique():,} external patients, so a typical training value stood in, in every "
                f"model that takes it.{why}"
            )


def _refuse_unlike(data: StudyData, external: StudyData, shared: pd.Index) -> None:
    if shared.empty:
        raise InputError(
            "The external cohort shares no feature with the study. Use one protocol and the same sequence names."
        )
    if absent := [name for name in data.covariates.columns if name not in external.covariates.columns]:
        raise InputError(
            f"The external cohort lacks the covariates {listing(absent)}. Add them, or leave them out of the study."
        )
    data.outcome.target(external.labels)  # refuses labels that the study does not have
    domain = domain_of(data.features[shared].to_numpy(), data.diagnostics, data.patients.factorize()[0])
    if all(reasons := domain.other_modalities(external.diagnostics)):
        raise InputError(f"The external cohort does not suit the study: {reasons[0]}.")
    own, other = (pd.util.hash_pandas_object(each.features[shared], index=False) for each in (data, external))
    telling = fingerprints(external.features[shared].to_numpy(), tuple(map(Input, shared))) != 0
    repeated = other.isin(own) & (external.patients.isin(data.patients) | telling)
    if names := _copies_across(data, external, shared) or list(external.patients[repeated].unique()):
        raise InputError(
            f"The external cohort repeats patients of the study: {listing(names, 20)}. Remove them from one of the two."
        )


def _copies_across(data: StudyData, external: StudyData, shared: pd.Index) -> list[str]:
    """Name the external patients who are near-copies of the study's. An equal ID alone is no sign of that."""
    (own, own_names), (other, other_names) = (pd.factorize(each.patients, sort=True) for each in (data, external))
    values = np.vstack([each.features[shared].to_numpy() for each in (data, external)])
    names, first = [*own_names, *other_names], len(own_names)
    return [
        f"{names[patient]} (as {names[group[0]]})"
        for group in near_copies(values, np.r_[own, other + first], names)
        for patient in group
        if group[0] < first <= patient
    ]
