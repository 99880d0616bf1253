"""A figure before it is drawn."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import pandas as pd
from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Chart:
    """`draw` sees only `numbers`, so the CSV beside a figure holds all that the figure shows.

    Attributes:
        section: Where the page shows it.
        name: The stem of its files.
    """

    section: str
    name: str
    title: str
    caption: str
    numbers: pd.DataFrame
    draw: Callable[[pd.DataFrame], Figure]


def with_file_names(charts: Iterable[Chart]) -> list[Chart]:
    """Names may hold a user's text. These are short, distinct, and valid on any file system."""
    named: dict[str, Chart] = {}
    for chart in charts:
        name = stem = re.sub(r"\W+", "-", chart.name.casefold())[:50].strip("-")
        copies = 1
        while name in named:
            copies += 1
            name = f"{stem}-{copies}"
        named[name] = replace(chart, name=name)
    return list(named.values())
