"""From users' files to the feature table."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
from PIL import Image

import EntropyRadiomicsLib as er
from Testing.unit.io import samples
from Testing.unit.io.samples import blob, noise, save, slices, square, volume, write_rtstruct, write_series
from Testing.workflow.running import command

SIZE = (40, 48)


def features(image, mask):
    return er.extract(image, mask).filter(regex="^original_")


@pytest.mark.filterwarnings("ignore::EntropyRadiomicsLib.core.errors.ResultWarning")
def test_every_form_of_a_picture_gives_the_values_of_the_clean_one(tmp_path):
    pixels, mask = noise(SIZE, np.uint8), np.pad(np.ones((25, 30), np.uint8), ((5, 10), (8, 10)))
    Image.fromarray(pixels).convert("RGB").save(tmp_path / "é a.BMP", dpi=(300, 300))
    Image.fromarray(pixels).convert("P").save(tmp_path / "palette.png")
    Image.fromarray(mask * 255).save(tmp_path / "mask.tif", dpi=(72, 72))
    one_slice = save(sitk.GetImageFromArray(pixels[None]), tmp_path / "a.nii.gz")
    clean = features(pixels, mask)
    assert clean.shape[1] > 100
    for image in (tmp_path / "é a.BMP", tmp_path / "palette.png", one_slice, np.where(mask, pixels, np.nan)):
        pd.testing.assert_frame_equal(features(image, tmp_path / "mask.tif"), clean, rtol=1e-12)


@pytest.mark.filterwarnings("ignore::EntropyRadiomicsLib.core.errors.ResultWarning")
def test_every_form_of_a_volume_gives_the_values_of_the_clean_one(tmp_path):
    image, mask = volume(noise((6, *SIZE))), np.zeros((6, *SIZE), np.uint8)
    mask[1:5, 5:30, 8:38] = 1
    turned = sitk.DICOMOrient(image.with_array(mask * 7).to_sitk()[4:, 2:, 1:], "SAR")
    contours = [("GTV", [square(index, 5, 8, 29, 37) for index in range(1, 5)])]
    series = write_series(slices(image, "MR"), tmp_path / "mr")
    clean = features(image.to_sitk(), mask)
    for other in (save(turned, tmp_path / "m.nii"), write_rtstruct(tmp_path / "rs.dcm", image, contours)):
        pd.testing.assert_frame_equal(features(series, other), clean, rtol=1e-12)


def test_each_bad_case_is_named_the_rest_are_written_and_no_output_names_a_patient(tmp_path):
    with_nan = noise(dtype=np.float32)
    with_nan[2, 8, 8] = np.nan
    speck = np.zeros((6, 20, 24), bool)
    speck[2, 3, 3:5] = True
    mask = save(volume(blob()), tmp_path / "mask.nrrd")
    good = write_series(slices(volume(), SeriesDescription=samples.NAME), tmp_path / "ct")
    cases = {
        "is empty": (good, save(volume(speck & False), tmp_path / "empty.nrrd")),
        "outside": (good, save(replace(volume(blob()), origin=(0.2, 20.0, 31.0)), tmp_path / "moved.nrrd")),
        "voxels": (good, save(volume(speck), tmp_path / "speck.nrrd")),
        "NaN": (save(volume(with_nan), tmp_path / "nan.nii.gz"), mask),
        "unevenly": (write_series(slices(volume())[:2] + slices(volume())[3:], tmp_path / "gap"), mask),
        "SUV": (write_series(slices(volume(), "PT"), tmp_path / "pet"), mask),
        "does not exist": (tmp_path / "gone.nrrd", mask),
    }
    rows = [(f"P{number}", *files) for number, files in enumerate([*cases.values(), (good, mask)])]
    pd.DataFrame(rows, columns=["patient", "image", "mask"]).to_csv(tmp_path / "cohort.csv", index=False)
    run = command("extract", tmp_path / "cohort.csv", "-o", tmp_path / "out" / "features.csv", "--jobs", 1, status=1)
    table = er.FeatureTable.load(tmp_path / "out" / "features.csv")
    assert table.frame["patient"].tolist() == ["P7"]
    failed = table.notes[table.notes["kind"] == "failed"].set_index("patient")["message"]
    assert [cause in failed[f"P{number}"] for number, cause in enumerate(cases)] == [True] * len(cases)
    written = [file.read_bytes().decode("latin-1") for file in (tmp_path / "out").rglob("*") if file.is_file()]
    for text in (run.stdout, run.stderr, *written):
        assert "Secret" not in text and samples.BIRTH_DATE not in text
