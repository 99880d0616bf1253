"""SUVmax and its kin on real PET, against stated values and against SciPy."""

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
from scipy.ndimage import correlate

import EntropyRadiomicsLib as er

pytestmark = pytest.mark.filterwarnings("ignore::EntropyRadiomicsLib.core.errors.ResultWarning")


def uptake(image, mask, **options):
    protocol = {"extends": "pet", "entropy": None, "regions": {"outer_rings": [], "inner_rings": []}}
    row = er.extract(image, mask, protocol=protocol, progress=False, **options)
    return row.filter(like="_suv_").iloc[0].tolist()


def with_scipy(image_file, mask_file):
    image = sitk.ReadImage(image_file, sitk.sitkFloat64)
    values, inside = sitk.GetArrayFromImage(image), sitk.GetArrayFromImage(sitk.ReadImage(mask_file)) > 0
    spacing = np.array(image.GetSpacing()[::-1])
    offsets = (np.moveaxis(np.indices((9, 9, 9)), 0, -1) - 4) * spacing
    ball = (4 / 3 * np.pi * np.linalg.norm(offsets, axis=-1) ** 3 <= 1000).astype(float)
    sums, counts = (correlate(part, ball, mode="constant") for part in (values, np.ones(values.shape)))
    lesion, voxel = values[inside], spacing.prod() / 1000
    return [lesion.max(), lesion.mean(), (sums / counts)[inside].max(), lesion.size * voxel, lesion.sum() * voxel]


def test_sarcomas_agree_with_scipy(data):
    folder = data / "sarcoma_pet_mr"
    for names in pd.read_csv(folder / "manifest.csv")[["pet", "pet_mask"]].to_numpy()[::6]:
        files = [folder / name for name in names]
        assert uptake(*files) == pytest.approx(with_scipy(*files), rel=1e-6)


def test_a_dicom_series_has_the_suvmax_of_the_ibsis_conversion(data):
    folder = data / "formats/sarcoma_pet_rtstruct"
    assert uptake(folder / "pet", folder / "rtstruct.dcm", segment="GTV_Mass")[0] == pytest.approx(7.910674, rel=1e-6)


@pytest.mark.parametrize("name", ["0_0", "2_0", "3_1"])
def test_a_reference_objects_hot_sphere_has_an_suv_of_4(data, name):
    folder = data / "suv_reference" / f"DRO_{name}"
    highest, mean, peak, volume, glycolysis = uptake(folder / "PT", folder / "RS")
    assert [highest, peak, glycolysis] == pytest.approx([4, 4, mean * volume], abs=0.005)
