"""The widgets of a file in Resources/UI, by name."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import qt
import slicer

from EntropyRadiomicsSlicer.locations import RESOURCES
from EntropyRadiomicsSlicer.wording import forPanel


class Ui:
    """`refresh` makes all its controls, and those of its parts, show what the scene holds.

    A file that is used more than once gets a `prefix` to its widgets' object names, so that each name is unique.
    """

    def __init__(self, file: str, prefix: str = "") -> None:
        self.widget = slicer.util.loadUI(str(RESOURCES / "UI" / f"{file}.ui"))
        self._widgets = {child.objectName: child for child in self.widget.findChildren(qt.QWidget)}
        self._refreshers: list[Callable[[], None]] = []
        for name, child in self._widgets.items():
            if prefix and name[:1].isupper():
                child.objectName = prefix + name
            if child.inherits("qMRMLNodeComboBox") or child.inherits("qMRMLSegmentSelectorWidget"):
                child.setMRMLScene(slicer.mrmlScene)

    def __getitem__(self, name: str) -> Any:
        return self._widgets[name]

    def __contains__(self, name: str) -> bool:
        return name in self._widgets

    def part(self, place: str, file: str, prefix: str = "") -> Ui:
        """Load another file into the empty widget named `place`."""
        part = Ui(file, prefix)
        self[place].layout().addWidget(part.widget)
        self.onRefresh(part.refresh)
        return part

    def onClick(self, name: str, action: Callable[[], None]) -> None:
        self[name].connect("clicked()", action)

    def onRefresh(self, refresher: Callable[[], None]) -> None:
        self._refreshers.append(refresher)

    def refresh(self) -> None:
        for refresher in self._refreshers:
            refresher()

    def say(self, name: str, *paragraphs: str) -> None:
        """Fill a label, which takes no room while it is empty."""
        self[name].text = forPanel("\n\n".join(filter(None, paragraphs)))
        self[name].setVisible(any(paragraphs))


def showRow(control: Any, shown: bool) -> None:
    """Show or hide a control with the label whose buddy it is."""
    control.setVisible(shown)
    for sibling in control.parentWidget().children():
        if sibling.inherits("QLabel") and sibling.buddy() == control:
            sibling.setVisible(shown)


def isSure(title: str, *paragraphs: str) -> bool:
    """Ask about a likely mistake. Enter answers no."""
    box = qt.QMessageBox(slicer.util.mainWindow())
    box.windowTitle, box.text = title, "\n\n".join(filter(None, paragraphs))
    box.setTextFormat(qt.Qt.PlainText)
    box.setIcon(qt.QMessageBox.Warning)
    box.setStandardButtons(qt.QMessageBox.Yes | qt.QMessageBox.No)
    box.setDefaultButton(qt.QMessageBox.No)
    answer = box.exec_()
    box.deleteLater()
    return answer == qt.QMessageBox.Yes
