"""Choosing a protocol: a preset or a file, and rings."""

from __future__ import annotations

from typing import Any

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.locations import presetNames
from EntropyRadiomicsSlicer.panels.fields import ChoiceField, NumberField, PathField, SwitchField
from EntropyRadiomicsSlicer.panels.lookup import Lookup
from EntropyRadiomicsSlicer.panels.ui import Ui, showRow

FROM_FILE = "(file)"


class ProtocolPicker:
    """`automatic` is the title of a first choice that leaves the protocol to the library."""

    def __init__(self, ui: Ui, name: str, library: Lookup, automatic: str = "") -> None:
        self._library = library
        titles = {"": automatic} if automatic else {}
        titles |= {preset: preset for preset in presetNames()} | {FROM_FILE: _("From a file…")}
        self._preset = ChoiceField(ui, f"{name}Protocol", lambda: titles)
        self._file = PathField(ui, f"{name}ProtocolFile")
        self._ownRings = SwitchField(ui, f"{name}OwnRings")
        self._rings = [NumberField(ui, f"{name}{side}Ring") for side in ("Outer", "Inner")]
        ui.onRefresh(self._refresh)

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
        showRow(self._file.control, self._preset.value() == FROM_FILE)
        for ring in self._rings:
            ring.box.setEnabled(self._ownRings.value())
        self._preset.explain(self._library.answer.get("protocols", {}))
