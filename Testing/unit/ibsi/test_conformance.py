"""What a study's methods text says about IBSI."""

import pytest

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.extraction import methods
from EntropyRadiomicsLib.extraction.table import FeatureTable
from Testing.unit.report.studies import feature_table

CT = {"resegment": {"absolute": [-1000, 400]}}


def text(columns, preset="ibsi", **changes):
    table = FeatureTable(feature_table(columns), er.load_protocol(preset, changes))
    return " ".join(methods.sentences(table, columns))


def test_the_preset_is_standardised_throughout():
    tagged = er.list_features().query("ibsi_tag != ''")
    said = text(list("original_" + tagged["family"] + "_" + tagged["name"]), preprocess=CT, features={"bin_width": 25})
    assert "The analysis had 169 features" in said
    assert "IBSI has standardised the definition of each." in said
    assert "aggregated in 3D, averaged over the directions" in said
    assert "No setting departed" in said


def test_the_features_that_are_not_standardised_are_named():
    columns = ["glcm_Contrast", "glcm_MCC", "haralick_Contrast", "entropy_SampEn2D_s1", "shape2D_Perimeter"]
    said = text([*(f"original_{name}" for name in columns), "square_glcm_MCC", "square_glcm_Id"], "default")
    assert "definitions of 3 of them, but not of GLCM MCC, the entropy features and the 2D shape features." in said
    assert "The square images were not made by the filters of IBSI 2." in said
    assert "aggregated in 2.5D" in said


def test_without_a_standardised_feature_nothing_departs():
    said = text(["original_entropy_SampEn2D_s1"], "default")
    assert "standardised none" in said
    assert "departed" not in said


@pytest.mark.parametrize(
    ("column", "changes", "words"),
    [
        ("firstorder_Kurtosis", {"features": {"convention": "standard"}}, "kurtosis was 3 higher"),
        ("shape_MajorAxisLength", {"features": {"convention": "standard"}}, "divided by N,"),
        ("ngtdm_Busyness", {"features": {"convention": "standard"}}, "without a neighbour"),
        ("glcm_Id", {"features": {"convention": "standard", "bin_width": 5}}, "multiple of their width"),
        ("glcm_Id", {"features": {"bin_width": 5, "bin_start": 0}, "preprocess": CT}, "did not start at the lower"),
        ("glcm_Id", {"overrides": [{"image_type": "original", "symmetrical_glcm": False}]}, "not symmetrical"),
        ("glrlm_RunEntropy", {"features": {"glrlm_every_direction": False}}, "one voxel thick"),
        ("firstorder_Energy", {"features": {"voxel_shift": 1000}}, "1000 was added"),
        ("shape_Sphericity", {"preprocess": {"resegment": {"sigma": [-3, 3], "shape": True}}}, "after resegmentation"),
    ],
)
def test_a_departure_is_stated_where_it_touches_a_feature(column, changes, words):
    assert words in text([f"original_{column}"], **changes).partition("departed from IBSI as follows")[2]
    assert "No setting departed" in text(["original_firstorder_Mean"], **changes)
