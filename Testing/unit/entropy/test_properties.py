"""What must not change a value, and what must."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from EntropyRadiomicsLib import entropy
from EntropyRadiomicsLib.core.threads import thread_limit
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.entropy import geometry
from EntropyRadiomicsLib.entropy._pairs import sampling
from EntropyRadiomicsLib.protocol.entropy import PARAMETER_PREFIXES, EntropySettings
from Testing.unit.entropy.twin import example

quick = settings(max_examples=12, deadline=None, derandomize=True, database=None)
lesions = st.builds(
    example, st.integers(0, 999), st.sampled_from([(33, 28), (12, 13, 12)]), levels=st.sampled_from([None, 5, 256])
)
conventions = st.sampled_from(["lesion", "entropyhub"])


def table(pixels, mask, convention="lesion", **options):
    found = entropy.multiscale(pixels, mask, 3, convention, measures=tuple(PARAMETER_PREFIXES), **options)
    assert found.loc[1].notna().sum() >= 4
    return found


def orientations(dimensions):
    for order in itertools.permutations(range(dimensions)):
        for steps in itertools.product((1, -1), repeat=dimensions):
            yield order, steps


def turned(array, order, steps):
    return array.transpose(order)[tuple(slice(None, None, step) for step in steps)]


@quick
@given(lesions, st.floats(-12, 12), st.floats(-1000, 1000))
def test_a_positive_scale_and_an_offset_change_nothing(lesion, power, offset):
    pixels, mask = lesion
    np.testing.assert_allclose(table((pixels + offset) * 10**power, mask), table(pixels, mask), rtol=1e-9)


@pytest.mark.parametrize("levels", [5, 256])
def test_single_precision_round_off_does_not_break_ties(levels):
    pixels, mask = example(0, (60, 60), levels=levels)
    rescaled = ((pixels - pixels.mean()) / 7.3).astype(np.float32)
    np.testing.assert_allclose(table(rescaled, mask), table(pixels, mask), rtol=1e-5)


@quick
@given(lesions, conventions, st.lists(st.integers(0, 7), min_size=6, max_size=6))
def test_padding_or_cropping_the_image_changes_nothing(lesion, convention, widths):
    pixels, mask = lesion
    widths = np.reshape(widths, (3, 2))[: mask.ndim]
    (box,) = ndimage.find_objects(mask.astype(int))
    padded = table(np.pad(pixels, widths, "reflect"), np.pad(mask, widths), convention)
    np.testing.assert_array_equal(padded, table(pixels[box], mask[box], convention))


@quick
@given(lesions, conventions, st.sampled_from([0, -1e30, np.nan, np.inf]))
def test_nothing_outside_the_mask_counts(lesion, convention, outside):
    pixels, mask = lesion
    np.testing.assert_array_equal(table(np.where(mask, pixels, outside), mask, convention), table(*lesion, convention))


@pytest.mark.parametrize("shape", [(30, 30), (11, 11, 11)])
def test_flipping_or_transposing_the_array_changes_no_bit(shape):
    pixels, mask = example(1, shape, levels=40)
    every = {"parameters": {"fewest_cubes": 0}}
    expected = table(pixels, mask, **every)
    for turn in orientations(len(shape)):
        np.testing.assert_array_equal(table(turned(pixels, *turn), turned(mask, *turn), **every), expected)


@pytest.mark.parametrize("m", [1, 2])
def test_the_estimators_are_symmetric_by_themselves(monkeypatch, m):
    monkeypatch.setattr(geometry, "canonical", lambda values, mask, dimensions: (values, mask))
    pixels, mask = example(2, (31, 30), sigma=2, levels=40, cover=1)
    found = [
        table(turned(pixels, *turn), turned(mask, *turn), parameters={"sample_m": m, "fuzzy_m": m})
        for turn in orientations(2)
    ]
    np.testing.assert_allclose(found[1:], found[:-1], atol=1e-6)


@pytest.mark.parametrize("spacing", [(4.0, 0.7, 0.7), (0.5, 1.0, 1.0), (1.0, 1.0, 1.0)])
def test_the_plane_of_the_templates_follows_the_geometry(spacing):
    pixels, mask = example(3, (8, 22, 20))
    options, stored = EntropySettings(scales=2), Volume(pixels, spacing)
    expected = entropy.measure(stored, mask, options, flat_axis=0).values
    for order, steps in list(orientations(3))[::5]:
        axes = tuple(tuple(step * np.array(stored.axes[axis])) for axis, step in zip(order, steps, strict=True))
        image = Volume(turned(pixels, order, steps), tuple(spacing[axis] for axis in order), axes=axes)
        assert entropy.measure(image, turned(mask, order, steps), options).values == expected


def test_a_named_plane_overrides_the_acquisition_plane():
    pixels, mask = example(4, (20, 6, 22))
    coronal = entropy.measure(Volume(pixels), mask, EntropySettings(scales=2, plane="coronal"), flat_axis=0)
    assert coronal.values == entropy.measure(Volume(pixels), mask, EntropySettings(scales=2), flat_axis=1).values


@pytest.mark.parametrize("convention", ["lesion", "entropyhub"])
def test_the_number_of_cores_changes_no_bit(convention):
    pixels, mask = example(5, (90, 90), cover=1)
    with thread_limit(1):
        expected = table(pixels, mask, convention)
    with thread_limit(3):
        np.testing.assert_array_equal(table(pixels, mask, convention), expected)


@pytest.mark.parametrize("shape", [(64, 64), (20, 20, 20)])
def test_rougher_texture_has_higher_entropy_and_fewer_near_distances(shape):
    rough, smooth = (entropy.multiscale(*example(6, shape, sigma=sigma), 1).loc[1] for sigma in (0.7, 2))
    assert (rough > smooth).to_dict() == dict.fromkeys(rough.index, True) | {"DistEn": False}


def test_white_noise_has_the_entropies_that_theory_gives():
    found = entropy.multiscale(np.random.default_rng(7).normal(size=(150, 150)), scales=1).loc[1]
    match, tail = 0.276326, 0.105650  # the normal probabilities of a difference under 0.5 and of a value over 1.25
    classes = -2 * tail * np.log(tail) - (1 - 2 * tail) * np.log(1 - 2 * tail)
    assert found[["SampEn", "PermEn", "DispEn"]].tolist() == pytest.approx([-3 * np.log(match), 1, 4 * classes], 0.01)


class TestEstimates:
    @pytest.fixture(autouse=True)
    def _estimate_early(self, monkeypatch):
        monkeypatch.setattr(sampling, "EXACT_PAIRS", 50_000_000)

    @staticmethod
    def measured(pixels, mask, **options):
        return entropy.multiscale(pixels, mask, 1, measures=("SampEn", "FuzzEn", "DistEn", "EspEn"), **options)

    @pytest.mark.parametrize(("shape", "dimensions"), [((38, 38, 38), 3), ((3, 170, 170), 2)])
    def test_an_estimate_is_marked_and_within_a_thousandth(self, shape, dimensions):
        pixels, mask = example(8, shape, sigma=2, cover=0.95)
        pixels += np.linspace(0, 2 * pixels.std(), shape[0])[:, None, None]
        estimated, exact = (self.measured(pixels, mask, dimensions=dimensions, exact=flag) for flag in (False, True))
        assert len(estimated.attrs["estimates"]) >= 3
        assert not exact.attrs["estimates"]
        assert (estimated != exact).to_numpy().sum() == len(estimated.attrs["estimates"])
        np.testing.assert_allclose(estimated, exact, rtol=1e-3)

    def test_an_estimate_is_the_same_in_any_orientation_and_unit(self):
        pixels, mask = example(9, (34, 34, 34), sigma=2, cover=0.95)
        expected = self.measured(pixels, mask)
        assert expected.attrs["estimates"]
        turn = (2, 0, 1), (1, -1, -1)
        np.testing.assert_allclose(self.measured(3 * turned(pixels, *turn) + 5, turned(mask, *turn)), expected, 1e-9)
