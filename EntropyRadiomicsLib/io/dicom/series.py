"""A DICOM series as one volume, in Hounsfield units for CT and in body-weight SUV for PET."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.dicom.choice import chosen_frames, chosen_volume, stack_of_the_mask
from EntropyRadiomicsLib.io.dicom.files import parsing
from EntropyRadiomicsLib.io.dicom.masks.references import References
from EntropyRadiomicsLib.io.dicom.planes import planes_of
from EntropyRadiomicsLib.io.dicom.projections import projection_grid
from EntropyRadiomicsLib.io.dicom.stacking import stack_grid
from EntropyRadiomicsLib.io.dicom.values import real_values
from EntropyRadiomicsLib.io.images.raster import NO_VALUE, Raster, blank, one_volume
from EntropyRadiomicsLib.io.images.volumes import Scan, stored_slices


def read_series(source: Path, mask: Path | None) -> Raster:
    """One file, or a folder's series. An RTSTRUCT or SEG as the mask chooses among several."""
    name, references, warnings = str(source), References(mask), list[str]()
    frames, number = chosen_frames(source, references, warnings)
    first = frames[0].dataset
    with parsing(source):
        if "MOSAIC" in (first.get("ImageType") or ()):
            raise InputError(f"{name} holds mosaics of slices. Convert it to NIfTI or NRRD.")
        if (planes := planes_of(frames, name)) is None:
            grid: Scan = projection_grid(frames, name, warnings)
        else:
            chosen = chosen_volume(frames, planes.heights, source, number, references, warnings)
            number = number if len(chosen) == len(frames) else None  # if it chose no volume, it chooses a channel
            order = stack_of_the_mask(chosen, planes, references, warnings)
            frames = [frames[at] for at in order]
            grid = stack_grid(frames, planes.only(order), name)
        modality = str(first.get("Modality") or "") or None
        values = real_values(frames, name, modality, warnings)
        is_lossy = first.get("LossyImageCompression") == "01" or str(first.PhotometricInterpretation).startswith("YBR")
    if grid.missing:
        stored, values = values, blank((len(grid.array), *values.shape[1:]), values)
        values[stored_slices(grid)] = stored
        warnings.append(f"slices are missing from the series, outside the region. {NO_VALUE}")
    volume = replace(grid, array=values, modality=modality)
    return one_volume(Raster(name, volume, is_lossy=is_lossy and values.ndim == 4, warnings=tuple(warnings)), number)
