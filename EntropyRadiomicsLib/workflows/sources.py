"""What a user passed, as cases."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from EntropyRadiomicsLib.core.case import Case, Source
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.cohort import Cohort, read_cohort, source_kind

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
    segments = _names(segment)
    if isinstance(source, Case):
        return replace(source, segments=segments or source.segments)
    kind = kind_of(source)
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


def as_cohort(cases: Case | Cohort) -> Cohort:
    return Cohort([cases], []) if isinstance(cases, Case) else cases


def input_files(cases: Case | Cohort) -> Iterator[Source]:
    return (source for case in as_cohort(cases).cases for source in case.sources)


def _names(segment: Segments) -> tuple[str, ...]:
    if segment is None:
        return ()
    return tuple(map(str, segment)) if isinstance(segment, list | tuple) else (str(segment),)


def _patient_name(image: object) -> str:
    """An image that comes alone is named after its file."""
    if not isinstance(image, str | Path):
        return "case"
    path = Path(image).absolute()
    return path.name if path.is_dir() else Path(path.stem if path.suffix.lower() == ".gz" else path).stem


def _title(source: object) -> str:
    return str(source) if isinstance(source, str | Path) else "This table"
