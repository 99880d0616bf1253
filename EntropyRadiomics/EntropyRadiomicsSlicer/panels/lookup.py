"""Facts that a panel needs from the worker, such as a cohort's columns."""

from __future__ import annotations

from pathlib import Path
from typing import Any, ClassVar

from EntropyRadiomicsSlicer.errors import Cancelled, asWritten
from EntropyRadiomicsSlicer.process import packages
from EntropyRadiomicsSlicer.process.job import Job
from EntropyRadiomicsSlicer.requests import ask
from EntropyRadiomicsSlicer.scene import settings


class Lookup:
    """The worker's answer to the latest question. It is asked again when the question or one of its files changes.

    Attributes:
        allowed: True once the module has been shown. A script that only takes the module's logic starts no work.
    """

    allowed: ClassVar[bool] = False

    def __init__(self, task: str) -> None:
        self.answer: dict[str, Any] = {}
        self.problem = ""
        self.waiting = False
        self._task = task
        self._question: Any = None

    def update(self, arguments: dict[str, Any] | None, *files: Path | None) -> None:
        """None is no question."""
        if not (self.allowed and packages.installed()):
            arguments = None
        question = (
            None
            if arguments is None
            else (arguments, [_changeTime(file) for file in (packages.mark(), *files) if file])
        )
        if question == self._question:
            return
        self._question, self.answer, self.problem, self.waiting = question, {}, "", arguments is not None
        if arguments is not None:
            ask(self._task, arguments, lambda job: self._take(question, job))

    def _take(self, question: Any, job: Job) -> None:
        if question != self._question:
            return
        self.answer, self.problem, self.waiting = job.result or {}, asWritten(job.error), False
        if isinstance(job.error, Cancelled):
            self._question, self.problem = None, ""
        settings.parameterNode().Modified()


def _changeTime(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except (OSError, ValueError):
        return None
