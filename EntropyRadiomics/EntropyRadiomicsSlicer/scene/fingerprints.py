"""What was measured, in a form that tells later whether the scene still holds the same.

Events would not do: saving a scene rewrites its labelmaps, and a stroke on one segment can erase part of another.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
import slicer

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.scene.grids import Grid
from EntropyRadiomicsSlicer.scene.segments import Mask, maskOnGrid

_checksums: dict[tuple[Any, ...], int | None] = {}
"""By the times of change of all that they depend on. VTK never gives two changes the same time."""


def take(volumeNode: Any, segmentationNode: Any, segmentIds: Iterable[str], masks: dict[str, Mask]) -> dict[str, Any]:
    """`masks` has the usable segments on the volume's grid, by ID."""
    segments = {key: _maskChecksum(masks[key], volumeNode) if key in masks else None for key in segmentIds}
    for key, checksum in segments.items():
        _checksums[_segmentTimes(segmentationNode, key, volumeNode)] = checksum
    voxels = _checksums[_voxelTimes(volumeNode)] = _checksum(slicer.util.arrayFromVolume(volumeNode), volumeNode)
    return {"spacing": volumeNode.GetSpacing(), "voxels": voxels, "segments": segments}


def volumeHasChanged(fingerprint: dict[str, Any], volumeNode: Any) -> bool:
    isResized = not np.allclose(fingerprint["spacing"], volumeNode.GetSpacing())
    return isResized or fingerprint["voxels"] != _voxelChecksum(volumeNode)


def segmentsHaveChanged(fingerprint: dict[str, Any], segmentationNode: Any, volumeNode: Any) -> bool:
    """Whether one was deleted, or covers other voxels of the volume, by editing or by a transform."""
    then = fingerprint["segments"]
    return any(then[key] != _segmentChecksum(segmentationNode, key, volumeNode) for key in then)


def _voxelChecksum(volumeNode: Any) -> int | None:
    times = _voxelTimes(volumeNode)
    if times not in _checksums:
        _checksums[times] = _checksum(slicer.util.arrayFromVolume(volumeNode), volumeNode)
    return _checksums[times]


def _segmentChecksum(segmentationNode: Any, segmentId: str, volumeNode: Any) -> int | None:
    if segmentationNode.GetSegmentation().GetSegment(segmentId) is None:
        return None
    times = _segmentTimes(segmentationNode, segmentId, volumeNode)
    if times not in _checksums:
        try:
            _checksums[times] = _maskChecksum(maskOnGrid(segmentationNode, segmentId, volumeNode), volumeNode)
        except UserError:
            _checksums[times] = None
    return _checksums[times]


def _voxelTimes(volumeNode: Any) -> tuple[Any, ...]:
    return volumeNode.GetImageData().GetMTime(), Grid.of(volumeNode).isRightHanded


def _segmentTimes(segmentationNode: Any, segmentId: str, volumeNode: Any) -> tuple[Any, ...]:
    segmentation = segmentationNode.GetSegmentation()
    segment = segmentation.GetSegment(segmentId)
    parts = segment, segment.GetRepresentation(segmentation.GetSourceRepresentationName()), volumeNode
    return *(each and each.GetMTime() for each in parts), _moveTimes(segmentationNode), _moveTimes(volumeNode)


def _moveTimes(node: Any) -> tuple[int, ...]:
    """Of each transform above it. The latest time alone stays the same when an older transform joins them."""
    parent = node.GetParentTransformNode()
    return (parent.GetMTime(), parent.GetTransformToWorldMTime(), *_moveTimes(parent)) if parent else ()


def _maskChecksum(mask: Mask, volumeNode: Any) -> int:
    first = mask.start.tolist()
    if not Grid.of(volumeNode).isRightHanded:
        first[0] = volumeNode.GetImageData().GetDimensions()[2] - int(mask.stop[0])
    return zlib.crc32(repr((first, mask.voxels.shape)).encode(), _checksum(mask.voxels, volumeNode))


def _checksum(array: Any, volumeNode: Any) -> int:
    """In the order of slices that Slicer gives the volume when it loads it, as from a saved scene."""
    checksum = 0
    for plane in array if Grid.of(volumeNode).isRightHanded else array[::-1]:
        checksum = zlib.crc32(np.ascontiguousarray(plane), checksum)
    return checksum
