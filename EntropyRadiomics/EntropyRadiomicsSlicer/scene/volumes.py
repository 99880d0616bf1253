"""Volumes, segmentations and maps from the worker's arrays. The nodes refer to no file."""

from __future__ import annotations

import uuid
from dataclasses import dataclass
from typing import Any

import numpy as np
import slicer

from EntropyRadiomicsSlicer.scene import legend
from EntropyRadiomicsSlicer.scene.export import MODALITY_ATTRIBUTE
from EntropyRadiomicsSlicer.scene.grids import Grid
from EntropyRadiomicsSlicer.scene.nodes import MAP_SOURCE
from EntropyRadiomicsSlicer.scene.patients import CASE_ATTRIBUTE, PATIENT_ATTRIBUTE
from EntropyRadiomicsSlicer.scene.segments import LABELMAP, Mask, ijkToRas, imageData

MAP_COLOURS = ((0.27, 0.0, 0.33), (0.23, 0.32, 0.55), (0.13, 0.57, 0.55), (0.37, 0.79, 0.38), (0.99, 0.91, 0.14))
"""Five steps of viridis."""


@dataclass(frozen=True)
class LoadedCase:
    """Volume and segmentation nodes by sequence name, which is "" for a lone image."""

    patient: str
    volumes: dict[str, Any]
    segmentations: dict[str, Any]
    warnings: list[str]


def addCase(case: dict[str, Any]) -> LoadedCase:
    loaded = LoadedCase(case["patient"], {}, {}, case["warnings"])
    for sequence in case["sequences"]:
        name = f"{case['patient']} {sequence['name']}".strip()
        loaded.volumes[sequence["name"]] = node = _addVolume(name, sequence["volume"])
        if sequence["regions"]:
            loaded.segmentations[sequence["name"]] = _addSegmentation(f"{name} mask", sequence["regions"], node)
    token = uuid.uuid4().hex
    for node in (*loaded.volumes.values(), *loaded.segmentations.values()):
        node.SetAttribute(PATIENT_ATTRIBUTE, loaded.patient)
        node.SetAttribute(CASE_ATTRIBUTE, token)
    return loaded


def _addVolume(name: str, volume: dict[str, Any]) -> Any:
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLScalarVolumeNode", slicer.mrmlScene.GenerateUniqueName(name))
    Grid(np.array(volume["spacing"][::-1]), np.array(volume["origin"]), np.array(volume["axes"][::-1]).T).giveTo(node)
    array = np.load(volume["file"])
    slicer.util.updateVolumeFromArray(node, array.astype(float) if array.dtype.itemsize == 8 else array)
    node.CreateDefaultDisplayNodes()
    if volume["modality"]:
        node.SetAttribute(MODALITY_ATTRIBUTE, volume["modality"])
    return node


def _addSegmentation(name: str, regions: list[dict[str, Any]], volumeNode: Any) -> Any:
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode", slicer.mrmlScene.GenerateUniqueName(name))
    node.CreateDefaultDisplayNodes()
    node.SetReferenceImageGeometryParameterFromVolumeNode(volumeNode)
    for region in regions:
        labelmap = imageData(Mask(np.load(region["file"]), np.array(region["start"])), slicer.vtkOrientedImageData())
        labelmap.SetImageToWorldMatrix(ijkToRas(volumeNode))
        segment = slicer.vtkSegment()
        segment.SetName(region["name"])
        segment.SetColor(*region["colour"])
        segment.AddRepresentation(LABELMAP, labelmap)
        node.GetSegmentation().AddSegment(segment)
    return node


def addMap(title: str, sourceNode: Any, volume: dict[str, Any]) -> Any:
    """A map in colour, clear outside the lesion, with a legend. Its description holds any warnings."""
    node = _addVolume(f"{sourceNode.GetName()} {title}", volume)
    if Grid.of(sourceNode).isRightHanded:
        node.SetIJKCoordinateSystemToRightHanded()  # so that both arrays have the same indices
    node.SetNodeReferenceID(MAP_SOURCE, sourceNode.GetID())
    node.SetDescription(" ".join(volume["warnings"]))
    node.SetAndObserveTransformNodeID(sourceNode.GetTransformNodeID())
    values = slicer.util.arrayFromVolume(node)
    values = values[np.isfinite(values)]
    low, high = np.percentile(values, [1, 99]).tolist() if values.size else (0.0, 1.0)
    high = high if high > low else low + 1
    display = node.GetDisplayNode()
    display.SetAndObserveColorNodeID(_mapColourNode().GetID())
    display.SetAutoWindowLevel(False)
    display.SetWindowLevelMinMax(low, high)
    display.SetInterpolate(False)
    display.SetAutoThreshold(False)
    margin = 1 + 1e-4 * float(np.abs(values).max(initial=0))  # a saved scene rounds the thresholds
    display.SetThreshold(float(values.min(initial=low)) - margin, float(values.max(initial=high)) + margin)
    display.SetApplyThreshold(True)  # NaN passes no threshold
    legend.addLegend(node, title)
    return node


def _mapColourNode() -> Any:
    name = "EntropyRadiomics map colours"
    node = slicer.mrmlScene.GetFirstNode(name, "vtkMRMLProceduralColorNode")
    if node is None:
        node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLProceduralColorNode", name)
        node.SetType(slicer.vtkMRMLColorNode.User)
        for position, colour in zip(np.linspace(0, 255, len(MAP_COLOURS)), MAP_COLOURS, strict=True):
            node.GetColorTransferFunction().AddRGBPoint(position, *colour)
    return node
