import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from EntropyRadiomicsLib.core.volume import Region, Volume
from Testing.regions import expanded


@pytest.mark.parametrize("seed", range(5))
def test_a_cropped_oblique_volume_lies_where_simpleitk_says(seed):
    generator = np.random.default_rng(seed)
    axes = tuple(map(tuple, Rotation.random(random_state=seed).as_matrix().tolist()))
    spacing, origin = tuple(generator.uniform(0.3, 4, 3).tolist()), tuple(generator.normal(size=3).tolist())
    volume = Volume(generator.normal(size=(4, 5, 6)), spacing, origin, axes)
    image = volume.to_sitk()
    assert volume.crop(np.s_[1:, 2:, 3:]).origin == pytest.approx(image.TransformIndexToPhysicalPoint((3, 2, 1)))
    np.testing.assert_allclose(Volume.from_sitk(image).affine, volume.affine)


@pytest.mark.parametrize("seed", range(5))
def test_a_region_is_tight_and_expands_to_its_mask(seed):
    mask = np.random.default_rng(seed).random((6, 7, 8)) < 0.02
    region = Region.from_mask("lesion", mask)
    np.testing.assert_array_equal(expanded(region, mask.shape), mask)
    assert region.mask.shape == tuple(np.ptp(np.argwhere(mask), axis=0) + 1)
    assert Region.from_mask("empty", np.zeros_like(mask)) is None


def test_true_becomes_label_1_even_where_it_is_stored_as_255():
    mask = np.array([[[0, 255]]], np.uint8).view(bool)
    assert Volume.from_sitk(Volume(mask).to_sitk()).array.tolist() == [[[0, 1]]]
