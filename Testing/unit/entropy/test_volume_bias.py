"""3D values that would follow the region's volume are missing or marked, and stored protocols keep theirs."""

import numpy as np
import pytest
import yaml
from scipy.ndimage import gaussian_filter

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib import entropy
from Testing.shared_data import ROOT

CUBIC = {"entropy": {"dimensions": 3}}
EVERY_VALUE = {"fewest_cubes": 0}
RELEASED_STAMP = "custom:f0a21ee91d"


def texture(side):
    return gaussian_filter(np.random.default_rng(0).normal(size=(side,) * 3), 1)


def test_a_value_from_few_cubes_is_missing_with_a_reason_and_the_others_are_unchanged():
    found, every = entropy.multiscale(texture(16)), entropy.multiscale(texture(16), parameters=EVERY_VALUE)
    assert found.loc[:2].equals(every.loc[:2])
    assert found.loc[3:].isna().all(axis=None)
    assert every["PermEn"].notna().all()
    assert "follow its volume" in found.attrs["reasons"]["entropy_PermEn3D_s3"]
    assert not found.attrs["warnings"]
    assert "follow the region's volume" in every.attrs["warnings"][0]


def test_check_counts_only_the_scales_that_have_values():
    lines = er.check(texture(16), protocol=CUBIC, progress=False, jobs=1)
    assert list(lines["usable_scales"]) == [2]


def test_the_entropyhub_convention_marks_its_3d_values_and_not_its_2d_ones():
    with pytest.warns(RuntimeWarning, match="follow the region's volume"):
        assert entropy.permutation_entropy(texture(8), convention="entropyhub", dimensions=3) > 0
    assert not entropy.multiscale(texture(8), scales=1, convention="entropyhub").attrs["warnings"]


def test_a_3d_protocol_that_release_0_1_0_stored_keeps_its_stamp_and_its_values():
    stored = yaml.safe_load((ROOT / "Testing/released/stamps/custom.yaml").read_text(encoding="utf-8"))
    stored["entropy"]["dimensions"] = 3
    for protocol in (er.load_protocol(stored), er.Protocol.model_validate(stored)):
        assert protocol.stamp == RELEASED_STAMP
        assert protocol.entropy.fewest_cubes == 0
        assert er.load_protocol(protocol.model_dump(mode="json")).stamp == RELEASED_STAMP
    stored["entropy"]["lesion"]["fewest_cubes"] = 100
    assert er.load_protocol(stored).stamp != RELEASED_STAMP


def test_the_limit_enters_the_stamp_only_where_it_changes_values():
    def stamp(fewest, **settings):
        return er.load_protocol({"entropy": settings | {"lesion": {"fewest_cubes": fewest}}}).stamp

    assert stamp(0) == stamp(100)
    assert len({stamp(fewest, dimensions=3) for fewest in (0, 50, 100)}) == 3
    assert er.load_protocol(CUBIC).stamp == stamp(100, dimensions=3)
