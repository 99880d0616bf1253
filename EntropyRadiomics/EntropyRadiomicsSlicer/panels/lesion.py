"""Choosing volumes, a segmentation and its segments. All panels share the choice."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import qt
import slicer

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.panels.fields import TextField, TickList
from EntropyRadiomicsSlicer.panels.ui import Ui, showRow
from EntropyRadiomicsSlicer.scene import pairing, selection, settings, views
from EntropyRadiomicsSlicer.scene.export import sequencesOf


class LesionPicker:
    """The controls for `scene.selection`.

    Args:
        sequences: Gives the names of the volumes that are needed, where the user may not add or name volumes.
    """

    def __init__(self, ui: Ui, name: str, sequences: Callable[[], Sequence[str]] | None = None) -> None:
        self._ui, self._name, self._sequences = ui, name, sequences
        self._rows: dict[str, Ui] = {}
        self._lone, self._segmentation = ui[f"{name}Volume"], ui[f"{name}Segmentation"]
        self._lone.connect("nodeActivated(vtkMRMLNode*)", selection.chooseVolume)
        self._segmentation.connect("nodeActivated(vtkMRMLNode*)", selection.chooseSegmentation)
        for box in (self._lone, self._segmentation):
            box.connect("nodeActivated(vtkMRMLNode*)", _showChoice)
        self._segments = TickList(ui[f"{name}Segments"], selection.tickSegments)
        if sequences is None:
            ui.onClick(f"{name}AddVolume", selection.addVolume)
            ui.onClick(f"{name}AddAnother", selection.addVolume)
            ui.onClick(f"{name}RemoveVolume", selection.removeVolume)
        ui.onRefresh(self._refresh)

    def arguments(self) -> dict[str, Any]:
        """The choice, as the logic takes it. It is put in the views, so that the user sees which case is used."""
        selection.followScene()
        if self._sequences is None:
            volumes = selection.volumes()
        elif any(names := self._sequences()):
            volumes = {name: node for name in names if (node := settings.node(selection.sequenceRole(name)))}
        else:
            volumes = selection.firstVolume()
        if not volumes:
            raise UserError(_("Choose a volume."))
        if selection.segmentation() is None:
            raise UserError(_("Choose a segmentation. If there is none, draw the lesion in the Segment Editor."))
        if segments := selection.segments():
            nodes = list(sequencesOf(volumes).values())
            views.showMeasured(nodes, selection.segmentation(), segments)
            _confirmPairs(selection.segmentation(), nodes)
        return {"volumes": volumes, "segmentationNode": selection.segmentation(), "segments": segments}

    def _refresh(self) -> None:
        roles = self._roles()
        for role, label in roles.items():
            if role not in self._rows:
                self._rows[role] = self._addRow(role, label)
        for role, row in self._rows.items():
            showRow(row.widget, role in roles)
            row.refresh()
        self._ui[f"{self._name}Volumes"].setVisible(bool(roles))
        showRow(self._ui[f"{self._name}VolumeRow"], not roles)
        if self._sequences is None:
            self._ui[f"{self._name}VolumeButtons"].setVisible(bool(roles))
        _showNode(self._lone, selection.firstVolume())
        _showNode(self._segmentation, selection.segmentation())
        items = [(key, segment.GetName(), segment.GetColor()) for key, segment in selection.allSegments().items()]
        self._segments.show(items, selection.segments())

    def _roles(self) -> dict[str, str]:
        """The label of each volume's row by its role in the settings. Empty where there is just one volume."""
        if self._sequences is not None:
            return {selection.sequenceRole(name): f"{name}:" for name in self._sequences() if name}
        numbers = range(selection.volumeCount() if selection.volumeCount() > 1 else 0)
        return {selection.volumeRole(n): _("Volume {number}:").format(number=n + 1) for n in numbers}

    def _addRow(self, role: str, label: str) -> Ui:
        row = Ui("VolumeRow", role)
        self._ui[f"{self._name}Volumes"].layout().addRow(label, row.widget)
        TextField(row, f"{role}Name", row["Name"]).edit.setVisible(self._sequences is None)
        row["Node"].objectName = f"{self._name}{role}"
        row["Node"].connect("nodeActivated(vtkMRMLNode*)", lambda node: settings.setNode(role, node))
        row.onRefresh(lambda: _showNode(row["Node"], settings.node(role)))
        return row


def _showChoice() -> None:
    if pairing.together(selection.segmentation(), selection.firstVolume()):
        views.showMeasured([selection.firstVolume()], selection.segmentation(), selection.segments())


def _confirmPairs(segmentationNode: Any, volumeNodes: list[Any]) -> None:
    """Ask, once for each pair, unless the scene shows that they are one case."""
    if doubts := [doubt for node in volumeNodes if (doubt := pairing.doubt(segmentationNode, node))]:
        question = _("Go on only if they are of the same patient, and the outline fits the image. Is that so?")
        box = qt.QMessageBox(slicer.util.mainWindow())
        box.windowTitle, box.text = _("Is this one case?"), "\n\n".join([*doubts, question])
        box.setTextFormat(qt.Qt.PlainText)
        box.setIcon(qt.QMessageBox.Warning)
        box.setStandardButtons(qt.QMessageBox.Yes | qt.QMessageBox.No)
        box.setDefaultButton(qt.QMessageBox.No)
        answer = box.exec_()
        box.deleteLater()
        if answer != qt.QMessageBox.Yes:
            raise UserError(" ".join([*doubts, _("Choose a volume and a segmentation of one case.")]))
    pairing.accept(segmentationNode, volumeNodes)


def _showNode(box: Any, node: Any) -> None:
    """`setCurrentNode` sends `nodeActivated` as if the user had chosen, and closes the list if it is open.

    It does nothing if the node's row is the one that was last pointed at, and None moves that mark away.
    """
    if box.currentNode() is not node:
        box.blockSignals(True)
        box.setCurrentNode(None)
        box.setCurrentNode(node)
        box.blockSignals(False)
