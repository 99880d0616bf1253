"""Synthetic scans for these tests. The library's interpreter writes them: `python -m Testing.slicer.scans FOLDER`."""

import sys
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from PIL import Image
from scipy.ndimage import gaussian_filter

from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.workflows.phantoms import write_cohort
from Testing.downloads import write_download, write_export
from Testing.unit.io.samples import item, slices, square, write_rtstruct, write_series

GRAINS = {"coarse": 1.6, "fine": 0.6, "medium": 1.0}


def lesion(shape, grain, seed):
    """Intensities from 0 to 255, and the mask of an ellipsoid that no flip maps onto itself."""
    generator = np.random.default_rng(seed)
    centre, radii = (np.array(shape) * generator.uniform(*limits, len(shape)) for limits in ((0.42, 0.5), (0.24, 0.3)))
    mask = (((np.indices(shape).T - centre) / radii).T ** 2).sum(axis=0) < 1
    texture = gaussian_filter(generator.normal(size=shape), grain)
    return np.clip(70 + 70 * mask + 20 * texture / texture.std(), 1, 255), mask.astype(np.uint8)


def write_pictures(folder):
    """A PNG and its mask for each of twelve patients in each of three classes."""
    folder.mkdir()
    lines = ["patient,image,mask,diagnosis"]
    for number in range(36):
        diagnosis, patient = list(GRAINS)[number // 12], f"P{number + 1:03}"
        pixels, mask = lesion((72, 80), GRAINS[diagnosis], number)
        Image.fromarray(pixels.astype(np.uint8)).save(folder / f"{patient}.png")
        Image.fromarray(255 * mask).save(folder / f"{patient}_mask.png")
        lines.append(f"{patient},{patient}.png,{patient}_mask.png,{diagnosis}")
    (folder / "cohort.csv").write_text("\n".join(lines))


def write_volumes(folder):
    """A PET in SUV, an oblique MRI on another grid, and a left-handed one."""
    cos, sin = np.cos(0.2), np.sin(0.2)
    for name, shape, spacing, direction, convert in (
        ("pet.nii.gz", (16, 24, 26), (3.9, 3.9, 3.27), (1, 0, 0, 0, 1, 0, 0, 0, 1), lambda v: v.astype("f4") / 17),
        ("t1.nii.gz", (12, 44, 48), (0.78, 0.78, 4), (cos, -sin, 0, sin, cos, 0, 0, 0, 1), np.int16),
        ("left.nrrd", (12, 44, 48), (0.78, 0.78, 4), (1, 0, 0, 0, 1, 0, 0, 0, -1), np.int16),
    ):
        pixels, mask = lesion(shape, 1, len(name))
        for array, file in ((convert(pixels), name), (mask, name.replace(".", "_mask.", 1))):
            image = sitk.GetImageFromArray(array)
            image.SetSpacing(spacing), image.SetDirection(direction), image.SetOrigin((-31.7, 12.4, -80.25))
            sitk.WriteImage(image, folder / file)


def write_dicom_pet(folder):
    """In becquerels, with an RTSTRUCT of two structures."""
    grid = Volume((90 * lesion((12, 24, 26), 1, 0)[0]).astype(np.int16), (3.27, 3.9, 3.9), (-40.0, -50.0, 12.5))
    drug = item(RadionuclideTotalDose=3.5e8, RadionuclideHalfLife=6586.2, RadiopharmaceuticalStartTime="090000")
    header = {"Units": "BQML", "PatientWeight": 70, "DecayCorrection": "START", "CorrectedImage": ["ATTN", "DECY"]}
    header |= {"SeriesDate": "20200101", "SeriesTime": "100000", "AcquisitionTime": "100000", "RescaleSlope": 1.5}
    write_series(slices(grid, "PT", RadiopharmaceuticalInformationSequence=[drug], **header), folder / "pet")
    structures = [
        (name, [square(at, 7 - margin, 6 - margin, 15 + margin, 17 + margin) for at in range(3, 9)])
        for name, margin in (("GTV_Edema", 2), ("GTV_Mass", 0))
    ]
    write_rtstruct(folder / "RS.dcm", grid, structures)


if __name__ == "__main__":
    target = Path(sys.argv[1])
    write_pictures(target / "pictures")
    write_cohort(target / "phantoms", 16)
    write_volumes(target)
    write_dicom_pet(target)
    write_download(target / "kaggle_3m", 12)
    write_export(target / "export", 12)
