"""How each scan of a cohort was acquired. No label is read."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import pandas as pd

from EntropyRadiomicsLib.core.case import Case, CaseResult, Row
from EntropyRadiomicsLib.core.measurements import Measurements
from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.extraction.cohort import Task, finished_cases
from EntropyRadiomicsLib.extraction.units import physical_unit
from EntropyRadiomicsLib.io.images.volumes import Unplaced
from EntropyRadiomicsLib.protocol import Protocol
from EntropyRadiomicsLib.protocol.preprocess import PreprocessSettings

COLUMNS = ["patient", "sequence", "finest_pixel", "pixel", "slice", "depth", "is_sized", "unit"]


def survey(cases: Case | Sequence[Case], protocol: Protocol, *, workers: Workers, cache: Path | None) -> pd.DataFrame:
    """Read each case, and describe each of its images in a row. A case that cannot be read has none.

    Returns:
        The `patient` and the `sequence`; in mm, a pixel's shorter side (`finest_pixel`), its longer one (`pixel`), the
        distance between slices (`slice`) and the thinnest lesion's extent across them (`depth`), the last two being 0
        in a picture; whether the file states a pixel size (`is_sized`); and the intensities' physical `unit`, or "".
    """
    if isinstance(cases, Case):
        return pd.DataFrame(_lines(cases, _survey_case(cases, protocol)), columns=COLUMNS)
    reading = protocol.model_dump_json(include={"modalities", "regions", "preprocess", "sequences"})
    task = Task(partial(_survey_case, protocol=protocol), f"survey {reading}", "Surveying")
    with closing(finished_cases(cases, task, workers, cache)) as finished:
        lines = {index: _lines(cases[index], results) for index, results in finished}
    return pd.DataFrame([line for index in sorted(lines) for line in lines[index]], columns=COLUMNS)


def _lines(case: Case, results: list[CaseResult]) -> list[dict[str, float | str]]:
    return [{"patient": case.patient, **row.identity, **row.diagnostics} for row in results[0].rows]


def _uncorrected(protocol: Protocol) -> Protocol:
    """The protocol without N4, which is slow and would hide the units."""

    def plain(settings: PreprocessSettings | None) -> dict[str, object]:
        return {"preprocess": settings and settings.model_copy(update={"bias_correction": None})}

    sequences = tuple(own.model_copy(update=plain(own.preprocess)) for own in protocol.sequences)
    return protocol.model_copy(update=plain(protocol.preprocess) | {"sequences": sequences})


def _survey_case(case: Case, protocol: Protocol) -> list[CaseResult]:
    from EntropyRadiomicsLib.extraction.locations import ImageRegion, read_locations  # not in a cohort's parent process

    locations, problems = read_locations(case, _uncorrected(protocol))
    result = CaseResult(failures=[problem.message for problem in problems])
    for sequence, source in case.images.items():
        lesions = [lesion for place in locations if isinstance(lesion := place.lesions[sequence], ImageRegion)]
        if not lesions:
            continue
        image = lesions[len(lesions) // 2].image
        across, *plane = image.spacing
        depth = min(len(lesion.region.mask) * lesion.image.spacing[0] for lesion in lesions)
        facts: dict[str, float | str] = {
            "finest_pixel": min(plane),
            "pixel": max(plane),
            "slice": 0 if image.is_picture else across,
            "depth": 0 if image.is_picture else depth,
            "is_sized": not (isinstance(image, Unplaced) and plane == [1, 1]),
            "unit": physical_unit(image, sequence, source),
        }
        result.rows.append(Row({"sequence": sequence}, facts, Measurements()))
    return [result]
