"""A saved table keeps its values, its reasons and its protocol."""

import numpy as np
import pandas as pd
import pytest

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.protocol.names import parse
from Testing.workflow.running import features_of

OWN = {"name": "own", "features": {"bin_count": 9}}


@pytest.fixture(scope="module")
def table():
    """Too small for the coarser scales."""
    return er.extract_table(np.random.default_rng(0).normal(size=(7, 7)), protocol=OWN)


def test_each_missing_value_and_no_other_has_a_reason(table):
    values = table.frame.filter(items=list(filter(parse, table.frame))).iloc[0]
    explained = table.notes.query("kind == 'undefined'")
    assert set(explained["feature"]) == set(values.index[values.isna()]) != set()
    assert explained["message"].str.len().min() > 10


@pytest.mark.parametrize("name", ["f.csv", "f.v2.tsv", "f.xlsx", "f.csv.gz"])
def test_a_saved_table_loads_whole(table, tmp_path, name):
    table.save(tmp_path / name)
    loaded = er.FeatureTable.load(tmp_path / name)
    pd.testing.assert_frame_equal(features_of(loaded.frame), features_of(table.frame), check_exact=True)
    assert (loaded.protocol, list(loaded.note_list)) == (table.protocol, list(table.note_list))
    assert loaded.recorded_versions["entropy-radiomics"] == er.__version__


def test_files_left_beside_it_by_another_table_are_not_believed(table, case, tmp_path):
    table.save(tmp_path / "f.csv")
    er.extract(*case, protocol="pyradiomics").to_csv(tmp_path / "f.csv", index=False)
    loaded = er.FeatureTable.load(tmp_path / "f.csv")
    assert (loaded.protocol.name, list(loaded.note_list)) == ("pyradiomics", [])


def test_a_cohort_of_pictures_and_volumes_explains_the_columns_that_each_lacks(case, tmp_path):
    from PIL import Image

    Image.fromarray(np.random.default_rng(0).integers(0, 255, (40, 40), np.uint8)).save(tmp_path / "flat.png")
    Image.fromarray(np.pad(np.full((20, 20), 255, np.uint8), 10)).save(tmp_path / "mask.png")
    files = {"image": [case[0], tmp_path / "flat.png"], "mask": [case[1], tmp_path / "mask.png"]}
    rows = pd.DataFrame({"patient": ["a", "b"], **files})
    mixed = er.extract_table(rows)
    missing = mixed.frame.filter(items=list(filter(parse, mixed.frame))).isna().stack()
    explained = mixed.notes.query("kind == 'undefined'")
    assert set(zip(explained["row"] - 1, explained["feature"], strict=True)) == set(missing.index[missing])
    assert missing[1, "original_shape_Sphericity"]


def test_a_sigma_is_named_as_it_is_written_whatever_was_measured_before(case):
    for sigma, name in ((2, "log-sigma-2-mm-3D"), (2.0, "log-sigma-2-0-mm-3D")):
        table = er.extract(*case, protocol={"filters": {"types": ["log"], "log_sigmas": [sigma]}, "entropy": None})
        assert f"{name}_firstorder_Mean" in table
