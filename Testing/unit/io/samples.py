"""Small images, masks and DICOM files for the readers' tests."""

import contextlib
import traceback

import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from pydicom import Dataset
from pydicom.uid import UID, ExplicitVRLittleEndian, generate_uid

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.io.load_image import open_image, read_image
from EntropyRadiomicsLib.io.load_mask import read_regions
from Testing.regions import expanded

NAME, BIRTH_DATE = "Secret^Person", "19310707"
FRAME_OF_REFERENCE = "1.2.3.4"
SOP_CLASSES = {
    "CT": "1.2.840.10008.5.1.4.1.1.2",
    "MR": "1.2.840.10008.5.1.4.1.1.4",
    "PT": "1.2.840.10008.5.1.4.1.1.128",
}


def noise(shape=(6, 20, 24), dtype=np.int16, high=250):
    return np.random.default_rng(0).integers(0, high, shape).astype(dtype)


def volume(array=None):
    return Volume(noise() if array is None else array, (2.5, 0.8, 0.6), (-10.0, 20.0, 31.0))


def blob(shape=(6, 20, 24)):
    """A region that no flip or swap of axes maps onto itself."""
    mask = np.zeros(shape, bool)
    mask[..., 4:13, 5:16] = True
    mask[..., 4:7, 5:9] = False
    if len(shape) == 3:
        mask[0] = mask[-2:] = False
    return mask


def save(source, path, compressed=False):
    with contextlib.chdir(path.parent):  # on Windows, libtiff cannot write below a user's name with an accent
        sitk.WriteImage(source.to_sitk() if isinstance(source, Volume) else source, path.name, compressed)
    return path


def masks_of(mask, image, segments=(), *, align=False):
    """Each region on the whole grid as it is stored, by name, where all are usable."""
    image = open_image(image, mask=mask).volume
    regions, messages = read_regions(mask, image, segments, align=align)
    assert messages == []
    return {region.name: expanded(region, image.array.shape) for region in regions}


def only_mask(mask, image, *, align=False):
    (found,) = masks_of(mask, image, align=align).values()
    return found


def refusal(source):
    """The message, once it is known that nothing in the error names the patient."""
    with pytest.raises(InputError) as caught:
        read_image(source)
    shown = "".join(traceback.format_exception(caught.value))
    assert "Secret" not in shown and BIRTH_DATE not in shown
    return str(caught.value)


def item(**attributes):
    dataset = Dataset()
    dataset.update(attributes)
    return dataset


def instance(sop_class, **attributes):
    dataset = item(SOPClassUID=UID(sop_class), SOPInstanceUID=generate_uid(), StudyInstanceUID="1.2.3", StudyID="1")
    dataset.update({"PatientName": NAME, "PatientBirthDate": BIRTH_DATE, "PatientID": "1", "PatientSex": "O"})
    dataset.update({"StudyDate": "20200101", "StudyTime": "080000", "AccessionNumber": "1", **attributes})
    dataset.file_meta = pydicom.FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    return dataset


def decimals(values):
    return [f"{value:.6f}" for value in np.ravel(values)]


def slices(source, modality="CT", *, number=1, **attributes):
    """A volume of 16-bit integers as a DICOM series."""
    series = []
    for index, plane in enumerate(source.array):
        dataset = instance(
            SOP_CLASSES[modality],
            Modality=modality,
            SeriesInstanceUID=f"1.2.3.{number}",
            SeriesNumber=number,
            FrameOfReferenceUID=FRAME_OF_REFERENCE,
            ImagePositionPatient=decimals((source.affine @ [index, 0, 0, 1])[:3]),
            ImageOrientationPatient=decimals([source.axes[2], source.axes[1]]),
            PixelSpacing=decimals(source.spacing[1:]),
            SliceThickness=source.spacing[0],
        )
        dataset.set_pixel_data(np.ascontiguousarray(plane), "MONOCHROME2", 16)
        dataset.update(attributes)
        series.append(dataset)
    return series


def write_series(series, folder, prefix="slice"):
    """With file names that are not in the order of the slices."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, dataset in zip(np.random.default_rng(1).permutation(len(series)), series, strict=True):
        dataset.save_as(folder / f"{prefix}{name}.dcm", enforce_file_format=True)
    return folder


def square(index, top, left, bottom, right):
    """The contour, in voxels, around those rows and columns, inclusive."""
    top, left, bottom, right = top - 0.5, left - 0.5, bottom + 0.5, right + 0.5
    return [(index, top, left), (index, top, right), (index, bottom, right), (index, bottom, left)]


def write_rtstruct(path, grid, structures, *, series=1, frame=FRAME_OF_REFERENCE, kind="CLOSED_PLANAR", on=(), **tags):
    """`structures` holds pairs of a name and its contours, in the voxels of the grid. Each names its slice in `on`."""
    dataset = instance("1.2.840.10008.5.1.4.1.1.481.3", Modality="RTSTRUCT", SeriesInstanceUID=generate_uid())
    dataset.update(tags)
    study = item(RTReferencedSeriesSequence=[item(SeriesInstanceUID=f"1.2.3.{series}")])
    dataset.ReferencedFrameOfReferenceSequence = [item(RTReferencedStudySequence=[study])]
    dataset.StructureSetROISequence, dataset.ROIContourSequence = [], []
    for number, (name, contours) in enumerate(structures, 1):
        dataset.StructureSetROISequence.append(
            item(ROINumber=number, ROIName=name, ReferencedFrameOfReferenceUID=frame)
        )
        points = [np.array(contour) @ grid.affine[:3, :3].T + grid.origin for contour in contours]
        drawn = [item(ContourGeometricType=kind, ContourData=decimals(one)) for one in points]
        for one, contour in zip(drawn, contours, strict=True) if on else ():
            one.ContourImageSequence = [item(ReferencedSOPInstanceUID=on[int(contour[0][0])].SOPInstanceUID)]
        dataset.ROIContourSequence.insert(0, item(ReferencedROINumber=number, ContourSequence=drawn))
    dataset.save_as(path, enforce_file_format=True)
    return path


def bare_seg(path, frames, places, measures=None, **tags):
    """`places` has each frame's position in the voxels of `volume()`, or the UID of the image that it is on."""
    dataset = instance(pydicom.uid.SegmentationStorage, Modality="SEG", SegmentationType="BINARY")
    dataset.set_pixel_data(frames.astype(np.uint8), "MONOCHROME2", 8)
    dataset.FrameOfReferenceUID, dataset.SegmentSequence = FRAME_OF_REFERENCE, [item(SegmentNumber=1)]
    dataset.SharedFunctionalGroupsSequence = [
        item(
            SegmentIdentificationSequence=[item(ReferencedSegmentNumber=1)],
            PlaneOrientationSequence=[item(ImageOrientationPatient=[1, 0, 0, 0, 1, 0])],
            PixelMeasuresSequence=[item(PixelSpacing=[0.8, 0.6], **measures or {})],
        )
    ]
    dataset.PerFrameFunctionalGroupsSequence = [
        item(DerivationImageSequence=[item(SourceImageSequence=[item(ReferencedSOPInstanceUID=place)])])
        if isinstance(place, str)
        else item(
            PlanePositionSequence=[item(ImagePositionPatient=(volume().affine @ [*place, 1])[:3].round(4).tolist())]
        )
        for place in places
    ]
    dataset.update(tags)
    dataset.save_as(path, enforce_file_format=True)
    return path
