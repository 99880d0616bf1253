"""Synthetic folders in the shapes that users bring: `python -m Testing.downloads FOLDER [PATIENTS]` writes both."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from EntropyRadiomicsLib.core.volume import Volume
from Testing.unit.io.samples import slices, square, write_rtstruct, write_series

LESION = (slice(3, 11), slice(12, 27), slice(10, 28))
"""Its slices are numbered 4 to 11, which are out of order as text."""


def scan(number, sequence):
    """The lesion of an odd patient is smoother."""
    noise = np.random.default_rng([number, sequence]).normal(size=(12, 40, 40))
    smooth = gaussian_filter(noise, (0, 1.2, 1.2))
    noise[LESION] = (smooth / smooth.std() if number % 2 else noise)[LESION] + 2
    values = np.clip(80 + 25 * sequence + 14 * noise, 1, 255).astype(np.uint8)
    values[:, :2] = values[:, :, :2] = 0
    return values


def lesion():
    mask = np.zeros((12, 40, 40), np.uint8)
    mask[LESION] = 255
    return mask


def write_download(folder, patients=4):
    """As Kaggle's "LGG MRI segmentation" is filed: three sequences as the colours of numbered TIFF slices."""
    labels = ["Patient,neoplasm_histologic_grade,age,note,note"]
    for number in range(patients):
        patient = f"TCGA_{('CS', 'DU')[number // 2 % 2]}_{4941 + number}"
        own = folder / f"{patient}_{19960909 + number}"
        own.mkdir(parents=True)
        colours = np.stack([scan(number, sequence) for sequence in range(3)], axis=-1)
        for at, (picture, mask) in enumerate(zip(colours, lesion(), strict=True), 1):
            Image.fromarray(picture).save(own / f"{own.name}_{at}.tif", compression="tiff_lzw")
            Image.fromarray(mask).save(own / f"{own.name}_{at}_mask.tif")
        labels.append(f"{patient.replace('_', '-') if number % 3 else patient},{2 + number % 2},{30 + number},a,b")
    (folder / "data.csv").write_text("\n".join(labels) + "\n")
    (folder / "README.md").write_text("Synthetic.\n")
    return folder


def grid(array):
    return Volume(array.astype(np.int16), (3.0, 0.9, 0.9), (-18.0, -18.0, 5.0))


def write_export(folder, patients=4):
    """Each patient's series lie in one folder, under numbers that differ: a scout, T1, T2 and two b-values."""
    labels = ["patient,diagnosis"]
    for number in range(patients):
        own, frame = folder / f"P{number + 1:02}", f"1.2.4.{number + 1}"
        contents = [
            ("Localizer", 0, {"ImageType": ["ORIGINAL", "PRIMARY", "LOCALIZER"]}),
            ("T1 TSE tra" if number % 4 else "t1_tse_tra", 0, {}),
            ("T2 TSE tra", 1, {}),
            ("DWI", 1, {"DiffusionBValue": 0}),
            ("DWI", 2, {"DiffusionBValue": 800}),
        ]
        for at, (description, sequence, tags) in enumerate(contents):
            own_number = min(at, 3) + 1 + number % 2
            tags |= {"SeriesDescription": description, "SeriesInstanceUID": f"1.2.3.{10 * number + own_number}"}
            tags |= {"PatientID": own.name, "FrameOfReferenceUID": frame}
            series = slices(grid(scan(number, sequence)), "MR", number=own_number, **tags)
            write_series(series if at else series[:2], own / "DICOM", prefix=f"IM{at}")
        contours = [square(at, 12, 10, 26, 27) for at in range(3, 11)]
        drawn_on = 10 * number + 2 + number % 2
        write_rtstruct(own / "RS.dcm", grid(lesion()), [("GTV", contours)], series=drawn_on, frame=frame)
        labels.append(f"{own.name},{('benign', 'malignant')[number % 2]}")
    (folder / "labels.csv").write_text("\n".join(labels) + "\n")
    return folder


if __name__ == "__main__":
    count = int(sys.argv[2]) if sys.argv[2:] else 20
    write_download(Path(sys.argv[1], "kaggle_3m"), count)
    write_export(Path(sys.argv[1], "export"), count)
