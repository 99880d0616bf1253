"""The volumes, segmentation and segments that the user has chosen. Until they choose, the scene's first are taken."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import slicer

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.scene import settings
from EntropyRadiomicsSlicer.scene.export import sequenceName


def volumeRole(number: int) -> str:
    return f"Volume{number + 1}"


def sequenceRole(name: str) -> str:
    """The role of the volume that a model knows by this name. A role cannot hold every character."""
    return f"Sequence{name.encode().hex()}"


def volumeCount() -> int:
    return settings.value("VolumeCount", 1)


def addVolume() -> None:
    settings.setNode(volumeRole(0), firstVolume())
    settings.setValue("VolumeCount", volumeCount() + 1)


def removeVolume() -> None:
    settings.setValue("VolumeCount", max(1, volumeCount() - 1))


def firstVolume() -> Any:
    """By default, the volume that the segmentation was drawn on."""
    node = segmentation()
    drawnOn = node.GetNodeReference(node.GetReferenceImageGeometryReferenceRole()) if node else None
    candidates = [settings.node(volumeRole(0)), drawnOn, *slicer.util.getNodesByClass("vtkMRMLScalarVolumeNode")]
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
    settings.setValue("UntickedSegments", [])
    settings.setNode("Segmentation", node)
    if (
        node
        and volumeCount() == 1
        and (drawnOn := node.GetNodeReference(node.GetReferenceImageGeometryReferenceRole()))
    ):
        settings.setNode(volumeRole(0), drawnOn)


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
