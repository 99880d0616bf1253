"""The stored values of a DICOM file, whatever its compression."""

from __future__ import annotations

import math
import tempfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from numpy.typing import NDArray
from PIL import Image
from pydicom.encaps import generate_frames
from pydicom.pixels import get_decoder, pixel_array
from pydicom.uid import JPEGTransferSyntaxes, RLELossless, SecondaryCaptureImageStorage, generate_uid

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.dicom.files import PIXEL_KEYWORDS, parsing
from EntropyRadiomicsLib.io.images.raster import native

_PIXEL_MODULE = (
    *("SamplesPerPixel", "PhotometricInterpretation", "PlanarConfiguration", "NumberOfFrames", "Rows", "Columns"),
    *("BitsAllocated", "BitsStored", "HighBit", "PixelRepresentation", "PixelData"),
)
_DEFLATED_FRAMES = "1.2.840.10008.1.2.8.1"
_RLE_HEADER_BYTES = 64


def stored_values(path: Path, dataset: pydicom.FileDataset) -> NDArray[Any]:
    """As (frame, row, column), with an axis of colours if it has them. The dataset gives up its pixels."""
    with parsing(path):
        shape = (int(dataset.get("NumberOfFrames") or 1), dataset.Rows, dataset.Columns)
        try:
            array = _decoded(dataset, shape)
        except RuntimeError:
            raise InputError(
                f"{path} cannot be decoded ({dataset.file_meta.TransferSyntaxUID.name}): it is truncated, damaged or "
                "in a rare compression. Export it again without compression."
            ) from None
        array = native(array.reshape(shape if dataset.SamplesPerPixel == 1 else (*shape, dataset.SamplesPerPixel)))
        if dataset.PhotometricInterpretation == "PALETTE COLOR":
            array = pydicom.pixels.apply_color_lut(array, dataset)
            if not dataset.file_meta.TransferSyntaxUID.is_little_endian and "RedPaletteColorLookupTableData" in dataset:
                array = array.byteswap()  # pydicom reads a plain palette as little-endian
            if array.max() > 255:  # as the same picture has them in RGB
                array = (array >> 8).astype(np.uint8)
    for keyword in PIXEL_KEYWORDS:
        if keyword in dataset:
            delattr(dataset, keyword)
    return array


def _decoded(dataset: pydicom.FileDataset, shape: tuple[int, int, int]) -> NDArray[Any]:
    syntax = dataset.file_meta.TransferSyntaxUID
    if syntax == _DEFLATED_FRAMES or (syntax == RLELossless and dataset.BitsAllocated == 1):
        frames = generate_frames(dataset.PixelData, number_of_frames=shape[0])
        return np.stack([_segmentation_frame(frame, dataset) for frame in frames])
    is_deep_jpeg = syntax in JPEGTransferSyntaxes and dataset.BitsStored > 8
    return _by_itk(dataset) if is_deep_jpeg or not get_decoder(syntax).is_available else pixel_array(dataset)


def _segmentation_frame(frame: bytes, dataset: pydicom.FileDataset) -> NDArray[Any]:
    """One frame in either of the two compressions that segmentations use and pydicom lacks."""
    count, bits = dataset.Rows * dataset.Columns * dataset.SamplesPerPixel, dataset.BitsAllocated
    length = math.ceil(count * bits / 8)
    if dataset.file_meta.TransferSyntaxUID == _DEFLATED_FRAMES:
        plain = zlib.decompressobj(-zlib.MAX_WBITS).decompress(frame, length + 1)
    else:
        plain = Image.frombytes("L", (length, 1), frame[_RLE_HEADER_BYTES:], "packbits", "L").tobytes()
    if len(plain) != length:
        raise ValueError("a frame is not of its stated size")
    if bits == 1:
        return np.unpackbits(np.frombuffer(plain, np.uint8), count=count, bitorder="little")
    return np.frombuffer(plain, f"<{'ui'[dataset.PixelRepresentation]}{bits // 8}")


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
