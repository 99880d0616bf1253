"""Choosing volumes, a segmentation and its segments. All panels share the choice."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.panels.fields import TextField
from EntropyRadiomicsSlicer.panels.ui import Ui, isSure, showRow
from EntropyRadiomicsSlicer.scene import pairing, selection, settings, strokes, views
from EntropyRadiomicsSlicer.scene.export import sequencesOf
from EntropyRadiomicsSlicer.scene.nodes import fileOf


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
        self._segments = _SegmentPicker(ui[f"{name}Segments"])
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
            raise UserError(_noSegmentation(volumes))
        if segments := selection.segments():
            nodes = list(sequencesOf(volumes).values())
            views.showMeasured(nodes, selection.segmentation(), segments)
            _confirmPairs(selection.segmentation(), segments, nodes)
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
        self._segments.refresh()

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


class _SegmentPicker:
    """Slicer's segment selector, set to tick several."""

    def __init__(self, selector: Any) -> None:
        self._selector = selector
        self._node: Any = None
        self._ticked: set[str] = set()
        selector.connect("segmentSelectionChanged(QStringList)", self._onChanged)

    def refresh(self) -> None:
        self._node = None
        _showNode(self._selector, selection.segmentation())
        self._selector.setSelectedSegmentIDs(selection.segments())
        self._node, self._ticked = selection.segmentation(), set(selection.segments())
        showRow(self._selector, self._node is not None)

    def _onChanged(self, ticked: Sequence[str]) -> None:
        """The selector also signals when it loses a segment or its node, and it leaves a new segment unticked.

        So only a tick that has changed, on a segment that is still there, is the user's.
        """
        toggled, self._ticked = self._ticked ^ set(ticked), set(ticked)
        if self._node is not None and self._node is self._selector.currentNode() is selection.segmentation():
            chosen = (set(selection.segments()) - toggled) | (toggled & self._ticked)
            selection.tickSegments(list(chosen))


def _noSegmentation(volumes: Any) -> str:
    """Without that extension, the DICOM module passes over an RTSTRUCT."""
    message = _(
        "Choose a segmentation. If there is none, draw the lesion in the Segment Editor, or load a mask file with "
        "“Segmentation” as its description in Add Data."
    )
    if not any(node.GetAttribute("DICOM.instanceUIDs") for node in sequencesOf(volumes).values()):
        return message
    contours = _(
        "Slicer loads an RTSTRUCT only with the SlicerRT extension. Without it, build a cohort from DICOM on the Study "
        "tab, and open the patient under “Look at a case”."
    )
    return f"{message} {contours}"


def _showChoice() -> None:
    if pairing.together(selection.segmentation(), selection.firstVolume()):
        views.showMeasured([selection.firstVolume()], selection.segmentation(), selection.segments())


def _confirmPairs(segmentationNode: Any, segments: list[str], volumeNodes: list[Any]) -> None:
    """Ask, once for each pair, unless the scene shows that they are one case."""
    doubts = [doubt for node in volumeNodes if (doubt := pairing.doubt(segmentationNode, node))]
    doubts += strokes.doubts(segmentationNode, segments, volumeNodes)
    if doubts:
        question = _("Go on only if they are of the same patient, and the outline fits the image. Is that so?")
        files = "\n".join(str(file) for node in (segmentationNode, *volumeNodes) if (file := fileOf(node)))
        if not isSure(_("Is this one case?"), *doubts, files, question):
            raise UserError(" ".join([*doubts, _("Choose a volume and a segmentation of one case.")]))
    pairing.accept(segmentationNode, volumeNodes)
    strokes.accept(segmentationNode, segments, volumeNodes)


def _showNode(box: Any, node: Any) -> None:
    """`setCurrentNode` sends `nodeActivated` as if the user had chosen, and closes the list if it is open.

    It does nothing if the node's row is the one that was last pointed at, and None moves that mark away.
    """
    if box.currentNode() is not node:
        box.blockSignals(True)
        box.setCurrentNode(None)
        box.setCurrentNode(node)
        box.blockSignals(False)
