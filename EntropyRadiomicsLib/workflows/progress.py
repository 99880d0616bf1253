"""A progress bar for whoever sits at a terminal or a notebook."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from EntropyRadiomicsLib.core.workers import Progress

if TYPE_CHECKING:
    import rich.progress


@contextmanager
def shown(progress: Progress | bool | None) -> Iterator[Progress | None]:
    """The caller's own function, or for True one that draws a bar for each stage."""
    if progress is not True:
        yield progress or None
        return
    bars = _Bars()
    try:
        yield bars.update
    finally:
        bars.close()


class _Bars:
    """Nothing is imported or drawn until a stage reports, so quick calls pay nothing."""

    def __init__(self) -> None:
        self._display: rich.progress.Progress | None = None
        self._tasks: dict[str, rich.progress.TaskID] = {}

    def update(self, stage: str, done: int, total: int) -> None:
        display = self._display or self._open()
        if stage not in self._tasks:
            self._tasks[stage] = display.add_task(stage)
        display.update(self._tasks[stage], completed=done, total=total)

    def close(self) -> None:
        if self._display and not self._display.disable:
            self._display.stop()

    def _open(self) -> rich.progress.Progress:
        from rich import progress as parts
        from rich.console import Console

        console = Console(file=sys.stderr)
        self._display = parts.Progress(
            parts.TextColumn("{task.description}", markup=False),
            parts.BarColumn(),
            parts.MofNCompleteColumn(),
            parts.TimeRemainingColumn(elapsed_when_finished=True),
            console=console,
            refresh_per_second=4,
            disable=not (console.is_terminal or console.is_jupyter),
        )
        self._display.start()
        return self._display
