"""A segment's voxels on a volume's grid. The user's nodes are only read."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import slicer
import vtk
from numpy.typing import NDArray
from vtk.util.numpy_support import numpy_to_vtk, vtk_to_numpy

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _

LABELMAP = "Binary labelmap"
SURFACE = "Closed surface"


@dataclass(frozen=True)
class Mask:
    """The bounding box of some voxels, whose first voxel has the index `start`. Both are in (k, j, i) order."""

    voxels: NDArray[np.bool_]
    start: NDArray[np.int_]

    @property
    def stop(self) -> NDArray[np.int_]:
        return self.start + self.voxels.shape


def maskOnGrid(segmentationNode: Any, segmentId: str, volumeNode: Any) -> Mask:
    """The segment where the user sees it. Slicer's own export would silently cut off a part outside the volume."""
    segmentation = segmentationNode.GetSegmentation()
    segment = segmentation.GetSegment(segmentId)
    names = {"segment": segment.GetName(), "volume": volumeNode.GetName()}
    toSegment = vtk.vtkGeneralTransform()
    slicer.vtkMRMLTransformNode.GetTransformBetweenNodes(
        volumeNode.GetParentTransformNode(), segmentationNode.GetParentTransformNode(), toSegment
    )
    if segmentation.GetSourceRepresentationName() != LABELMAP:
        segment = _rasterised(segmentation, segmentId, toSegment.GetInverse(), volumeNode)
        toSegment = vtk.vtkGeneralTransform()

    labelmap = segment.GetRepresentation(LABELMAP)
    drawn = None if labelmap is None or labelmap.IsEmpty() else _cropped(labelmap, segment.GetLabelValue())
    if drawn is None:
        raise UserError(_("Segment “{segment}” is empty. Draw it in the Segment Editor.").format(**names))

    indexToIndex = _indexTransform(volumeNode, toSegment, labelmap)
    start, stop = _boxAround(drawn, indexToIndex.GetInverse())
    shape = np.array(volumeNode.GetImageData().GetDimensions()[::-1])
    wholly = _("Segment “{segment}” lies outside “{volume}”. Choose the volume that it was drawn on.")
    partly = _("Segment “{segment}” lies partly outside “{volume}”. Use a volume that covers it, or trim the segment.")
    if (stop <= 0).any() or (start >= shape).any():
        raise UserError(wholly.format(**names))
    if np.prod(stop - start, dtype=float) > 8 * shape.prod() + 1e7:  # far larger than the volume: spare the memory
        raise UserError(partly.format(**names))
    mask = _resampled(drawn, indexToIndex, start, stop)
    if mask is None:
        raise UserError(_("Segment “{segment}” is too small to cover a voxel of “{volume}”.").format(**names))
    if (mask.start < 0).any() or (mask.stop > shape).any():
        inside = mask.voxels[tuple(map(slice, np.maximum(-mask.start, 0), np.maximum(shape - mask.start, 0)))]
        raise UserError((partly if inside.any() else wholly).format(**names))
    return mask


def _rasterised(segmentation: Any, segmentId: str, toVolume: Any, volumeNode: Any) -> Any:
    """A copy of a surface or of contours, filled on the volume's own grid."""
    copy = slicer.vtkSegmentation()
    copy.SetSourceRepresentationName(segmentation.GetSourceRepresentationName())
    copy.CopyConversionParameters(segmentation)
    if not (copy.CopySegmentFromSegmentation(segmentation, segmentId) and copy.CreateRepresentation(SURFACE)):
        message = _("Segment “{segment}” cannot be turned into voxels. Planar contours need the SlicerRT extension.")
        raise UserError(message.format(segment=segmentation.GetSegment(segmentId).GetName()))
    segment = slicer.vtkSegment()
    surface = copy.GetSegment(segmentId).GetRepresentation(SURFACE)
    if surface is None or surface.GetNumberOfPoints() == 0:
        return segment

    moved = vtk.vtkTransformPolyDataFilter()
    moved.SetInputData(surface)
    moved.SetTransform(toVolume)
    moved.Update()
    segment.AddRepresentation(SURFACE, moved.GetOutput())
    geometry = slicer.vtkSegmentationConverter.SerializeImageGeometry(ijkToRas(volumeNode), volumeNode.GetImageData())
    filled = slicer.vtkSegmentation()
    filled.SetSourceRepresentationName(SURFACE)
    filled.SetConversionParameter(slicer.vtkSegmentationConverter.GetReferenceImageGeometryParameterName(), geometry)
    filled.AddSegment(segment, segmentId)
    filled.CreateRepresentation(LABELMAP)
    return segment


def ijkToRas(volumeNode: Any) -> Any:
    matrix = vtk.vtkMatrix4x4()
    volumeNode.GetIJKToRASMatrix(matrix)
    return matrix


def _indexTransform(volumeNode: Any, toSegment: Any, labelmap: Any) -> Any:
    """From an index of the volume to an index of the labelmap."""
    toIndex = vtk.vtkMatrix4x4()
    labelmap.GetWorldToImageMatrix(toIndex)
    transform = vtk.vtkGeneralTransform()
    transform.PostMultiply()
    transform.Concatenate(ijkToRas(volumeNode))
    transform.Concatenate(toSegment)
    transform.Concatenate(toIndex)
    linear = vtk.vtkTransform()  # resampling is many times faster with one of these
    return linear if slicer.vtkMRMLTransformNode.IsGeneralTransformLinear(transform, linear) else transform


def _cropped(image: Any, label: int) -> Mask | None:
    voxels = vtk_to_numpy(image.GetPointData().GetScalars()).reshape(image.GetDimensions()[::-1]) == label
    slices = np.flatnonzero(voxels.any(axis=(1, 2)))
    if not slices.size:
        return None
    shadow = voxels[slices[0] : slices[-1] + 1].any(axis=0)
    filled = (slices, np.flatnonzero(shadow.any(axis=1)), np.flatnonzero(shadow.any(axis=0)))
    box = tuple(slice(indices[0], indices[-1] + 1) for indices in filled)
    return Mask(voxels[box].copy(), np.array(image.GetExtent()[-2::-2]) + [side.start for side in box])


def _boxAround(mask: Mask, transform: Any) -> tuple[NDArray[np.int_], NDArray[np.int_]]:
    """The indices that enclose the transformed mask. A warp may bulge between the sampled points: hence the margin."""
    sides = [np.linspace(start - 0.5, stop - 0.5, 13) for start, stop in zip(mask.start, mask.stop, strict=True)]
    samples, moved = vtk.vtkPoints(), vtk.vtkPoints()
    samples.SetData(numpy_to_vtk(np.stack(np.meshgrid(*sides[::-1]), axis=-1).reshape(-1, 3), deep=True))
    transform.TransformPoints(samples, moved)
    points = vtk_to_numpy(moved.GetData())[:, ::-1]
    margin = 1 + np.ptp(points, axis=0) * (0 if transform.IsA("vtkLinearTransform") else 0.1)
    return np.floor(points.min(axis=0) - margin).astype(int), np.ceil(points.max(axis=0) + margin).astype(int) + 1


def _resampled(mask: Mask, transform: Any, start: NDArray[np.int_], stop: NDArray[np.int_]) -> Mask | None:
    reslice = vtk.vtkImageReslice()
    reslice.SetInputData(imageData(mask, vtk.vtkImageData()))
    reslice.SetResliceTransform(transform)
    reslice.SetInterpolationModeToNearestNeighbor()
    reslice.SetOutputOrigin(0, 0, 0)
    reslice.SetOutputSpacing(1, 1, 1)
    reslice.SetOutputExtent(_extent(start, stop))
    reslice.Update()
    return _cropped(reslice.GetOutput(), 1)


def imageData(mask: Mask, image: Any) -> Any:
    """Fill a VTK image with the mask."""
    image.SetExtent(_extent(mask.start, mask.stop))
    image.GetPointData().SetScalars(numpy_to_vtk(mask.voxels.astype(np.uint8).ravel(), deep=True))
    return image


def _extent(start: NDArray[np.int_], stop: NDArray[np.int_]) -> list[int]:
    return [int(index) for axis in (2, 1, 0) for index in (start[axis], stop[axis] - 1)]
