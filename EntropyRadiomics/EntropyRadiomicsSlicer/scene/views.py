"""Puts nodes in the application's views. It only changes MRML, so with no main window it does no harm."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import slicer

from EntropyRadiomicsSlicer.scene import legend, pairing
from EntropyRadiomicsSlicer.scene.nodes import MAP_SOURCE, images, segmentations
from EntropyRadiomicsSlicer.scene.results import Result

STUDY_LAYOUT = 16523
_STUDY_VIEWS = """
<layout type="vertical" split="true">
  <item splitSize="620"><layout type="horizontal" split="true">
    <item splitSize="280"><view class="vtkMRMLSliceNode" singletontag="Red">
      <property name="orientation" action="default">Axial</property>
      <property name="viewlabel" action="default">R</property>
      <property name="viewcolor" action="default">#F34A33</property>
    </view></item>
    <item splitSize="720"><view class="vtkMRMLPlotViewNode" singletontag="PlotView1">
      <property name="viewlabel" action="default">P</property>
    </view></item>
  </layout></item>
  <item splitSize="380"><view class="vtkMRMLTableViewNode" singletontag="TableView1">
    <property name="viewlabel" action="default">T</property>
  </view></item>
</layout>
"""


def registerLayout() -> Any:
    """Make the layout with a large chart known, as a scene that was saved in it needs. Returns the layout node."""
    layoutNode = slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLLayoutNode")
    if layoutNode and not layoutNode.IsLayoutDescription(STUDY_LAYOUT):
        layoutNode.AddLayoutDescription(STUDY_LAYOUT, _STUDY_VIEWS)
    return layoutNode


def showResult(tableNode: Any = None, chartNode: Any = None, *, roomy: bool = False) -> None:
    """Show a table, a chart or both, beside the images. `roomy` gives a chart most of the window."""
    layoutNode = registerLayout()
    if layoutNode is None:
        return
    layoutNode.RemoveAllMaximizedViewNodes()
    arrangement = layoutNode.GetViewArrangement()
    if roomy and chartNode:
        arrangement = STUDY_LAYOUT
    elif tableNode and chartNode:
        arrangement = slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpPlotTableView
    elif arrangement != STUDY_LAYOUT:
        withView = slicer.vtkSlicerPlotsLogic.GetLayoutWithPlot
        arrangement = (withView if chartNode else slicer.vtkSlicerTablesLogic.GetLayoutWithTable)(arrangement)
    layoutNode.SetViewArrangement(arrangement)
    for view in slicer.util.getNodesByClass("vtkMRMLTableViewNode") if tableNode else ():
        view.SetTableNodeID(tableNode.GetID())
    for view in slicer.util.getNodesByClass("vtkMRMLPlotViewNode") if chartNode else ():
        view.SetPlotChartNodeID(chartNode.GetID())


def showCase(volumeNode: Any, segmentationNode: Any, segments: Sequence[str] = ()) -> None:
    """Show the volume, centred on the first of the segments, without other cases' segmentations."""
    _showOnly(segmentationNode, segments)
    _hideResults(lambda result: result.segmentationNode is not segmentationNode or volumeNode not in result.volumeNodes)
    slicer.util.setSliceViewerLayers(background=volumeNode, foreground=None, label=None, fit=hasattr(slicer, "app"))
    legend.redrawLegends()
    if segmentationNode is None:
        return
    first = next(iter(segments or segmentationNode.GetSegmentation().GetSegmentIDs()), None)
    if first and (centre := segmentationNode.GetSegmentCenterRAS(first)):
        for sliceNode in slicer.util.getNodesByClass("vtkMRMLSliceNode"):
            sliceNode.JumpSliceByCentering(*centre)


def showMeasured(volumeNodes: Sequence[Any], segmentationNode: Any, segments: Sequence[str] = ()) -> None:
    """Show what was measured, and nothing of another case. Views that already do so are not moved."""

    def isOurs(node: Any) -> bool:
        source = node.GetNodeReference(MAP_SOURCE) or node
        return source in volumeNodes or pairing.together(segmentationNode, source)

    def isRight(view: Any) -> bool:
        keys = (view.GetBackgroundVolumeID(), view.GetForegroundVolumeID(), view.GetLabelVolumeID())
        layers = [node for key in keys if key and (node := slicer.mrmlScene.GetNodeByID(key))]
        return any(node in volumeNodes for node in layers) and all(map(isOurs, layers))

    views = slicer.util.getNodesByClass("vtkMRMLSliceCompositeNode")
    if segmentationNode.GetDisplayVisibility() and all(map(isRight, views)):
        _showOnly(segmentationNode, segments)
    else:
        showCase(volumeNodes[0], segmentationNode, segments)


def _showOnly(segmentationNode: Any, segments: Sequence[str]) -> None:
    if segmentationNode:
        segmentationNode.CreateDefaultDisplayNodes()
        for segment in segments:
            segmentationNode.GetDisplayNode().SetSegmentVisibility(segment, True)
    for node in segmentations():
        node.SetDisplayVisibility(node is segmentationNode)


def backgrounds() -> list[Any]:
    """The images in the slice views."""
    keys = {view.GetBackgroundVolumeID() for view in slicer.util.getNodesByClass("vtkMRMLSliceCompositeNode")}
    return [node for node in images() if node.GetID() in keys]


class ResultKeeper:
    """Slicer shows an image as it loads it, beside whichever table and chart are in the views."""

    def __init__(self) -> None:
        self._shown: list[Any] = []

    def check(self) -> None:
        """Take out those of another case than an image that has come into view since the last check."""
        before, self._shown = self._shown, backgrounds()
        for node in self._shown:
            if node not in before:
                _hideResults(partial(_isOfAnother, node))


def hideResultsOf(segmentationNode: Any) -> None:
    _hideResults(lambda result: result.segmentationNode is segmentationNode)


def _isOfAnother(volumeNode: Any, result: Result) -> bool:
    return volumeNode not in result.volumeNodes and not pairing.together(result.segmentationNode, volumeNode)


def _hideResults(isOfAnother: Callable[[Result], bool]) -> None:
    """One lesion's numbers must not stand beside another's images. A study's may."""

    def isAnothers(node: Any) -> bool:
        result = node and Result.of(node)
        return bool(result and result.subject and isOfAnother(result))

    for view in slicer.util.getNodesByClass("vtkMRMLTableViewNode"):
        if isAnothers(view.GetTableNode()):
            view.SetTableNodeID(None)
    for view in slicer.util.getNodesByClass("vtkMRMLPlotViewNode"):
        if isAnothers(view.GetPlotChartNode()):
            view.SetPlotChartNodeID(None)


def showMap(mapNode: Any, volumeNode: Any, segmentationNode: Any) -> None:
    """Lay the map over its volume. Segments become outlines, as their fill would falsify the map's colours."""
    showMeasured([volumeNode], segmentationNode)
    slicer.util.setSliceViewerLayers(background=volumeNode, foreground=mapNode, foregroundOpacity=1.0)
    legend.makeRoom()
    legend.redrawLegends()
    if segmentationNode.GetDisplayNode():
        segmentationNode.GetDisplayNode().SetVisibility2DFill(False)
