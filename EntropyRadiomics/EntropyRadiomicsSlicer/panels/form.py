"""The building blocks of a panel. Every control is made with its parent, which PythonQt needs to keep it alive."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import ctk
import qt


class Form:
    """Rows of labelled controls. `refresh` makes all of them, nested forms included, show what the scene holds."""

    def __init__(self, widget: Any) -> None:
        self.widget = widget
        self.layout = qt.QFormLayout(widget)
        self.layout.setFieldGrowthPolicy(qt.QFormLayout.AllNonFixedFieldsGrow)
        self._refreshers: list[Callable[[], None]] = []

    def onRefresh(self, refresher: Callable[[], None]) -> None:
        self._refreshers.append(refresher)

    def refresh(self) -> None:
        for refresher in self._refreshers:
            refresher()

    def add(self, label: str, control: Any, toolTip: str = "") -> Any:
        """Add a row. With no label, the control takes the whole width."""
        control.setToolTip(toolTip or control.toolTip)
        if label:
            self.layout.addRow(label, control)
        else:
            self.layout.addRow(control)
        return control

    def row(self, label: str = "") -> Any:
        """Add a row for several controls side by side."""
        row = qt.QWidget(self.widget)
        qt.QHBoxLayout(row).setContentsMargins(0, 0, 0, 0)
        return self.add(label, row)

    def setShown(self, control: Any, shown: bool) -> None:
        """Show or hide a row with its label."""
        control.setVisible(shown)
        if (label := self.layout.labelForField(control)) is not None:
            label.setVisible(shown)

    def group(self) -> Form:
        """Add rows that are shown and hidden together."""
        form = self._nest(self.add("", qt.QWidget(self.widget)))
        form.layout.setContentsMargins(0, 0, 0, 0)
        return form

    def section(self, title: str, name: str) -> Form:
        """Add rows that are folded away."""
        button = ctk.ctkCollapsibleButton(self.widget)
        button.text, button.objectName, button.collapsed = title, name, True
        contents = qt.QWidget(self.add("", button))  # the button shows and hides its own children
        layout = qt.QVBoxLayout(button)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(contents)
        return self._nest(contents)

    def _nest(self, widget: Any) -> Form:
        form = Form(widget)
        self.onRefresh(form.refresh)
        return form


class Note:
    """Plain, wrapped text that takes no room while it is empty. Users' text is never read as markup."""

    def __init__(self, form: Form, name: str, style: str = "") -> None:
        self._label = form.add("", qt.QLabel(form.widget))
        self._label.objectName, self._label.styleSheet, self._label.wordWrap = name, style, True
        self._label.setTextFormat(qt.Qt.PlainText)
        self._label.setTextInteractionFlags(qt.Qt.TextSelectableByMouse)
        self._label.setMinimumWidth(1)  # or a long path would widen the whole panel
        self.show()

    def show(self, *paragraphs: str) -> None:
        self._label.text = "\n\n".join(filter(None, paragraphs))
        self._label.setVisible(any(paragraphs))


WARNING_STYLE = "background: rgba(240, 180, 0, 55); padding: 6px"
ERROR_STYLE = "background: rgba(230, 60, 50, 55); padding: 6px"


def addButton(row: Any, text: str, name: str, toolTip: str, action: Callable[[], None]) -> Any:
    button = qt.QPushButton(text, row)
    button.objectName, button.toolTip = name, toolTip
    button.connect("clicked()", action)
    row.layout().addWidget(button)
    return button
