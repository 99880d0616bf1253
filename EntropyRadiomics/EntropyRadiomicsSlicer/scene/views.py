"""Puts nodes in the application's views. It only changes MRML, so with no main window it does no harm."""

from __future__ import annotations

from typing import Any

import slicer

from EntropyRadiomicsSlicer.scene.export import sequencesOf


def showResult(tableNode: Any = None, chartNode: Any = None) -> None:
    """Show a table, a chart or both, beside the images."""
    layoutNode = slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLLayoutNode")
    if layoutNode is None:
        return
    arrangement = layoutNode.GetViewArrangement()
    if tableNode:
        arrangement = slicer.vtkSlicerTablesLogic.GetLayoutWithTable(arrangement)
    if chartNode:
        arrangement = slicer.vtkSlicerPlotsLogic.GetLayoutWithPlot(arrangement)
    if tableNode and chartNode:
        arrangement = slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpPlotTableView
    layoutNode.SetViewArrangement(arrangement)
    for view in slicer.util.getNodesByClass("vtkMRMLTableViewNode") if tableNode else ():
        view.SetTableNodeID(tableNode.GetID())
    for view in slicer.util.getNodesByClass("vtkMRMLPlotViewNode") if chartNode else ():
        view.SetPlotChartNodeID(chartNode.GetID())


def showCase(volumeNode: Any, segmentationNode: Any) -> None:
    """Show the volume, centred on the first segment, without other cases' segmentations."""
    for node in slicer.util.getNodesByClass("vtkMRMLSegmentationNode"):
        node.SetDisplayVisibility(node is segmentationNode)
    slicer.util.setSliceViewerLayers(background=volumeNode, foreground=None, fit=hasattr(slicer, "app"))
    _redrawLegends()
    if segmentationNode and (
        centre := segmentationNode.GetSegmentCenterRAS(segmentationNode.GetSegmentation().GetNthSegmentID(0))
    ):
        for sliceNode in slicer.util.getNodesByClass("vtkMRMLSliceNode"):
            sliceNode.JumpSliceByCentering(*centre)


def showIfHidden(volumes: Any, segmentationNode: Any) -> None:
    """Make sure that results do not stand beside another case's images."""
    nodes = list(sequencesOf(volumes).values())
    layers = slicer.util.getNodesByClass("vtkMRMLSliceCompositeNode")
    shown = {key for view in layers for key in (view.GetBackgroundVolumeID(), view.GetForegroundVolumeID())}
    if not shown & {node.GetID() for node in nodes}:
        showCase(nodes[0], segmentationNode)


def showMap(mapNode: Any, volumeNode: Any, segmentationNode: Any) -> None:
    """Lay the map over its volume. Segments become outlines, as their fill would falsify the map's colours."""
    slicer.util.setSliceViewerLayers(background=volumeNode, foreground=mapNode, foregroundOpacity=1.0)
    _redrawLegends()
    if segmentationNode.GetDisplayNode():
        segmentationNode.GetDisplayNode().SetVisibility2DFill(False)


def _redrawLegends() -> None:
    """A legend does not notice when code, and not a view's own controls, changes the layers."""
    for legend in slicer.util.getNodesByClass("vtkMRMLColorLegendDisplayNode"):
        legend.Modified()
