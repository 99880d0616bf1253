"""Whether a segmentation and a volume are of one case.

A mask lies as readily on another patient's image as on its own, so a pair counts as one case only on evidence.
"""

from __future__ import annotations

import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import slicer
import vtk

from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.scene import origins
from EntropyRadiomicsSlicer.scene.grids import shareVoxels
from EntropyRadiomicsSlicer.scene.nodes import dicomAttribute, drawnOn, fileOf, images, refer, referred, segmentations
from EntropyRadiomicsSlicer.scene.patients import examinationOf, ofOneExamination, ofTwoPatients, patientOf
from EntropyRadiomicsSlicer.scene.segments import ijkToRas

_ACCEPTED, _APART = "EntropyRadiomicsImage", "EntropyRadiomicsFiledApart"
_FIRST_PAIR = "EntropyRadiomics.FirstPair"


def together(segmentationNode: Any, volumeNode: Any) -> bool:
    if segmentationNode is None or volumeNode is None:
        return False
    if volumeNode in referred(segmentationNode, _ACCEPTED):
        return True
    if ofTwoPatients(segmentationNode, volumeNode):
        return False
    return (
        _madeFrom(segmentationNode, volumeNode)
        or ofOneExamination(segmentationNode, volumeNode)
        or _aloneOnTheirGrid(segmentationNode, volumeNode)
    )


def volumeOf(segmentationNode: Any) -> Any:
    """The volume that it was made from, or else the only one of its case."""
    own = [node for node in images() if together(segmentationNode, node)]
    likeliest = [node for node in own if _madeFrom(segmentationNode, node)] or own
    return likeliest[0] if len(likeliest) == 1 else None


def doubt(segmentationNode: Any, volumeNode: Any) -> str:
    """Why the two may not be one case, or nothing if they are."""
    if together(segmentationNode, volumeNode):
        return ""
    own = volumeOf(segmentationNode)
    if own is None:
        reason = _("Nothing shows that the segmentation “{segmentation}” was made for the volume “{volume}”.")
    else:
        reason = _("The segmentation “{segmentation}” goes with the volume “{own}”, and not with “{volume}”.")
    names = {"segmentation": segmentationNode.GetName(), "volume": volumeNode.GetName(), "own": own and own.GetName()}
    reason = reason.format(**names)
    if own is None and (rival := _rivalFile(segmentationNode, volumeNode)):
        reason += " " + _("It would also fit {file}, in the same folder.").format(file=rival.name)
    return contradiction(segmentationNode, volumeNode) or reason


def contradiction(segmentationNode: Any, volumeNode: Any) -> str:
    """A sentence if the scene says that the two are of different patients, and the user has not said otherwise."""
    if volumeNode in referred(segmentationNode, _ACCEPTED) or not ofTwoPatients(segmentationNode, volumeNode):
        return ""
    message = _("The segmentation “{segmentation}” and the volume “{volume}” are of different patients.")
    return message.format(segmentation=segmentationNode.GetName(), volume=volumeNode.GetName())


def accept(segmentationNode: Any, volumeNodes: Iterable[Any]) -> None:
    """Record that they are one case. That is saved with the scene."""
    for node in volumeNodes:
        refer(segmentationNode, _ACCEPTED, node)
        _notePair(segmentationNode, node)
        origins.noteMeasured(segmentationNode, node)


def notePartners() -> None:
    """Note what the scene shows now, and may not later.

    A reference goes when its node is deleted, and the next node could take its place. Saving puts files in one folder.
    """
    for node in segmentations():
        if node.GetAttribute(_FIRST_PAIR):
            continue
        if volumeNode := volumeOf(node):
            _notePair(node, volumeNode)
        elif any(map(fileOf, _maskSources(node))):
            for image in images():
                if fileOf(image) and _onGrid(node, image) and _filedApart(node, image):
                    refer(node, _APART, image)


def _notePair(*nodes: Any) -> None:
    """Not by their IDs, since a new node can get that of a deleted one."""
    token = uuid.uuid4().hex
    for node in nodes:
        if not node.GetAttribute(_FIRST_PAIR):
            node.SetAttribute(_FIRST_PAIR, token)


def _madeFrom(segmentationNode: Any, volumeNode: Any) -> bool:
    """It was drawn on the volume, or it is a DICOM object that names the volume's slices."""
    named = dicomAttribute(segmentationNode, "ReferencedInstanceUIDs").split()
    slices = (volumeNode.GetAttribute("DICOM.instanceUIDs") or "").split()
    return drawnOn(segmentationNode) is volumeNode or bool(set(named) & set(slices))


def _aloneOnTheirGrid(segmentationNode: Any, volumeNode: Any) -> bool:
    """Files state only a grid. Patients often share one, so the two must have no rival in the scene or their folder."""
    hasHadAnother = segmentationNode.GetAttribute(_FIRST_PAIR) != volumeNode.GetAttribute(_FIRST_PAIR)
    if hasHadAnother or drawnOn(segmentationNode) or examinationOf(segmentationNode):
        return False
    if not _onGrid(segmentationNode, volumeNode) or _filedApart(segmentationNode, volumeNode):
        return False
    rivals = [node for node in images() if node is not volumeNode and _onGrid(segmentationNode, node)]
    rivals += [node for node in segmentations() if node is not segmentationNode and _onGrid(node, volumeNode)]
    folder, *others = map(origins.folderOf, (segmentationNode, *rivals))
    return not rivals or (folder == origins.folderOf(volumeNode) and folder not in (None, *others))


def _filedApart(segmentationNode: Any, volumeNode: Any) -> bool:
    """A DICOM file's own name says nothing, so a mask that has the patient's ID in its name is taken at its word."""
    if volumeNode in referred(segmentationNode, _APART) or origins.wentWithAnother(segmentationNode, volumeNode):
        return True
    if _rivalFile(segmentationNode, volumeNode):
        return True
    patient = patientOf(volumeNode)
    return any(
        origins.namedApart(mask, volumeNode) and not (isinstance(patient, str) and origins.names(mask, patient))
        for mask in _maskSources(segmentationNode)
    )


def _rivalFile(segmentationNode: Any, volumeNode: Any) -> Path | None:
    return next(filter(None, (origins.rivalFile(mask, volumeNode) for mask in _maskSources(segmentationNode))), None)


def _maskSources(segmentationNode: Any) -> list[Any]:
    """Itself and, unless it has a file, the labelmaps that it may have been converted from."""
    labelmaps = [] if fileOf(segmentationNode) else slicer.util.getNodesByClass("vtkMRMLLabelMapVolumeNode")
    return [segmentationNode, *(node for node in labelmaps if _onGrid(segmentationNode, node))]


def _onGrid(segmentationNode: Any, volumeNode: Any) -> bool:
    """Whether its voxels are the volume's, in any order and over any extent."""
    segmentation = segmentationNode.GetSegmentation()
    labelmap = segmentation.GetLayerDataObject(0) if segmentation.GetNumberOfLayers() else None
    if not isinstance(labelmap, slicer.vtkOrientedImageData):
        return False
    toWorld = vtk.vtkMatrix4x4()
    labelmap.GetImageToWorldMatrix(toWorld)
    return shareVoxels(*map(slicer.util.arrayFromVTKMatrix, (toWorld, ijkToRas(volumeNode))))
