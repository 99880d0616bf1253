"""Choosing a protocol: a preset or a file, and rings."""

from __future__ import annotations

from typing import Any

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.locations import presetNames
from EntropyRadiomicsSlicer.panels.fields import ChoiceField, NumberField, PathField, SwitchField
from EntropyRadiomicsSlicer.panels.form import Form
from EntropyRadiomicsSlicer.panels.lookup import Lookup

FROM_FILE = "(file)"


class ProtocolPicker:
    """`automatic` is the title of a first choice that leaves the protocol to the library."""

    def __init__(self, form: Form, name: str, library: Lookup, automatic: str = "") -> None:
        self._form, self._name, self._library = form, name, library
        titles = {"": automatic} if automatic else {}
        titles |= {preset: preset for preset in presetNames()} | {FROM_FILE: _("From a file…")}
        toolTip = _(
            "What is measured, and how. “default” is safe for any modality, and “auto” fits it to a cohort's scanners. "
            "Point at a choice to read about it."
        )
        self._preset = ChoiceField(form, _("Protocol:"), f"{name}Protocol", toolTip, lambda: titles)
        toolTip = _("A protocol file, such as a study's protocol.yaml, or a PyRadiomics parameter file.")
        self._file = PathField(form, _("Protocol file:"), f"{name}ProtocolFile", toolTip)
        self._file.browseFiles(_("Protocols") + " (*.yaml *.yml *.json)")
        form.onRefresh(self._refresh)

    def addRings(self, form: Form) -> None:
        toolTip = _("Rings are measured beside the lesion itself. Tick this to replace the protocol's rings.")
        self._ownRings = SwitchField(form, _("Choose the rings myself"), f"{self._name}OwnRings", toolTip)
        rings = (
            ("Outer", _("Ring around:"), _("The width of a ring of tissue around the lesion.")),
            ("Inner", _("Ring inside:"), _("The width of a ring just inside the lesion's edge.")),
        )
        self._rings = [
            NumberField(form, label, f"{self._name}{side}Ring", toolTip, most=100.0, zero=_("None"), suffix=" mm")
            for side, label, toolTip in rings
        ]
        for ring in self._rings:
            form.onRefresh(lambda ring=ring: ring.box.setEnabled(self._ownRings.value()))  # type: ignore[misc]

    def protocol(self) -> str | None:
        if self._preset.value() != FROM_FILE:
            return self._preset.value() or None
        if not self._file.value():
            raise UserError(_("Choose a protocol file, or a preset."))
        return self._file.value()

    def arguments(self) -> dict[str, Any]:
        """The protocol and the rings, as the logic takes them."""
        outer, inner = ([ring.value()] if ring.value() else [] for ring in self._rings)
        rings = {"outerRings": outer, "innerRings": inner} if self._ownRings.value() else {}
        return {"protocol": self.protocol(), **rings}

    def _refresh(self) -> None:
        self._form.setShown(self._file.row, self._preset.value() == FROM_FILE)
        self._preset.explain(self._library.answer.get("protocols", {}))
