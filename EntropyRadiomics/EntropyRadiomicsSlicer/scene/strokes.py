"""Which images each segment was drawn over.

The Segment Editor keeps its segmentation when the next patient is loaded, and that still refers to the first image.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import slicer
import vtk

from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.scene import views
from EntropyRadiomicsSlicer.scene.nodes import refer, referred, segmentations
from EntropyRadiomicsSlicer.scene.patients import ofOneExamination

_DRAWN_OVER, _CONFIRMED_ON = "EntropyRadiomicsDrawnOver", "EntropyRadiomicsConfirmedOn"
_tags: list[int] = []


def start() -> None:
    """Watch from the application's start, since one may draw before opening this module."""
    if not _tags:
        _tags.append(slicer.mrmlScene.AddObserver(slicer.mrmlScene.NodeAddedEvent, _onNodeAdded))
        for node in segmentations():
            _onNodeAdded(None, None, node)


def stop() -> None:
    while _tags:
        slicer.mrmlScene.RemoveObserver(_tags.pop())


@vtk.calldata_type(vtk.VTK_OBJECT)
def _onNodeAdded(_scene: Any, _event: Any, node: Any) -> None:
    if node.IsA("vtkMRMLSegmentationNode"):
        node.AddObserver(slicer.vtkSegmentation.SourceRepresentationModified, _onChanged)


def _onChanged(segmentationNode: Any, _event: Any) -> None:
    for editor in slicer.util.getNodesByClass("vtkMRMLSegmentEditorNode"):
        segment = editor.GetSelectedSegmentID()
        if segment and editor.GetActiveEffectName() and editor.GetSegmentationNode() is segmentationNode:
            views.hideResultsOf(segmentationNode)  # no panel of this module is there to say that they are old
            for node in views.backgrounds():
                if refer(segmentationNode, _role(_DRAWN_OVER, segment), node):
                    segmentationNode.RemoveNodeReferenceIDs(_role(_CONFIRMED_ON, segment))


def _role(kind: str, segment: str) -> str:
    """A role cannot hold every character."""
    return kind + segment.encode().hex()


def doubts(segmentationNode: Any, segments: Sequence[str], volumeNodes: Sequence[Any]) -> list[str]:
    """A sentence for each segment that was drawn over an image which may be another case's."""
    message = _("The segment “{segment}” was drawn over “{other}”, which is not being measured.")
    sentences = []
    for segment in segments:
        confirmed = referred(segmentationNode, _role(_CONFIRMED_ON, segment))
        others = [
            node
            for node in referred(segmentationNode, _role(_DRAWN_OVER, segment))
            if not any(ofOneExamination(node, each) or node is each for each in volumeNodes)
        ]
        if others and not all(node in confirmed for node in volumeNodes):
            name = segmentationNode.GetSegmentation().GetSegment(segment).GetName()
            sentences.append(message.format(segment=name, other=others[0].GetName()))
    return sentences


def accept(segmentationNode: Any, segments: Sequence[str], volumeNodes: Sequence[Any]) -> None:
    """Ask no more about these segments on these volumes, until they are drawn over yet another."""
    for segment in segments:
        if doubts(segmentationNode, [segment], volumeNodes):
            for node in volumeNodes:
                refer(segmentationNode, _role(_CONFIRMED_ON, segment), node)
