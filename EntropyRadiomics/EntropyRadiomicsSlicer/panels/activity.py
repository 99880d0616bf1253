"""Buttons that start work, with its progress, its Cancel button and its outcome below them."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import qt
import slicer

from EntropyRadiomicsSlicer.errors import Cancelled, UserError, WouldReplace, asWritten
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.panels.ui import Ui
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
    The page has a place named `<name>Activity`, and `prefix` is the one that the page was loaded with.

    Attributes:
        confirmedPath: A file that the user has already agreed to replace, in a file dialog.
    """

    _busy: ClassVar[Activity | None] = None

    def __init__(
        self, ui: Ui, name: str, *, isMain: bool = False, about: Callable[[], Any] = currentCase, prefix: str = ""
    ) -> None:
        self._isMain, self._about = isMain, about
        self._subject: Any = None
        self.confirmedPath: Path | None = None
        self._page, self._buttons = ui, list[Any]()
        self._ui = ui.part(f"{name}Activity", "Activity", prefix + name)
        self._ui.onClick("Cancel", sharedQueue().cancelAll)
        self._ui.say("Error")
        self._outcome = ""
        ui.onRefresh(self._dropOldMessages)
        ui.onRefresh(self._refresh)
        sharedQueue().listeners.append(self._refresh)

    def onClick(self, name: str, start: Start, succeeded: Succeeded | None = None) -> None:
        """Let a button of the page start work. It is disabled while any is under way."""
        self._page.onClick(name, lambda: self.run(start, succeeded))
        self._buttons.append(self._page[name])

    def run(self, start: Start, succeeded: Succeeded | None = None) -> None:
        """`start` returns a job, or None if the user backed out. `succeeded` takes its result, and may return words."""
        self._report("", "")
        try:
            job = start()
        except (UserError, OSError) as error:
            self._report("", asWritten(error))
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
            self._report("", asWritten(job.error))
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
        self._ui.say("Error", error)
        self._refresh()

    def _dropOldMessages(self) -> None:
        if self._subject != self._about():
            self._report("", "")

    def _refresh(self) -> None:
        job = sharedQueue().visibleJob()
        for button in self._buttons:
            button.setEnabled(job is None)
        busy = Activity._busy
        inView = busy is not None and busy._ui.widget.visible
        if job is None or not (busy is self or (self._isMain and not inView)):
            self._ui["ProgressRow"].setVisible(False)
            self._ui.say("Status", self._outcome)
            return
        self._ui["ProgressRow"].setVisible(True)
        self._ui["Progress"].setRange(0, job.steps)
        self._ui["Progress"].setValue(job.stepsDone)
        self._ui.say("Status", job.stage if job.started else _("Starting. The very first start takes up to a minute."))
