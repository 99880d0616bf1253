"""A PET that Slicer loaded from DICOM in the scanner's units, in SUV as the library reads it from the same files."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.io.dicom.choice import chosen_frames
from EntropyRadiomicsLib.io.dicom.masks.references import References
from EntropyRadiomicsLib.io.dicom.pixels import stored_values
from EntropyRadiomicsLib.io.dicom.planes import planes_of
from EntropyRadiomicsLib.io.dicom.scales import rescale_of
from EntropyRadiomicsLib.io.images.volumes import is_sheared
from EntropyRadiomicsLib.io.load_image import open_image

_SAME_GRID_MM = 1e-3


def convert_to_suv(image: Path, files: Sequence[str]) -> list[str] | None:
    """Rewrite the image in SUV, and give the reader's warnings. None if its voxels are no longer those of the files."""
    series = image.with_suffix(".dicom")
    series.mkdir()
    for number, file in enumerate(files):
        shutil.copyfile(file, series / f"{number}.dcm")
    loaded = Volume.from_sitk(sitk.ReadImage(image))
    if not _has_voxels_of(loaded, series):
        return None
    raster = open_image(series)
    suv = raster.volume
    if suv.array.shape != loaded.array.shape:  # Slicer closes the gap where slices are missing
        return None
    if is_sheared(suv) or not np.allclose(suv.affine, loaded.affine, rtol=0, atol=_SAME_GRID_MM):
        suv = replace(loaded, array=suv.array)
    converted = suv.to_sitk()
    converted.SetMetaData("0008|0060", "PT")
    sitk.WriteImage(converted, image)
    return list(raster.warnings)


def _has_voxels_of(loaded: Volume, series: Path) -> bool:
    """Slicer applies each slice's rescale, in single precision or in whole numbers."""
    frames, _ = chosen_frames(series, References(None), [])
    planes = planes_of(frames, str(series))
    if planes is None or loaded.array.shape != (len(frames), *planes.shape):
        return False
    rounding = 0 if loaded.array.dtype.kind == "f" else 0.999
    pixels = {path: stored_values(path, dataset) for path, dataset in {f.path: f.dataset for f in frames}.items()}
    for plane, at in zip(loaded.array, np.argsort(planes.heights), strict=True):
        frame = frames[at]
        slope, intercept = rescale_of(frame)
        if not np.allclose(plane, pixels[frame.path][frame.index] * slope + intercept, rtol=1e-5, atol=rounding):
            return False
    return True
