"""The places where a frame states the scale of its values."""

from __future__ import annotations

import pydicom

from EntropyRadiomicsLib.io.dicom.files import Frame
from EntropyRadiomicsLib.io.formats import damaged

RESCALE = "PixelValueTransformationSequence"


def rescale_of(frame: Frame) -> tuple[float, float]:
    """The slope and the intercept."""
    if "DoseGridScaling" in frame.dataset:
        return frame.number(None, "DoseGridScaling", 1), 0
    slope = frame.number(RESCALE, "RescaleSlope", 1)
    if not slope:
        raise damaged(frame.path, "its rescale slope is 0")
    return slope, frame.number(RESCALE, "RescaleIntercept", 0)


def mappings_of(frame: Frame) -> list[pydicom.Dataset]:
    """Its real-world value mappings. They apply to the stored numbers, in place of the rescale."""
    items = frame.get(None, "RealWorldValueMappingSequence") or ()
    return [item for item in items if item.get("RealWorldValueSlope") or "RealWorldValueLUTData" in item]


def line_of(mapping: pydicom.Dataset) -> tuple[float, float]:
    """A mapping's slope and intercept; zeros if it is a table."""
    return float(mapping.get("RealWorldValueSlope") or 0), float(mapping.get("RealWorldValueIntercept") or 0)


def unit_of(mapping: pydicom.Dataset) -> str:
    """A mapping's unit, as its UCUM code."""
    (code, *_) = mapping.get("MeasurementUnitsCodeSequence") or [pydicom.Dataset()]
    return str(code.get("CodeValue") or code.get("LongCodeValue") or "")
