"""Paths that say more than where a file is: `scans#3`, `dwi.nii#2`, `P1_{slice}.tif#2@0.9x0.9x5`."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing

SLICE = "{slice}"
_NUMBER = r"\d+(?:\.\d+)?(?:e[+-]\d+)?"
_SPACING = re.compile(rf"(.+)@({_NUMBER}x{_NUMBER}x{_NUMBER})", re.DOTALL)
_CHOICE = re.compile(r"(.+)#(\d[\d.]*)", re.DOTALL)


class Address(NamedTuple):
    """A file, a folder or a stack of pictures, and what was added to its name.

    Attributes:
        choices: What follows each `#`: a series' number or UID, a volume's number, or one and then the other.
        spacing: What follows `@`: the size of a picture's voxels along x, y and z.
    """

    path: Path
    choices: tuple[str, ...] = ()
    spacing: str = ""

    @property
    def is_stack(self) -> bool:
        return SLICE in str(self.path) and not os.path.exists(self.path)  # noqa: PTH110

    def volume_number(self) -> int | None:
        """The volume or channel that is chosen in a file."""
        if len(self.choices) > 1 or not all(map(str.isdecimal, self.choices)):
            raise InputError(f"{self.path} is not a DICOM folder, so it takes one number after #, as in #2.")
        return int(self.choices[0]) if self.choices else None


def address(path: Path) -> Address:
    """Split a path. A file that really has `#` or `@` in its name keeps it."""
    name, choices, spacing = str(path), tuple[str, ...](), ""
    if (match := _SPACING.fullmatch(name)) and not os.path.exists(name):  # noqa: PTH110
        name, spacing = match.groups()
    while len(choices) < 2 and (match := _CHOICE.fullmatch(name)) and not os.path.exists(name):  # noqa: PTH110
        name, choices = match[1], (match[2], *choices)
    return Address(Path(name), choices, spacing)


def spacing_of(given: str | Sequence[float]) -> tuple[float, float, float]:
    """Millimetres along x, y and z, from numbers or from text such as `0.9,0.9,5` or `0,9 x 0,9 x 5`."""
    if isinstance(given, str):
        words = re.split("[x×*;]", given.lower().strip().removesuffix("mm"))
        parts: Sequence[str | float] = [w.replace(",", ".") for w in words] if len(words) > 1 else words[0].split(",")
    else:
        parts = given
    with suppress(ValueError, TypeError):
        x, y, z = map(float, parts)
        if all(0 < step < math.inf for step in (x, y, z)):
            return x, y, z
    raise InputError(f"The spacing '{given}' is not three sizes in mm. Give X,Y,Z, as in 0.9,0.9,5.")


def spacing_text(given: str | Sequence[float], separator: str = "x") -> str:
    return separator.join(repr(step).removesuffix(".0") for step in spacing_of(given))


def stack_files(stack: Path) -> list[tuple[int, Path]]:
    """The number and the path of each file that has a number in the place of `{slice}`, in numeric order."""
    at = next(at for at, part in enumerate(stack.parts) if SLICE in part)
    folder, rest = Path(*stack.parts[:at]), "/".join(stack.parts[at + 1 :])
    first, *others = map(re.escape, stack.parts[at].split(SLICE))
    name = re.compile(first + "([0-9]+)" + r"(?:\1)".join(others), re.IGNORECASE)
    try:
        matches = list(filter(None, map(name.fullmatch, os.listdir(folder))))  # noqa: PTH208
    except (OSError, ValueError):
        return []
    return sorted((int(match[1]), folder / match[0] / rest.replace(SLICE, match[1])) for match in matches)


def check_numbers(stack: object, numbers: Sequence[int]) -> None:
    """Refuse a stack whose numbers, in order, repeat or skip."""
    pairs = list(pairwise(numbers))
    if twice := [one for one, other in pairs if one == other]:
        raise InputError(f"{stack} has several pictures with the number {listing(twice)}. Keep one for each slice.")
    if gaps := [_span(one + 1, other - 1) for one, other in pairs if other > one + 1]:
        raise InputError(
            f"{stack} has no picture for slice {listing(gaps)}, so its slices make no volume. Add what is missing."
        )


def check_mask_numbers(mask: object, own: Sequence[int], images: Sequence[int]) -> None:
    """Refuse a stack of masks unless it has its image's numbers, or a run of them. Neither has a gap.

    A shorter run from 0, 1 or the image's first number may have been numbered anew, or have lost its end.
    """
    if list(own) != list(images) and not (max(images[0], 1) < own[0] and own[-1] <= images[-1]):
        raise InputError(
            f"{mask} has the slices {_span(own[0], own[-1])}, and its image has {_span(images[0], images[-1])}. "
            "Give each slice a mask of its number, a black one where there is no lesion."
        )


def _span(first: int, last: int) -> str:
    return f"{first} to {last}" if last > first else str(first)
