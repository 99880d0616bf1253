import json
from collections import Counter

import numpy as np
import pytest

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.protocol import load_protocol, preset_names
from EntropyRadiomicsLib.protocol.names import parse
from Testing.unit.pipeline.lesions import assert_same, lesion, picture, rows, starting, values


def families(found):
    return Counter(parse(name).family for name in found)


@pytest.mark.parametrize("make", [picture, lesion])
@pytest.mark.parametrize("name", preset_names())
def test_every_preset_measures_pictures_and_volumes(name, make):
    image, mask = make()
    found = rows(image.with_array(image.array / 100) if name == "pet" else image, mask, name)
    measured = max(found, key=lambda row: row.diagnostics["diagnostics_voxels"]).measurements
    undefined = {column for column, value in measured.values.items() if not np.isfinite(value)}
    assert load_protocol(name).description
    assert all(map(parse, measured.values))
    assert undefined == set(measured.reasons)
    undefined -= {"original_spatial_IntegratedIntensity"} if make is picture else set()  # which needs a volume
    assert all(parse(column).scale for column in undefined)  # only entropy may run out of room


def test_nsclc_mri_has_115_features_on_each_of_three_images_that_keep_their_grey_levels():
    found = values(picture(dtype=np.int16)[0], None, "nsclc-mri")
    counts = {"firstorder": 17, "glcm": 22, "gldm": 14, "glrlm": 16, "glszm": 16, "ngtdm": 5, "entropyhub": 25}
    assert families(found) == {family: 3 * count for family, count in counts.items()}
    for image_type in ("original", "normalize", "median"):
        assert found[f"{image_type}_firstorder_Entropy"] > 4


def test_nsclc_ct_has_431_features():
    found = values(*lesion(), "nsclc-ct")
    assert families(found) == {"shape": 8, "firstorder": 9 * 14, "glcm": 9 * 22, "glrlm": 9 * 11}
    assert len(found) == 431


@pytest.mark.parametrize(("make", "shape"), [(picture, "shape2D"), (lesion, "shape")])
def test_glioblastoma_subregions_has_329_features_a_sequence(make, shape):
    found = values(*make(), "glioblastoma-subregions")
    assert families(found) == {"firstorder": 16, "lbp": 16, shape: 8, "glcm": 22, "glrlm": 11, "sift": 256}
    assert len(found) == 329


def test_prostate_mpmri_measures_both_patches_of_a_lesion_in_its_own_units():
    image, mask = lesion()
    (row,) = rows(image, mask, "prostate-mpmri")
    found = row.measurements.values
    assert families(found) == {"firstorder": 8, "haralick": 28, "lbp": 70}
    small = values(image, mask, {"extends": "prostate-mpmri", "regions": {"patch_size": 16}})
    assert {f"patch16px_{name}": value for name, value in small.items()}.items() <= found.items()
    assert parse("adc_patch16px_original_firstorder_Mean")[:3] == ("adc", "patch16px", "original")
    doubled = values(image.with_array(2 * image.array), mask, "prostate-mpmri")
    assert doubled["original_firstorder_Mean"] == pytest.approx(2 * found["original_firstorder_Mean"])


@pytest.mark.parametrize(("scale", "offset"), [(1e-6, 0), (1000, -5e5)])
def test_default_texture_and_entropy_do_not_depend_on_units(scale, offset):
    image, mask = lesion(dtype=np.int16)
    plain, scaled = (
        {name: value for name, value in values(one, mask).items() if parse(name).family != "firstorder"}
        for one in (image, image.with_array(image.array.astype(float) * scale + offset))
    )
    assert_same(scaled, plain, rel=1e-6)


def test_default_does_not_depend_on_the_field_of_view():
    pair = lesion(shape=(1, 90, 90), spacing=(1, 0.8, 0.8))
    padded = [volume.with_array(np.pad(volume.array, ((0, 0), (7, 2), (0, 31)))) for volume in pair]
    assert_same(values(*padded), values(*pair))


def test_a_parameter_file_reads_the_same_as_yaml_and_as_json(tmp_path):
    (tmp_path / "a.yaml").write_text(
        "imageType:\n  Original: {}\n  LoG:\n    sigma: [2.0]\nfeatureClass:\n  glcm:\n    - 'Contrast'\n"
        "    - Homogeneity1\n  ngtdm:\nsetting:\n  binWidth: 10\n  resampledPixelSpacing:\n  weightingNorm:\n"
    )
    parameters = {
        "imageType": {"Original": {}, "LoG": {"sigma": [2.0]}},
        "featureClass": {"glcm": ["Contrast"], "ngtdm": []},
        "setting": {"binWidth": 10},
    }
    (tmp_path / "a.json").write_text(json.dumps(parameters))
    assert load_protocol(tmp_path / "a.yaml") == load_protocol(tmp_path / "a.json")
    found = values(*lesion(), tmp_path / "a.yaml")
    assert families(found) == {"glcm": 2, "ngtdm": 10}
    assert len(starting(found, "log-sigma-2-0-mm-3D_")) == 6


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"setting": {"binwidth": 5}}, "`binwidth`.*Did you mean `binWidth`"),
        ({"setting": {}, "settings": {}}, "`settings`"),
        ({"imageType": {"Wavelets": {}}}, "`Wavelets`.*`Wavelet`"),
        ({"imageType": {"LoG": {"sigmas": [1]}}}, "`sigmas` under the image type LoG"),
        ({"imageType": ["Original"]}, "`imageType` must hold"),
        ({"featureClass": {"glmc": None}}, "`glmc`"),
        ({"featureClass": {"glcm": "Contrast"}}, "`glcm`.*list"),
        ({"featureClass": {"glcm": ["Contrasts"]}}, "Contrasts"),
        ({"imageType": {"Original": {"normalize": True}}}, "`normalize`.*no effect"),
        ({"setting": {"label_channel": 1}}, "`label_channel`.*by name"),
        ({"setting": {"normalize": "no"}}, "`normalize`.*true or false"),
        ({"setting": {"resegmentRange": [1, 2, 3]}}, "`resegmentRange`"),
        ({"setting": {"resegmentRange": [1], "resegmentMode": "sd"}}, "`resegmentMode`"),
        ({"setting": {"resampledPixelSpacing": [1, 1, 1], "interpolator": "cubic"}}, "`interpolator`"),
        ({"voxelSetting": {"maskedKernel": False}}, "`maskedKernel`"),
    ],
)
def test_a_key_that_is_unknown_or_unsupported_is_named(parameters, message):
    with pytest.raises(InputError, match=message):
        values(*picture(), parameters)


@pytest.mark.parametrize(("make", "chosen", "needed"), [(picture, "shape", "shape2D"), (lesion, "shape2D", "shape,")])
def test_a_shape_family_that_does_not_fit_the_image_is_not_dropped_silently(make, chosen, needed):
    (row,) = rows(*make(), {"featureClass": {chosen: None, "firstorder": None}})
    assert any(f"needs the family {needed}" in warning for warning in row.measurements.warnings)


def test_minimum_roi_size_refuses_a_region_of_exactly_that_size():
    image, mask = picture()
    size = int(mask.array.sum())
    assert values(image, mask, {"setting": {"minimumROISize": size - 1}})
    with pytest.raises(InputError, match="too small"):
        values(image, mask, {"setting": {"minimumROISize": size}})
