"""The Predict panel: a saved model's predictions for the scene's lesions."""

from __future__ import annotations

import qt

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.logic import Logic
from EntropyRadiomicsSlicer.panels.activity import Activity
from EntropyRadiomicsSlicer.panels.fields import PathField, TextField
from EntropyRadiomicsSlicer.panels.lesion import LesionPicker
from EntropyRadiomicsSlicer.panels.lookup import Lookup
from EntropyRadiomicsSlicer.panels.outcome import OutcomeView
from EntropyRadiomicsSlicer.panels.ui import Ui, showRow
from EntropyRadiomicsSlicer.process.job import Job
from EntropyRadiomicsSlicer.requests import absolute
from EntropyRadiomicsSlicer.scene import selection


class PredictPanel:
    def __init__(self, ui: Ui, logic: Logic) -> None:
        self._ui, self._logic = ui, logic
        self._about = Lookup("describe_model")
        ui.onRefresh(self._askAboutModel)
        self._model = PathField(ui, "PredictModel")
        self._lesion = LesionPicker(ui, "Predict", lambda: self._about.answer.get("sequences", ()))
        self._covariates: dict[str, TextField] = {}
        outcome = OutcomeView(ui, "Predict", logic, self._model.value)
        Activity(ui, "Predict", isMain=True).onClick("PredictRun", self._start, outcome.showLatest)
        ui.onRefresh(self._refresh)

    def _needed(self) -> list[str]:
        return self._about.answer.get("covariates", [])

    def _start(self) -> Job:
        if not self._model.value():
            raise UserError(_("Choose a model. Each study writes one, named model.ermodel."))
        covariates = {name: self._covariates[name].value() for name in self._needed()}
        return self._logic.predict(self._model.value(), **self._lesion.arguments(), covariates=covariates, wait=False)

    def _askAboutModel(self) -> None:
        if not self._model.beingTyped:
            model = absolute(self._model.value())
            self._about.update({"model": model} if model else None, model)

    def _refresh(self) -> None:
        self._ui.say("PredictModelSummary", " ".join(self._about.answer.get("summary", ())))
        self._ui.say("PredictModelProblem", self._about.problem)
        for name in self._needed():
            if name not in self._covariates:
                self._covariates[name] = self._addCovariate(name)
        for name, field in self._covariates.items():
            showRow(field.edit, name in self._needed())
        self._ui["PredictCovariates"].setVisible(bool(self._needed()))

    def _addCovariate(self, name: str) -> TextField:
        place, key = self._ui["PredictCovariates"], selection.covariateKey(name)
        edit = qt.QLineEdit(place)
        edit.objectName, edit.toolTip = key, _("This patient's value, written as it was in the study's table.")
        place.layout().addRow(f"{name}:", edit)
        return TextField(self._ui, key, edit)
