"""The volumes, segmentation and segments that the user has chosen. Until they choose, the scene's first are taken."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import slicer

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.scene import settings
from EntropyRadiomicsSlicer.scene.export import sequenceName

_SEQUENCE, _COVARIATE = "Sequence", "PredictCovariate"


def volumeRole(number: int) -> str:
    return f"Volume{number + 1}"


def sequenceRole(name: str) -> str:
    """The role of the volume that a model knows by this name. A role cannot hold every character."""
    return f"{_SEQUENCE}{name.encode().hex()}"


def covariateKey(name: str) -> str:
    """The setting that holds this patient's value of a model's covariate."""
    return f"{_COVARIATE}{name.encode().hex()}"


def volumeCount() -> int:
    return settings.value("VolumeCount", 1)


def addVolume() -> None:
    settings.setNode(volumeRole(0), firstVolume())
    settings.setValue("VolumeCount", volumeCount() + 1)


def removeVolume() -> None:
    settings.setValue("VolumeCount", max(1, volumeCount() - 1))


def firstVolume() -> Any:
    """By default, the volume that the segmentation was drawn on."""
    everyVolume = slicer.util.getNodesByClass("vtkMRMLScalarVolumeNode")
    candidates = [settings.node(volumeRole(0)), _drawnOn(segmentation()), *everyVolume]
    return next((each for each in candidates if each and _isImage(each)), None)


def volumes() -> Any:
    """One volume node, or several by sequence name."""
    if volumeCount() == 1:
        return firstVolume()
    named = {}
    for role in map(volumeRole, range(volumeCount())):
        if (node := settings.node(role)) is None:
            raise UserError(_("Choose a volume in each row, or remove the last row."))
        name = settings.value(f"{role}Name").strip() or sequenceName(node)
        if name in named:
            raise UserError(_("Two volumes are named “{name}”. Give each its own name.").format(name=name))
        named[name] = node
    return named


def segmentation() -> Any:
    return settings.node("Segmentation") or slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLSegmentationNode")


def chooseSegmentation(node: Any) -> None:
    """The volume that it was drawn on comes with it, so that one patient's mask is not laid on another's image."""
    if node is not segmentation():
        settings.setValue("UntickedSegments", [])
        if _drawnOn(node) is None or _drawnOn(node) is not _drawnOn(segmentation()):
            _forgetCovariates()
        if _belongsToAnotherCase(node):
            _forgetVolumes()
    settings.setNode("Segmentation", node)
    if volumeCount() == 1 and _drawnOn(node):
        settings.setNode(volumeRole(0), _drawnOn(node))


def _drawnOn(segmentationNode: Any) -> Any:
    if segmentationNode is None:
        return None
    return segmentationNode.GetNodeReference(segmentationNode.GetReferenceImageGeometryReferenceRole())


def _belongsToAnotherCase(segmentationNode: Any) -> bool:
    """Whether the chosen volumes go with the segmentation that is chosen now, and not with this one."""
    chosen = [firstVolume(), *map(settings.node, _volumeRoles())]
    old, new = _drawnOn(segmentation()), _drawnOn(segmentationNode)
    return bool(old and new) and old in chosen and new not in chosen


def _volumeRoles() -> list[str]:
    return [*map(volumeRole, range(volumeCount())), *settings.roles(_SEQUENCE)]


def _forgetVolumes() -> None:
    """An empty control is asked for, whereas the last patient's volume would be used."""
    for role in _volumeRoles():
        settings.setNode(role, None)


def _forgetCovariates() -> None:
    for key in settings.keys(_COVARIATE):
        settings.setValue(key, "")


def allSegments() -> dict[str, Any]:
    node = segmentation()
    return (
        {key: node.GetSegmentation().GetSegment(key) for key in node.GetSegmentation().GetSegmentIDs()} if node else {}
    )


def segments() -> list[str]:
    """The ticked IDs. The unticked ones are what is kept, so that a new segment starts ticked."""
    unticked = settings.value("UntickedSegments", [])
    return [key for key in allSegments() if key not in unticked]


def tickSegments(ticked: list[str]) -> None:
    settings.setValue("UntickedSegments", [key for key in allSegments() if key not in ticked])


def chooseCase(nodes: Mapping[str, Any], segmentationNode: Any) -> None:
    """Choose volumes, by sequence name, and their segmentation."""
    _forgetVolumes()
    _forgetCovariates()
    settings.setValue("UntickedSegments", [])
    settings.setValue("VolumeCount", len(nodes))
    chooseSegmentation(segmentationNode)
    for number, (name, node) in enumerate(nodes.items()):
        settings.setNode(volumeRole(number), node)
        settings.setValue(f"{volumeRole(number)}Name", name)
        if name:
            settings.setNode(sequenceRole(name), node)


def _isImage(node: Any) -> bool:
    return node.IsA("vtkMRMLScalarVolumeNode") and not (
        node.IsA("vtkMRMLLabelMapVolumeNode") or node.GetHideFromEditors()
    )
