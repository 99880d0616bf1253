"""Haralick's features against mahotas, and SIFT descriptors against OpenCV."""

import numpy as np
import pytest
import SimpleITK as sitk

from EntropyRadiomicsLib import features
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.features.sift import family as sift
from EntropyRadiomicsLib.features.sift._descriptor import dominant_direction
from EntropyRadiomicsLib.features.texture import haralick
from EntropyRadiomicsLib.protocol.features import FeatureSettings


def haralick_values(levels):
    settings = FeatureSettings(haralick="all", glcm="none", bin_width=1)
    values = features.measure(Volume(levels), levels > 0, settings)[0].values
    return [values[f"haralick_{feature.name}"] for feature in haralick.FAMILY.features]


def smooth_levels(shape):
    """Levels from 1, correlated with their neighbours, and 0 outside a ragged region."""
    rng = np.random.default_rng(0)
    noise = rng.integers(0, 5, shape)
    return (1 + noise + np.roll(noise, 1, axis=2)) * (rng.random(shape) < 0.8)


@pytest.mark.parametrize("shape", [(1, 16, 16), (7, 12, 13)])
def test_the_first_13_of_haralicks_features_equal_mahotas(shape):
    peer = pytest.importorskip("mahotas.features")
    levels = smooth_levels(shape)
    expected = peer.haralick(levels.squeeze(), ignore_zeros=True, return_mean=True, use_x_minus_y_variance=True)
    assert haralick_values(levels)[:13] == pytest.approx(expected, rel=1e-9)


def test_the_14th_is_the_root_of_the_second_eigenvalue_of_haralicks_matrix():
    texture = pytest.importorskip("mahotas.features.texture")
    levels, roots = smooth_levels((1, 30, 30)), []
    for direction in range(4):
        pairs = texture.cooccurence(levels[0], direction)[1:, 1:]
        steps = pairs / pairs.sum(axis=1, keepdims=True)
        roots.append(np.sqrt(np.sort(np.linalg.eigvals(steps @ steps).real)[-2]))
    assert haralick_values(levels)[13] == pytest.approx(np.mean(roots), rel=1e-6)


def test_an_undefined_haralick_feature_has_the_reason_of_its_glcm_twin():
    flat = np.ones((1, 6, 6))
    result, _ = features.measure(Volume(flat), flat > 0, FeatureSettings(haralick="all"))
    assert result.values["haralick_InverseDifferenceMoment"] == 1
    assert result.reasons["haralick_MaximalCorrelation"] == result.reasons["glcm_MCC"]


def test_sift_descriptors_of_a_real_picture_equal_opencvs_to_its_8_bits(data):
    cv2 = pytest.importorskip("cv2")
    picture = sitk.GetArrayFromImage(sitk.ReadImage(data / "brain_tumour_cheng/images/P001_0001.png"))
    places = np.random.default_rng(0).integers(0, picture.shape, (300, 2))
    turns = dominant_direction(*sift.gradients(picture, 1.6), places, 1.6)
    points = [cv2.KeyPoint(float(x), float(y), 3.2, turn % 1 * 360) for (y, x), turn in zip(places, turns, strict=True)]
    _, expected = cv2.SIFT_create().compute(picture, points)
    ours = sift.descriptors(picture, places, 1.6).reshape(-1, 16, 8)[:, :, -np.arange(8)]  # OpenCV turns the other way
    assert np.abs(np.minimum(512 * ours.reshape(-1, 128), 255) - expected).max() < 0.6
