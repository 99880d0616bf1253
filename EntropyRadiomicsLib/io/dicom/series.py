"""A DICOM series as one volume, in Hounsfield units for CT and in body-weight SUV for PET."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.dicom import files
from EntropyRadiomicsLib.io.dicom.files import Frame, parsing
from EntropyRadiomicsLib.io.dicom.masks import drawn_heights, referenced_series
from EntropyRadiomicsLib.io.dicom.pixels import PIXEL_KEYWORDS, stored_values
from EntropyRadiomicsLib.io.dicom.planes import MEASURES, Planes, even_step, planes_of, separate_stacks
from EntropyRadiomicsLib.io.dicom.suv import suv_factors
from EntropyRadiomicsLib.io.formats import damaged, split_series
from EntropyRadiomicsLib.io.images.raster import Raster, Scan, Unplaced
from EntropyRadiomicsLib.io.limits import check_voxels

_RESCALE = "PixelValueTransformationSequence"
_ROUND_OFF_MM = 0.5


def read_series(source: Path, mask: Path | None) -> Raster:
    """One file, or a folder's series: the only one, the one named by `folder#number`, or the one of the mask."""
    name = str(source)
    frames = _chosen(_all_series(split_series(source)[0]), source, mask)
    first = frames[0].dataset
    with parsing(source):
        check_voxels(name, (first.Columns, first.Rows, len(frames)))
        if "MOSAIC" in (first.get("FilterName") or ()):
            raise InputError(f"{name} holds mosaics of slices. Convert it to NIfTI or NRRD.")
        modality = str(first.get("Modality") or "") or None
        planes = planes_of(frames, name)
        if planes is None:
            return Raster(name, _projection(frames, name, modality))
        order = _stack_of_the_mask(planes, mask)
        apart = len(frames) - len(order)
        frames, planes = [frames[at] for at in order], replace(planes, positions=planes.positions[order])
        thickness = frames[0].number(MEASURES, "SliceThickness", 1)
        step = even_step(planes.heights, name) if len(frames) > 1 else abs(thickness) or 1.0
        grid = planes.volume(_values(frames, name, modality), step)
        reference = str(first.get("FrameOfReferenceUID") or "")
    warning = (
        f"the series has separate stacks. The image is the {len(frames)} slices of the stack that the mask lies in, "
        f"without the other {apart}"
    )
    scan = Scan(grid.array, grid.spacing, grid.origin, grid.axes, modality, reference)
    return Raster(name, scan, warnings=(warning,) if apart else ())


def _stack_of_the_mask(planes: Planes, mask: Path | None) -> NDArray[np.intp]:
    """The frames from low to high. Of stacks that lie far apart, only the one with the whole mask, if any."""
    stacks = separate_stacks(planes.heights)
    if len(stacks) > 1 and mask is not None and (drawn := drawn_heights(mask, planes.axes[0])).size:
        for stack in stacks:
            low, high = planes.heights[stack[[0, -1]]]
            if len(stack) > 1 and low - _ROUND_OFF_MM <= drawn.min() and drawn.max() <= high + _ROUND_OFF_MM:
                return stack
    return np.concatenate(stacks)


def _all_series(path: Path) -> dict[str, list[Frame]]:
    series: dict[str, list[Frame]] = defaultdict(list)
    seen = set()
    for file in files.dicom_files(path):
        dataset = files.read_header(file)
        with parsing(file):
            kind = files.sop_class(dataset)
            if not any(keyword in dataset for keyword in PIXEL_KEYWORDS):
                if "Image Storage" in kind.name or "SeriesInstanceUID" not in dataset:
                    raise damaged(file, "it has no pixels")
            elif kind not in files.SEG and (file == path or dataset.get("Modality") != "RTDOSE"):
                copy = (dataset.get("SOPInstanceUID") or file, str(dataset.get("ImagePositionPatient")))
                if copy not in seen:
                    seen.add(copy)
                    series[str(dataset.get("SeriesInstanceUID"))].append(Frame(file, dataset, 0))
    if not series:
        raise InputError(
            f"{path} holds no DICOM image. Give a series' folder as the image, and an RTSTRUCT or SEG as the mask."
        )
    return series


def _chosen(series: dict[str, list[Frame]], source: Path, mask: Path | None) -> list[Frame]:
    folder, wanted = split_series(source)
    with parsing(source):
        numbers = {uid: str(members[0].dataset.get("SeriesNumber") or uid) for uid, members in series.items()}
        uids = [uid for uid in series if wanted in (None, uid, numbers[uid])]
        if len(uids) > 1 and mask is not None:
            uids = [uid for uid in referenced_series(mask) if uid in uids] or uids
        if len(uids) != 1:
            is_numbered = len(set(numbers.values())) == len(numbers)
            choices = {numbers[uid] if is_numbered else uid: members for uid, members in series.items()}
            offered = (f"#{key} ({of[0].dataset.get('Modality')}, {len(of)} files)" for key, of in choices.items())
            problem = "several DICOM series" if uids else f"no DICOM series {wanted}"
            raise InputError(
                f"{folder} holds {problem}. Choose from {listing(offered, 30)} by adding it to the path, as in "
                f"{folder}#{next(iter(choices))}, or put one series in a folder of its own."
            )
        members = series[uids[0]]
        members = [one for one in members if "LOCALIZER" not in (one.dataset.get("FilterName") or ())] or members
        count = sum(int(one.dataset.get("NumberOfFrames") or 1) for one in members)
        check_voxels(str(source), (members[0].dataset.Columns, members[0].dataset.Rows, count))
        return [frame for one in members for frame in files.frames_of(one.path, one.dataset)]


def _projection(frames: list[Frame], name: str, modality: str | None) -> Volume:
    """A radiograph or a screen capture, which has at most a pixel spacing."""
    if len(frames) > 1:
        raise InputError(f"The images of {name} have no positions, so they make no volume. Give one file as the image.")
    spacing = frames[0].numbers(MEASURES, "PixelSpacing", 2)
    if spacing is None:
        spacing = frames[0].numbers(MEASURES, "ImagerPixelSpacing", 2)
    down, across = spacing.tolist() if spacing is not None and spacing.min() > 0 else (1.0, 1.0)
    return Unplaced(_values(frames, name, modality), (1.0, down, across), modality=modality)


def _values(frames: list[Frame], name: str, modality: str | None) -> NDArray[Any]:
    """The rescaled values, as integers where they are whole numbers."""
    slopes = np.array([frame.number(_RESCALE, "RescaleSlope", 1) for frame in frames])
    intercepts = np.array([frame.number(_RESCALE, "RescaleIntercept", 0) for frame in frames])
    if not slopes.all():
        raise damaged(name, "its rescale slope is 0")
    if modality == "PT":
        factors = suv_factors(frames, name)
        slopes, intercepts = slopes * factors, intercepts * factors
    stored = _stack(frames)
    if "ModalityLUTSequence" in frames[0].dataset:
        return np.stack([pydicom.pixels.apply_modality_lut(a, f.dataset) for a, f in zip(stored, frames, strict=True)])
    if (slopes == 1).all() and not intercepts.any():
        return stored
    dtype: type = np.float64
    if stored.dtype.kind in "iu" and not (np.concatenate([slopes, intercepts]) % 1).any():
        reach = max(-int(stored.min()), int(stored.max()), 1) * np.abs(slopes).max() + np.abs(intercepts).max()
        dtype = np.int16 if reach < 2**15 else np.int32 if reach < 2**31 else np.float64
    values: NDArray[Any] = stored.astype(dtype, copy=False)
    for plane, slope, intercept in zip(values, slopes.astype(dtype), intercepts.astype(dtype), strict=True):
        plane *= slope
        plane += intercept
    return values


def _stack(frames: list[Frame]) -> NDArray[Any]:
    by_file: dict[Path, list[int]] = defaultdict(list)
    for at, frame in enumerate(frames):
        by_file[frame.path].append(at)
    stack = None
    for path, places in by_file.items():
        values = stored_values(path, frames[places[0]].dataset)
        if stack is None:
            stack = np.empty((len(frames), *values.shape[1:]), values.dtype)
        stack = stack.astype(np.promote_types(stack.dtype, values.dtype), copy=False)
        for at in places:
            stack[at] = values[frames[at].index]
    assert stack is not None
    return stack
