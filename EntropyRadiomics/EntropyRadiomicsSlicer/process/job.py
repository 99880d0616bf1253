"""One piece of background work, with a private folder that lasts as long as it does."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import slicer

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.process.folders import PrivateFolder


class Job:
    """Work that was started. Subclasses say how it is done.

    Attributes:
        folder: For the job's files, patient images among them. Only the user can read it.
        stage, stepsDone, steps: The progress so far; `steps` is 0 where it is not known.
        quiet: Whether the job only fills in the panels, so that the user need not see it.
        usesScene: Whether closing the scene cancels it.
    """

    quiet = False
    usesScene = True

    def __init__(self, title: str) -> None:
        self.title = title
        self.folder = PrivateFolder("job")
        self.stage, self.stepsDone, self.steps = title, 0, 0
        self.started = False
        self.done = False
        self.result: Any = None
        self.error: Exception | None = None
        self.pump: Callable[[], None] = lambda: None
        self.cancel: Callable[[], None] = lambda: None
        self._callbacks: list[Callable[[Job], None]] = []

    def begin(self) -> None:
        raise NotImplementedError

    def advance(self) -> None:
        """Take in what has happened since the last call, without waiting, and call `finish` at the end."""
        raise NotImplementedError

    def abort(self) -> None:
        """Stop the processes of a job that has begun."""
        raise NotImplementedError

    def whenDone(self, callback: Callable[[Job], None]) -> None:
        """Call back with this job once it has its `result` or `error`."""
        if self.done:
            callback(self)
        else:
            self._callbacks.append(callback)

    def wait(self) -> Any:
        """The result, keeping the application responsive until there is one."""
        try:
            while not self.done:
                self.pump()
                if hasattr(slicer, "app"):
                    slicer.app.processEvents()
                time.sleep(0.005)
        finally:
            self.cancel()
        if self.error:
            raise self.error
        return self.result

    def finish(self, result: Any = None, error: Exception | None = None) -> None:
        if self.done:
            return
        self.done, self.result, self.error = True, result, error
        self.folder.remove()
        for callback in self._callbacks:
            callback(self)

    def fail(self, message: str) -> None:
        self.finish(error=UserError(message))
