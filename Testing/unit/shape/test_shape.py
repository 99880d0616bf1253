"""Shape features: known bodies, symmetry, diameters and degenerate regions."""

import math
from itertools import permutations

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.features.shape import shape2d, shape3d
from EntropyRadiomicsLib.protocol.features import FeatureSettings

SPACING = (2.3, 1.0, 0.6)
PLANES = ("Maximum2DDiameterSlice", "Maximum2DDiameterColumn", "Maximum2DDiameterRow")


def speckle(size, seed=0, share=0.5):
    return np.random.default_rng(seed).random(size) < share


def measure(mask, spacing=SPACING, convention="standard", family=shape3d):
    return family.measure(Volume(mask, spacing), FeatureSettings(convention=convention, shape=["all", "ibsi"]))


@pytest.mark.parametrize("family", [shape3d, shape2d])
@pytest.mark.parametrize("size", [(1, 1, 1), (1, 1, 5), (1, 4, 5), (3, 4, 5)])
def test_every_catalogued_feature_is_finite_or_has_a_reason(family, size):
    for convention in ("standard", "pyradiomics", "ibsi"):
        result = measure(np.ones(size, bool), convention=convention, family=family)
        assert set(result.values) == set(family.FAMILY.feature_names)
        assert {name for name, value in result.values.items() if not math.isfinite(value)} == set(result.reasons)


@pytest.mark.parametrize(("family", "size"), [(shape3d, (4, 5, 6)), (shape2d, (1, 5, 6))])
def test_a_mask_that_stores_true_as_255_as_pillow_does_has_the_same_shape(family, size):
    mask = speckle(size, share=0.8)
    assert measure((mask * np.uint8(255)).view(bool), family=family) == measure(mask, family=family)


def test_one_voxel_is_an_octahedron_without_axes():
    result = measure(np.ones((1, 1, 1), bool), (2.0, 2.0, 2.0))
    assert result.values["MeshVolume"] == pytest.approx(4 / 3)
    assert result.values["SurfaceArea"] == pytest.approx(4 * math.sqrt(3))
    assert set(result.reasons) == {"Elongation", "Flatness", "VolumeDensityEllipsoid", "AreaDensityEllipsoid"}


def test_an_ellipsoid_has_its_volume_axes_and_diameter():
    z, y, x = (grid * step for grid, step in zip(np.ogrid[-12:13, -32:33, -70:71], SPACING, strict=True))
    values = measure((z / 25) ** 2 + (y / 30) ** 2 + (x / 40) ** 2 < 1).values
    assert values["MeshVolume"] == pytest.approx(4 / 3 * math.pi * 25 * 30 * 40, rel=0.005)
    assert values["MajorAxisLength"] == pytest.approx(4 * 40 / math.sqrt(5), rel=0.005)
    assert values["Flatness"] == pytest.approx(25 / 40, rel=0.005)
    assert values["Maximum3DDiameter"] == pytest.approx(80, rel=0.01)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_shape_does_not_depend_on_axis_order_flips_or_position(order):
    mask = speckle((9, 10, 11))
    expected = measure(mask).values
    expected |= {PLANES[new]: expected[PLANES[old]] for new, old in enumerate(order)}
    for flips in [(), (0,), (1, 2), (0, 1, 2)]:
        turned = np.pad(np.flip(mask, flips).transpose(order), (5, 2))
        assert measure(turned, tuple(SPACING[axis] for axis in order)).values == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("axis", range(3))
def test_2d_shape_is_the_same_in_a_slice_across_any_axis(axis):
    picture = speckle((9, 12))
    expected = measure(picture[None], (7.0, 1.0, 0.6), family=shape2d).values
    stack = np.stack([picture & False, picture.copy()[::-1], picture & False], axis)
    spacing = tuple(np.insert([1.0, 0.6], axis, 3.0))
    assert measure(stack, spacing, family=shape2d).values == pytest.approx(expected, rel=1e-12)


def test_a_region_in_several_slices_has_no_2d_shape():
    assert set(measure(np.ones((2, 3, 3), bool), family=shape2d).reasons.values()) == {
        "the region does not lie in one slice"
    }


@pytest.mark.parametrize("seed", range(20))
def test_diameters_equal_a_search_of_all_pairs(seed):
    mask = np.pad(speckle((6, 9, 8), seed, share=(0.02, 0.1, 0.6)[seed % 3]), 1)
    points = np.concatenate([np.argwhere(np.diff(mask, axis=a)) + np.eye(3)[a] / 2 for a in range(3)])
    distances = pdist(points * SPACING)
    values = measure(mask).values
    assert values["Maximum3DDiameter"] == pytest.approx(distances.max())
    for axis, name in enumerate(PLANES):
        assert values[name] == pytest.approx(distances[pdist(points[:, [axis]]) == 0].max())


def test_a_flat_region_has_no_thickness_even_when_it_is_oblique():
    z, y, x = np.indices((9, 9, 9))
    assert measure(z + y - x == 4).values["LeastAxisLength"] == 0


def test_ibsi_axis_lengths_divide_by_one_voxel_fewer():
    mask = speckle((4, 5, 6))
    expected = 4 * math.sqrt(np.linalg.eigvalsh(np.cov((np.argwhere(mask) * SPACING).T))[-1])
    assert measure(mask, convention="ibsi").values["MajorAxisLength"] == pytest.approx(expected)


def test_holes_in_pyradiomics_mesh_never_give_a_wrong_volume_silently():
    negative = 0
    for code in range(1, 256):
        mask = np.unpackbits(np.uint8([code])).reshape(2, 2, 2).astype(bool)
        closed, leaking = measure(mask), measure(mask, convention="pyradiomics")
        volume = closed.values["MeshVolume"]
        assert volume > 0
        assert not closed.warnings
        assert leaking.warnings or leaking.values["MeshVolume"] == pytest.approx(volume, rel=0.01)
        negative += "MeshVolume" in leaking.reasons
    assert negative


def test_an_empty_mask_is_refused():
    with pytest.raises(InputError, match="empty"):
        measure(np.zeros((2, 2, 2), bool))
