"""The Study panel's controls for what is predicted: classes, survival or a measured value."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.panels.fields import ChoiceField, NumberField
from EntropyRadiomicsSlicer.panels.form import Form

LONGEST_HORIZON = 1e6


class TargetPicker:
    """A kind of outcome, and its columns. Only the chosen kind's controls are shown and used."""

    def __init__(self, form: Form, columns: Callable[[], Mapping[str, str]]) -> None:
        self._form = form
        kinds = {"classes": _("Classes"), "survival": _("Survival"), "value": _("A measured value")}
        toolTip = _("Classes such as diagnoses, the time until an event such as death, or a number such as Ki-67.")
        self._kind = ChoiceField(form, _("Predict:"), "StudyOutcome", toolTip, lambda: kinds)
        label = ChoiceField(
            form, _("Label:"), "StudyLabel", _("The column to predict, such as the diagnosis."), columns
        )
        toolTip = _("The column with the time from the scan to the event, or else to the last contact.")
        time = ChoiceField(form, _("Time:"), "StudyTime", toolTip, columns)
        toolTip = _("The column that says whether that time ended in the event: 1, yes or dead.")
        event = ChoiceField(form, _("Event:"), "StudyEvent", toolTip, columns)
        toolTip = _("The time at which survival is judged, in the unit of the time column.")
        self._horizon = NumberField(
            form, _("Horizon:"), "StudyHorizon", toolTip, most=LONGEST_HORIZON, zero=_("Near the median follow-up")
        )
        value = ChoiceField(form, _("Value:"), "StudyValue", _("The column of numbers to predict."), columns)
        self._fields = {
            "classes": {"label": label},
            "survival": {"time": time, "event": event},
            "value": {"value": value},
        }
        form.onRefresh(self._refresh)

    def columns(self) -> list[str]:
        return [field.value() for field in self._fields[self._kind.value()].values()]

    def arguments(self, positive: str) -> dict[str, Any]:
        """Give the options of `runStudy`. Those of the other kinds are None."""
        kind = self._kind.value()
        if not all(self.columns()):
            missing = {
                "classes": _("Choose the label: the column to predict."),
                "survival": _("Choose the column of times and the column of events."),
                "value": _("Choose the value: the column to predict."),
            }
            raise UserError(missing[kind])
        options = dict.fromkeys(("label", "time", "event", "value"))
        options |= {name: field.value() for name, field in self._fields[kind].items()}
        options["positive"] = (positive or None) if kind == "classes" else None
        return options | {"horizon": self._horizon.value() if kind == "survival" else None}

    def setEnabled(self, enabled: bool) -> None:
        for fields in self._fields.values():
            for field in fields.values():
                field.box.setEnabled(enabled)

    def _refresh(self) -> None:
        for kind, fields in self._fields.items():
            for field in fields.values():
                self._form.setShown(field.box, kind == self._kind.value())
        self._form.setShown(self._horizon.box, self._kind.value() == "survival")
