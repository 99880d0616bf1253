"""A parameter file gives the columns and values of the real PyRadiomics, for each filter and setting."""

import numpy as np
import pytest
import scipy.special
import SimpleITK as sitk

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.extraction.case import extract_case
from EntropyRadiomicsLib.protocol import load_protocol
from Testing.reference.filter_peers import _sph_harm
from Testing.reference.whole_runs import execute
from Testing.unit.pipeline.lesions import PLAIN, assert_same, lesion, picture, rows, single, values

pytest.importorskip("radiomics")

CLASSES = dict.fromkeys(("shape", "firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm"))
FEW = dict.fromkeys(("firstorder", "glrlm"))
INTERPOLATORS = ["sitkNearestNeighbor", "sitkLinear", "sitkGaussian", "sitkLanczosWindowedSinc", 6]
POINTWISE = {name: {} for name in ("Square", "SquareRoot", "Logarithm", "Exponential", "Gradient")}

SETTINGS = [
    {},
    {"binCount": 20, "binWidth": 3},
    {"binWidth": 7.5, "voxelArrayShift": 100},
    {"normalize": True, "normalizeScale": 100, "binWidth": 10},
    {"normalize": True, "normalizeScale": 50, "removeOutliers": 1.5, "binWidth": 7},
    {"resampledPixelSpacing": [1.3, 1.3, 1.3]},
    {"resampledPixelSpacing": [1.6, 1.6, 0]},  # every new voxel lies midway between old ones
    {"resampledPixelSpacing": [2.4, 2.4, 2.5]},  # every new voxel lies on an old one
    {"resampledPixelSpacing": [0.8, 0.8, 2.5]},
    {"resampledPixelSpacing": [2, 2, 2], "interpolator": None},
    {"resampledPixelSpacing": [2, 2, 2], "normalize": True, "normalizeScale": 100, "binWidth": 5},
    *({"resampledPixelSpacing": [1.6, 1.5, 2], "interpolator": name, "padDistance": 1} for name in INTERPOLATORS),
    {"resegmentRange": [500, 350]},
    {"resegmentRange": [400], "resegmentShape": True},
    {"resegmentRange": [0.6], "resegmentMode": "relative"},
    {"resegmentRange": [-1, 1.5], "resegmentMode": "sigma", "resampledPixelSpacing": [2, 2, 2]},
    {"force2D": True},
    {"force2D": True, "force2Ddimension": 2},
    {"distances": [1, 3], "gldm_a": 1, "symmetricalGLCM": False},
    {"weightingNorm": "euclidean"},
]
FILTERS = [
    ({"Wavelet": {}}, {}),
    ({"Wavelet": {"wavelet": "db2", "level": 2}}, {"force2D": True, "force2Ddimension": 1}),
    ({"Wavelet": {"start_level": 1}, "LoG": {"sigma": [2]}}, {"preCrop": True, "padDistance": 3}),
    ({"Wavelet": {}, "LoG": {"sigma": [1.5, 3.0]}}, {"resampledPixelSpacing": [2, 2, 2]}),
    ({"LoG": {}, "Original": {}}, {}),
    ({"LoG": {}}, {"sigma": [2.0], "normalize": True, "normalizeScale": 100, "binWidth": 5}),
    (POINTWISE, {}),
    (POINTWISE, {"preCrop": True, "gradientUseSpacing": False}),
    (POINTWISE, {"resampledPixelSpacing": [2, 2, 2], "normalize": True, "normalizeScale": 100}),
    ({"LBP2D": {"binWidth": 1, "lbp2DRadius": 2}}, {"force2D": True}),
    ({"LBP2D": {"binWidth": 1}}, {"force2Ddimension": 2}),
    ({"Original": {"binCount": 8}, "Wavelet": {"force2D": True, "binWidth": 10}, "Square": {}}, {"binWidth": 30}),
    ({"Original": {"binWidth": 2, "voxelArrayShift": 50}}, {"binCount": 12}),
]


def assert_agree(image, mask, parameters):
    expected = execute(image, mask, parameters)
    assert expected
    assert values(image, mask, parameters) == pytest.approx(expected, rel=1e-6, abs=1e-9)


def tilted(volume):
    c, s = np.cos(0.3), np.sin(0.3)
    return Volume(volume.array, volume.spacing, volume.origin, ((0, s, c), (0, -c, s), (-1, 0, 0))).to_sitk()


@pytest.mark.parametrize("dtype", [np.int16, np.float32])
@pytest.mark.parametrize(("seed", "setting"), list(enumerate(SETTINGS)))
def test_each_setting_agrees_on_a_random_oblique_lesion(seed, setting, dtype):
    image, mask = map(tilted, lesion(seed, dtype=dtype))
    assert_agree(image, mask, {"setting": setting, "featureClass": CLASSES})


@pytest.mark.parametrize("dtype", [np.int16, np.float64])
@pytest.mark.parametrize(("image_types", "setting"), FILTERS)
def test_each_image_type_agrees_on_a_random_lesion(image_types, setting, dtype):
    image, mask = map(tilted, lesion(len(setting), dtype=dtype))
    assert_agree(image, mask, {"imageType": image_types, "setting": setting, "featureClass": FEW})


@pytest.mark.parametrize("setting", [{}, {"resampledPixelSpacing": [1.6, 1.6]}, {"resampledPixelSpacing": [0.5, 1.1]}])
def test_a_picture_agrees(setting):
    image, mask = (volume.to_sitk()[:, :, 0] for volume in picture(dtype=np.int16))
    image_types = {"Original": {}, "Wavelet": {}, "LoG": {"sigma": [2.0]}}
    assert_agree(image, mask, {"imageType": image_types, "setting": setting, "featureClass": FEW | {"shape2D": None}})


@pytest.mark.parametrize("axis", [0, 1])
def test_forcing_2d_on_an_image_with_two_axes_agrees_and_warns(axis):
    image, mask = (volume.to_sitk()[:, :, 0] for volume in picture(dtype=np.int16))
    parameters = {
        "imageType": {"Original": {}, "Wavelet": {"binWidth": 10}, "LBP2D": {"binWidth": 1}},
        "setting": {"force2D": True, "force2Ddimension": axis},
    }
    assert_agree(image, mask, parameters)
    assert "one direction" in rows(image, mask, parameters)[0].measurements.warnings[0]


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_forcing_2d_across_the_only_slice_of_a_volume_agrees(axis):
    image, mask = (Volume(np.moveaxis(volume.array, 0, axis)).to_sitk() for volume in picture(dtype=np.int16))
    setting = {"force2D": True, "force2Ddimension": axis}
    assert_agree(image, mask, {"imageType": {"Original": {}, "Wavelet": {}}, "setting": setting, "featureClass": FEW})


@pytest.mark.parametrize("axis", [0, 1, 2])
@pytest.mark.parametrize("spacing", [[1.3, 1.7, 2.2], [1.3, 0, 0]])
def test_resampling_the_only_slice_of_a_volume_agrees(axis, spacing):
    image, mask = (Volume(np.moveaxis(volume.array, 0, axis)).to_sitk() for volume in picture())
    setting = {"force2D": True, "force2Ddimension": axis, "resampledPixelSpacing": spacing}
    assert_agree(image, mask, {"setting": setting, "featureClass": FEW})
    assert "original_shape2D_Perimeter" in values(image, mask, {"setting": setting})


def test_lbp_in_3d_agrees(monkeypatch):
    monkeypatch.setattr(scipy.special, "sph_harm", _sph_harm, raising=False)  # SciPy has dropped it
    parameters = {"imageType": {"LBP3D": {"binWidth": 0.5}}, "featureClass": FEW}
    assert_agree(*map(tilted, lesion()), parameters)


def test_a_large_integer_image_is_truncated_alike_though_only_its_lesion_is_resampled():
    image, mask = lesion(shape=(6, 150, 150), dtype=np.int16, fill=0.9)
    mask.array[:, :60], mask.array[:, 90:], mask.array[:, :, :60], mask.array[:, :, 90:] = 0, 0, 0, 0
    for spacing in ([2.4, 2.4, 0], [1.1, 1.1, 0]):
        assert_agree(tilted(image), tilted(mask), {"setting": {"resampledPixelSpacing": spacing}, "featureClass": FEW})


def test_label_chooses_one_value_of_a_label_map():
    image, mask = lesion()
    mask.array[:, 20:] *= 3
    assert_agree(image.to_sitk(), mask.to_sitk(), {"setting": {"label": 3}, "featureClass": CLASSES})


def test_correct_mask_accepts_a_mask_on_another_grid():
    image, _ = lesion()
    _, mask = lesion(shape=(20, 25, 25), spacing=(1.7, 1.13, 1.13))
    parameters = {"setting": {"correctMask": True}, "featureClass": CLASSES}
    assert_agree(image.to_sitk(), mask.to_sitk(), parameters)
    with pytest.raises(InputError, match="grid"):
        values(image, mask, {"featureClass": CLASSES})


@pytest.mark.parametrize("spacing", [[1.3, 1.3, 2], [1.6, 1.6, 0], [0.8, 0.8, 2.5]])
@pytest.mark.parametrize("stored", ["cropped", "flipped", "coarser"])
def test_resampling_follows_the_grid_of_the_masks_own_file(stored, spacing):
    image, mask = (volume.to_sitk() for volume in lesion(dtype=np.int16))
    mask = {
        "cropped": mask[3:-2, 5:-4, 1:],
        "flipped": sitk.Flip(mask, [True, False, True]),
        "coarser": lesion(shape=(20, 25, 25), spacing=(1.7, 1.13, 1.13))[1].to_sitk(),
    }[stored]
    parameters = {"imageType": {"Original": {}, "Wavelet": {}}, "setting": {"resampledPixelSpacing": spacing}}
    assert_agree(image, mask, parameters | {"featureClass": FEW | {"shape": None}})


@pytest.mark.parametrize(
    ("patient", "sequence", "setting"),
    [
        ("STS_003", "pet", {"binWidth": 0.25, "resampledPixelSpacing": [4, 4, 4], "resegmentRange": [0.5]}),
        (
            "STS_022",
            "t1",
            {"normalize": True, "normalizeScale": 100, "binWidth": 9, "resampledPixelSpacing": [3, 3, 3]},
        ),
    ],
)
def test_real_lesions_agree_with_every_filter(data, patient, sequence, setting):
    folder = data / "sarcoma_pet_mr" / patient
    image, mask = (sitk.ReadImage(folder / f"{sequence}{end}.nii.gz") for end in ("", "_mask"))
    image_types = {"Original": {}, "Wavelet": {}, "LoG": {"sigma": [4.0]}, **POINTWISE}
    assert_agree(image, mask, {"imageType": image_types, "setting": setting, "featureClass": CLASSES})


def test_the_reference_engine_gives_the_native_row():
    case, protocol = single(*lesion()), load_protocol(PLAIN, {"regions": {"outer_rings": [3]}})
    native, reference = (extract_case(case, protocol, engine=name)[0].rows[0] for name in ("native", "reference"))
    assert_same(reference.measurements.values, native.measurements.values, rel=1e-6)
    assert reference.diagnostics == native.diagnostics


def test_the_reference_engine_refuses_entropy_inside_a_mask():
    pytest.importorskip("EntropyHub")
    with pytest.raises(InputError, match="EntropyHub"):
        extract_case(single(*picture()), load_protocol("nsclc-mri"), engine="reference")
