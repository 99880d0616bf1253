"""The `lesion` convention on the first slice of 208 real patients. The benchmark tries more textures."""

import pytest

from EntropyRadiomicsLib.protocol.entropy import EntropySettings
from Testing.benchmarks import entropy_quality


@pytest.fixture(scope="module")
def figures(data):
    textures = {name: entropy_quality.TEXTURES[name] for name in ("noise, sigma 1", "noise, sigma 1.5")}
    return entropy_quality.figures(entropy_quality.lesions(), EntropySettings(), textures=textures)


def test_every_value_is_defined_for_nearly_all_lesions(figures):
    assert figures.loc["defined"].min() >= 0.95


def test_every_value_survives_eroding_the_mask(figures):
    assert figures.loc["concordance after erosion"].min() >= 0.9


def test_no_value_measures_size(figures):
    assert figures.filter(like="Spearman", axis=0).abs().max(axis=None) <= 0.3


def test_every_measure_tells_two_textures_apart(figures):
    assert figures.filter(like="AUC", axis=0).min(axis=None) >= 0.85
