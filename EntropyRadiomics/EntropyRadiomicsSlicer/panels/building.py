"""The Study panel's section that builds a cohort from a folder, or from patients in the DICOM database."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.logic import Logic
from EntropyRadiomicsSlicer.panels.activity import Activity, currentCohort
from EntropyRadiomicsSlicer.panels.fields import ChoiceField, PathField, TextField, TickList
from EntropyRadiomicsSlicer.panels.form import Form, addButton
from EntropyRadiomicsSlicer.panels.outcome import OutcomeView
from EntropyRadiomicsSlicer.panels.saving import askWhereToSave
from EntropyRadiomicsSlicer.process.job import Job
from EntropyRadiomicsSlicer.scene import database, settings
from EntropyRadiomicsSlicer.scene.results import Result


class BuildCohortSection:
    """`grouping` is the Study panel's field that says, with no pattern, which files are one patient's."""

    def __init__(self, form: Form, logic: Logic, grouping: TextField) -> None:
        self._form, self._logic, self._grouping = form, logic, grouping
        origins = {"folder": _("A folder"), "database": _("The DICOM database")}
        self._origin = ChoiceField(form, _("From:"), "BuildOrigin", _("Where the images are."), lambda: origins)
        self._fromFolder, self._fromDatabase = form.group(), form.group()
        toolTip = _("A download or a DICOM export, with all the patients in it.")
        self._folder = PathField(self._fromFolder, _("Folder:"), "BuildFolder", toolTip).browseFolders()
        self._patients = _PatientList(self._fromDatabase)
        self._addPatterns(form)

        self._activity = Activity(form, "Build", about=currentCohort)
        self._outcome = OutcomeView(form, "Build", logic)
        toolTip = _("Show the table, each patient's DICOM series and what matched nothing. Nothing is written.")
        self._activity.addButton(_("Preview"), "BuildPreview", toolTip, self._start, self._outcome.showLatest)
        toolTip = _("Write the table, and choose it as the cohort. No image is copied.")
        self._activity.addButton(_("Save the cohort…"), "BuildSave", toolTip, self._startSaving, self._saved)
        form.onRefresh(self._refresh)

    def _addPatterns(self, form: Form) -> None:
        self._offered = form.group()
        toolTip = _("The series that the preview found. Tick each one that is to be a sequence.")
        self._series = TickList(self._offered, _("Series:"), "BuildSeries", toolTip, self._chooseSeries)
        toolTip = _(
            "A path under the folder, such as flair={patient}/*_{slice}.tif#2, with semicolons between sequences. "
            "* matches anything within a name, {patient} gives the ID, {slice} stacks numbered pictures, and any other "
            "{name} becomes a column. After # comes a channel's or a series' number, or a series' description."
        )
        self._images = TextField(form, _("Images:"), "BuildImages", toolTip, _("found by the usual rules"))
        toolTip = _("A pattern for the masks, such as {patient}/*_{slice}_mask.tif. An RTSTRUCT or SEG needs none.")
        self._masks = TextField(form, _("Masks:"), "BuildMasks", toolTip)
        self._pictures = form.group()
        toolTip = _("For PNG, BMP, TIFF and JPEG: a pixel's width and height and the slices' distance, as 0.9, 0.9, 5.")
        self._spacing = TextField(self._pictures, _("Spacing (mm):"), "BuildSpacing", toolTip, "X, Y, Z")

    def _start(self, output: str | None = None) -> Job:
        options: dict[str, Any] = {"image": _patterns(self._images), "mask": _patterns(self._masks), "wait": False}
        if self._origin.value() == "database":
            return self._logic.buildCohort(self._patients.ticked(), output, **options)
        if not self._folder.value():
            raise UserError(_("Choose a folder."))
        options |= {"spacing": self._spacing.value() or None, "patient": self._grouping.value() or "patient"}
        return self._logic.buildCohort(self._folder.value(), output, **options)

    def _startSaving(self) -> Job | None:
        path = askWhereToSave(
            self._form.widget, _("New cohort table"), Path(self._folder.value()).parent / "cohort.csv"
        )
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
        for group in (self._fromFolder, self._pictures):
            group.widget.setVisible(isFolder)
        self._fromDatabase.widget.setVisible(not isFolder)
        self._offered.widget.setVisible(bool(offers))
        self._series.show([(pattern, title, None) for pattern, title in offers.items()], _patterns(self._images))
        if not isFolder:
            self._patients.refresh()


class _PatientList:
    """The database's patients by ID. The ticks are not saved with the scene, as the database is no part of it."""

    def __init__(self, form: Form) -> None:
        self._keys: tuple[str, ...] = ()
        self._ids: list[str] = []
        self._ticked: list[str] = []
        toolTip = _("The patients to take. Their IDs go into the table, so use a database that is de-identified.")
        self._list = TickList(form, _("Patients:"), "BuildPatients", toolTip, self._tick)
        row = form.row()
        addButton(row, _("Tick all"), "BuildAllPatients", _("Take every patient."), lambda: self._tick(self._ids))
        addButton(row, _("Tick none"), "BuildNoPatients", _("Clear the ticks."), lambda: self._tick([]))

    def ticked(self) -> list[str]:
        return [patient for patient in self._ids if patient in self._ticked]

    def _tick(self, patients: list[str]) -> None:
        self._ticked = patients
        self.refresh()

    def refresh(self) -> None:
        if (keys := database.patientKeys()) != self._keys:
            self._keys, self._ids = keys, sorted(database.patientsByID())
        self._list.show([(patient, patient, None) for patient in self._ids], self._ticked)


def _patterns(field: TextField) -> list[str]:
    return [pattern.strip() for pattern in field.value().split(";") if pattern.strip()]
