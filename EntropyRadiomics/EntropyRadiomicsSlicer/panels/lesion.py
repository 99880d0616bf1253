"""Choosing volumes, a segmentation and its segments. All panels share the choice."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import qt
import slicer

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.panels.fields import TextField, TickList
from EntropyRadiomicsSlicer.panels.form import Form, addButton
from EntropyRadiomicsSlicer.scene import pairing, selection, settings, views
from EntropyRadiomicsSlicer.scene.export import sequencesOf


class LesionPicker:
    """The controls for `scene.selection`.

    Args:
        sequences: Gives the names of the volumes that are needed, where the user may not add or name volumes.
    """

    def __init__(self, form: Form, name: str, sequences: Callable[[], Sequence[str]] | None = None) -> None:
        self._name, self._sequences = name, sequences
        self._lone = _nodeBox(form.row(_("Volume:")), f"{name}Volume", "vtkMRMLScalarVolumeNode", _volumeToolTip())
        self._lone.connect("nodeActivated(vtkMRMLNode*)", selection.chooseVolume)
        self._loneRow = self._lone.parentWidget()
        self._form, self._several = form, form.group()
        self._rows: dict[str, _VolumeRow] = {}
        if sequences is None:
            toolTip = _("Measure another volume of the same case too, such as a second MRI sequence.")
            self._add = addButton(self._loneRow, "+", f"{name}AddVolume", toolTip, selection.addVolume)
            self._add.setFixedWidth(28)
            self._buttons = form.row()
            addButton(self._buttons, _("Add a volume"), f"{name}AddAnother", toolTip, selection.addVolume)
            toolTip = _("Take the last volume off this list. It stays in the scene.")
            addButton(self._buttons, _("Remove the last"), f"{name}RemoveVolume", toolTip, selection.removeVolume)
        toolTip = _("The segmentation that outlines the lesions. Draw one in the Segment Editor.")
        self._segmentation = _nodeBox(
            form.row(_("Segmentation:")), f"{name}Segmentation", "vtkMRMLSegmentationNode", toolTip
        )
        self._segmentation.connect("nodeActivated(vtkMRMLNode*)", selection.chooseSegmentation)
        toolTip = _("Each ticked segment is measured on its own.")
        self._segments = TickList(form, _("Segments:"), f"{name}Segments", toolTip, selection.tickSegments)
        form.onRefresh(self._refresh)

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
                self._rows[role] = _VolumeRow(self._several, self._name, role, label, named=self._sequences is None)
        for role, row in self._rows.items():
            self._several.setShown(row.widget, role in roles)
        self._several.refresh()
        self._several.widget.setVisible(bool(roles))
        self._form.setShown(self._loneRow, not roles)
        if self._sequences is None:
            self._buttons.setVisible(bool(roles))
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


class _VolumeRow:
    def __init__(self, form: Form, name: str, role: str, label: str, *, named: bool) -> None:
        toolTip = _("The sequence's name, such as t1. It starts the features' names, so keep it the same in a cohort.")
        self.widget = (
            TextField(form, label, f"{role}Name", toolTip, _("name, such as t1")).row if named else form.row(label)
        )
        box = _nodeBox(self.widget, f"{name}{role}", "vtkMRMLScalarVolumeNode", _volumeToolTip())
        box.connect("nodeActivated(vtkMRMLNode*)", lambda node: settings.setNode(role, node))
        form.onRefresh(lambda: _showNode(box, settings.node(role)))


def _confirmPairs(segmentationNode: Any, volumeNodes: list[Any]) -> None:
    """Ask, once for each pair, unless the scene shows that they are one case."""
    if doubts := [doubt for node in volumeNodes if (doubt := pairing.doubt(segmentationNode, node))]:
        question = _("Go on only if they are of the same patient, and the outline fits the image. Is that so?")
        if not slicer.util.confirmYesNoDisplay("\n\n".join([*doubts, question])):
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


def _volumeToolTip() -> str:
    return _("The image whose voxel values are measured. Window and level have no effect.")


def _nodeBox(row: Any, name: str, nodeType: str, toolTip: str) -> Any:
    box = slicer.qMRMLNodeComboBox(row)
    box.objectName, box.toolTip = name, toolTip
    box.nodeTypes = [nodeType]
    box.hideChildNodeTypes = ["vtkMRMLLabelMapVolumeNode"]
    box.addEnabled = box.removeEnabled = False
    box.noneEnabled, box.noneDisplay = True, _("Choose…")
    box.setMRMLScene(slicer.mrmlScene)
    box.setSizePolicy(qt.QSizePolicy.Expanding, qt.QSizePolicy.Fixed)
    row.layout().addWidget(box)
    return box
