"""The Predict panel: a saved model's predictions for the scene's lesions."""

from __future__ import annotations

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.logic import Logic
from EntropyRadiomicsSlicer.panels.activity import Activity
from EntropyRadiomicsSlicer.panels.fields import PathField, TextField
from EntropyRadiomicsSlicer.panels.form import ERROR_STYLE, Form, Note
from EntropyRadiomicsSlicer.panels.lesion import LesionPicker
from EntropyRadiomicsSlicer.panels.lookup import Lookup
from EntropyRadiomicsSlicer.panels.outcome import OutcomeView
from EntropyRadiomicsSlicer.process.job import Job
from EntropyRadiomicsSlicer.requests import absolute
from EntropyRadiomicsSlicer.scene import selection


class PredictPanel:
    def __init__(self, form: Form, logic: Logic) -> None:
        self._logic = logic
        self._about = Lookup("describe_model")
        form.onRefresh(self._askAboutModel)
        Note(form, "PredictNotice", "font-weight: bold").show(_("For research use only. Not for diagnosis."))
        self._model = PathField(form, _("Model:"), "PredictModel", _("The model.ermodel file in a study's folder."))
        self._model.browseFiles(_("Models") + " (*.ermodel)")
        self._summary = Note(form, "PredictModelSummary")
        self._problem = Note(form, "PredictModelProblem", ERROR_STYLE)
        self._lesion = LesionPicker(form, "Predict", lambda: self._about.answer.get("sequences", ()))
        self._covariateForm = form.group()
        self._covariates: dict[str, TextField] = {}
        activity = Activity(form, "Predict", isMain=True)
        outcome = OutcomeView(form, "Predict", logic)
        toolTip = _("Measure each ticked segment as the model's training cases were measured, and score it.")
        activity.addButton(_("Predict"), "PredictRun", toolTip, self._start, outcome.showLatest)
        form.onRefresh(self._refresh)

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
        self._summary.show(" ".join(self._about.answer.get("summary", ())))
        self._problem.show(self._about.problem)
        for name in self._needed():
            if name not in self._covariates:
                toolTip = _("This patient's value, written as it was in the study's table.")
                key = selection.covariateKey(name)
                self._covariates[name] = TextField(self._covariateForm, f"{name}:", key, toolTip)
        for name, field in self._covariates.items():
            self._covariateForm.setShown(field.row, name in self._needed())
        self._covariateForm.widget.setVisible(bool(self._needed()))
        self._covariateForm.refresh()
