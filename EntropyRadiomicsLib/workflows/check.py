"""What is wrong with a cohort, before any long work."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.repeats import once_each
from EntropyRadiomicsLib.core.typed import as_meant
from EntropyRadiomicsLib.core.workers import Died, Progress, Workers
from EntropyRadiomicsLib.extraction.auto import fitted_protocol
from EntropyRadiomicsLib.extraction.cohort import failure_message
from EntropyRadiomicsLib.io.outputs import Output, guard_outputs, table_output
from EntropyRadiomicsLib.io.tables.write import write_table
from EntropyRadiomicsLib.protocol import Protocol, ProtocolSource
from EntropyRadiomicsLib.workflows.extract import usable_protocol
from EntropyRadiomicsLib.workflows.progress import shown
from EntropyRadiomicsLib.workflows.sources import (
    Images,
    Segments,
    Subject,
    as_cohort,
    input_files,
    read_cases,
)

_COUNTS = ("voxels", "grey_levels", "usable_scales")
COLUMNS = (
    *("patient", "image", "segment", "sequence", "modality", "spacing"),
    *("voxels", "size", "grey_levels", "usable_scales", "status", "message"),
)


def check(
    cohort: Subject,
    mask: Images | None = None,
    *,
    protocol: ProtocolSource = "default",
    segment: Segments = None,
    patient: str = "patient",
    labels: str | Path | None = None,
    output: str | Path | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | bool | None = True,
) -> pd.DataFrame:
    """Read every case without measuring it. The options are those of `extract`.

    Returns:
        A row for each segment and sequence, with its spacing, size, grey levels and usable entropy scales, and a
        `status` of "ok", "warning" or "error" with its `message`. A note on the whole cohort has no patient.
        Its `attrs["choices"]` are the sentences that say what `auto` chose.

    Example:
        >>> check("cohort.csv").query("status != 'ok'")
    """
    cohort, mask, labels, output = as_meant(cohort), as_meant(mask), as_meant(labels), as_meant(output)
    settings = usable_protocol(protocol, "native")
    found = as_cohort(read_cases(cohort, mask, segment=segment, patient=patient, labels=labels))
    if output is not None:
        guard_outputs([check_output(output)], [cohort, protocol, labels, *input_files(found)], overwrite=overwrite)
    with shown(progress) as callback:
        workers = Workers(jobs, scheduler, callback)
        settings = fitted_protocol(settings, found.cases, workers=workers)
        outcomes = dict(workers.isolate(partial(_inspect, protocol=settings), found.cases, stage="Checking"))
    rows: list[dict[str, Any]] = [{"status": "warning", "message": warning} for warning in found.warnings]
    for index, case in enumerate(found.cases):
        outcome = outcomes[index]
        for row in [_error(outcome.message)] if isinstance(outcome, Died) else outcome:
            rows.append({"patient": case.patient, "image": _file(case, row.get("sequence", "")), **row})
    table = pd.DataFrame(rows, columns=list(COLUMNS)).astype(dict.fromkeys(_COUNTS, "Int64"))
    table.attrs["choices"] = settings.choices
    if output is not None:
        write_table(table, Path(output))
    return table


def messages(table: pd.DataFrame, status: str) -> list[str]:
    """The warnings or the errors of a check, each with its case. One that many rows have is given once."""
    rows = table[table["status"] == status].fillna({"patient": "", "image": ""})
    cases = [f"{patient} ({image})" if image else patient for patient, image in rows[["patient", "image"]].to_numpy()]
    lines = list(zip(cases, rows["message"], strict=True))
    return [text for case, text in lines if not case] + once_each(f"{case}: {text}" for case, text in lines if case)


def check_output(path: str | Path) -> Output:
    return table_output(path, "a cohort's check", lambda columns: columns == list(COLUMNS))


def _inspect(case: Case, *, protocol: Protocol) -> list[dict[str, Any]]:
    from EntropyRadiomicsLib.extraction.inspect import inspect_case

    try:
        return inspect_case(case, protocol)
    except Exception as error:  # noqa: BLE001 - the case is listed as faulty, and a bug keeps its traceback
        return [_error(failure_message(error))]


def _error(message: str) -> dict[str, Any]:
    return {"status": "error", "message": message}


def _file(case: Case, sequence: str) -> str:
    source = case.images.get(sequence, next(iter(case.images.values()), None))
    return Path(source).name if isinstance(source, str | Path) else ""
