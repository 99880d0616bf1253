"""The stored values of a DICOM file, whatever its compression."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from numpy.typing import NDArray
from pydicom.pixels import get_decoder, pixel_array
from pydicom.uid import JPEGTransferSyntaxes, SecondaryCaptureImageStorage, generate_uid

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.dicom.files import parsing
from EntropyRadiomicsLib.io.images.raster import native

_PIXEL_MODULE = (
    *("SamplesPerPixel", "PhotometricInterpretation", "PlanarConfiguration", "NumberOfFrames", "Rows", "Columns"),
    *("BitsAllocated", "BitsStored", "HighBit", "PixelRepresentation", "PixelData"),
)
PIXEL_KEYWORDS = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")


def stored_values(path: Path, dataset: pydicom.FileDataset) -> NDArray[Any]:
    """As (frame, row, column), with an axis of colours if it has them. The dataset gives up its pixels."""
    with parsing(path):
        syntax = dataset.file_meta.TransferSyntaxUID
        is_deep_jpeg = syntax in JPEGTransferSyntaxes and dataset.BitsStored > 8
        try:
            array = _by_itk(dataset) if is_deep_jpeg or not get_decoder(syntax).is_available else pixel_array(dataset)
        except RuntimeError:
            raise InputError(
                f"{path} cannot be decoded ({syntax.name}): it is truncated, damaged or in a rare compression. "
                "Export it again without compression."
            ) from None
        shape = (int(dataset.get("NumberOfFrames") or 1), dataset.Rows, dataset.Columns)
        array = native(array.reshape(shape if dataset.SamplesPerPixel == 1 else (*shape, dataset.SamplesPerPixel)))
        if dataset.PhotometricInterpretation == "PALETTE COLOR":
            array = pydicom.pixels.apply_color_lut(array, dataset)
        elif dataset.PhotometricInterpretation == "MONOCHROME1":  # its lowest value is white; ITK and Slicer invert it
            array = ~array if array.dtype.kind == "i" else array ^ (2**dataset.BitsStored - 1)
    for keyword in PIXEL_KEYWORDS:
        if keyword in dataset:
            delattr(dataset, keyword)
    return array


def _by_itk(dataset: pydicom.FileDataset) -> NDArray[Any]:
    """pydicom decodes lossless and 12-bit JPEG only with GPL code or GDCM, and SimpleITK has GDCM built in.

    ITK reads only files, and rescales and inverts what it reads. So it is given a file of the pixels alone.
    """
    import SimpleITK as sitk

    bare = pydicom.Dataset()
    for keyword in _PIXEL_MODULE:
        if keyword in dataset:
            bare.add(dataset[keyword])
    if bare.SamplesPerPixel == 1:
        bare.add_new("PhotometricInterpretation", "CS", "MONOCHROME2")
    bare.SOPClassUID, bare.SOPInstanceUID = SecondaryCaptureImageStorage, generate_uid()
    bare.file_meta = pydicom.FileMetaDataset()
    bare.file_meta.TransferSyntaxUID = dataset.file_meta.TransferSyntaxUID
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "pixels.dcm")
        bare.save_as(file, enforce_file_format=True)
        return np.asarray(sitk.GetArrayFromImage(sitk.ReadImage(str(file), imageIO="GDCMImageIO")))
