import numpy as np
import pytest

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.preprocess.rings import rings
from EntropyRadiomicsLib.protocol import load_protocol
from EntropyRadiomicsLib.protocol.regions import RegionSettings
from Testing.regions import expanded
from Testing.unit.pipeline.lesions import PLAIN, assert_same, lesion, picture, rows, starting, values


def near(solid, spacing, width):
    """The naive twin: the distance from every voxel's centre to every box of the solid."""
    apart = np.abs(np.argwhere(np.ones_like(solid))[:, None] - np.argwhere(solid)[None])
    distance = np.linalg.norm(np.maximum(apart - 0.5, 0) * spacing, axis=2).min(axis=1)
    return distance.reshape(solid.shape) <= width + 1e-9


def ring_masks(image, mask, **widths):
    found = rings(image, Region.from_mask("1", mask), RegionSettings(**widths))
    return {name: expanded(ring, mask.shape) for name, ring in found}


@pytest.mark.parametrize("spacing", [(1, 1, 1), (3, 0.7, 0.7), (0.9, 2, 1.3)])
@pytest.mark.parametrize("seed", range(2))
def test_rings_hold_the_voxels_within_their_width_of_the_surface(seed, spacing):
    image, mask = lesion(seed, (9, 13, 12), spacing, fill=0.7)
    mask = mask.array > 0
    found = ring_masks(image, mask, outer_rings=(1, 2.5), inner_rings=(1.5,))
    assert list(found) == ["outer1mm", "outer2-5mm", "inner1-5mm"]
    np.testing.assert_array_equal(found["outer1mm"], near(mask, spacing, 1) & ~mask)
    np.testing.assert_array_equal(found["outer2-5mm"], near(mask, spacing, 2.5) & ~mask)
    inner = near(~np.pad(mask, 1), spacing, 1.5)[1:-1, 1:-1, 1:-1]
    np.testing.assert_array_equal(found["inner1-5mm"], inner & mask)


def test_a_pictures_inner_ring_lies_in_its_plane():
    mask = np.pad(np.ones((1, 10, 10), bool), ((0, 0), (3, 3), (3, 3)))
    assert ring_masks(Volume(np.zeros(mask.shape)), mask, inner_rings=(2,))["inner2mm"].sum() == 10**2 - 6**2


def test_rings_thinner_than_a_pet_voxel_are_not_empty():
    (row,) = rows(*lesion(spacing=(3.3, 5.5, 5.5)), entropy=None)
    assert not row.measurements.reasons


def test_a_rings_columns_are_those_of_the_ring_as_a_mask():
    image, mask = lesion()
    filters = {"types": ["original", "wavelet"]}
    found = values(image, mask, PLAIN, regions={"outer_rings": [5], "inner_rings": [2]}, filters=filters)
    for name, ring in ring_masks(image, mask.array > 0, outer_rings=(5,), inner_rings=(2,)).items():
        expected = values(image, image.with_array(ring), PLAIN, features={"shape": "none"}, filters=filters)
        assert_same(starting(found, f"{name}_"), expected)


def test_resampling_keeps_room_for_the_whole_ring():
    pair = lesion(shape=(1, 120, 120), spacing=(1, 0.8, 0.8), fill=0.3)
    tight, roomy = (
        values(*pair, preprocess={"resample": {"spacing": [0.5, 0.5], "margin": margin}}, entropy=None)
        for margin in (0, 60)
    )
    assert_same(tight, roomy)


def test_a_ring_with_no_voxels_is_undefined_and_says_why():
    image, mask = picture()
    (row,) = rows(image, mask.with_array(np.ones_like(mask.array)), entropy=None)
    assert list(row.measurements.values) == list(values(image, mask, entropy=None))
    assert np.isnan(list(starting(row.measurements.values, "outer8mm_").values())).all()
    assert "the ring has 0 voxels" in row.measurements.reasons["outer8mm_original_glcm_Contrast"]
    assert any("edge of the image" in warning for warning in row.measurements.warnings)


def test_an_image_with_no_mask_has_no_rings():
    assert all(name.startswith("original_") for name in values(picture()[0], entropy=None))


def test_entropy_is_measured_in_rings_on_request():
    found = values(*picture(), regions={"ring_entropy": True})
    assert np.isfinite(found["outer8mm_original_entropy_SampEn2D_s1"])


def test_a_patch_cannot_have_rings():
    with pytest.raises(InputError, match="no rings"):
        load_protocol("default", {"regions": {"patch_size": 16}})
