"""A panel's latest result: its words, a choice of its tables and charts, and its files."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.logic import Logic
from EntropyRadiomicsSlicer.panels.activity import Activity
from EntropyRadiomicsSlicer.panels.fields import Choices, TextField
from EntropyRadiomicsSlicer.panels.saving import askWhereToSave
from EntropyRadiomicsSlicer.panels.ui import Ui, isSure, showRow
from EntropyRadiomicsSlicer.process.job import Job
from EntropyRadiomicsSlicer.requests import absolute
from EntropyRadiomicsSlicer.scene import selection, settings, views
from EntropyRadiomicsSlicer.scene.results import Result

FILTERED_TABLE = "Features"


class OutcomeView:
    """`source` gives the cohort or the model that is chosen on the page."""

    def __init__(self, page: Ui, kind: str, logic: Logic, source: Callable[[], str] = str) -> None:
        self._kind, self._logic, self._source = kind, logic, source
        self._result: Result | None = None
        self._place = page[f"{kind}Result"]
        self._ui = ui = page.part(f"{kind}Result", "Result", kind)
        self._tables, self._charts = Choices(ui["Table"], self._chooseTable), Choices(ui["Chart"], self._chooseChart)
        self._filter = TextField(ui, f"{kind}Filter", ui["Filter"])
        self._filter.whenTyped(lambda: self._chooseTable(FILTERED_TABLE))
        self._files = Activity(ui, "Files", about=lambda: settings.node(f"{kind}Result"), prefix=kind)
        self._files.onClick("Export", self._startExport, self._exported)
        self._files.onClick("Report", self._openReport)
        ui.onRefresh(self._refresh)

    def showLatest(self, _outcome: Any = None) -> None:
        """Put the first table and chart beside the images."""
        for choice in ("Table", "Chart"):
            settings.setValue(f"{self._kind}{choice}", "")
        if result := Result.latest(self._kind):
            self._show(result, next(iter(result.tables), None), next(iter(result.charts), None))

    def _chooseTable(self, title: str) -> None:
        assert self._result
        settings.setValue(f"{self._kind}Table", title)
        self._show(self._result, title, None)

    def _chooseChart(self, title: str) -> None:
        assert self._result
        settings.setValue(f"{self._kind}Chart", title)
        self._show(self._result, None, title)

    def _show(self, result: Result, table: str | None, chart: str | None) -> None:
        """A lesion's numbers stand beside its own images, whichever case was in the views meanwhile."""
        tableNode, chartNode = result.tables.get(table or ""), result.charts.get(chart or "")
        if tableNode and table == FILTERED_TABLE and self._filter.value():
            tableNode = result.filtered(FILTERED_TABLE, self._filter.value().split())
        views.showResult(tableNode, chartNode, roomy=self._kind != "Measure")
        if result.segmentationNode and result.volumeNodes:
            views.showMeasured(result.volumeNodes, result.segmentationNode)

    def _startExport(self) -> Job | None:
        assert self._result
        question = _("Export the old values all the same?")
        if (change := self._result.change()) and not isSure(_("This result is out of date"), change, question):
            return None
        last = Path(settings.value("ExportPath") or "table.csv")
        name = re.sub(r"[^\w -]+", "-", self._result.name)
        path = askWhereToSave(self._ui.widget, _("Export"), last.with_name(name + last.suffix))
        if path is None:
            return None
        self._files.confirmedPath = path
        settings.setValue("ExportPath", str(path))
        return self._logic.exportTable(self._result, settings.value("ExportPath"), wait=False)

    def _exported(self, _outcome: None) -> str:
        return _("Saved {path}").format(path=settings.value("ExportPath"))

    def _openReport(self) -> None:
        assert self._result
        report = Path(self._result.directory, "report.html")
        if not (report.is_file() and qt.QDesktopServices.openUrl(qt.QUrl.fromLocalFile(str(report)))):
            raise UserError(_("{path} could not be opened. Was the study folder moved?").format(path=report))

    def _refresh(self) -> None:
        self._result = result = Result.latest(self._kind)
        self._place.setVisible(result is not None)
        if result is None:
            return
        change, words = result.change(), result.asWritten
        self._ui.say("OutOfDate", change and f"{change} {_('Run it again.')}")
        self._ui.say("Subject", _subject(result), _otherSource(result, self._source()))
        self._ui.say("Summary", *words["summary"])
        self._ui.say("Details", *words["details"])
        self._ui["MoreGroup"].setVisible(bool(result.details))
        self._ui.say("Warnings", *words["warnings"])
        for choices, key, nodes in ((self._tables, "Table", result.tables), (self._charts, "Chart", result.charts)):
            current = settings.value(f"{self._kind}{key}")
            choices.show({title: title for title in nodes}, current if current in nodes else next(iter(nodes), None))
            showRow(choices.box, bool(nodes))
        showRow(self._filter.edit, self._kind == "Measure" and FILTERED_TABLE in result.tables)
        self._ui["Export"].setVisible(bool(result.files))
        self._ui["Report"].setVisible(result.hasReport)


def _otherSource(result: Result, chosen: str) -> str:
    if not result.source or Path(result.source) == absolute(chosen):
        return ""
    return _("This result comes from {source}, and not from the file chosen above.").format(source=result.source)


def _subject(result: Result) -> str:
    measured = {node.GetID() for node in (result.segmentationNode, *result.volumeNodes) if node}
    isCurrent = result.segmentationNode and result.volumeNodes and measured <= set(selection.caseKey())
    if not result.subject or isCurrent:
        return result.subject
    return _("An earlier result, and not of the case chosen above: {subject}").format(subject=result.subject)
