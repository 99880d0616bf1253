"""Radiographs, ultrasounds and screen captures, which have no place in the patient and at most a pixel size."""

from __future__ import annotations

import numpy as np

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Box, Vector
from EntropyRadiomicsLib.io.dicom.files import Frame
from EntropyRadiomicsLib.io.dicom.planes import pixel_spacing
from EntropyRadiomicsLib.io.images.volumes import Projection

_CENTIMETRES = 3  # an ultrasound region's code for that unit
_NO_SIZE = "the image states no pixel size, so sizes and rings are in pixels, not millimetres"


def projection_grid(frames: list[Frame], name: str, warnings: list[str]) -> Projection:
    if len(frames) > 1:
        raise InputError(
            f"The images of {name} have no positions or no pixel size, so they make no volume. Give one file as the "
            "image."
        )
    frame, panels = frames[0], _panels(frames[0])
    if panels:
        spacing = panels[0][1]
    elif (stated := pixel_spacing(frame)) is not None:
        spacing = (1.0, float(stated[0]), float(stated[1]))
    else:
        aspect = frame.numbers(None, "PixelAspectRatio", 2)
        spacing = (1.0, 1.0 if aspect is None or aspect.min() <= 0 else float(aspect[0] / aspect[1]), 1.0)
        warnings.append(_NO_SIZE)
    array = np.broadcast_to(False, (1, frame.dataset.Rows, frame.dataset.Columns))
    has_one_scale = all(other == spacing for _, other in panels)
    return Projection(array, spacing, instances={frame.reference: 0}, panels=() if has_one_scale else panels)


def _panels(frame: Frame) -> tuple[tuple[Box, Vector], ...]:
    """An ultrasound's regions that show tissue to scale; a Doppler trace or an M-mode strip has time as one axis."""
    return tuple(
        (
            (
                slice(0, 1),
                slice(region.RegionLocationMinY0, region.RegionLocationMaxY1 + 1),
                slice(region.RegionLocationMinX0, region.RegionLocationMaxX1 + 1),
            ),
            (1.0, 10 * abs(region.PhysicalDeltaY), 10 * abs(region.PhysicalDeltaX)),
        )
        for region in frame.dataset.get("SequenceOfUltrasoundRegions") or ()
        if region.get("PhysicalUnitsXDirection") == region.get("PhysicalUnitsYDirection") == _CENTIMETRES
        and region.get("PhysicalDeltaX")
        and region.get("PhysicalDeltaY")
    )
