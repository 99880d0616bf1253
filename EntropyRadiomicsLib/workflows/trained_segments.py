"""Keeping new patients, in a prediction or an external test, to the segments that a model was trained on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import pandas as pd

from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.repeats import once_each
from EntropyRadiomicsLib.core.segments import TrainedSegments
from EntropyRadiomicsLib.extraction.table import FeatureTable, Note
from EntropyRadiomicsLib.io.cohort.table import Cohort
from EntropyRadiomicsLib.io.tables.values import as_text
from EntropyRadiomicsLib.learning.model.provenance import segments_of
from EntropyRadiomicsLib.workflows.sources import only_rows


def for_model(source: Cohort | FeatureTable, trained: TrainedSegments | None) -> Cohort | FeatureTable:
    """A cohort whose other segments will not be measured, or a table without their rows."""
    if trained is None:
        return source
    if isinstance(source, FeatureTable):
        return table_for_model(source, trained)
    return replace(source, cases=[replace(case, trained_segments=trained) for case in source.cases])


def measured_for_model(table: FeatureTable, cases: Sequence[Case]) -> FeatureTable:
    """Choose again among all of a patient's masks, since a slice's lone segment may be the organ beside the lesion."""
    trained = cases[0].trained_segments
    if trained is None or (table.protocol and table.protocol.regions.segments):
        return table
    counts = Counter(case.patient for case in cases)
    settled = {case.patient for case in cases if case.segments or counts[case.patient] == 1}
    return table_for_model(table, trained, settled)


def table_for_model(table: FeatureTable, trained: TrainedSegments, settled: Collection[str] = ()) -> FeatureTable:
    """A patient whose lesion cannot be told fails; InputError if all do. The `settled` patients keep every row."""
    rows = list(zip(as_text(table.frame["patient"]), segments_of(table.frame), strict=True))
    offered: dict[str, list[str]] = {}
    for patient, name in dict.fromkeys(rows):
        if patient and name and patient not in settled:
            offered.setdefault(patient, []).append(name)
    failed = {note.patient for note in table.note_list if note.kind == "failed"}
    dropped, notes = set[tuple[str, str]](), list[Note]()
    for patient, own in offered.items():
        may_lack_it = patient in failed and trained.names and not any(map(trained.knows, own))
        try:
            kept, doubts = trained.among([*own, "one that was not measured"] if may_lack_it else own)
            notes += [Note(None, patient, "warning", "", doubt) for doubt in doubts]
        except InputError as error:
            kept = []
            notes.append(Note(None, patient, "failed", "", f"{patient}: {error}"))
        dropped.update((patient, name) for name in own if name not in kept)
    if dropped and dropped.issuperset(rows):
        raise InputError("\n".join(once_each(note.message for note in notes)[:10]))
    table = replace(table, note_list=[*table.note_list, *notes])
    return only_rows(table, pd.Series([row not in dropped for row in rows], table.frame.index)) if dropped else table
