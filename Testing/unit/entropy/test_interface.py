"""Names, reasons and refusals."""

import subprocess
import sys

import numpy as np
import pytest
from pydantic import ValidationError

from EntropyRadiomicsLib import entropy
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.entropy import families, templates
from EntropyRadiomicsLib.entropy.volume_bias import FOLLOWS_VOLUME
from EntropyRadiomicsLib.protocol import names
from EntropyRadiomicsLib.protocol.entropy import PARAMETER_PREFIXES, EntropySettings
from Testing.unit.entropy.twin import example

ALL = tuple(PARAMETER_PREFIXES)
both = pytest.mark.parametrize("convention", ["lesion", "entropyhub"])


@both
def test_the_table_has_a_row_for_each_scale_and_each_measure_is_a_function(convention):
    pixels, mask = example(0, (48, 48), sigma=3, levels=256)
    table = entropy.multiscale(pixels.astype(np.uint8), mask.astype(np.uint8) * 255, convention=convention)
    assert list(table.index) == [1, 2, 3, 4, 5]
    assert list(table.columns) == ["SampEn", "FuzzEn", "PermEn", "DispEn", "DistEn"]
    for name in table.columns:
        function = getattr(entropy, f"{PARAMETER_PREFIXES[name]}_entropy")
        assert function(pixels, mask, scale=2, convention=convention) == table.loc[2, name]


def test_m_and_r_are_short_for_the_measures_parameters():
    pixels, _ = example(1, (40, 40), sigma=3)
    table = entropy.multiscale(pixels, scales=1, parameters={"sample_m": 2, "sample_r": 0.3})
    assert entropy.sample_entropy(pixels, m=2, r=0.3) == table.loc[1, "SampEn"] != entropy.sample_entropy(pixels)


def test_a_masked_array_is_measured_where_it_is_not_masked():
    pixels, mask = example(1, (40, 40))
    assert entropy.multiscale(np.ma.array(pixels, mask=~mask)).equals(entropy.multiscale(pixels, mask))


@both
@pytest.mark.parametrize("dimensions", [2, 3])
def test_the_names_are_the_catalogues(convention, dimensions):
    options = EntropySettings(convention=convention, dimensions=dimensions, scales=2, measures=ALL, summaries=True)
    pixels, mask = example(2, (9, 14, 14))
    values = entropy.measure(Volume(pixels), mask, options).values
    assert list(values) == families.column_names(options)
    listed = {(family.name, feature.name) for family in families.FAMILIES for feature in family.features}
    assert {names.parse(f"original_{name}")[3:5] for name in values} <= listed


def test_the_summaries_are_the_sum_and_the_slope_and_need_every_scale():
    pixels, mask = example(3, (1, 40, 40))
    values = entropy.measure(Volume(pixels), mask, EntropySettings(summaries=True)).values
    curve = [values[f"entropy_FuzzEn2D_s{scale}"] for scale in range(1, 6)]
    assert values["entropy_FuzzEn2D_ComplexityIndex"] == pytest.approx(sum(curve))
    assert values["entropy_FuzzEn2D_Slope"] == pytest.approx(np.polyfit(range(1, 6), curve, 1)[0])
    small = entropy.measure(Volume(pixels[:, :9, :9]), np.ones((1, 9, 9), bool), EntropySettings(summaries=True))
    assert small.reasons["entropy_FuzzEn2D_Slope"] == "FuzzEn is undefined at scale 4"


@both
@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 1, 30), (1, 2, 2), (1, 2, 3), (1, 4, 5), (3, 3, 3), (2, 11, 13)])
def test_every_value_of_a_tiny_region_is_finite_or_has_a_reason(convention, dimensions, shape):
    options = EntropySettings(convention=convention, dimensions=dimensions, measures=ALL)
    image, mask = Volume(np.random.default_rng(4).integers(0, 4, shape)), np.ones(shape, bool)
    found = entropy.measure(image, mask, options)
    assert {name for name, value in found.values.items() if not np.isfinite(value)} == set(found.reasons)
    assert not np.isinf(list(found.values.values())).any()
    if np.ptp(image.array):
        for_size = (templates.TOO_SMALL, FOLLOWS_VOLUME)
        too_small = [int(name[-1]) for name, reason in found.reasons.items() if reason in for_size]
        assert entropy.usable_scales(image, mask, options) == min(too_small, default=6) - 1


@both
@pytest.mark.parametrize("noise", [0, 1e-15])
def test_a_flat_region_has_no_entropy(convention, noise):
    pixels = 0.1 + noise * np.random.default_rng(5).random((30, 30))
    table = entropy.multiscale(pixels, scales=1, convention=convention)
    assert table.isna().all(axis=None)
    assert set(table.attrs["reasons"].values()) == {templates.FLAT}


def test_a_checkerboard_is_perfectly_regular_and_flat_at_scale_two():
    table = entropy.multiscale(np.indices((20, 20)).sum(axis=0) % 2, scales=2)
    assert table["SampEn"].tolist() == [0, 0]
    assert table.loc[2, "FuzzEn"] == 0
    assert table.attrs["reasons"] == dict.fromkeys(["entropy_DispEn2D_s2", "entropy_DistEn2D_s2"], templates.FLAT_MEANS)


def test_no_match_is_missing_with_a_warning_and_never_infinite():
    with pytest.warns(RuntimeWarning, match="no two templates match"):
        assert np.isnan(entropy.sample_entropy(np.random.default_rng(6).random((20, 20)), convention="entropyhub"))


def test_cubic_templates_are_refused_on_thick_slices():
    pixels, mask = example(7, (8, 20, 20))
    with pytest.raises(InputError, match=r"cubic voxels, but these are 5 × 1 × 1 mm"):
        entropy.multiscale(pixels, mask, spacing=(5, 1, 1))
    assert entropy.multiscale(pixels, mask, 1, spacing=(5, 1, 1), dimensions=2).notna().all(axis=None)


def test_oblong_pixels_are_reported():
    pixels, mask = example(8, (1, 20, 20))
    (warning,) = entropy.measure(Volume(pixels, (1, 1, 2)), mask, EntropySettings()).warnings
    assert "1 × 2 mm" in warning


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pixels": np.zeros(9)}, "2D or 3D"),
        ({"pixels": np.zeros((9, 9), complex)}, "real numbers"),
        ({"pixels": np.zeros((9, 9, 3), np.uint8)}, "colour picture"),
        ({"pixels": np.full((9, 9), np.nan)}, "NaN or infinite"),
        ({"mask": np.zeros((9, 9))}, "mask is empty"),
        ({"mask": np.ones((9, 8))}, "mask has the shape"),
        ({"scales": 0}, "scales"),
        ({"convention": "textbook"}, "convention"),
        ({"spacing": (1, 0)}, "positive numbers"),
        ({"parameters": {"sampel_r": 1}}, "sampel_r"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        entropy.multiscale(**{"pixels": np.eye(9), **arguments})


def test_templates_that_would_fill_the_memory_are_refused():
    with pytest.raises(InputError, match="smaller m"):
        entropy.sample_entropy(np.eye(800), convention="entropyhub", m=32)


@pytest.mark.parametrize(
    "fields",
    [
        {"entropyhub": {"sample_m": 3}},
        {"convention": "entropyhub", "lesion": {"sample_r": 0.2}},
        {"convention": "entropyhub", "dimensions": 3, "entropyhub": {"sample_m": (2, 3)}},
        {"convention": "entropyhub", "entropyhub": {"permutation_m": 1}},
        {"measures": ["SampEn", "SampEn"]},
        {"scales": 1, "summaries": True},
    ],
)
def test_settings_that_would_be_ignored_or_meaningless_are_refused(fields):
    with pytest.raises(ValidationError):
        EntropySettings(**fields)


def test_the_catalogue_does_not_load_the_compiler():
    script = "import sys, EntropyRadiomicsLib.entropy.families; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_mask_of_probabilities_or_a_path_is_refused():
    pixels, mask = example(0, (30, 30))
    with pytest.raises(InputError, match="probabilities"):
        entropy.multiscale(pixels, np.where(mask, 0.95, 0.05))
    with pytest.raises(InputError, match="must be an array"):
        entropy.multiscale(pixels, "mask.png")
    assert entropy.multiscale(pixels, mask / 255).equals(entropy.multiscale(pixels, mask))


def test_a_colour_picture_of_floats_is_not_taken_for_a_volume():
    with pytest.raises(InputError, match="colour"):
        entropy.multiscale(np.random.default_rng(0).random((30, 30, 3)))


@pytest.mark.parametrize("factor", [1e-300, 1e160, 1e300])
def test_intensities_that_cannot_be_squared_give_no_wrong_value(factor):
    pixels, mask = example(0, (30, 30))
    assert entropy.multiscale(pixels * factor, mask).equals(entropy.multiscale(pixels, mask))
    with pytest.raises(InputError, match="Rescale"):
        entropy.multiscale(pixels * factor, mask, convention="entropyhub")
