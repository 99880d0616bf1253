"""Asking where to save a table."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import qt
import slicer

from EntropyRadiomicsSlicer.i18n import tr as _


def askWhereToSave(parent: Any, title: str, start: Path) -> Path | None:
    """A path with a table's suffix, which the user has agreed to replace if it exists. None if they back out.

    Qt's own dialog adds no suffix, and asks only about the name as it was typed.
    """
    formats = {"CSV (*.csv)": ".csv", f"{_('Excel workbook')} (*.xlsx)": ".xlsx"}
    chosen = _ask(parent, title, start, formats, confirm=True)
    if chosen is None:
        return None
    typed, suffix = chosen
    if typed.suffix.lower() in (*formats.values(), ".tsv"):
        return typed
    path = typed.with_name(typed.name + suffix)
    question = _("{path} already exists. Replace it?").format(path=path)
    return path if not path.exists() or slicer.util.confirmOkCancelDisplay(question) else None


def askForGrowingTable(parent: Any, title: str) -> Path | None:
    """A new or existing text table to add rows to. Nothing is replaced, so nothing is confirmed."""
    chosen = _ask(parent, title, Path("cohort.csv"), {"CSV (*.csv)": ".csv"}, confirm=False)
    if chosen is None:
        return None
    typed, suffix = chosen
    return typed if typed.suffix.lower() in (suffix, ".tsv") else typed.with_name(typed.name + suffix)


def _ask(parent: Any, title: str, start: Path, formats: dict[str, str], *, confirm: bool) -> tuple[Path, str] | None:
    """The path as typed, and the chosen format's suffix."""
    dialog = qt.QFileDialog(parent, title, str(start), ";;".join(formats))
    dialog.setAcceptMode(qt.QFileDialog.AcceptSave)
    dialog.setOption(qt.QFileDialog.DontConfirmOverwrite, not confirm)
    dialog.selectNameFilter(next((name for name in formats if formats[name] == start.suffix), next(iter(formats))))
    try:
        if not dialog.exec_():
            return None
        return Path(dialog.selectedFiles()[0]).absolute(), formats.get(dialog.selectedNameFilter(), ".csv")
    finally:
        dialog.deleteLater()
