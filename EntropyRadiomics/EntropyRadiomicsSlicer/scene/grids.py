"""Where a volume's voxels are, in the terms of image files."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import slicer
import vtk
from numpy.typing import NDArray

from EntropyRadiomicsSlicer.scene.nodes import fileOf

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

    @property
    def matrix(self) -> NDArray[np.float64]:
        return np.vstack([np.column_stack([self.directions * self.spacing, self.origin]), (0, 0, 0, 1)])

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
    stored = (file := fileOf(volumeNode)) and headerOf(file)
    return stored[0] if stored and stored[1] == volumeNode.GetImageData().GetDimensions() else None


def headerOf(file: Path) -> tuple[Grid, tuple[int, ...]] | None:
    """The grid and the size that a volume's file states. None if it is gone, is not 3D, or only Slicer reads it."""
    import SimpleITK as sitk

    header = sitk.ImageFileReader()
    header.SetFileName(str(file))
    try:
        header.ReadImageInformation()
    except RuntimeError:
        return None
    if header.GetDimension() != 3:
        return None
    grid = Grid(np.array(header.GetSpacing()), np.array(header.GetOrigin()), np.reshape(header.GetDirection(), (3, 3)))
    return grid, header.GetSize()


def shareVoxels(first: NDArray[np.float64], second: NDArray[np.float64]) -> bool:
    """Whether two matrices from index to position give the same voxels, in any order and over any extent."""
    steps = np.linalg.solve(second, first)
    isWhole = np.allclose(steps, steps.round(), rtol=0, atol=0.01)
    return bool(isWhole and np.abs(steps.round()[:3, :3]).sum() == 3)
