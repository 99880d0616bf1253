"""Each reader and writer, beside the library that one would otherwise use."""

import tempfile
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pydicom
import SimpleITK as sitk
from skimage.draw import polygon

from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.io.cohort.table import read_cohort
from EntropyRadiomicsLib.io.load_image import read_image
from EntropyRadiomicsLib.io.load_mask import read_regions
from EntropyRadiomicsLib.io.tables.delimited import EXACT_FLOATS
from EntropyRadiomicsLib.io.tables.features import read_features
from EntropyRadiomicsLib.io.tables.write import write_table
from Testing.benchmarks.timing import Result, best_time, peak_megabytes
from Testing.shared_data import DATA

FORMATS = DATA / "formats"
timed = partial(best_time, budget=0.3)


def run():
    sitk.ProcessObject.SetGlobalWarningDisplay(False)
    with tempfile.TemporaryDirectory() as folder:
        yield from images(Path(folder))
        yield from masks()
        yield from dicom()
        yield from tables(Path(folder))


def compared(task, ours, peer="", theirs=None):
    return Result(task, timed(ours), peer, timed(theirs) if theirs else None, peak_megabytes(ours))


def images(folder):
    ct = read_image(FORMATS / "lung1_ct_rtstruct" / "ct")
    picture = read_image(max((DATA / "brain_tumour_cheng" / "images").iterdir()))
    deep = sitk.GetImageFromArray((ct.array[12] + 1024).astype(np.uint16))
    sources = {
        "8-bit picture": (picture.to_sitk()[:, :, 0], (".png", ".bmp")),
        "16-bit 512×512 picture": (deep, (".png", ".tif")),
        "16-bit 512×512×25 CT": (ct.to_sitk(), (".nii", ".nii.gz", ".nrrd", ".mha")),
        "float 128×128×50 PET": (read_image(FORMATS / "sarcoma_pet_rtstruct" / "pet").to_sitk(), (".nii.gz", ".nrrd")),
    }
    for name, (image, suffixes) in sources.items():
        for suffix in suffixes:
            path = folder / f"{name} {len(suffix)}{suffix}"  # asked for a.nii.gz, ITK reads a.nii if it is there
            sitk.WriteImage(image, str(path), useCompression=suffix in (".nrrd", ".png"))
            yield compared(f"Read {name}, {suffix}", partial(read_image, path), "SimpleITK", partial(by_itk, str(path)))


def by_itk(source):
    return sitk.GetArrayFromImage(sitk.ReadImage(source))


def masks():
    for shape, box in (((1, 128, 128), np.s_[:, 20:100, 30:110]), ((300, 512, 512), np.s_[140:160, 200:230, 300:330])):
        array = np.full(shape, 0, np.uint8)
        array[box] = 1
        mask = sitk.GetImageFromArray(array)
        statistics = sitk.LabelShapeStatisticsImageFilter()
        statistics.ComputePerimeterOff()
        task = f"Find the region in a SimpleITK mask of {'×'.join(map(str, shape[::-1]))}"
        yield compared(task, partial(regions_of, mask, mask), "SimpleITK", partial(statistics.Execute, mask))
    folder = FORMATS / "slicer_seg_nrrd"
    chest = read_image(folder / "CTChest4.nrrd")
    yield compared("Read 8 layered segments", partial(read_regions, folder / "SegmentationOverlapping.seg.nrrd", chest))
    stack = Volume(np.broadcast_to(np.uint8(0), (224, 2304, 2304)))
    yield compared("Fill 1,747 ImageJ ROIs", partial(read_regions, FORMATS / "imagej_roiset" / "RoiSet.zip", stack))


def regions_of(image, mask):
    return read_regions(mask, read_image(image))


def dicom():
    phantom = DATA / "ibsi" / "ct_phantom" / "dicom"
    series = {
        "60 CT slices of 204×201": phantom / "image",
        "25 CT slices of 512×512": FORMATS / "lung1_ct_rtstruct" / "ct",
        "50 PET slices, to SUV (the peer leaves Bq/ml)": FORMATS / "sarcoma_pet_rtstruct" / "pet",
    }
    for name, folder in series.items():
        yield compared(f"Read DICOM: {name}", partial(read_image, folder), "SimpleITK", partial(series_by_itk, folder))
    image, (path,) = read_image(phantom / "image"), (phantom / "rtstruct").iterdir()
    peer = partial(contours_by_skimage, path, image)
    yield compared("Fill an RTSTRUCT", partial(read_regions, path, image), "pydicom and scikit-image", peer)
    path, image = FORMATS / "dcmqi_seg" / "liver.dcm", read_image(FORMATS / "dcmqi_seg" / "ct")
    peer = ("highdicom", partial(seg_by_highdicom, path)) if find_spec("highdicom") else ()
    yield compared("Read a DICOM SEG", partial(read_regions, path, image), *peer)


def series_by_itk(folder):
    return by_itk(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder)))


def contours_by_skimage(path, image):
    mask, inverse = np.zeros(image.array.shape, bool), np.linalg.inv(image.affine)
    for contour in pydicom.dcmread(path).ROIContourSequence[0].ContourSequence:
        z, y, x = (np.array(contour.ContourData, float).reshape(-1, 3) @ inverse[:3, :3].T + inverse[:3, 3]).T
        mask[round(z[0])][polygon(y, x)] ^= True
    return mask


def seg_by_highdicom(path):
    import highdicom

    return highdicom.seg.segread(path).get_volume()


def tables(folder):
    yield compared("Read a cohort of 3,049 rows", partial(read_cohort, DATA / "brain_tumour_cheng" / "manifest.csv"))
    for rows, columns, suffix in ((20, 120, ".csv"), (200, 800, ".csv"), (3000, 350, ".csv"), (200, 120, ".xlsx")):
        names = [f"original_glcm_F{number}" for number in range(columns)]
        frame = pd.DataFrame(np.random.default_rng(0).lognormal(size=(rows, columns)), columns=names)
        frame.insert(0, "patient", [f"P{number}" for number in range(rows)])
        path, size = folder / f"table{suffix}", f"{rows:,}×{columns} features, {suffix}"
        write = partial(frame.to_csv if suffix == ".csv" else frame.to_excel, folder / f"peer{suffix}", index=False)
        read = partial(pd.read_csv, **EXACT_FLOATS) if suffix == ".csv" else pd.read_excel
        yield compared(f"Write {size}", partial(write_table, frame, path), "pandas", write)
        yield compared(f"Read {size}", partial(read_features, path), "pandas", partial(read, path))
