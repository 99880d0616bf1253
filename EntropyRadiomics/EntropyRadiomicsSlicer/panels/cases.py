"""The Study panel's sections that move one case between the cohort and the scene."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.logic import Logic
from EntropyRadiomicsSlicer.panels.activity import Activity
from EntropyRadiomicsSlicer.panels.fields import Choices, PathField, SwitchField, TextField
from EntropyRadiomicsSlicer.panels.lesion import LesionPicker
from EntropyRadiomicsSlicer.panels.lookup import Lookup
from EntropyRadiomicsSlicer.panels.saving import askForGrowingTable
from EntropyRadiomicsSlicer.panels.ui import Ui
from EntropyRadiomicsSlicer.process.job import Job
from EntropyRadiomicsSlicer.scene import selection, settings, views
from EntropyRadiomicsSlicer.scene.volumes import LoadedCase


class OpenCaseSection:
    def __init__(self, ui: Ui, logic: Logic, outline: Lookup, cohort: Callable[[], dict[str, Any]]) -> None:
        self._logic, self._outline, self._cohort = logic, outline, cohort
        self._number: int | None = None
        self._cases = Choices(ui["OpenCase"], self._load)
        self._activity = Activity(ui, "OpenCase")
        ui.onRefresh(lambda: self._cases.show(dict(enumerate(outline.answer.get("cases", ()))), self._number))

    def _load(self, number: int) -> None:
        self._number = number
        self._activity.run(lambda: self._logic.loadCase(**self._cohort(), case=number, wait=False), self._show)

    def _show(self, case: LoadedCase) -> str:
        sequence = next(iter(case.segmentations or case.volumes))
        selection.chooseCase(case.volumes, case.segmentations.get(sequence))
        views.showCase(case.volumes[sequence], case.segmentations.get(sequence))
        several = _("Each sequence has its own segmentation. Measure and Predict use the chosen one for all volumes.")
        return "\n".join([*case.warnings, *[several] * (len(case.segmentations) > 1)])


class AddCaseSection:
    def __init__(self, ui: Ui, logic: Logic, cohort: PathField, outline: Lookup) -> None:
        self._ui, self._logic, self._cohort, self._outline = ui, logic, cohort, outline
        self._lesion = LesionPicker(ui, "AddCase")
        self._patient, self._class = TextField(ui, "AddCasePatient"), TextField(ui, "AddCaseLabel")
        self._replace = SwitchField(ui, "AddCaseReplace")
        Activity(ui, "AddCase").onClick("AddCaseRun", self._start, self._added)

    def _start(self) -> Job | None:
        lesion = self._lesion.arguments()
        if not (self._patient.value() and self._class.value()):
            raise UserError(_("Give the patient's ID and the label."))
        if not self._cohort.value():
            path = askForGrowingTable(self._ui.widget, _("The cohort table to start or to add to"))
            if path is None:
                return None
            settings.setValue(self._cohort.key, str(path))
        column = settings.value("StudyLabel") or self._firstLabelColumn()
        settings.setValue("StudyLabel", column)
        options: dict[str, Any] = {"patient": self._patient.value(), "columns": {column: self._class.value()}}
        options["patientColumn"] = settings.value("StudyPatient").strip() or "patient"
        self._adding = {"patient": options["patient"], "segmentation": lesion["segmentationNode"].GetName()}
        return self._logic.addCaseToCohort(
            self._cohort.value(), **lesion, **options, replace=self._replace.value(), wait=False
        )

    def _firstLabelColumn(self) -> str:
        """A table that may hold its labels under another name must not get a second column of them."""
        columns = set(self._outline.answer.get("columns", ())) - {"segment"}
        isKnown = self._outline.answer and not self._outline.waiting
        if Path(self._cohort.value()).expanduser().exists() and not (isKnown and ("label" in columns or not columns)):
            raise UserError(_("Choose the cohort's Label above: the column that this case's label goes in."))
        return "label"

    def _added(self, patients: int) -> str:
        """The fields are cleared, so that the next case cannot inherit this one's ID or label."""
        for key, blank in (("AddCasePatient", ""), ("AddCaseLabel", ""), ("AddCaseReplace", False)):
            settings.setValue(key, blank)
        message = _("Added “{segmentation}” as patient {patient}. Patients in the cohort: {count}.")
        return message.format(**self._adding, count=patients)
