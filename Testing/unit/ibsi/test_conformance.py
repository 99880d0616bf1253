"""What a study's methods text says about IBSI."""

import pytest

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.extraction import methods
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.report.sections.methods import cited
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
    assert "aggregated in 2D," in said  # a table with 2D shape alone is of pictures
    assert "aggregated in 2.5D" in text(["original_glcm_Contrast"], "default")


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


def said_of(columns, cells, **changes):
    """The text of a table that also has these cells, and of which these columns are analysed."""
    table = FeatureTable(feature_table(columns).assign(**cells), er.load_protocol("ibsi", changes))
    return " ".join(methods.sentences(table, columns))


def spacing(*sides, start=""):
    return {f"diagnostics_{start}spacing_{axis}": side for axis, side in zip("xyz", sides, strict=True)}


@pytest.mark.parametrize("force_2d", [False, True])
def test_pictures_and_slices_are_aggregated_in_2d(force_2d):
    columns, features = ["original_glcm_Id"], {"force_2d": force_2d}
    pictures = said_of(columns, {"original_shape2D_Perimeter": 1.0} | spacing(0.5, 0.5, 1), features=features)
    slices = said_of(columns, spacing(0.5, 0.5, 5), features=features, regions={"rows": "slice"})
    for said in (pictures, slices):
        assert "aggregated in 2D, averaged" in said
        assert "No setting departed" in said


def test_an_image_type_with_its_own_aggregation_is_named():
    own = {"filters": {"types": ["original", "mean"]}, "overrides": [{"image_type": "mean", "force_2d": True}]}
    said = text(["original_glcm_Id", "mean-size-5-2D_glcm_Id"], **own)
    assert "of the original images was aggregated in 3D" in said
    assert "of the mean images was aggregated in 2.5D" in said


@pytest.mark.parametrize(
    ("column", "sides", "changes", "words"),
    [
        ("original_glcm_Id", (1, 1, 5), {}, "not all voxels were cubes"),
        ("original_glcm_Id", (1, 1, 5), {"preprocess": {"resample": {"spacing": [1, 1, 0]}}}, "were cubes"),
        ("original_glcm_Id", (1, 2, 5), {"features": {"force_2d": True}}, "not all pixels were square"),
        ("mean-size-5-3D_firstorder_Mean", (1, 1, 5), {"filters": {"types": ["mean"]}}, "were cubes"),
        ("original_glcm_Id", (1, 1, 1.001), {}, "No setting departed"),
        ("original_glcm_Id", (5, 1, 1), {"features": {"force_2d": True}}, "No setting departed"),
        ("original_glcm_Id", (1, 1, 5), {"preprocess": {"resample": {"spacing": [2, 2, 2]}}}, "No setting departed"),
        ("original_firstorder_Mean", (1, 1, 5), {}, "No setting departed"),
    ],
)
@pytest.mark.parametrize("start", ["", "t1_"])
def test_unequal_sides_are_a_departure_for_texture_and_filters(column, sides, changes, words, start):
    cells = spacing(*sides, start=start) | {f"diagnostics_{start}modality": "MR"}
    assert words in said_of([start + column], cells, **changes)


@pytest.mark.parametrize(("modality", "stated"), [("CT", True), (None, True), ("PT", False)])
def test_rounding_is_a_departure_only_where_an_image_may_be_ct(modality, stated):
    resampled = {"resample": {"spacing": [2, 2, 2]}}
    said = said_of(["original_firstorder_Mean"], {"diagnostics_modality": modality}, preprocess=resampled)
    assert ("were not rounded" in said) == stated


def test_only_the_filters_of_the_analysed_features_are_described():
    changes = {"filters": {"types": ["original", "laplacian", "riesz"]}, "features": {"bin_width": 25}}
    said = text(["laplacian-sigma-3-mm-3D_glcm_Id"], **changes)
    assert "For laplacian, the definitions were those of IBSI 2." in said
    assert "riesz" not in said.lower()
    assert "no reference values" in text(["riesz-x-laplacian-sigma-3-mm-3D_glcm_Id"], **changes)


def test_each_standard_cites_its_own_paper():
    said = text(["mean-size-5-3D_glcm_Id"], filters={"types": ["mean"]})
    texts, references = cited({"Features": said})
    for words, author in (("IBSI 2", "Whybra"), ("IBSI", "Zwanenburg")):
        number = next(place for place, work in enumerate(references, 1) if work.startswith(author))
        assert f"{words} [{number}]" in texts["Features"]
