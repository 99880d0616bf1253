"""Finding a table's columns by name."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.tables.values import refuse_flaws
from EntropyRadiomicsLib.protocol import names


def match_column(columns: Iterable[str], name: str) -> str | None:
    """The column of that name: exactly, or else apart from letter case, spaces and underscores."""
    columns = list(columns)
    if name in columns:
        return name
    matches = [column for column in columns if _folded(column) == _folded(name)]
    if len(matches) > 1:
        raise InputError(f"The columns {listing(matches)} could each be '{name}'. Rename all but one.")
    return matches[0] if matches else None


def find_column(columns: Iterable[str], name: str) -> str:
    """As `match_column`, but a column that is not there is an InputError that lists those that are."""
    columns = list(columns)
    found = match_column(columns, name)
    if found is None:
        refuse_flaws(map(str, columns))
        others = [column for column in columns if not names.parse(str(column))] or columns
        shown = others if len(others) <= 20 else [*others[:15], "…", *others[-5:]]
        raise InputError(f"There is no column '{name}'. Choose from: {listing(shown, 21)}.")
    return found


def _folded(name: str) -> str:
    return re.sub(r"[\s_]+", "_", str(name).strip().casefold())


def named(columns: Collection[str], names: Sequence[str]) -> list[str]:
    """The columns that have one of these lower-case names, in any letter case."""
    return [column for name in names for column in columns if str(column).strip().casefold() == name]
