"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

ImageOrCohort = Annotated[
    Path, Argument(metavar="IMAGE|COHORT", help="An image or a DICOM folder; or a cohort's table or folder.")
]
Mask = Annotated[Path | None, Argument(metavar="[MASK]", help="The image's segmentation; the whole image without one.")]

TableOutput = Annotated[Path, Option("--output", "-o", metavar="FILE", help="The table to write: .csv, .tsv or .xlsx.")]
StudyFolder = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The study folder to write.")]

PROTOCOL = Option("--protocol", metavar="NAME|FILE", help="A preset, a protocol file or a PyRadiomics parameter file.")
Protocol = Annotated[str, PROTOCOL]
Segments = Annotated[
    list[str] | None, Option("--segment", metavar="NAME", help="A segment to use; repeat for more. All by default.")
]
Patient = Annotated[
    str,
    Option(
        "--patient",
        metavar="COLUMN",
        help="The column of patient IDs. For a folder: folder, subfolder, prefix, numbered or file.",
    ),
]
Labels = Annotated[Path | None, Option("--labels", metavar="TABLE", help="A table to join on the patient ID.")]
Keep = Annotated[str, Option("--keep", metavar="A,B", help="Columns to carry along although they name a person.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Also replace files that are not earlier outputs of this kind; never an input.")
]
Engine = Annotated[
    Literal["native", "reference"], Option("--engine", help="`reference` uses the real PyRadiomics and EntropyHub.")
]
Jobs = Annotated[int | None, Option("--jobs", "-j", min=1, metavar="N", help="The cores to use. All by default.")]
Scheduler = Annotated[str | None, Option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler.")]
