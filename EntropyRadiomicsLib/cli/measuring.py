"""The commands that read images: check, extract, map and verify."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from EntropyRadiomicsLib.cli import options
from EntropyRadiomicsLib.cli.output import SOME_FAILED, finish, say, say_choices, show_table
from EntropyRadiomicsLib.core.wording import counted

_OptionalTable = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Also write the whole table.")]


def check(
    source: options.ImageOrCohort,
    mask: options.Mask = None,
    output: _OptionalTable = None,
    protocol: options.Protocol = "default",
    segment: options.Segments = None,
    patient: options.Patient = "patient",
    labels: options.Labels = None,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find what is wrong with a cohort, before any long work."""
    from EntropyRadiomicsLib.workflows.check import check, messages

    table = check(
        source,
        mask,
        protocol=protocol,
        segment=segment,
        patient=patient,
        labels=labels,
        output=output,
        overwrite=overwrite,
        jobs=jobs,
        scheduler=scheduler,
    )
    say_choices(table.attrs["choices"])
    cases = table[table["patient"].notna()]
    if not (read := cases[cases["voxels"].notna()]).empty:
        show_table(read.drop(columns="message").replace("", None).dropna(axis="columns", how="all"))
    for status in ("warning", "error"):
        for message in messages(table, status):
            say(f"{status.capitalize()}: {message}")
    counts = cases["status"].value_counts()
    say(
        f"{counted(cases['patient'].nunique(), 'patient')}, {counted(len(cases), 'row')}: {counts.get('ok', 0):,} ok, "
        f"{counts.get('warning', 0):,} with a warning, {counts.get('error', 0):,} with an error."
    )
    if "error" in counts:
        raise Exit(SOME_FAILED)


def extract(
    source: options.ImageOrCohort,
    output: options.TableOutput,
    mask: options.Mask = None,
    protocol: options.Protocol = "default",
    segment: options.Segments = None,
    patient: options.Patient = "patient",
    labels: options.Labels = None,
    keep: options.Keep = "",
    engine: options.Engine = "native",
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Measure an image or a cohort. A stopped run resumes."""
    from EntropyRadiomicsLib.extraction.table_files import companions
    from EntropyRadiomicsLib.protocol.names import parse
    from EntropyRadiomicsLib.workflows.extract import extract_table

    table = extract_table(
        source,
        mask,
        protocol=protocol,
        segment=segment,
        patient=patient,
        labels=labels,
        output=output,
        overwrite=overwrite,
        keep=keep,
        engine=engine,
        jobs=jobs,
        scheduler=scheduler,
    )
    say_choices(table.protocol.choices if table.protocol else ())
    features = sum(parse(column) is not None for column in table.frame)
    say(f"Wrote {counted(len(table.frame), 'row')} of {counted(features, 'feature')} to {output}.")
    for kind in ("undefined", "estimate"):
        if count := sum(note.kind == kind for note in table.note_list):
            noun = "undefined value" if kind == "undefined" else "estimated value"
            say(f"{companions(output).notes} explains {counted(count, noun)}.")
    finish(table.failures, table.warnings)


def map_(
    image: Annotated[Path, Argument(metavar="IMAGE", help="An image or a DICOM folder.")],
    feature: Annotated[str, Option(metavar="NAME", help="Such as glcm_Contrast or original_entropy_SampEn2D_s1.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The map: .nrrd, .nii.gz or .mha.")],
    mask: options.Mask = None,
    radius: Annotated[
        int | None, Option(min=1, metavar="N", help="The window's reach in voxels. The default suits the feature.")
    ] = None,
    protocol: options.Protocol = "default",
    segment: options.Segments = None,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
) -> None:
    """Measure a feature in a sliding window, as an image."""
    from EntropyRadiomicsLib.workflows.maps import feature_map

    feature_map(
        image,
        mask,
        feature=feature,
        radius=radius,
        protocol=protocol,
        segment=segment,
        output=output,
        overwrite=overwrite,
        jobs=jobs,
    )
    say(f"Wrote {output}.")


def verify(
    source: options.ImageOrCohort,
    mask: options.Mask = None,
    output: _OptionalTable = None,
    protocol: options.Protocol = "default",
    segment: options.Segments = None,
    patient: options.Patient = "patient",
    cases: Annotated[int, Option(min=1, metavar="N", help="The most cases to compare, spread over the cohort.")] = 5,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
) -> None:
    """Compare values and times with PyRadiomics and EntropyHub."""
    from EntropyRadiomicsLib.workflows.verify import verify

    found = verify(
        source,
        mask,
        protocol=protocol,
        segment=segment,
        patient=patient,
        cases=cases,
        output=output,
        overwrite=overwrite,
        jobs=jobs,
    )
    say(found)
    finish(found.failures)
    if not found.agrees:
        raise Exit(SOME_FAILED)
