"""A figure before it is drawn."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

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
