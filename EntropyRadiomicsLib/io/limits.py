"""How much input is accepted. Images are checked from the header, and tables while they are read."""

from __future__ import annotations

import math
from collections.abc import Iterable

from EntropyRadiomicsLib.core.errors import InputError

MAX_VOXELS = 1_000_000_000
MAX_PICTURE_PIXELS = 80_000_000
MAX_SEGMENTS = 10_000
MAX_ROI_BYTES = 200_000_000
MAX_ROWS = 1_048_576  # a spreadsheet's
MAX_COLUMNS = 100_000
MAX_CELLS = 50_000_000
MAX_LINE_CHARACTERS = 10_000_000
MAX_SHEET_BYTES = 60 * MAX_CELLS  # unpacked
MAX_WORKBOOK_TEXT_BYTES = 200_000_000


def check_voxels(name: str, size: Iterable[int], limit: int = MAX_VOXELS) -> None:
    sides = [int(side) for side in size]
    if math.prod(sides) > limit:
        raise InputError(
            f"{name} has {size_text(sides)} voxels, more than the limit of {limit:,}. Crop it around the region."
        )


def check_table(name: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"{name} is past the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. "
            "Split it into smaller tables."
        )


def size_text(size: Iterable[int]) -> str:
    return "×".join(map(str, size))
