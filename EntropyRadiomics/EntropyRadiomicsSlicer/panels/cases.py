"""The Study panel's sections that move one case between the cohort and the scene."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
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
from EntropyRadiomicsSlicer.panels.ui import Ui, isSure
from EntropyRadiomicsSlicer.process.job import Job
from EntropyRadiomicsSlicer.scene import origins, selection, settings, views
from EntropyRadiomicsSlicer.scene.export import sequencesOf
from EntropyRadiomicsSlicer.scene.nodes import fileOf, images
from EntropyRadiomicsSlicer.scene.patients import PATIENT_ATTRIBUTE, patientID
from EntropyRadiomicsSlicer.scene.volumes import LoadedCase

_ADDED_AS = "EntropyRadiomics.AddedAs"


class OpenCaseSection:
    def __init__(self, ui: Ui, logic: Logic, outline: Lookup, cohort: Callable[[], dict[str, Any]]) -> None:
        self._logic, self._outline, self._cohort = logic, outline, cohort
        self._opened: tuple[int | None, Any] = None, None
        self._cases = Choices(ui["OpenCase"], self._load)
        self._activity = Activity(ui, "OpenCase")
        ui.onRefresh(self._refresh)

    def _state(self) -> Any:
        return self._outline.answer.get("cases"), selection.segmentation(), selection.firstVolume()

    def _refresh(self) -> None:
        """The list names a case only while that is the chosen one."""
        number, state = self._opened
        titles = dict(enumerate(self._outline.answer.get("cases", ())))
        self._cases.show(titles, number if state == self._state() else None)

    def _load(self, number: int) -> None:
        show = partial(self._show, number)
        self._activity.run(lambda: self._logic.loadCase(**self._cohort(), case=number, wait=False), show)

    def _show(self, number: int, case: LoadedCase) -> str:
        sequence = next(iter(case.segmentations or case.volumes))
        selection.chooseCase(case.volumes, case.segmentations.get(sequence))
        views.showCase(case.volumes[sequence], case.segmentations.get(sequence))
        self._opened = number, self._state()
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
        self._volumeNodes = list(sequencesOf(lesion["volumes"]).values())
        self._confirmPatient()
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

    def _confirmPatient(self) -> None:
        """Loading the next patient's files leaves the last one's chosen."""
        if fact := _doubtAbout(self._patient.value(), self._volumeNodes):
            question = _("Add “{volume}” as patient {patient} all the same?")
            question = question.format(volume=self._volumeNodes[0].GetName(), patient=self._patient.value())
            if not isSure(_("Is this the right case?"), fact, question):
                raise UserError(" ".join([fact, _("Choose this patient's volume and segmentation.")]))

    def _firstLabelColumn(self) -> str:
        """A table that may hold its labels under another name must not get a second column of them."""
        columns = set(self._outline.answer.get("columns", ())) - {"segment"}
        isKnown = self._outline.answer and not self._outline.waiting
        if Path(self._cohort.value()).expanduser().exists() and not (isKnown and ("label" in columns or not columns)):
            raise UserError(_("Choose the cohort's Label above: the column that this case's label goes in."))
        return "label"

    def _added(self, patients: int) -> str:
        """The fields are cleared, so that the next case cannot inherit this one's ID or label."""
        for node in self._volumeNodes:
            node.SetAttribute(_ADDED_AS, self._adding["patient"])
        for key, blank in (("AddCasePatient", ""), ("AddCaseLabel", ""), ("AddCaseReplace", False)):
            settings.setValue(key, blank)
        message = _("Added “{segmentation}” as patient {patient}. Patients in the cohort: {count}.")
        return message.format(**self._adding, count=patients)


def _doubtAbout(patient: str, volumeNodes: list[Any]) -> str:
    """Why these may not be that patient's volumes. An ID that the scene does not know may be a pseudonym."""
    for node in volumeNodes:
        known = node.GetAttribute(_ADDED_AS) or node.GetAttribute(PATIENT_ATTRIBUTE)
        if known and known != patient:
            return _("The volume “{volume}” is in a cohort as patient {known}.").format(
                volume=node.GetName(), known=known
            )
    theirs = [
        node for node in images() if patientID(node) == patient or (fileOf(node) and origins.names(node, patient))
    ]
    if theirs and not any(node in theirs for node in volumeNodes):
        fact = _("The ID {patient} is that of the volume “{volume}”, which is not the chosen one.")
        return fact.format(patient=patient, volume=theirs[0].GetName())
    return ""
