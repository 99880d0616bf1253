"""Runs jobs one after another, without ever blocking the application."""

from __future__ import annotations

import atexit
import logging
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import slicer

from EntropyRadiomicsSlicer.errors import Cancelled, UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.process.folders import removeAbandonedFolders
from EntropyRadiomicsSlicer.process.job import Job
from EntropyRadiomicsSlicer.process.worker import Worker

POLL_MILLISECONDS = 20


class Queue:
    """The jobs that are not done, in order. `listeners` are called whenever they may have changed."""

    def __init__(self) -> None:
        self.worker = Worker()
        self.jobs: list[Job] = []
        self.listeners: list[Callable[[], None]] = []
        self._pumped: Job | None = None
        self._timer: Any = None
        self._quitting = False
        if hasattr(slicer, "app"):
            import qt

            self._timer = qt.QTimer()
            self._timer.setInterval(POLL_MILLISECONDS)
            self._timer.connect("timeout()", self.pump)
            slicer.app.connect("lastWindowClosed()", self._onLastWindowClosed)
        slicer.mrmlScene.AddObserver(slicer.vtkMRMLScene.StartCloseEvent, self._onSceneClosing)

    def visibleJob(self) -> Job | None:
        return next((job for job in self.jobs if not job.quiet), None)

    def add(self, job: Job) -> None:
        job.pump, job.cancel = self.pump, partial(self.cancel, job)
        job.whenDone(self._forget)
        self.jobs.append(job)
        if self._quitting:
            self.cancel(job)
            return
        if self._timer is not None:
            self._timer.start()
        self.pump()

    def pump(self) -> None:
        """Move the first job on. Adding nodes to the scene can run the event loop, and so call this again."""
        if not self.jobs or self._pumped is self.jobs[0]:
            return
        self._pumped = job = self.jobs[0]
        try:
            if not job.started:
                job.begin()
                job.started = True
            job.advance()
        except OSError as error:
            self._end(job, UserError(str(error)))
        except Exception as error:  # whoever waits for the job must hear of it
            logging.exception("%s failed", job.title)
            self._end(job, error)
        finally:
            self._pumped = None
        self.notify()

    def cancel(self, job: Job) -> None:
        self._end(job, Cancelled(_("Cancelled.")))

    def cancelAll(self) -> None:
        for job in self.jobs[::-1]:
            self.cancel(job)

    def shutDown(self) -> None:
        self.cancelAll()
        self.worker.stop()

    def _end(self, job: Job, error: Exception) -> None:
        if job.started and not job.done:
            job.abort()
        job.finish(error=error)

    def _forget(self, job: Job) -> None:
        self.jobs.remove(job)
        if not self.jobs and self._timer is not None:
            self._timer.stop()
        self.notify()

    def notify(self) -> None:
        for listener in self.listeners:
            listener()

    def _onSceneClosing(self, scene: Any, event: Any) -> None:
        for job in self.jobs[::-1]:
            if job.usesScene:
                self.cancel(job)

    def _onLastWindowClosed(self) -> None:
        """A call that waits keeps Slicer from exiting. With no main window, only some dialog has closed."""
        if slicer.util.mainWindow() is not None:
            self._quitting = True
            self.shutDown()

    def _onExit(self) -> None:
        """Qt may be gone by now."""
        self._timer = None
        self.listeners.clear()
        self.shutDown()


@cache
def sharedQueue() -> Queue:
    """The application's one queue, so that the panels and the console share a worker."""
    removeAbandonedFolders()
    queue = Queue()
    atexit.register(queue._onExit)
    return queue
