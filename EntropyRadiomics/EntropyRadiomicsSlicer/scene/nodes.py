"""Finding nodes in the scene, and the references between them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import slicer

MAP_SOURCE = "EntropyRadiomicsMapOf"
"""The role in which a map refers to its volume."""


def images() -> list[Any]:
    """The scene's volumes that are neither labelmaps nor this module's maps."""
    return [
        node
        for node in slicer.util.getNodesByClass("vtkMRMLScalarVolumeNode")
        if not (node.IsA("vtkMRMLLabelMapVolumeNode") or node.GetHideFromEditors() or node.GetNodeReference(MAP_SOURCE))
    ]


def segmentations() -> list[Any]:
    return [node for node in slicer.util.getNodesByClass("vtkMRMLSegmentationNode") if not node.GetHideFromEditors()]


def referred(node: Any, role: str) -> list[Any]:
    return list(filter(None, (node.GetNthNodeReference(role, n) for n in range(node.GetNumberOfNodeReferences(role)))))


def refer(node: Any, role: str, other: Any) -> bool:
    """Add a reference, and say whether it is new."""
    if isNew := other not in referred(node, role):
        node.AddNodeReferenceID(role, other.GetID())
    return isNew


def drawnOn(node: Any) -> Any:
    return node.GetNodeReference(slicer.vtkMRMLSegmentationNode.GetReferenceImageGeometryReferenceRole())


def uncropped(volumeNode: Any) -> Any:
    """The volume that Crop Volume made it from, or else itself.

    That module records only its present choices, so an input counts only if the values could be its own.
    """
    for crop in slicer.util.getNodesByClass("vtkMRMLCropVolumeParametersNode"):
        source = crop.GetInputVolumeNode()
        if crop.GetOutputVolumeNode() is volumeNode and source and hasVoxels(source):
            possible = (*source.GetImageData().GetScalarRange(), crop.GetFillValue())
            least, most = volumeNode.GetImageData().GetScalarRange()
            if min(possible) <= least and most <= max(possible):
                return source
    return volumeNode


def subjectHierarchy() -> Any:
    return slicer.vtkMRMLSubjectHierarchyNode.GetSubjectHierarchyNode(slicer.mrmlScene)


def hasVoxels(volumeNode: Any) -> bool:
    """One has none if its scene was opened without its file."""
    return volumeNode.GetImageData() is not None and volumeNode.GetImageData().GetNumberOfPoints() > 0


def fileOf(node: Any) -> Path | None:
    storageNode = node.GetStorageNode()
    return Path(storageNode.GetFullNameFromFileName()) if storageNode and storageNode.GetFileName() else None


def dicomAttribute(node: Any, name: str) -> str:
    """What the DICOM module noted on the node's item in the subject hierarchy."""
    item = subjectHierarchy().GetItemByDataNode(node)
    return subjectHierarchy().GetItemAttribute(item, f"DICOM.{name}") if item else ""
