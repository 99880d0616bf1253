"""Buttons that start work, with its progress, its Cancel button and its outcome below them."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import qt
import slicer

from EntropyRadiomicsSlicer.errors import Cancelled, UserError, WouldReplace
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.panels.form import ERROR_STYLE, Form, Note, addButton
from EntropyRadiomicsSlicer.process.job import Job
from EntropyRadiomicsSlicer.process.queue import sharedQueue
from EntropyRadiomicsSlicer.process.worker import Request
from EntropyRadiomicsSlicer.scene import selection, settings

Start = Callable[[], Job | None]
Succeeded = Callable[[Any], str | None]


def currentCase() -> Any:
    return selection.caseKey(), settings.node("MeasureResult"), settings.node("PredictResult")


def currentCohort() -> Any:
    return settings.value("StudySource"), settings.node("StudyResult")


class Activity:
    """`isMain` marks a panel's chief activity, which also shows work that was started elsewhere.

    A message goes when what `about` returns has changed, so that none stays under the next patient.

    Attributes:
        confirmedPath: A file that the user has already agreed to replace, in a file dialog.
    """

    _busy: ClassVar[Activity | None] = None

    def __init__(self, form: Form, name: str, *, isMain: bool = False, about: Callable[[], Any] = currentCase) -> None:
        self._isMain, self._about = isMain, about
        self._subject: Any = None
        self.confirmedPath: Path | None = None
        self._buttonRow, self._buttons = form.row(), list[Any]()
        self._progressRow = form.row()
        self._bar = qt.QProgressBar(self._progressRow)
        self._bar.objectName = f"{name}Progress"
        self._progressRow.layout().addWidget(self._bar)
        addButton(self._progressRow, _("Cancel"), f"{name}Cancel", _("Stop the work."), sharedQueue().cancelAll)
        self._status = Note(form, f"{name}Status")
        self._error = Note(form, f"{name}Error", ERROR_STYLE)
        self._outcome = ""
        form.onRefresh(self._dropOldMessages)
        form.onRefresh(self._refresh)
        sharedQueue().listeners.append(self._refresh)

    def addButton(self, text: str, name: str, toolTip: str, start: Start, succeeded: Succeeded | None = None) -> Any:
        button = addButton(self._buttonRow, text, name, toolTip, lambda: self.run(start, succeeded))
        if self._isMain:
            button.setMinimumHeight(32)
        self._buttons.append(button)
        return button

    def run(self, start: Start, succeeded: Succeeded | None = None) -> None:
        """`start` returns a job, or None if the user backed out. `succeeded` takes its result, and may return words."""
        self._report("", "")
        try:
            job = start()
        except (UserError, OSError) as error:
            self._report("", str(error))
            return
        if job is not None:
            Activity._busy = self
            job.whenDone(lambda done: self._onDone(done, succeeded))
            sharedQueue().notify()

    def _onDone(self, job: Job, succeeded: Succeeded | None) -> None:
        Activity._busy = None
        if isinstance(job.error, Cancelled):
            self._report(str(job.error), "")
        elif isinstance(job.error, WouldReplace) and isinstance(job, Request):
            paths = job.error.paths  # asked later, as a dialog must not hold up the queue that is calling
            qt.QTimer.singleShot(0, lambda: self.run(lambda: self._replace(job, paths), succeeded))
        elif job.error:
            self._report("", str(job.error))
        else:
            self._report((succeeded and succeeded(job.result)) or "", "")

    def _replace(self, refused: Request, paths: list[str]) -> Job:
        """Start the work again if the user agrees to lose these files."""
        question = _("These files are not earlier results of this kind, or were edited since. Replace them?")
        if unconfirmed := [path for path in paths if Path(path) != self.confirmedPath]:
            more = [_("and {count} more").format(count=len(unconfirmed) - 10)] if len(unconfirmed) > 10 else []
            if not slicer.util.confirmOkCancelDisplay("\n".join([question, "", *unconfirmed[:10], *more])):
                raise UserError(_("Nothing was written. Choose another place."))
        again = refused.overwriting()
        sharedQueue().add(again)
        return again

    def _report(self, outcome: str, error: str) -> None:
        self._outcome, self._subject = outcome, self._about()
        self._error.show(error)
        self._refresh()

    def _dropOldMessages(self) -> None:
        if self._subject != self._about():
            self._report("", "")

    def _refresh(self) -> None:
        job = sharedQueue().visibleJob()
        for button in self._buttons:
            button.setEnabled(job is None)
        busy = Activity._busy
        inView = busy is not None and busy._buttonRow.visible
        if job is None or not (busy is self or (self._isMain and not inView)):
            self._progressRow.setVisible(False)
            self._status.show(self._outcome)
            return
        self._progressRow.setVisible(True)
        self._bar.setRange(0, job.steps)
        self._bar.setValue(job.stepsDone)
        self._status.show(job.stage if job.started else _("Starting. The very first start takes up to a minute."))
