"""From an image or a cohort to a feature table."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from EntropyRadiomicsLib.core.case import Case, Engine
from EntropyRadiomicsLib.core.errors import InputError, ResultWarning
from EntropyRadiomicsLib.core.threads import thread_limit
from EntropyRadiomicsLib.core.typed import as_meant
from EntropyRadiomicsLib.core.workers import Progress, Workers
from EntropyRadiomicsLib.extraction.auto import fitted_protocol
from EntropyRadiomicsLib.extraction.builder import TableBuilder
from EntropyRadiomicsLib.extraction.cohort import extract_cohort
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.extraction.table_files import companions, table_outputs
from EntropyRadiomicsLib.features.families import chosen
from EntropyRadiomicsLib.io.cohort.table import Cohort
from EntropyRadiomicsLib.io.outputs import guard_outputs
from EntropyRadiomicsLib.protocol import Protocol, ProtocolSource, load_protocol
from EntropyRadiomicsLib.workflows.people import cohort_without_people
from EntropyRadiomicsLib.workflows.progress import shown
from EntropyRadiomicsLib.workflows.sources import Images, Segments, Subject, column_names, input_files, read_cases

_MOST_SHOWN = 10


def extract(
    source: Subject,
    mask: Images | None = None,
    *,
    protocol: ProtocolSource = "default",
    segment: Segments = None,
    patient: str = "patient",
    labels: str | Path | None = None,
    keep: str | Sequence[str] = (),
    output: str | Path | None = None,
    overwrite: bool = False,
    engine: Engine = "native",
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | bool | None = True,
) -> pd.DataFrame:
    """Measure an image or a cohort, and return one row for each region.

    Failed cases and doubts about values are raised as `ResultWarning`. `extract_table` also returns the reason for
    each missing value.

    Args:
        source: An image (a path, a SimpleITK image or an array), several by sequence name, or a cohort (a table, a
            DataFrame or a folder).
        mask: The image's segmentation. Without one, the whole image is the region.
        protocol: A preset's name, a protocol file, a PyRadiomics parameter file or a mapping of settings. `auto` is
            fitted to these cases; the table's protocol then says what it chose.
        segment: The segment or segments to measure; all of them by default.
        patient: The cohort's column of patient IDs.
        labels: A second table whose columns are joined to the cohort on the patient ID.
        keep: Columns to carry into the table although they name a person.
        output: Where to write the table and the files beside it. A cohort's run then resumes if it is stopped.
        overwrite: Also replace files that are not those of an earlier feature table, or were edited since.
        engine: "reference" computes with the real PyRadiomics and EntropyHub.
        jobs: The cores to use; all by default.
        scheduler: The address of a Dask scheduler that runs a cohort's cases.
        progress: A function of (stage, done, total), or whether to draw a bar when there is a terminal.

    Example:
        >>> extract("t1.nii.gz", "tumour.seg.nrrd", protocol="mri")
    """
    table = extract_table(
        source,
        mask,
        protocol=protocol,
        segment=segment,
        patient=patient,
        labels=labels,
        keep=keep,
        output=output,
        overwrite=overwrite,
        engine=engine,
        jobs=jobs,
        scheduler=scheduler,
        progress=progress,
    )
    warn_about(table)
    return table.frame


def extract_table(
    source: Subject,
    mask: Images | None = None,
    *,
    protocol: ProtocolSource = "default",
    segment: Segments = None,
    patient: str = "patient",
    labels: str | Path | None = None,
    keep: str | Sequence[str] = (),
    output: str | Path | None = None,
    overwrite: bool = False,
    engine: Engine = "native",
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | bool | None = True,
    cache: Path | None = None,
) -> FeatureTable:
    """As `extract`, but return the table with its notes and its protocol. `cache` is a folder for finished cases.

    Example:
        >>> extract_table("t1.nii.gz", "tumour.seg.nrrd").notes
    """
    source, mask, labels, output = as_meant(source), as_meant(mask), as_meant(labels), as_meant(output)
    settings = usable_protocol(protocol, engine)
    cases = read_cases(source, mask, segment=segment, patient=patient, labels=labels)
    if isinstance(cases, Cohort):
        cases = cohort_without_people(cases, column_names(keep))
    if output is not None:
        guard_outputs(table_outputs(Path(output)), [source, protocol, labels, *input_files(cases)], overwrite=overwrite)
        cache = cache or companions(Path(output)).cache
    with shown(progress) as callback:
        workers = Workers(jobs, scheduler, callback)
        measured = cases.cases if isinstance(cases, Cohort) else cases
        settings = fitted_protocol(settings, measured, workers=workers, cache=cache)
        table = measure_cases(cases, settings, workers=workers, engine=engine, cache=cache)
    if output is not None:
        table.save(output, overwrite=overwrite)
    return table


def measure_cases(
    cases: Case | Cohort, protocol: Protocol, *, workers: Workers, engine: Engine = "native", cache: Path | None
) -> FeatureTable:
    """A cohort runs in other processes. One case runs here, on threads."""
    if isinstance(cases, Cohort):
        return extract_cohort(cases, protocol, workers=workers, engine=engine, cache=cache).table
    from EntropyRadiomicsLib.extraction.case import extract_case  # a cohort's parent process needs no kernels

    builder = TableBuilder(protocol, engine)
    with thread_limit(workers.jobs):
        builder.add(0, cases, extract_case(cases, protocol, engine=engine)[0])
    return builder.build()


def usable_protocol(protocol: ProtocolSource, engine: Engine) -> Protocol:
    """The protocol, once it is clear that no case would be refused for its settings alone."""
    if engine not in ("native", "reference"):
        raise InputError(f'The engine {engine!r} does not exist. Use "native" or "reference".')
    settings = load_protocol(protocol)
    for features in filter(None, (settings.features, *(own.features for own in settings.sequences))):
        chosen(features)
    return settings


def warn_about(table: FeatureTable) -> None:
    """Tell a Python caller what the command line would print."""
    if table.note_list and (messages := [*table.failures, *table.warnings]):
        more = [f"... and {len(messages) - _MOST_SHOWN} more."] if len(messages) > _MOST_SHOWN else []
        warnings.warn("\n".join(messages[:_MOST_SHOWN] + more), ResultWarning, stacklevel=3)
