"""The command line. Each command imports the library only when it runs, so that `--help` is quick."""

from __future__ import annotations

import io
import os
import sys
import traceback
import warnings
from typing import Annotated, NoReturn

import typer

from EntropyRadiomicsLib.cli import collecting, listing, measuring, modelling
from EntropyRadiomicsLib.cli.output import FAULT, REFUSED, say
from EntropyRadiomicsLib.core.errors import InputError, PatientDataWarning, explained
from EntropyRadiomicsLib.core.garbage import collect_rarely
from EntropyRadiomicsLib.core.version import VERSION

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for _command in (
    modelling.demo,
    collecting.cohort,
    measuring.check,
    measuring.extract,
    modelling.study,
    modelling.predict,
    measuring.map_,
    measuring.verify,
    listing.protocols,
    listing.features,
):
    app.command(_command.__name__.rstrip("_"))(_command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"entropy-radiomics {VERSION}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Radiomics and multiscale entropy of segmented lesions. For research use only.

    The exit status is 0 when all is done, 1 when some cases failed and the rest were written, and 2 when the input
    was refused.
    """


def main() -> None:
    collect_rarely()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would write to a file or a pipe in its code page
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
    warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}", error=True)
    warnings.simplefilter("ignore", PatientDataWarning)  # the commands print the notice with the study or the model
    try:
        app(_arguments(), prog_name="entropy-radiomics")
    except InputError as error:
        _stop(f"Error: {explained(error)}", REFUSED)
    except OSError as error:
        _stop(f"Error: {explained(error)}\nMend that and run the same command again; finished cases are kept.", REFUSED)
    except Exception:  # noqa: BLE001 - Python's own status, 1, would say that the other cases were written
        _stop(f"{traceback.format_exc()}This is a fault in entropy-radiomics; please report it.", FAULT)


def _arguments() -> list[str]:
    """The arguments as typed, but for `~`, which the shells of Windows leave to the program.

    On Windows, Typer itself would replace "*shape*" by the names of files, and scan[1].nii by scan1.nii.
    """
    return [os.path.expanduser(word) if word.startswith(("~/", "~\\")) else word for word in sys.argv[1:]]  # noqa: PTH111


def _stop(message: str, status: int) -> NoReturn:
    say(message, error=True)
    sys.exit(status)
