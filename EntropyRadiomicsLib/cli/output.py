"""What commands print, and how they end."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import typer

from EntropyRadiomicsLib.core.repeats import once_each
from EntropyRadiomicsLib.core.wording import counted

if TYPE_CHECKING:
    import pandas as pd

SOME_FAILED, REFUSED, FAULT = 1, 2, 70
_MOST_WARNINGS = 10
_CONTROL_CHARACTERS = {code: repr(chr(code))[1:-1] for code in (*range(10), *range(11, 32), *range(127, 160))}


def say(text: object, *, error: bool = False) -> None:
    """Print text that may hold a user's names, without letting those steer the terminal."""
    print(str(text).translate(_CONTROL_CHARACTERS), file=sys.stderr if error else sys.stdout)


def say_choices(choices: Sequence[str]) -> None:
    """Print what the `auto` protocol chose."""
    if choices:
        say("\n- ".join(["The protocol was fitted to these scans, without their labels:", *choices]) + "\n")


def show_table(frame: pd.DataFrame) -> None:
    numbers = frame.select_dtypes("float").map(lambda value: f"{value:.5g}", na_action="ignore")
    say(frame.astype(object).assign(**numbers).fillna("").to_string(index=False))


def finish(failures: Sequence[str], warnings: Sequence[str] = ()) -> None:
    """List the warnings and each failure, once if many cases have it, and end with status 1 if anything failed."""
    for warning in warnings[:_MOST_WARNINGS]:
        say(f"Warning: {warning}", error=True)
    if len(warnings) > _MOST_WARNINGS:
        say(f"... and {counted(len(warnings) - _MOST_WARNINGS, 'more warning')}, in the files written.", error=True)
    for failure in once_each(failures):
        say(f"Failed: {failure}", error=True)
    if failures:
        raise typer.Exit(SOME_FAILED)
