"""ImageJ's .roi files and RoiSet.zip. Their coordinates are those of pixel corners, on the image as it is stored."""

from __future__ import annotations

import struct
import zipfile
import zlib
from collections import defaultdict
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np
from roifile import ROI_OPTIONS, ROI_SUBTYPE, ROI_TYPE, ImagejRoi

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.io.formats import damaged, is_hidden
from EntropyRadiomicsLib.io.images.volumes import Scan
from EntropyRadiomicsLib.io.limits import MAX_ROI_BYTES, MAX_SEGMENTS
from EntropyRadiomicsLib.io.masks.align import within
from EntropyRadiomicsLib.io.masks.polygons import Outline, even_odd, fill_region
from EntropyRadiomicsLib.io.masks.segments import Segment

_POLYGONS = (ROI_TYPE.POLYGON, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED)
_MOVE, _CLOSE = 0, 4
_ARC_POINTS = 4096


def imagej_segments(path: Path, image: Volume) -> list[Segment]:
    """One segment for each name. ROIs that share a name, on one slice or on several, are united."""
    by_name = defaultdict(list)
    for stem, roi in _read(path):
        by_name[roi.name or stem].append(roi)
    label = "1" if len(by_name) == 1 else None
    return [Segment(name, partial(_draw, rois, image), label=label) for name, rois in by_name.items()]


def _read(path: Path) -> list[tuple[str, ImagejRoi]]:
    try:
        if path.suffix.lower() == ".roi":
            _check_size(path, [path.stat().st_size])
            return [(path.stem, ImagejRoi.frombytes(path.read_bytes()))]
        with zipfile.ZipFile(path) as archive:
            entries = [(PurePosixPath(entry.filename), entry) for entry in archive.infolist()]
            entries = [(n, entry) for n, entry in entries if n.suffix.lower() == ".roi" and not is_hidden(n.name)]
            if not entries:
                raise InputError(f"{path} holds no ImageJ ROIs. Unpack it, and give the mask that is in it.")
            _check_size(path, [entry.file_size for _, entry in entries])
            return [(name.stem, ImagejRoi.frombytes(archive.read(entry))) for name, entry in entries]
    except InputError:
        raise
    except (ValueError, TypeError, struct.error, zipfile.BadZipFile, zlib.error, OSError, RuntimeError) as error:
        raise damaged(path, "it is not a whole ImageJ ROI file") from error


def _check_size(path: Path, sizes: list[int]) -> None:
    if len(sizes) > MAX_SEGMENTS or sum(sizes) > MAX_ROI_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_SEGMENTS:,} ROIs or {MAX_ROI_BYTES:,} bytes. Split it.")


def _draw(rois: list[ImagejRoi], image: Volume) -> Region | None:
    parts = []
    for roi in rois:
        index = _slice(roi, image)
        part = fill_region([(index, [outline[:, ::-1] - 0.5 for outline in _outlines(roi)])], even_odd)
        if part is not None:
            parts.append(within(part, image.array.shape))
    if len(parts) < 2:
        return parts[0] if parts else None
    united = np.zeros(image.array.shape, bool)
    for part in parts:
        united[part.box] |= part.mask
    return Region.from_mask("", united)


def _slice(roi: ImagejRoi, image: Volume) -> int:
    if image.is_picture:
        return 0
    if isinstance(image, Scan):
        raise InputError(
            "is on a slice of an ImageJ stack, whose order may differ from that of the DICOM series. "
            "Save the stack from ImageJ as TIFF, and give that as the image."
        )
    position = roi.position or roi.z_position
    if position <= 0:
        raise InputError("does not say which slice it is on. Set its position in ImageJ's ROI Manager, and save it.")
    return position - 1


def _outlines(roi: ImagejRoi) -> list[Outline]:
    """As (x, y)."""
    if roi.multi_coordinates is not None:
        return _path_outlines(roi.multi_coordinates.astype(float))
    if roi.roitype in _POLYGONS and roi.n_coordinates > 2:
        if roi.options & ROI_OPTIONS.SPLINE_FIT:
            raise InputError("is a fitted spline. In ImageJ, choose Edit > Selection > Interpolate, and save it again.")
        return [np.asarray(roi.coordinates(), float)]
    if roi.roitype not in (ROI_TYPE.RECT, ROI_TYPE.OVAL) or roi.subtype != ROI_SUBTYPE.UNDEFINED:
        raise InputError("is a line, a point or a note, which encloses nothing. Draw it with an area tool.")
    low, high = np.array([roi.left, roi.top], float), np.array([roi.right, roi.bottom], float)
    size = high - low
    corner = size if roi.roitype == ROI_TYPE.OVAL else np.minimum(roi.rounded_rect_arc_size, size)
    count = _ARC_POINTS if corner.any() else 4
    angles = (np.arange(count) + 0.5) * 2 * np.pi / count
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return [(low + high) / 2 + np.sign(circle) * (size - corner) / 2 + circle * corner / 2]


def _path_outlines(path: Outline) -> list[Outline]:
    """A composite ROI is a list of commands: move, then a line or a Bézier curve of degree 1 to 3, and close."""
    outlines: list[list[Outline]] = []
    at = 0
    while at < path.size:
        command = path[at]
        count = 0 if command == _CLOSE else 1 if command == _MOVE else int(command) if command in (1, 2, 3) else -1
        if count < 0 or at + 1 + 2 * count > path.size or (command != _MOVE and not outlines):
            raise InputError("is truncated or damaged. Save it again from ImageJ.")
        points = path[at + 1 : at + 1 + 2 * count].reshape(-1, 2)
        if command == _MOVE:
            outlines.append([])
        outlines[-1].append(_curve(np.vstack([outlines[-1][-1][-1:], points])) if count > 1 else points)
        at += 1 + 2 * count
    return [np.concatenate(pieces) for pieces in outlines]


def _curve(controls: Outline) -> Outline:
    along = np.linspace(0, 1, _ARC_POINTS // 16)[:, None, None]
    points = controls[None]
    while points.shape[1] > 1:
        points = (1 - along) * points[:, :-1] + along * points[:, 1:]
    return points[:, 0]
