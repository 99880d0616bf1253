"""A map's colour legend, in a strip at the right of each slice view that the image keeps out of."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import slicer
from numpy.typing import NDArray

from EntropyRadiomicsSlicer.scene.nodes import MAP_SOURCE

_LINE = 14
"""The most characters in a line of the title."""
_STRIP = 0.26
"""The share of a view's width that such a line takes with its margins. Slicer scales the font with that width."""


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


def makeRoom() -> None:
    """Fit the image beside the legend in each view where it would reach it, unless the user has zoomed in there."""
    for view, corners in _viewsOfMaps():
        isZoomedIn = any(np.ptp(corners, axis=0) > 1.5 * np.array(view.GetFieldOfView()[:2]))
        if not (isZoomedIn or _isClear(view, corners)):
            _fit(view, corners)


class RoomKeeper:
    """Slicer keeps a view's height in millimetres as its shape changes, which can push the image under the legend."""

    def __init__(self) -> None:
        self._clearAt: dict[str, Any] = {}

    def check(self) -> None:
        """Fit the image again in each view where it was clear at the last check, and at another size."""
        before, self._clearAt = self._clearAt, {}
        for view, corners in _viewsOfMaps():
            size = view.GetDimensions()
            if before.get(view.GetID(), size) != size and not _isClear(view, corners):
                _fit(view, corners)
            if _isClear(view, corners):
                self._clearAt[view.GetID()] = size


def _viewsOfMaps() -> Iterator[tuple[Any, NDArray[Any]]]:
    """Each slice node that shows a map, with the corners of the map's image in its plane, in millimetres."""
    for layers in slicer.util.getNodesByClass("vtkMRMLSliceCompositeNode"):
        mapNode = slicer.mrmlScene.GetNodeByID(layers.GetForegroundVolumeID() or "")
        view = slicer.mrmlScene.GetSingletonNode(layers.GetLayoutName(), "vtkMRMLSliceNode")
        if view and mapNode and (volumeNode := mapNode.GetNodeReference(MAP_SOURCE)):
            bounds = [0.0] * 6
            volumeNode.GetRASBounds(bounds)
            corners = np.array([(*corner, 1) for corner in itertools.product(*np.reshape(bounds, (3, 2)))])
            yield view, np.linalg.solve(slicer.util.arrayFromVTKMatrix(view.GetSliceToRAS()), corners.T)[:2].T


def _isClear(view: Any, corners: NDArray[Any]) -> bool:
    return bool(corners[:, 0].max() <= view.GetXYZOrigin()[0] + (0.501 - _STRIP) * view.GetFieldOfView()[0])


def _fit(view: Any, corners: NDArray[Any]) -> None:
    field = np.array(view.GetFieldOfView()[:2])
    field *= max(1, *(np.ptp(corners, axis=0) / (field * (1 - _STRIP, 1))))
    centre = (corners.min(axis=0) + corners.max(axis=0) + (_STRIP * field[0], 0)) / 2
    view.SetFieldOfView(*field, view.GetFieldOfView()[2])
    view.SetXYZOrigin(*centre, view.GetXYZOrigin()[2])


def redrawLegends() -> None:
    """A legend does not notice when code, and not a view's own controls, changes the layers."""
    for legend in slicer.util.getNodesByClass("vtkMRMLColorLegendDisplayNode"):
        legend.Modified()
