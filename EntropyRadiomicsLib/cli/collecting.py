"""The command that turns a folder into a cohort table."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from EntropyRadiomicsLib.cli import options
from EntropyRadiomicsLib.cli.output import finish, say, show_table
from EntropyRadiomicsLib.core.typed import as_meant

_IMAGE_HELP = (
    "The images: a path under FOLDER, in quotes. * matches anything within a name, {patient} gives the ID, {slice} "
    "stacks numbered pictures, and any other {name} becomes a column. A final #N chooses a DICOM series or else a "
    "volume or channel, and #TEXT a series by its description. Repeat it, with a NAME, for each sequence."
)
_MASK_HELP = "The masks, likewise; with a NAME, one sequence's. An RTSTRUCT or SEG is found without it."


def cohort(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="A download or a DICOM export.")],
    output: options.TableOutput,
    image: Annotated[list[str] | None, Option(metavar="[NAME=]PATTERN", help=_IMAGE_HELP)] = None,
    mask: Annotated[list[str] | None, Option(metavar="[NAME=]PATTERN", help=_MASK_HELP)] = None,
    spacing: Annotated[str | None, Option(metavar="X,Y,Z", help="The size of the pictures' voxels, in mm.")] = None,
    patient: Annotated[
        str,
        Option(
            metavar="RULE",
            help="A patient is a DICOM header's ID (header) or, with no pattern, a: folder, subfolder, prefix, "
            "numbered or file.",
        ),
    ] = "patient",
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
) -> None:
    """Write the cohort table that a folder amounts to, to read and edit."""
    import pandas as pd

    from EntropyRadiomicsLib.io.tables.features import read_table
    from EntropyRadiomicsLib.workflows.cohort import cohort, summary

    table = cohort(
        folder, output, image=image, mask=mask, spacing=spacing, patient=patient, overwrite=overwrite, jobs=jobs
    )
    if series := table.attrs["series"]:
        show_table(pd.DataFrame(series).replace("", None).dropna(axis="columns", how="all"))
        say("")
    say(
        "\n  ".join(
            ["The first row:", *(f"{name}: {cell}" for name, cell in read_table(as_meant(output)).iloc[0].items())]
        )
    )
    for note in table.attrs["notes"]:
        say(note)
    say(f"Wrote {output}: {summary(table)}")
    finish(table.attrs["problems"])
