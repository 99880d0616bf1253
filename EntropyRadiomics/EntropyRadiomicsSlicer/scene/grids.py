"""Where a volume's voxels are, in the terms of image files."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import slicer
import vtk
from numpy.typing import NDArray

RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0])
NEGLIGIBLE_DISTORTION = 0.25
"""In voxels. The library's readers, too, take slices for even within this."""


@dataclass(frozen=True, eq=False)
class Grid:
    """In LPS and in (i, j, k) order. The columns of `directions` are the axes."""

    spacing: NDArray[np.float64]
    origin: NDArray[np.float64]
    directions: NDArray[np.float64]

    @classmethod
    def of(cls, volumeNode: Any) -> Grid:
        matrix = vtk.vtkMatrix4x4()
        volumeNode.GetIJKToRASDirectionMatrix(matrix)
        directions = RAS_TO_LPS @ slicer.util.arrayFromVTKMatrix(matrix)[:3, :3]
        return cls(np.array(volumeNode.GetSpacing()), RAS_TO_LPS @ volumeNode.GetOrigin(), directions)

    def giveTo(self, volumeNode: Any) -> None:
        volumeNode.SetIJKToRASDirections((RAS_TO_LPS @ self.directions).tolist())
        volumeNode.SetSpacing(*self.spacing)
        volumeNode.SetOrigin(*RAS_TO_LPS @ self.origin)

    @property
    def isRightHanded(self) -> bool:
        return bool(np.linalg.det(self.directions) > 0)

    def startingAt(self, index: Any) -> Grid:
        return replace(self, origin=self.origin + self.directions @ (self.spacing * index))

    def matches(self, other: Grid) -> bool:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return all(np.allclose(ours, theirs, rtol=1e-9, atol=1e-9) for ours, theirs in pairs)


def distortion(volumeNode: Any) -> float:
    """How far, in voxels, the node's transform moves a corner of a slice against that of the first slice."""
    columns, rows, slices = volumeNode.GetImageData().GetDimensions()
    grid, toWorld = Grid.of(volumeNode), vtk.vtkGeneralTransform()
    volumeNode.GetParentTransformNode().GetTransformToWorld(toWorld)
    axes = RAS_TO_LPS @ grid.directions * grid.spacing
    indices = np.stack(np.meshgrid((0, columns - 1), (0, rows - 1), range(slices)), axis=-1).reshape(-1, 3)
    corners = indices @ axes.T + volumeNode.GetOrigin()
    shifts = np.array([toWorld.TransformPoint(corner) for corner in corners]) - corners
    return float(np.abs(np.linalg.solve(axes, (shifts - shifts[0]).T)).max())


def asInFile(volumeNode: Any) -> tuple[NDArray[Any], Grid]:
    """The node's voxels, laid out as in the file that it came from, if it is still on that file's grid.

    On loading, Slicer reverses the slices of a left-handed volume and may change the last bits of the spacing.
    Wavelets and resampling depend on both, so without this a file would give other values here than elsewhere.
    """
    array, grid = slicer.util.arrayFromVolume(volumeNode), Grid.of(volumeNode)
    stored = _storedGrid(volumeNode)
    if stored is None:
        return array, grid
    if stored.matches(grid):
        return array, stored
    reverse = replace(grid.startingAt((0, 0, len(array) - 1)), directions=grid.directions * (1, 1, -1))
    return (array[::-1], stored) if stored.matches(reverse) else (array, grid)


def _storedGrid(volumeNode: Any) -> Grid | None:
    import SimpleITK as sitk

    storageNode = volumeNode.GetStorageNode()
    if storageNode is None or not storageNode.GetFileName():
        return None
    header = sitk.ImageFileReader()
    header.SetFileName(storageNode.GetFullNameFromFileName())
    try:
        header.ReadImageInformation()
    except RuntimeError:  # the file is gone, or only Slicer reads it
        return None
    if header.GetSize() != volumeNode.GetImageData().GetDimensions():
        return None
    return Grid(np.array(header.GetSpacing()), np.array(header.GetOrigin()), np.reshape(header.GetDirection(), (3, 3)))
