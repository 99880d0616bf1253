"""Where long work runs: in this process, in local processes, or on a Dask cluster."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the steps done and the steps in all."""


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    scheduler: str | None = None
    progress: Progress | None = None

    def map(self, function: Callable[[Item], Result], items: Sequence[Item], *, stage: str) -> list[Result]:
        """The function of each item, in order. Both must pickle; each call runs on one thread."""
        return [function(item) for item in items]
