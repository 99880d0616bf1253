"""Each ties a control to the setting of its name. Only a user's own actions are written to the scene."""

from __future__ import annotations

import html
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import qt

from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.panels.ui import Ui
from EntropyRadiomicsSlicer.scene import settings


class TextField:
    """`edit` is the line edit, if that is not the control of the setting's name."""

    def __init__(self, ui: Ui, key: str, edit: Any = None) -> None:
        self.key = key
        self.beingTyped = False
        self.edit = ui[key] if edit is None else edit
        self.edit.connect("textEdited(QString)", self._onTyped)
        self.edit.connect("editingFinished()", self._onFinished)
        ui.onRefresh(self._refresh)

    def value(self) -> str:
        return settings.value(self.key).strip()

    def whenTyped(self, action: Callable[[], None]) -> None:
        self.edit.connect("textEdited(QString)", lambda: action())

    def _onTyped(self, text: str) -> None:
        self.beingTyped = True
        settings.setValue(self.key, text)

    def _onFinished(self) -> None:
        self.beingTyped = False
        settings.parameterNode().Modified()

    def _refresh(self) -> None:
        if self.edit.text != settings.value(self.key):
            self.edit.text = settings.value(self.key)


class PathField(TextField):
    """A `ctkPathLineEdit`. One that browses for a file may have a button `<key>Folder` beside it."""

    def __init__(self, ui: Ui, key: str) -> None:
        self.control = ui[key]
        super().__init__(ui, key, self.control.findChildren(qt.QLineEdit)[0])
        self.edit.placeholderText = self.control.property("placeholder") or ""
        self.edit.setValidator(None)  # with it, a folder or a path in quotation marks would send no signal
        self.control.connect("currentPathChanged(QString)", self._onChosen)
        if f"{key}Folder" in ui:
            ui.onClick(f"{key}Folder", self._browseFolders)

    def value(self) -> str:
        """Windows' "Copy as path" adds quotation marks."""
        return super().value().strip('"')

    def _onChosen(self, path: str) -> None:
        if path != settings.value(self.key):
            self.beingTyped = False
            settings.setValue(self.key, path)

    def _browseFolders(self) -> None:
        start = str(Path(self.value()).parent) if self.value() else ""
        if path := qt.QFileDialog.getExistingDirectory(self.control, _("Choose a folder"), start):
            self._onChosen(path)


class Choices:
    """A drop-down list of keys with titles. `chosen` is called with a key when the user picks one."""

    def __init__(self, box: Any, chosen: Callable[[Any], None]) -> None:
        self.box = box
        self.box.connect("activated(int)", lambda index: chosen(list(self._titles)[index]))
        self._titles: Mapping[Any, str] = {}

    def show(self, titles: Mapping[Any, str], current: Any) -> None:
        if list(titles.items()) != list(self._titles.items()):
            self._titles = titles
            self.box.clear()
            self.box.addItems(list(titles.values()))
        self.box.currentIndex = list(titles).index(current) if current in titles else -1

    def explain(self, toolTips: Mapping[Any, str]) -> None:
        for index, key in enumerate(self._titles):
            if key in toolTips:
                self.box.setItemData(index, f"<p>{html.escape(toolTips[key])}</p>", qt.Qt.ToolTipRole)


class ChoiceField(Choices):
    """A setting that is one of `titles()`. The first is the default."""

    def __init__(self, ui: Ui, key: str, titles: Callable[[], Mapping[str, str]]) -> None:
        super().__init__(ui[key], lambda chosen: settings.setValue(key, chosen))
        self._key, self._offered = key, titles
        ui.onRefresh(self._refresh)

    def value(self) -> str:
        return settings.value(self._key, next(iter(self._offered()), ""))

    def _refresh(self) -> None:
        """A saved choice stays in the list even while it is not offered, so that what is used is what is shown."""
        titles = dict(self._offered())
        titles.setdefault(self.value(), self.value())
        self.show(titles, self.value())


class NumberField:
    """A whole or decimal number whose lowest value, 0, is shown as a word and read as None."""

    def __init__(self, ui: Ui, key: str) -> None:
        self._key, self.box = key, ui[key]
        isDecimal = self.box.inherits("QDoubleSpinBox")
        self.box.connect("valueChanged(double)" if isDecimal else "valueChanged(int)", self._onChanged)
        ui.onRefresh(self._refresh)

    def value(self) -> Any:
        return settings.value(self._key, 0) or None

    def _onChanged(self, number: float) -> None:
        if number != (self.value() or 0):
            settings.setValue(self._key, number)

    def _refresh(self) -> None:
        if self.box.value != (self.value() or 0):
            self.box.value = self.value() or 0


class SwitchField:
    def __init__(self, ui: Ui, key: str) -> None:
        self._key, box = key, ui[key]
        box.connect("clicked(bool)", lambda checked: settings.setValue(key, checked))
        ui.onRefresh(lambda: box.setChecked(self.value()))

    def value(self) -> bool:
        return settings.value(self._key, False)


class TickList:
    """Items to tick. `changed` is called with the ticked keys when the user changes them."""

    MOST_ROWS_SHOWN = 6

    def __init__(self, items: Any, changed: Callable[[list[str]], None]) -> None:
        self._list = items
        self._list.connect("itemChanged(QListWidgetItem*)", self._onChanged)
        self._changed = changed
        self._items: dict[str, str] | None = None

    def show(self, items: dict[str, str], ticked: list[str]) -> None:
        """`items` has the title of each key."""
        self._list.blockSignals(True)
        if self._items is None or list(items.items()) != list(self._items.items()):
            self._items = items
            self._list.clear()
            self._list.addItems(list(items.values()))
        for row, key in enumerate(items):
            self._list.item(row).setCheckState(qt.Qt.Checked if key in ticked else qt.Qt.Unchecked)
        rowHeight = max(self._list.sizeHintForRow(0), 20)
        self._list.setFixedHeight(rowHeight * max(1, min(len(items), self.MOST_ROWS_SHOWN)) + 6)
        self._list.blockSignals(False)

    def _onChanged(self) -> None:
        items = enumerate(self._items or ())
        self._changed([key for row, key in items if self._list.item(row).checkState() == qt.Qt.Checked])
