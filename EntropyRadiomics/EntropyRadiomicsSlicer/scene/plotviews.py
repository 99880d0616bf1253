"""What a chart node cannot say: names on an axis, and a legend beside the data instead of over it.

These are set on the application's plot views while they show one of our charts, and undone for any other chart.
"""

from __future__ import annotations

import json
from typing import Any

import slicer
import vtk

from EntropyRadiomicsSlicer.scene.drawing import ROWS_ATTRIBUTE, UNKEYED_ATTRIBUTE

_running: list[_PlotViews] = []


def start() -> None:
    if not _running:
        _running.append(_PlotViews())


def stop() -> None:
    while _running:
        _running.pop().stop()


class _PlotViews:
    def __init__(self) -> None:
        import qt

        self._observed: list[tuple[Any, int]] = []
        self._dressed: set[str] = set()
        self._timer = qt.QTimer()
        self._timer.setSingleShot(True)
        self._timer.connect("timeout()", self._dressAll)
        self._observe([])
        self._soon()

    def stop(self) -> None:
        self._timer.stop()
        self._forget()

    def _soon(self, *_event: Any) -> None:
        """The view must first have taken in the change itself."""
        self._timer.start(0)

    def _forget(self) -> None:
        for source, tag in self._observed:
            source.RemoveObserver(tag)

    def _observe(self, nodes: list[Any]) -> None:
        self._forget()
        scene, modified = slicer.mrmlScene, vtk.vtkCommand.ModifiedEvent
        sources = [(scene, scene.NodeAddedEvent), (scene, scene.EndImportEvent), *((node, modified) for node in nodes)]
        self._observed = [(source, source.AddObserver(event, self._soon)) for source, event in sources]

    def _dressAll(self) -> None:
        manager = slicer.app.layoutManager()
        if manager is None:
            return
        self._observe(slicer.util.getNodesByClass("vtkMRMLPlotViewNode"))
        for widget in map(manager.plotWidget, range(manager.plotViewCount)):
            if (viewNode := widget.mrmlPlotViewNode()) is None:
                continue
            chartNode, chart = viewNode.GetPlotChartNode(), widget.plotView().chart()
            if chartNode and chartNode.GetNodeReference("EntropyRadiomicsRecord"):
                self._dressed.add(viewNode.GetID())
                _dress(chart, chartNode)
            elif viewNode.GetID() in self._dressed:
                self._dressed.remove(viewNode.GetID())
                _nameRows(chart, [])
                _placeLegend(chart, beside=False, isEmpty=False)


def _dress(chart: Any, chartNode: Any) -> None:
    _nameRows(chart, json.loads(chartNode.GetAttribute(ROWS_ATTRIBUTE) or "[]"))
    series = map(chartNode.GetNthPlotSeriesNode, range(chartNode.GetNumberOfPlotSeriesNodes()))
    unkeyed = {node.GetName() for node in series if node and node.GetAttribute(UNKEYED_ATTRIBUTE)}
    plots = [chart.GetPlot(number) for number in range(chart.GetNumberOfPlots())]
    for plot in plots:
        plot.SetLegendVisibility(plot.GetLabel() not in unkeyed)
    _placeLegend(chart, beside=True, isEmpty=not any(plot.GetLegendVisibility() for plot in plots))


def _nameRows(chart: Any, names: list[str]) -> None:
    """The rows lie at 0, -1, -2 and so on."""
    axis = chart.GetAxis(vtk.vtkAxis.LEFT)
    if not names:
        axis.SetCustomTickPositions(None)
        axis.RecalculateTickSpacing()
        return
    positions, labels = vtk.vtkDoubleArray(), vtk.vtkStringArray()
    for number, name in enumerate(names):
        positions.InsertNextValue(-number)
        labels.InsertNextValue(name)
    axis.SetCustomTickPositions(positions, labels)


def _placeLegend(chart: Any, *, beside: bool, isEmpty: bool) -> None:
    legend = chart.GetLegend()
    legend.SetInline(not beside)
    legend.SetVerticalAlignment(legend.CENTER if beside else legend.TOP)
    legend.GetPen().SetOpacity(0 if isEmpty else 255)
    legend.GetBrush().SetOpacity(0 if isEmpty else 200)
    legend.Modified()
    chart.RecalculateBounds()
    chart.Modified()
    chart.GetScene().SetDirty(True)
