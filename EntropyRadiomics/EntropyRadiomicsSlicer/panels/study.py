"""The Study panel: check a cohort, validate a model on it, and look at its cases."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import qt

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.logic import Logic
from EntropyRadiomicsSlicer.panels.activity import Activity, currentCohort
from EntropyRadiomicsSlicer.panels.building import BuildCohortSection
from EntropyRadiomicsSlicer.panels.cases import AddCaseSection, OpenCaseSection
from EntropyRadiomicsSlicer.panels.fields import ChoiceField, NumberField, PathField, TextField, TickList
from EntropyRadiomicsSlicer.panels.lookup import Lookup
from EntropyRadiomicsSlicer.panels.outcome import OutcomeView
from EntropyRadiomicsSlicer.panels.protocol import ProtocolPicker
from EntropyRadiomicsSlicer.panels.target import TargetPicker
from EntropyRadiomicsSlicer.panels.ui import Ui
from EntropyRadiomicsSlicer.process.job import Job
from EntropyRadiomicsSlicer.requests import absolute, newStudyFolder
from EntropyRadiomicsSlicer.scene import settings
from EntropyRadiomicsSlicer.scene.results import Result


class StudyPanel:
    def __init__(self, ui: Ui, logic: Logic, library: Lookup) -> None:
        self._ui, self._logic = ui, logic
        self._outline = Lookup("describe_cohort")
        ui.onRefresh(self._askForOutline)
        self._source = PathField(ui, "StudySource")
        self._target = TargetPicker(ui, lambda: self._columns(_("Choose…")))
        self._protocol = ProtocolPicker(ui, "Study", library, _("auto, or the feature table's own"))
        self._tieAdvanced(ui)
        BuildCohortSection(ui.part("BuildPage", "BuildCohort"), logic, self._patient)

        activity = Activity(ui, "Study", isMain=True, about=currentCohort)
        self._outcome = OutcomeView(ui, "Study", logic, self._source.value)
        activity.onClick("StudyDemo", self._startDemo, self._demoDone)
        activity.onClick("StudyCheck", self._startCheck, self._outcome.showLatest)
        activity.onClick("StudyRun", self._startStudy, self._studyDone)
        OpenCaseSection(ui, logic, self._outline, self._cohort)
        AddCaseSection(ui, logic, self._source, self._outline)
        ui.onRefresh(self._refresh)

    def _tieAdvanced(self, ui: Ui) -> None:
        self._positive = TextField(ui, "StudyPositive")
        self._patient = TextField(ui, "StudyPatient")
        self._segment = TextField(ui, "StudySegment")
        self._labels = PathField(ui, "StudyLabels")
        self._covariates = TickList(ui["StudyCovariates"], partial(settings.setValue, "StudyCovariates"))
        self._features = TextField(ui, "StudyFeatures")
        self._exclude = TextField(ui, "StudyExclude")
        self._site = ChoiceField(ui, "StudySite", lambda: self._columns(_("A column named site, if any")))
        self._subgroups = TickList(ui["StudySubgroups"], partial(settings.setValue, "StudySubgroups"))
        self._externalSite = TextField(ui, "StudyExternalSite")
        self._external = PathField(ui, "StudyExternal")
        self._secondReader = PathField(ui, "StudySecondReader")
        self._keep = TextField(ui, "StudyKeep")
        self._output = PathField(ui, "StudyOutput")
        self._jobs = NumberField(ui, "StudyJobs")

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
        parent = qt.QFileDialog.getExistingDirectory(self._ui.widget, _("Where to put the study folder"), "")
        return self._logic.runDemo(newStudyFolder(Path(parent, "phantom")), wait=False) if parent else None

    def _demoDone(self, result: Result) -> None:
        settings.setValue("StudySource", result.source)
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
        self._ui["StudyDemo"].setVisible(not self._source.value())
        self._ui.say("StudySourceNote", self._outline.problem, *self._outline.answer.get("warnings", ())[:3])
        self._target.setEnabled(not self._outline.waiting)
        for key, ticks in (("StudyCovariates", self._covariates), ("StudySubgroups", self._subgroups)):
            offered = [*self._outline.answer.get("columns", ()), *self._ticked(key)]
            names = [name for name in dict.fromkeys(offered) if name not in (*self._target.columns(), "segment")]
            ticks.show({name: name for name in names}, self._ticked(key))
