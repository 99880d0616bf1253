"""The Study panel's section that builds a cohort from a folder, or from patients in the DICOM database."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.logic import Logic
from EntropyRadiomicsSlicer.panels.activity import Activity, currentCohort
from EntropyRadiomicsSlicer.panels.fields import ChoiceField, PathField, TextField, TickList
from EntropyRadiomicsSlicer.panels.outcome import OutcomeView
from EntropyRadiomicsSlicer.panels.saving import askWhereToSave
from EntropyRadiomicsSlicer.panels.ui import Ui
from EntropyRadiomicsSlicer.process.job import Job
from EntropyRadiomicsSlicer.scene import database, settings
from EntropyRadiomicsSlicer.scene.results import Result


class BuildCohortSection:
    """`grouping` is the Study panel's field that says, with no pattern, which files are one patient's."""

    def __init__(self, ui: Ui, logic: Logic, grouping: TextField) -> None:
        self._ui, self._logic, self._grouping = ui, logic, grouping
        origins = {"folder": _("A folder"), "database": _("The DICOM database")}
        self._origin = ChoiceField(ui, "BuildOrigin", lambda: origins)
        self._folder = PathField(ui, "BuildFolder")
        self._patients = _PatientList(ui)
        self._series = TickList(ui["BuildSeries"], self._chooseSeries)
        self._images, self._masks = TextField(ui, "BuildImages"), TextField(ui, "BuildMasks")
        self._spacing = TextField(ui, "BuildSpacing")
        self._activity = Activity(ui, "Build", about=currentCohort)
        self._outcome = OutcomeView(ui, "Build", logic)
        self._activity.onClick("BuildPreview", self._start, self._outcome.showLatest)
        self._activity.onClick("BuildSave", self._startSaving, self._saved)
        ui.onRefresh(self._refresh)

    def _start(self, output: str | None = None) -> Job:
        options: dict[str, Any] = {"image": _patterns(self._images), "mask": _patterns(self._masks), "wait": False}
        if self._origin.value() == "database":
            return self._logic.buildCohort(self._patients.ticked(), output, **options)
        if not self._folder.value():
            raise UserError(_("Choose a folder."))
        options |= {"spacing": self._spacing.value() or None, "patientColumn": self._grouping.value() or "patient"}
        return self._logic.buildCohort(self._folder.value(), output, **options)

    def _startSaving(self) -> Job | None:
        path = askWhereToSave(self._ui.widget, _("New cohort table"), Path(self._folder.value()).parent / "cohort.csv")
        if path is None:
            return None
        self._activity.confirmedPath, self._path = path, str(path)
        return self._start(self._path)

    def _saved(self, _table: Any) -> str:
        settings.setValue("StudySource", self._path)
        settings.setValue("StudyPatient", "")
        self._outcome.showLatest()
        return _("Saved {path}. It is now the cohort, below.").format(path=self._path)

    def _offers(self) -> dict[str, str]:
        result = Result.latest("Build")
        return result.offers if result else {}

    def _chooseSeries(self, ticked: list[str]) -> None:
        offers = self._offers()
        typed = [pattern for pattern in _patterns(self._images) if pattern not in offers]
        settings.setValue(self._images.key, "; ".join([*typed, *ticked]))

    def _refresh(self) -> None:
        isFolder, offers = self._origin.value() != "database", self._offers()
        for name in ("BuildFromFolder", "BuildPictures"):
            self._ui[name].setVisible(isFolder)
        self._ui["BuildFromDatabase"].setVisible(not isFolder)
        self._ui["BuildOffered"].setVisible(bool(offers))
        self._series.show(offers, _patterns(self._images))
        if not isFolder:
            self._patients.refresh()


class _PatientList:
    """The database's patients by ID. The ticks are not saved with the scene, as the database is no part of it."""

    def __init__(self, ui: Ui) -> None:
        self._keys: tuple[str, ...] = ()
        self._ids: list[str] = []
        self._ticked: list[str] = []
        self._list = TickList(ui["BuildPatients"], self._tick)
        ui.onClick("BuildAllPatients", lambda: self._tick(self._ids))
        ui.onClick("BuildNoPatients", lambda: self._tick([]))

    def ticked(self) -> list[str]:
        return [patient for patient in self._ids if patient in self._ticked]

    def _tick(self, patients: list[str]) -> None:
        self._ticked = patients
        self.refresh()

    def refresh(self) -> None:
        if (keys := database.patientKeys()) != self._keys:
            self._keys, self._ids = keys, sorted(database.patientsByID())
        self._list.show({patient: patient for patient in self._ids}, self._ticked)


def _patterns(field: TextField) -> list[str]:
    return [pattern.strip() for pattern in field.value().split(";") if pattern.strip()]
