"""What a user passed, as cases or as a feature table."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias, TypeVar

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.case import Case, Source
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import counted, listing
from EntropyRadiomicsLib.extraction.table import FeatureTable, Note
from EntropyRadiomicsLib.io.addresses import address
from EntropyRadiomicsLib.io.cohort.table import Cohort, read_cohort, source_kind
from EntropyRadiomicsLib.io.tables.columns import find_column, match_column
from EntropyRadiomicsLib.io.tables.join import join_labels
from EntropyRadiomicsLib.io.tables.values import as_text
from EntropyRadiomicsLib.learning.data.acquisition import acquisition_columns
from EntropyRadiomicsLib.learning.data.predictors import is_our_table
from EntropyRadiomicsLib.learning.data.roles import ROW_NAMES, SITE_NAMES

Item = TypeVar("Item")
Images: TypeAlias = "Source | Mapping[str, Source]"
Subject: TypeAlias = "Images | Case | pd.DataFrame"
Segments: TypeAlias = str | int | Sequence[str] | None


def kind_of(source: Subject) -> str:
    """One of "image", "cohort" and "features"."""
    return source_kind(source) if isinstance(source, str | Path | pd.DataFrame) else "image"


def read_cases(
    source: Subject,
    mask: Images | None = None,
    *,
    segment: Segments = None,
    patient: str = "patient",
    labels: str | Path | None = None,
) -> Case | Cohort:
    """One case from an image, or from images by sequence name; a cohort from a table or a folder."""
    segments, kind = segment_names(segment), kind_of(source)
    if kind == "image" and labels is not None:
        raise InputError("--labels is joined on the patient ID, which one image lacks. Give a cohort, even of one row.")
    if isinstance(source, Case):
        return replace(source, segments=segments or source.segments)
    if kind == "features":
        raise InputError(f"{_title(source)} is a feature table. Give an image, or a cohort with an `image` column.")
    if kind == "image":
        images = dict(source) if isinstance(source, Mapping) else {"": source}
        masks = {} if mask is None else dict(mask) if isinstance(mask, Mapping) else {"": mask}
        if strays := set(masks) - {"", *images}:
            raise InputError(f"There is a mask for {', '.join(sorted(strays))}, but no image of that name.")
        return Case(_patient_name(next(iter(images.values()), None)), images, masks, segments)
    if mask is not None:
        raise InputError(f"{_title(source)} is a cohort, which names its own masks. Leave the mask out.")
    cohort = read_cohort(source, patient=patient, labels=labels)
    if not segments:
        return cohort
    return replace(cohort, cases=[replace(case, segments=case.segments or segments) for case in cohort.cases])


def measured_rows(
    table: FeatureTable,
    patient: str,
    labels: str | Path | None,
    segment: Segments,
    *,
    joined: Sequence[str] | None = None,
    elsewhere: Collection[str] = (),
) -> FeatureTable:
    """The table with its IDs in the column "patient", the labels joined and only the chosen segments.

    Args:
        patient: The column that holds the IDs now.
        joined: The only columns of `labels` that another tool's table takes, beside sites and lesions; by default all.
        elsewhere: The patients of another cohort, whom `labels` may list too.
    """
    frame, notes = table.frame, list(table.note_list)
    column = find_column(frame.columns, patient)
    if labels is not None:
        frame, doubts = _with_labels(frame, labels, column, joined, elsewhere)
        notes += [Note(None, "", "warning", "", doubt) for doubt in doubts]
    if column != "patient":
        frame = frame.rename(columns={"patient": "cohort_patient", column: "patient"})
    table = replace(table, frame=frame.reset_index(drop=True), note_list=notes)
    return _only_segments(table, segments) if (segments := segment_names(segment)) else table


def _only_segments(table: FeatureTable, segments: Sequence[str]) -> FeatureTable:
    """The rows of these segments. As in a mask, letter case counts only for a patient who has the exact name."""
    names = as_text(table.frame[find_column(table.frame.columns, "segment")])
    patients, kept = as_text(table.frame["patient"]), pd.Series(False, table.frame.index)
    for segment in map(str.strip, segments):
        exact, alike = names == segment, names.str.casefold() == segment.casefold()
        if not alike.any():
            raise InputError(f"No row has the segment {segment}. There are {listing(names.unique(), 20)}.")
        kept |= exact | (alike & ~patients.isin(patients[exact]))
    if lost := list(patients[~patients.isin(patients[kept])].unique()):
        doubt = (
            f"Left out for having no segment {listing(segments)}: {counted(len(lost), 'patient')} ({listing(lost)})."
        )
        table = replace(table, note_list=[*table.note_list, Note(None, "", "warning", "", doubt)])
    return only_rows(table, kept)


def _with_labels(
    frame: pd.DataFrame, labels: str | Path, patient: str, wanted: Sequence[str] | None, elsewhere: Collection[str]
) -> tuple[pd.DataFrame, list[str]]:
    """Join the labels. Another tool's table takes only the wanted columns, or a survival time would predict."""
    joined, doubts = join_labels(frame, labels, patient=patient, elsewhere=elsewhere)
    if wanted is None or is_our_table(list(frame.columns)):
        return joined, doubts
    if not all(match_column(joined.columns, name) for name in wanted):
        return joined, doubts  # the refusal that follows lists every column
    kept = {match_column(joined.columns, name) for name in (*wanted, *SITE_NAMES, *ROW_NAMES)}
    kept.update(acquisition_columns(joined.columns))
    return joined[[column for column in joined.columns if column in frame.columns or column in kept]], doubts


def only_rows(table: FeatureTable, kept: pd.Series) -> FeatureTable:
    """The table's rows where `kept` is true, with their notes."""
    numbers = {row + 1: number for number, row in enumerate(np.flatnonzero(kept).tolist(), 1)}
    notes = [
        note if note.row is None else note._replace(row=numbers[note.row])
        for note in table.note_list
        if note.row is None or note.row in numbers
    ]
    return replace(table, frame=table.frame[kept].reset_index(drop=True), note_list=notes)


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """Up to this many items, evenly spaced."""
    return [items[place] for place in np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]


def as_cohort(cases: Case | Cohort) -> Cohort:
    return Cohort([cases], []) if isinstance(cases, Case) else cases


def input_files(cases: Case | Cohort) -> Iterator[Source]:
    return (source for case in as_cohort(cases).cases for source in case.sources)


def segment_names(segment: Segments) -> tuple[str, ...]:
    if segment is None:
        return ()
    return tuple(map(str, segment)) if isinstance(segment, list | tuple) else (str(segment),)


def column_names(columns: str | Sequence[str]) -> tuple[str, ...]:
    """Names from a list, or from text with commas between them."""
    listed = columns.split(",") if isinstance(columns, str) else columns
    return tuple(name.strip() for name in listed if name.strip())


def patterns(given: str | Sequence[str] | None) -> tuple[str, ...]:
    """Patterns from one or from a list, without the blank ones."""
    return tuple(filter(str.strip, [given] if isinstance(given, str) else [] if given is None else given))


def _patient_name(image: object) -> str:
    """An image that comes alone is named after its file."""
    if not isinstance(image, str | Path):
        return "case"
    path = address(Path(image).absolute()).path
    return path.name if path.is_dir() else Path(path.stem if path.suffix.lower() == ".gz" else path).stem


def _title(source: object) -> str:
    return str(source) if isinstance(source, str | Path) else "This table"
