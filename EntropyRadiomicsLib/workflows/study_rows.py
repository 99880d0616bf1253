"""A study's sources measured, and their rows divided into those that train and those that test."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from EntropyRadiomicsLib.core.case import Engine, Variant
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.segments import TrainedSegments
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.extraction.cohort import Extraction, extract_cohort
from EntropyRadiomicsLib.extraction.table import FeatureTable, Note
from EntropyRadiomicsLib.io.tables.columns import match_column
from EntropyRadiomicsLib.learning.data.attrition import lost_patients
from EntropyRadiomicsLib.learning.data.predictors import Wanted
from EntropyRadiomicsLib.learning.data.roles import study_data
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.data.subgroups import subgroup_table
from EntropyRadiomicsLib.learning.model.provenance import Provenance, segments_of, shared_segments
from EntropyRadiomicsLib.workflows.study_inputs import StudyInputs
from EntropyRadiomicsLib.workflows.study_sources import Opened
from EntropyRadiomicsLib.workflows.trained_segments import for_model, measured_for_model, table_for_model


class Measured(NamedTuple):
    table: FeatureTable
    data: StudyData
    external: StudyData | None
    augmented: pd.DataFrame | None
    repeats: list[pd.DataFrame]
    provenance: Provenance


def measure(
    inputs: StudyInputs, workers: Workers, engine: Engine, cache: Path | None, keep: Callable[[FeatureTable], None]
) -> Measured:
    """Measure what is not a table yet. `keep` gets the main cohort's features as soon as they exist."""

    def measured(part: Opened, variants: Sequence[Variant] = ()) -> Extraction:
        if isinstance(part, FeatureTable):
            return Extraction(part, {})
        return extract_cohort(part, inputs.protocol, workers=workers, engine=engine, variants=variants, cache=cache)

    main = measured(inputs.main, _variants(inputs))
    table, external = main.table, None
    if inputs.cohort:
        keep(table)
    augmented = [rows for variant, rows in main.variants.items() if variant.kind == "augmented"]
    repeats = [rows for variant, rows in main.variants.items() if variant.kind == "perturbed"]
    if inputs.second_reader is not None:
        second = measured(inputs.second_reader).table
        table, repeats = _with_notes(table, second, "Second reader"), [_matched(second.frame, table.frame)]
    data = _data(inputs, inputs.own_rows(table), _failed(table) - inputs.apart)
    provenance = _provenance(inputs, table, data)
    trained = provenance.trained_segments(data.label_column, per_lesion=bool((data.units != data.patients).any()))
    trained = None if inputs.names_segments else trained
    if inputs.apart:
        with _in_the_external(f"site '{inputs.roles.external_site}'"):
            tested = _external_site(inputs, table, trained)
            external = _data(inputs, tested.frame, _failed(tested) | (_failed(table) & inputs.apart), data)
        table = _with_notes(table, tested, "External site")
    if (other := inputs.external) is not None:
        with _in_the_external("cohort"):
            other = for_model(other, trained)
            tested = (
                other if isinstance(other, FeatureTable) else measured_for_model(measured(other).table, other.cases)
            )
            external = _data(inputs, tested.frame, _failed(tested), data)
        table = _with_notes(table, tested, "External cohort")
    return Measured(table, data, external, pd.concat(augmented) if augmented else None, repeats, provenance)


def pooled_segments(inputs: StudyInputs, found: Measured) -> list[str]:
    """Warn where segments that nobody chose share a prediction, as an RTSTRUCT's tumour and organs would."""
    if found.provenance.chosen:
        return []
    names = segments_of(found.table.frame).loc[found.data.units.index]
    pooled = names.groupby(found.data.units).transform("nunique") > 1
    if not pooled.any():
        return []
    return [
        f"A patient's segments were all studied as lesions, and their predictions averaged: "
        f"{listing(names[pooled].unique())}. If some are not lesions, choose with --segment."
    ]


def _provenance(inputs: StudyInputs, table: FeatureTable, data: StudyData) -> Provenance:
    own = inputs.own_rows(table)
    names, cases = segments_of(own), inputs.cohort.cases if inputs.cohort else []
    is_single = names.astype(bool).any() and names.groupby(own["patient"]).nunique().max() == 1
    chosen = inputs.names_segments or is_single or (cases and all(case.segments for case in cases))
    return Provenance(inputs.roles.patient, table.stamp, shared_segments(own), bool(chosen), data.site_column)


def _external_site(inputs: StudyInputs, table: FeatureTable, trained: TrainedSegments | None) -> FeatureTable:
    """The rows of the site that the model would score, with notes only on those that it would not."""
    frame = table.frame.drop(index=inputs.own_rows(table).index)
    if trained is None:
        return FeatureTable(frame)
    failures = [note for note in table.note_list if note.kind == "failed" and note.row is None]
    named = {case.patient for case in inputs.cohort.cases if case.segments} if inputs.cohort else set()
    site = table_for_model(FeatureTable(frame, note_list=failures), trained, named)
    return replace(site, note_list=site.note_list[len(failures) :])


def _variants(inputs: StudyInputs) -> list[Variant]:
    copies = inputs.protocol.augmentation.copies if inputs.protocol.augmentation else 0
    masks = inputs.protocol.analysis.perturbations if inputs.second_reader is None else 0
    return [Variant("augmented", n) for n in range(copies)] + [Variant("perturbed", n) for n in range(masks)]


@contextmanager
def _in_the_external(which: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In the external {which}: {error}") from error


def _data(inputs: StudyInputs, frame: pd.DataFrame, failed: set[str], study: StudyData | None = None) -> StudyData:
    """The study's rows or, given those, the rows of its external cohort, whose columns are read as the study's."""
    site = inputs.roles.site
    if study:
        frame = frame.rename(columns={match_column(frame.columns, name) or name: name for name in study.covariates})
        site = match_column(frame.columns, study.site_column) if study.site_column else None
    data = study_data(
        frame,
        study.outcome if study else inputs.roles.outcome,
        covariates=inputs.roles.covariates,
        site=site,
        settings=inputs.protocol.analysis,
        wanted=Wanted() if study else inputs.roles.wanted,
        training=study is None,
        study_features=[*study.features, *study.size] if study else (),
        no_features=[match_column(frame.columns, name) or name for name in inputs.only_subgroups],
    )
    subgroups = subgroup_table(frame.loc[data.labels.index], () if study else inputs.roles.subgroups, data.outcome)
    return replace(data, lost=lost_patients(frame, sorted(failed), data), subgroups=subgroups)


def _failed(table: FeatureTable) -> set[str]:
    return {note.patient for note in table.note_list if note.kind == "failed"}


def _with_notes(table: FeatureTable, other: FeatureTable, title: str) -> FeatureTable:
    """The table, with the other's failures and warnings under a title."""
    carried = [Note(None, "", "failed", "", f"{title}: {message}") for message in other.failures]
    carried += [Note(None, "", "warning", "", f"{title}: {message}") for message in other.warnings]
    return replace(table, note_list=[*table.note_list, *carried])


def _matched(second: pd.DataFrame, first: pd.DataFrame) -> pd.DataFrame:
    """The second reader's rows, indexed as the first's rows of the same patient, image, segment and slice."""
    keys = ["patient"]
    for column in (name for name in first if name in ("segment", "slice") or name.startswith("image")):
        if column in second and (first.duplicated(keys).any() or second.duplicated(keys).any()):
            keys.append(column)
    if first.duplicated(keys).any() or second.duplicated(keys).any():
        raise InputError(f"The two readers' rows cannot be paired: several rows have the same {', '.join(keys)}.")
    rows = pd.MultiIndex.from_frame(first[keys]).get_indexer(pd.MultiIndex.from_frame(second[keys]))
    if not (rows >= 0).any():
        raise InputError(f"No row of the second reader has the {', '.join(keys)} of a row of the first.")
    return second[rows >= 0].set_axis(first.index[rows[rows >= 0]])
