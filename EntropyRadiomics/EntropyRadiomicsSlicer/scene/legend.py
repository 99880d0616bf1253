"""A map's colour legend, in a strip at the right of each slice view that the image keeps out of."""

from __future__ import annotations

import itertools
import re
from typing import Any

import numpy as np
import slicer

_LINE = 14
"""The most characters in a line of the title."""
_STRIP = 150
"""The width, in pixels, that such a line takes with its margins."""


def addLegend(mapNode: Any, title: str) -> None:
    legend = slicer.vtkSlicerColorLogic.AddDefaultColorLegendDisplayNode(mapNode)
    if legend is None:  # a bare scene has no module for it
        return
    legend.SetTitleText(_wrapped(title))
    legend.SetLabelFormat("%.3g")
    legend.SetPosition(0.98, 0.15)  # low, as the title's lines grow upwards
    legend.SetSize(0.08, 0.65)
    for text in (legend.GetTitleTextProperty(), legend.GetLabelTextProperty()):
        text.SetFontFamilyToArial()
        text.SetFontSize(7)


def _wrapped(name: str) -> str:
    """A feature's name in short lines, broken between its words."""
    lines = [""]
    for word in re.split(r"(?<=[_-])|(?<=[a-z])(?=[A-Z][a-z]{2})", name):
        if lines[-1] and len(lines[-1] + word) > _LINE:
            lines.append("")
        lines[-1] += word
    return "\n".join(lines)


def makeRoom(volumeNode: Any) -> None:
    """Fit the image beside the legend in each view where it would reach it, unless the user has zoomed in there."""
    bounds = [0.0] * 6
    volumeNode.GetRASBounds(bounds)
    corners = np.array([(*corner, 1) for corner in itertools.product(*np.reshape(bounds, (3, 2)))])
    for view in slicer.util.getNodesByClass("vtkMRMLSliceNode"):
        inPlane = np.linalg.solve(slicer.util.arrayFromVTKMatrix(view.GetSliceToRAS()), corners.T)[:2]
        low, high, pixels = inPlane.min(axis=1), inPlane.max(axis=1), np.array(view.GetDimensions()[:2])
        strip, pixelSize = min(_STRIP, pixels[0] / 2), view.GetFieldOfView()[0] / pixels[0]
        isClear = high[0] <= view.GetXYZOrigin()[0] + (pixels[0] / 2 - strip) * pixelSize
        if isClear or 1.5 * pixelSize < max((high - low) / pixels):
            continue
        pixelSize = max(pixelSize, *((high - low) / (pixels - (strip, 0))))
        view.SetFieldOfView(*(pixels * pixelSize), view.GetFieldOfView()[2])
        view.SetXYZOrigin(*((low + high + (strip * pixelSize, 0)) / 2), view.GetXYZOrigin()[2])


def redrawLegends() -> None:
    """A legend does not notice when code, and not a view's own controls, changes the layers."""
    for legend in slicer.util.getNodesByClass("vtkMRMLColorLegendDisplayNode"):
        legend.Modified()
