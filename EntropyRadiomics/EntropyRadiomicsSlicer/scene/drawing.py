"""Table and chart nodes from the descriptions that `EntropyRadiomicsLib/report/render/scene.py` defines."""

from __future__ import annotations

import json
from typing import Any

import numpy as np
import slicer
import vtk
from vtk.util.numpy_support import numpy_to_vtk

from EntropyRadiomicsSlicer.wording import forPanel

ROWS_ATTRIBUTE = "EntropyRadiomics.Rows"
UNKEYED_ATTRIBUTE = "EntropyRadiomics.Unkeyed"


def addTable(description: dict[str, Any], name: str) -> Any:
    table = vtk.vtkTable()
    for column in description["columns"]:
        if column["numeric"]:
            array = numpy_to_vtk(np.array(column["cells"], dtype=float), deep=True)
        else:
            array = vtk.vtkStringArray()
            for cell in column["cells"]:
                array.InsertNextValue(forPanel(cell) if "--" in cell else cell)
        array.SetName(column["name"])
        table.AddColumn(array)
    node = _newNode("vtkMRMLTableNode", name)
    node.SetAndObserveTable(table)
    node.SetUseColumnTitleAsColumnHeader(True)
    node.SetLocked(True)
    return slicer.mrmlScene.AddNode(node)


def copyMatchingRows(source: Any, target: Any, words: list[str], columns: tuple[str, ...]) -> None:
    """Fill a table node with the rows of another that have all the words somewhere in these columns."""
    table, found = source.GetTable(), vtk.vtkTable()
    searched = list(filter(None, map(table.GetColumnByName, columns)))
    found.DeepCopy(table)
    found.SetNumberOfRows(0)
    for row in range(table.GetNumberOfRows()):
        text = " ".join(column.GetValue(row) for column in searched).casefold()
        if all(word.casefold() in text for word in words):
            found.InsertNextRow(table.GetRow(row))
    target.SetAndObserveTable(found)


def addChart(description: dict[str, Any], name: str) -> tuple[Any, list[Any]]:
    """The chart node, and the table and series nodes that it is made of."""
    table = addTable({"columns": _pointColumns(description["series"])}, f"{name} points")
    chart = _newNode("vtkMRMLPlotChartNode", name)
    chart.SetAttribute(ROWS_ATTRIBUTE, json.dumps(description["rows"]))
    chart.SetTitle(description["title"])
    chart.SetXAxisTitle(description["x_title"])
    chart.SetYAxisTitle(description["y_title"])
    chart.SetTitleFontSize(15)
    chart.SetAxisTitleFontSize(13)
    chart.SetLegendFontSize(12)
    chart.SetXAxisRangeAuto(False)
    chart.SetXAxisRange(*description["x_range"])
    chart.SetYAxisRangeAuto(False)
    chart.SetYAxisRange(*description["y_range"])
    chart = slicer.mrmlScene.AddNode(chart)
    parts = [_addSeries(series, table, number) for number, series in enumerate(description["series"])]
    for series in parts:
        chart.AddAndObservePlotSeriesNodeID(series.GetID())
    return chart, [table, *parts]


def _pointColumns(allSeries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A table's columns have one length, so a shorter series repeats its last point."""
    length = max(len(series["x"]) for series in allSeries)
    return [
        {"name": f"{axis}{number}", "numeric": True, "cells": np.pad(points, (0, length - len(points)), "edge")}
        for number, series in enumerate(allSeries)
        for axis, points in (("x", series["x"]), ("y", series["y"]))
    ]


def _addSeries(description: dict[str, Any], table: Any, number: int) -> Any:
    series = slicer.vtkMRMLPlotSeriesNode()
    series.SetName(description["name"])  # the legend shows it, so it is not made unique
    if not description["keyed"]:
        series.SetAttribute(UNKEYED_ATTRIBUTE, "true")
    series.SetPlotType(series.PlotTypeScatter)
    series.SetColor(*description["colour"])
    series.SetLineStyle(series.GetLineStyleFromString(description["line"]))
    series.SetLineWidth(description["width"])
    series.SetMarkerStyle(series.GetMarkerStyleFromString(description["marker"]))
    series.SetMarkerSize(9)
    series.SetXColumnName(f"x{number}")
    series.SetYColumnName(f"y{number}")
    series = slicer.mrmlScene.AddNode(series)
    series.SetAndObserveTableNodeID(table.GetID())
    return series


def _newNode(className: str, name: str) -> Any:
    node = getattr(slicer, className)()
    node.SetName(slicer.mrmlScene.GenerateUniqueName(name))
    return node
