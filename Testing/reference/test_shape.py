"""Shape features against PyRadiomics' baselines and live output, scikit-image's mesh and IBSI."""

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
from skimage.measure import marching_cubes, mesh_surface_area

from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.features.shape import shape2d, shape3d
from EntropyRadiomicsLib.protocol.features import FeatureSettings

CASES = ["brain1", "brain2", "breast1", "lung1", "lung2"]
STALE = ("MeshVolume", "SurfaceArea", "Sphericity", "SurfaceVolumeRatio")
SPACING = (2.3, 1.0, 0.6)


def read_mask(path):
    volume = Volume.from_sitk(sitk.ReadImage(path))
    return volume.with_array(volume.array == 1)


def baseline(data, family, column):
    table = pd.read_csv(data / f"pyradiomics_baseline/baseline/baseline_{family}.csv", index_col=0)[column]
    return {name.rpartition("_")[2]: float(value) for name, value in table.filter(like="original_shape").items()}


def live(mask, family):
    """Every feature of the family from PyRadiomics, the deprecated ones too."""
    radiomics = pytest.importorskip("radiomics")
    image = mask.crop(Region.from_mask("", mask.array).box).to_sitk()
    peer = radiomics.getFeatureClasses()[family.name](image, image, force2D=True)
    for feature in family.features:
        if feature.name not in family.beyond_pyradiomics:
            peer.enableFeatureByName(feature.name)
    return {name: float(np.real(value)) for name, value in peer.execute().items()}


def assert_close(ours, expected):
    assert expected
    assert {name: ours.values[name] for name in expected} == pytest.approx(expected, rel=1e-9, abs=1e-6, nan_ok=True)


@pytest.mark.parametrize("case", CASES)
def test_shape_equals_the_baseline(data, case):
    mask = read_mask(data / f"pyradiomics_baseline/{case}_label.nrrd")
    expected = baseline(data, "shape", case)
    if case == "brain1":  # PyRadiomics itself no longer gives these four; the next test has them
        expected = {name: value for name, value in expected.items() if name not in STALE}
    assert_close(shape3d.measure(mask, FeatureSettings(convention="pyradiomics")), expected)


def test_where_pyradiomics_has_left_its_own_baseline_we_follow_pyradiomics(data):
    mask = read_mask(data / "pyradiomics_baseline/brain1_label.nrrd")
    theirs, old = live(mask, shape3d.FAMILY), baseline(data, "shape", "brain1")
    assert all(1e-4 < abs(theirs[name] / old[name] - 1) < 1e-3 for name in STALE)
    assert_close(shape3d.measure(mask, FeatureSettings(convention="pyradiomics")), theirs)


@pytest.mark.parametrize("case", CASES)
def test_2d_shape_equals_the_baseline_on_the_lesions_largest_slice(data, case):
    mask = read_mask(data / f"pyradiomics_baseline/{case}_label.nrrd")
    largest = mask.with_array(mask.array[[mask.array.sum(axis=(1, 2)).argmax()]])
    assert_close(
        shape2d.measure(largest, FeatureSettings(convention="pyradiomics")),
        baseline(data, "shape2D", f"{case}_shape2D"),
    )


@pytest.mark.filterwarnings("ignore:invalid value")
def test_each_of_the_255_cubes_has_pyradiomics_area_volume_and_diameters():
    for code in range(1, 256):
        mask = Volume(np.unpackbits(np.uint8([code])).reshape(2, 2, 2).astype(bool), SPACING)
        ours, expected = shape3d.measure(mask, FeatureSettings(convention="pyradiomics")), live(mask, shape3d.FAMILY)
        assert expected["MeshVolume"] < 1e-9 or code.bit_count() == 1 or not ours.reasons
        assert_close(ours, {name: value for name, value in expected.items() if name not in ours.reasons})


@pytest.mark.parametrize("seed", range(12))
def test_shape_equals_pyradiomics_on_random_masks(seed):
    rng = np.random.default_rng(seed)
    mask = Volume(rng.random(rng.integers(4, 15, 3)) < rng.uniform(0.4, 0.95), tuple(rng.uniform(0.3, 5, 3)))
    assert_close(shape3d.measure(mask, FeatureSettings(convention="pyradiomics")), live(mask, shape3d.FAMILY))


@pytest.mark.parametrize("seed", range(12))
def test_2d_shape_equals_pyradiomics_on_random_masks(seed):
    rng = np.random.default_rng(seed)
    mask = Volume(rng.random((1, *rng.integers(4, 30, 2))) < rng.uniform(0.2, 0.9), tuple(rng.uniform(0.3, 5, 3)))
    assert_close(shape2d.measure(mask, FeatureSettings(convention="standard")), live(mask, shape2d.FAMILY))


def test_the_closed_mesh_has_pyradiomics_values_where_no_voxels_touch_only_diagonally():
    z, y, x = np.ogrid[-9:10, -16:17, -20:21]
    mask = Volume((z / 7.3) ** 2 + ((y + 0.3 * z) / 12.1) ** 2 + (x / 17.7) ** 2 < 1, SPACING)
    assert_close(shape3d.measure(mask, FeatureSettings(convention="standard")), live(mask, shape3d.FAMILY))


@pytest.mark.parametrize("case", CASES)
def test_closing_the_mesh_moves_a_real_lesions_volume_very_little(data, case):
    mask = read_mask(data / f"pyradiomics_baseline/{case}_label.nrrd")
    closed = shape3d.measure(mask, FeatureSettings(convention="standard")).values["MeshVolume"]
    assert closed == pytest.approx(live(mask, shape3d.FAMILY)["MeshVolume"], rel=1e-3)


@pytest.mark.filterwarnings("ignore:Setting the shape")
@pytest.mark.parametrize("seed", range(4))
def test_the_closed_mesh_is_that_of_classic_marching_cubes(seed):
    mask = np.random.default_rng(seed).random((12, 12, 12)) < 0.5
    # scikit-image keeps the higher corners apart, as we do the filled ones.
    points, faces, _, _ = marching_cubes(np.pad(mask, 1), 0.5, spacing=SPACING, method="lorensen")
    points = points.astype(np.float64)
    expected = {"SurfaceArea": mesh_surface_area(points, faces)}
    expected["MeshVolume"] = abs(np.linalg.det(points[faces]).sum()) / 6
    assert_close(shape3d.measure(Volume(mask, SPACING), FeatureSettings(convention="standard")), expected)


IBSI_TAGS = {
    "volume": "MeshVolume",
    "vol_approx": "VoxelVolume",
    "area_mesh": "SurfaceArea",
    "av": "SurfaceVolumeRatio",
    "comp_1": "Compactness1",
    "comp_2": "Compactness2",
    "sph_dispr": "SphericalDisproportion",
    "sphericity": "Sphericity",
    "diam": "Maximum3DDiameter",
    "pca_maj_axis": "MajorAxisLength",
    "pca_min_axis": "MinorAxisLength",
    "pca_least_axis": "LeastAxisLength",
    "pca_elongation": "Elongation",
    "pca_flatness": "Flatness",
}


@pytest.mark.parametrize(("phantom", "table"), [("digital_phantom", "dig_phantom"), ("ct_phantom", "chest_config_a")])
def test_shape_is_within_ibsi_tolerance(data, phantom, table):
    ours = shape3d.measure(read_mask(data / f"ibsi/{phantom}/mask.nii.gz"), FeatureSettings(convention="ibsi")).values
    expected = pd.read_csv(data / f"ibsi/reference_values/ibsi_1_{table}.csv", index_col="tag")
    for tag, name in IBSI_TAGS.items():
        value, tolerance = expected.loc[f"morph_{tag}"]
        assert ours[f"{name}"] == pytest.approx(value, abs=tolerance), name
