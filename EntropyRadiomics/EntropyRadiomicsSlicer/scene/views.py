"""Puts nodes in the application's views. It only changes MRML, so with no main window it does no harm."""

from __future__ import annotations

from typing import Any

import numpy as np
import slicer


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
    """Show the volume, centred on the first segment."""
    slicer.util.setSliceViewerLayers(background=volumeNode, foreground=None, fit=hasattr(slicer, "app"))
    if segmentationNode:
        _jumpTo(segmentationNode.GetSegmentCenterRAS(segmentationNode.GetSegmentation().GetNthSegmentID(0)))


def showMap(mapNode: Any, volumeNode: Any, segmentationNode: Any) -> None:
    """Lay the map over its volume. Segments become outlines, as their fill would falsify the map's colours."""
    slicer.util.setSliceViewerLayers(background=volumeNode, foreground=mapNode, foregroundOpacity=1.0)
    if segmentationNode.GetDisplayNode():
        segmentationNode.GetDisplayNode().SetVisibility2DFill(False)


def _jumpTo(point: Any) -> None:
    for sliceNode in slicer.util.getNodesByClass("vtkMRMLSliceNode"):
        sliceNode.JumpSliceByCentering(*np.array(point))
