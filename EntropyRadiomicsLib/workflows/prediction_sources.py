"""Opening what a model is to score, as its study read its own cases."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.typed import as_meant
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.io.cohort.table import Cohort
from EntropyRadiomicsLib.io.tables.columns import match_column
from EntropyRadiomicsLib.learning.model.needs import sole_sequence
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.protocol.stamp import stamps_differ
from EntropyRadiomicsLib.workflows.sources import (
    Images,
    Segments,
    Subject,
    kind_of,
    measured_rows,
    read_cases,
    segment_names,
)
from EntropyRadiomicsLib.workflows.trained_segments import for_model


def open_for(
    model: TrainedModel,
    source: Subject,
    mask: Images | None,
    segment: Segments,
    patient: str,
    labels: str | Path | None,
    covariates: Mapping[str, object] | None,
) -> Case | Cohort | FeatureTable:
    """The cases to measure for the model, or the rows that it scores."""
    source, mask, labels = as_meant(source), as_meant(mask), as_meant(labels)
    kind, trained = kind_of(source), model.provenance.trained_segments(model.label_column, per_lesion=model.per_lesion)
    if covariates and kind != "image":
        raise InputError("Covariates of a cohort or a feature table are its columns. Add them there.")
    if kind == "features":
        if mask is not None:
            raise InputError("A feature table is measured already, so a mask changes nothing. Leave it out.")
        return for_model(_table(model, source, segment, patient, labels), None if segment_names(segment) else trained)
    if not model.measures_images:
        raise InputError(
            "This model was trained on a feature table of unknown settings, so it cannot measure images to match. "
            "Give it a feature table made in the same way, or run the study on the cohort's images."
        )
    cases = read_cases(source, mask, segment=segment, patient=patient, labels=labels)
    sequence = sole_sequence(model.sequences, model.domain)
    if isinstance(cases, Cohort):
        return for_model(replace(cases, cases=[_named(case, sequence) for case in cases.cases]), trained)
    cells = cases.cells | {name: str(value) for name, value in (covariates or {}).items()}
    return _named(replace(cases, cells=cells, trained_segments=trained), sequence)


def _table(
    model: TrainedModel, source: Subject, segment: Segments, patient: str, labels: str | Path | None
) -> FeatureTable:
    study = model.provenance
    texts = [*model.outcome.text_columns, *filter(None, [model.site_column or study.site])]
    assert isinstance(source, str | Path | pd.DataFrame)
    table = FeatureTable.load(source, text_columns=(patient, study.patient, *texts), likely=model.protocol)
    if patient == "patient":  # the IDs are then in the study's own column, or else they are the row numbers
        patient = match_column(table.frame.columns, study.patient) or patient
        if match_column(table.frame.columns, patient) is None:
            table.frame.insert(0, "patient", [str(row + 1) for row in range(len(table.frame))])
    table = measured_rows(table, patient, labels, segment)
    stamp = model.protocol.stamp if model.measures_images else study.stamp
    is_same = (model.measures_images and table.measured_as(model.protocol)) or (
        stamp and table.protocol and table.protocol.supplies(stamp)
    )
    if stamps_differ(stamp, table.stamp) and not is_same:
        way_out = "Predict from the images" if model.measures_images else "Extract with the study's protocol"
        raise InputError(
            f"This table was measured with other settings ({table.stamp}) than the model's ({stamp}). {way_out}."
        )
    return table


def _named(case: Case, sequence: str | None) -> Case:
    """Take a case's only image for the study's only sequence, unless both have names of their own."""
    given = next(iter(case.images), "")
    if sequence is None or len(case.images) != 1 or (given and sequence):
        return case
    masks = {"": case.masks[given]} if given in case.masks else case.masks
    return replace(case, images={sequence: case.images[given]}, masks=masks)
