"""From stored numbers to the values that they stand for."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.dicom.files import Frame
from EntropyRadiomicsLib.io.dicom.pet.suv import suv_scales
from EntropyRadiomicsLib.io.dicom.pixels import stored_values
from EntropyRadiomicsLib.io.dicom.scales import line_of, mappings_of, rescale_of, unit_of

_QUANTITATIVE = ("CT", "PT", "RTDOSE")
_TWO_SCALES = "the image's real-world value mapping differs from its rescale slope and intercept, which are used"


def real_values(frames: list[Frame], name: str, modality: str | None, warnings: list[str]) -> NDArray[Any]:
    """The frames' values, as integers where they are whole numbers.

    The scale is the rescale slope and intercept, a dose grid's scaling or a modality LUT. Where those change nothing,
    it is the real-world value mapping.
    """
    scales = suv_scales(frames, name, warnings) if modality == "PT" else np.array(list(map(rescale_of, frames)))
    stored = _stack(frames)
    if stored.ndim == 4:
        if modality == "PT":
            raise InputError(f"The PET {name} is a colour picture, which holds no SUV. Give the scanner's own series.")
        return stored
    mappings = [] if modality == "PT" else list(map(mappings_of, frames))
    if mappings and all(mappings) and (scales == (1, 0)).all():
        return _mapped(stored, mappings, name)
    first = frames[0].dataset
    if first.PhotometricInterpretation == "MONOCHROME1" and modality not in _QUANTITATIVE and stored.dtype.kind in "iu":
        # Its lowest value is white. ITK and Slicer invert it, which is right where values have no unit.
        stored = ~stored if stored.dtype.kind == "i" else stored ^ (2**first.BitsStored - 1)
    if first.get("ModalityLUTSequence") and modality != "PT":
        return np.stack([pydicom.pixels.apply_modality_lut(a, f.dataset) for a, f in zip(stored, frames, strict=True)])
    if mappings and mappings[0] and not any(np.allclose(line_of(one), scales[0], rtol=1e-3) for one in mappings[0]):
        warnings.append(_TWO_SCALES)
    return _scaled(stored, scales)


def _scaled(stored: NDArray[Any], scales: NDArray[np.float64]) -> NDArray[Any]:
    """`scales` has a slope and an intercept for each frame."""
    if (scales == (1, 0)).all():
        return stored
    dtype: type = np.float64
    if stored.dtype.kind in "iu" and not (scales % 1).any():
        reach = np.abs(scales).max(axis=0) @ (max(-int(stored.min()), int(stored.max()), 1), 1)
        dtype = np.int16 if reach < 2**15 else np.int32 if reach < 2**31 else np.float64
    values: NDArray[Any] = stored.astype(dtype, copy=False)
    for plane, (slope, intercept) in zip(values, scales.astype(dtype), strict=True):
        plane *= slope
        plane += intercept
    return values


def _mapped(stored: NDArray[Any], mappings: list[list[pydicom.Dataset]], name: str) -> NDArray[Any]:
    """Each frame under its mappings: one line, or lines and tables for ranges of values, outside which it is NaN."""
    if all(len(own) == 1 and line_of(own[0])[0] for own in mappings):
        return _scaled(stored, np.array([line_of(own[0]) for own in mappings]))
    values = np.full(stored.shape, np.nan)
    for plane, numbers, own in zip(values, stored, mappings, strict=True):
        if len(set(map(unit_of, own))) > 1:
            raise InputError(f"{name} maps its values to several units. Export it with the one that you want.")
        for mapping in own:
            first, last = (
                mapping.get(
                    f"DoubleFloatRealWorldValue{end}ValueMapped", mapping.get(f"RealWorldValue{end}ValueMapped")
                )
                for end in ("First", "Last")
            )
            inside = (numbers >= first) & (numbers <= last)
            if table := mapping.get("RealWorldValueLUTData"):
                plane[inside] = np.ravel(table)[numbers[inside].astype(int) - first]
            else:
                plane[inside] = numbers[inside] * float(mapping.RealWorldValueSlope) + line_of(mapping)[1]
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
