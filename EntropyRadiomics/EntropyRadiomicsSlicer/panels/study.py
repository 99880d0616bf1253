"""The Study panel: check a cohort, validate a model on it, and look at its cases."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import qt

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.logic import Logic, newStudyFolder
from EntropyRadiomicsSlicer.panels.activity import Activity, currentCohort
from EntropyRadiomicsSlicer.panels.building import BuildCohortSection
from EntropyRadiomicsSlicer.panels.cases import AddCaseSection, OpenCaseSection
from EntropyRadiomicsSlicer.panels.fields import ChoiceField, NumberField, PathField, TextField, TickList
from EntropyRadiomicsSlicer.panels.form import WARNING_STYLE, Form, Note
from EntropyRadiomicsSlicer.panels.lookup import Lookup
from EntropyRadiomicsSlicer.panels.outcome import OutcomeView
from EntropyRadiomicsSlicer.panels.protocol import ProtocolPicker
from EntropyRadiomicsSlicer.panels.target import TargetPicker
from EntropyRadiomicsSlicer.process.job import Job
from EntropyRadiomicsSlicer.requests import absolute
from EntropyRadiomicsSlicer.scene import settings
from EntropyRadiomicsSlicer.scene.results import Result


class StudyPanel:
    def __init__(self, form: Form, logic: Logic, library: Lookup) -> None:
        self._form, self._logic = form, logic
        self._outline = Lookup("describe_cohort")
        form.onRefresh(self._askForOutline)
        building = form.section(_("Build a cohort from a folder or from DICOM"), "BuildSection")
        toolTip = _("A table with the columns patient, image and mask; a folder of patients; or a table of features.")
        self._source = self._tableField(form, _("Cohort:"), "StudySource", toolTip).browseFolders()
        self._sourceNote = Note(form, "StudySourceNote", WARNING_STYLE)
        self._target = TargetPicker(form, lambda: self._columns(_("Choose…")))
        self._protocol = ProtocolPicker(form, "Study", library, _("auto, or the feature table's own"))
        self._addAdvanced(form.section(_("Advanced"), "StudyAdvanced"))
        BuildCohortSection(building, logic, self._patient)

        activity = Activity(form, "Study", isMain=True, about=currentCohort)
        self._outcome = OutcomeView(form, "Study", logic)
        toolTip = _("Run a whole study on synthetic lesions, in a folder of your choice.")
        self._demo = activity.addButton(_("Try with phantoms…"), "StudyDemo", toolTip, self._startDemo, self._demoDone)
        toolTip = _("Read every case without measuring it, and list what is wrong.")
        activity.addButton(_("Check the cohort"), "StudyCheck", toolTip, self._startCheck, self._outcome.showLatest)
        toolTip = _("Measure every case, then train a model and test it on patients that it has not seen.")
        activity.addButton(_("Run the study"), "StudyRun", toolTip, self._startStudy, self._studyDone)
        OpenCaseSection(form.section(_("Look at a case"), "OpenCaseSection"), logic, self._outline, self._cohort)
        adding = form.section(_("Add the current case to the cohort"), "AddCaseSection")
        AddCaseSection(adding, logic, self._source, self._outline)
        form.onRefresh(self._refresh)

    def _addAdvanced(self, form: Form) -> None:
        toolTip = _("Of two classes, the one to be found. Sensitivity and the curves are for this class.")
        self._positive = TextField(form, _("Positive class:"), "StudyPositive", toolTip, _("the disease, or the rarer"))
        toolTip = _("The column of patient IDs or, for a folder, one of: folder, subfolder, prefix, numbered, file.")
        self._patient = TextField(form, _("Patient column:"), "StudyPatient", toolTip, "patient")
        toolTip = _("Where the masks hold several segments, the name of the one to measure.")
        self._segment = TextField(form, _("Segment:"), "StudySegment", toolTip, _("all"))
        toolTip = _("A second table with labels or clinical data. It is joined to the cohort on the patient ID.")
        self._labels = self._tableField(form, _("Label table:"), "StudyLabels", toolTip)
        toolTip = _("Clinical columns, such as age, to use as predictors beside the features.")
        self._covariates = TickList(
            form, _("Covariates:"), "StudyCovariates", toolTip, lambda keys: settings.setValue("StudyCovariates", keys)
        )
        toolTip = _("The columns to use as features, with commas between them. * matches anything, as in *_glcm_*.")
        self._features = TextField(form, _("Features:"), "StudyFeatures", toolTip, _("every measurement"))
        toolTip = _("The columns to leave out of the features, with commas between them. * matches anything.")
        self._exclude = TextField(form, _("Exclude:"), "StudyExclude", toolTip, _("identifiers, dates and outcomes"))
        toolTip = _("The column that names each patient's hospital or scanner.")
        self._site = ChoiceField(form, _("Site:"), "StudySite", toolTip, lambda: self._columns(_("None")))
        toolTip = _("Columns within whose categories the result is also given. A measurement is cut at its median.")
        self._subgroups = TickList(
            form, _("Subgroups:"), "StudySubgroups", toolTip, lambda keys: settings.setValue("StudySubgroups", keys)
        )
        toolTip = _("One hospital of the site column, to hold out as the external cohort. Nothing is learned from it.")
        self._externalSite = TextField(form, _("External site:"), "StudyExternalSite", toolTip, _("none"))
        toolTip = _("A cohort or feature table on which the final model is tested. Nothing is learned from it.")
        self._external = self._tableField(form, _("External cohort:"), "StudyExternal", toolTip).browseFolders()
        toolTip = _("The same cases with another reader's masks, for a protocol that keeps only robust features.")
        self._secondReader = self._tableField(form, _("Second reader:"), "StudySecondReader", toolTip).browseFolders()
        toolTip = _("Names, birth dates and record numbers are left out of the results. List any to keep, with commas.")
        self._keep = TextField(form, _("Keep columns:"), "StudyKeep", toolTip, _("none that name a person"))
        self._protocol.addRings(form)
        toolTip = _("Where the report, the model and the tables are written. An earlier study there is replaced.")
        self._output = PathField(form, _("Study folder:"), "StudyOutput", toolTip, _("a new one beside the cohort"))
        self._output.browseFolders()
        toolTip = _("How many processor cores to use.")
        self._jobs = NumberField(form, _("Cores:"), "StudyJobs", toolTip, most=256, zero=_("All"))

    @staticmethod
    def _tableField(form: Form, label: str, key: str, toolTip: str) -> PathField:
        return PathField(form, label, key, toolTip).browseFiles(_("Tables") + " (*.csv *.tsv *.xlsx *.gz)")

    def _columns(self, nothing: str) -> dict[str, str]:
        return {"": nothing} | {name: name for name in self._outline.answer.get("columns", ())}

    def _cohort(self) -> dict[str, Any]:
        if not self._source.value():
            raise UserError(_("Choose a cohort."))
        return {"cohort": self._source.value(), "patientColumn": self._patient.value() or "patient"}

    def _common(self) -> dict[str, Any]:
        segments = [self._segment.value()] if self._segment.value() else None
        options = {"labels": self._labels.value(), "segments": segments, "jobs": self._jobs.value(), "wait": False}
        return self._cohort() | options

    def _startCheck(self) -> Job:
        return self._logic.checkCohort(**self._common(), protocol=self._protocol.protocol() or "auto")

    def _startStudy(self) -> Job:
        options = self._common() | self._protocol.arguments()
        options |= {"covariates": self._ticked("StudyCovariates"), "site": self._site.value() or None}
        options |= {"subgroups": self._ticked("StudySubgroups"), "externalSite": self._externalSite.value() or None}
        options |= self._target.arguments(self._positive.value())
        options |= {"features": self._features.value(), "exclude": self._exclude.value()}
        options |= {"external": self._external.value(), "secondReader": self._secondReader.value()}
        options |= {"keep": self._keep.value(), "outputDirectory": self._output.value()}
        return self._logic.runStudy(source=options.pop("cohort"), **options)

    def _ticked(self, key: str) -> list[str]:
        return [name for name in settings.value(key, []) if name not in self._target.columns()]

    def _studyDone(self, result: Result) -> None:
        self._outcome.showLatest()
        if not settings.value("PredictModel"):
            settings.setValue("PredictModel", str(Path(result.directory, "model.ermodel")))

    def _startDemo(self) -> Job | None:
        parent = qt.QFileDialog.getExistingDirectory(self._form.widget, _("Where to put the study folder"), "")
        return self._logic.runDemo(newStudyFolder(Path(parent, "phantom")), wait=False) if parent else None

    def _demoDone(self, result: Result) -> None:
        settings.setValue("StudySource", str(Path(result.directory, "phantoms", "cohort.csv")))
        settings.setValue("StudyOutcome", "classes")
        settings.setValue("StudyLabel", "diagnosis")
        self._studyDone(result)

    def _askForOutline(self) -> None:
        if any(field.beingTyped for field in (self._source, self._patient, self._labels)):
            return
        source, labels = absolute(self._source.value()), absolute(self._labels.value())
        question = {"source": source, "options": {"patient": self._patient.value() or "patient", "labels": labels}}
        self._outline.update(question if source else None, source, labels)

    def _refresh(self) -> None:
        self._demo.setVisible(not self._source.value())
        self._sourceNote.show(self._outline.problem, *self._outline.answer.get("warnings", ())[:3])
        self._target.setEnabled(not self._outline.waiting)
        for key, ticks in (("StudyCovariates", self._covariates), ("StudySubgroups", self._subgroups)):
            offered = [*self._outline.answer.get("columns", ()), *self._ticked(key)]
            names = [name for name in dict.fromkeys(offered) if name not in (*self._target.columns(), "segment")]
            ticks.show([(name, name, None) for name in names], self._ticked(key))
