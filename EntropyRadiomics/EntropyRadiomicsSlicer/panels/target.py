"""The Study panel's controls for what is predicted: classes, survival or a measured value."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.panels.fields import ChoiceField, NumberField
from EntropyRadiomicsSlicer.panels.ui import Ui, showRow


class TargetPicker:
    """A kind of outcome, and its columns. Only the chosen kind's controls are shown and used."""

    def __init__(self, ui: Ui, columns: Callable[[], Mapping[str, str]]) -> None:
        kinds = {"classes": _("Classes"), "survival": _("Survival"), "value": _("A measured value")}
        self._kind = ChoiceField(ui, "StudyOutcome", lambda: kinds)
        keys = ("StudyLabel", "StudyTime", "StudyEvent", "StudyValue")
        label, time, event, value = (ChoiceField(ui, key, columns) for key in keys)
        self._horizon = NumberField(ui, "StudyHorizon")
        self._fields = {
            "classes": {"label": label},
            "survival": {"time": time, "event": event},
            "value": {"value": value},
        }
        ui.onRefresh(self._refresh)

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
                showRow(field.box, kind == self._kind.value())
        showRow(self._horizon.box, self._kind.value() == "survival")
