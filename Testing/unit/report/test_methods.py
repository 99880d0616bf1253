"""The methods paragraphs say what ran, and only that."""

from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.protocol import load_protocol
from EntropyRadiomicsLib.report.sections import methods
from Testing.unit.report.studies import bare_result, feature_table, findings_of


def paragraphs(frame, settings=None, **table):
    table = FeatureTable(frame, settings and load_protocol(settings), **table)
    return methods.paragraphs(findings_of(bare_result(frame), table))


def test_extraction_is_described_from_the_tables_own_protocol_and_release():
    settings = {
        "regions": {"outer_rings": [2.5]},
        "preprocess": {"resample": {"spacing": [2, 2, 0]}, "resegment": {"absolute": [-1000, None]}},
        "filters": {"types": ["original", "median"]},
        "features": {"bin_width": 7},
        "overrides": [{"image_type": "median", "bin_count": 8}],
        "entropy": {"scales": 2, "measures": ["SampEn"], "lesion": {"sample_r": 0.123}},
    }
    frame = feature_table(["t2_outer2-5mm_median_glcm_Contrast", "t2_original_entropy_SampEn2D_s1"])
    text = paragraphs(frame, settings, recorded_versions={"entropy-radiomics": "0.0.9"})["Features"]
    expected = (
        *("EntropyRadiomics 0.0.9", "sequences were t2", "2 mm × 2 mm × unchanged", "Voxels below -1000 were left out"),
        *("the 2.5 mm around", "1 GLCM and 1 entropy", "bins of width 7", "For median, bin count was 8"),
        *("SampEn2D at scales 1 to 2", "sample r was 0.123"),
    )
    assert [words for words in expected if words not in text] == []


def test_a_step_whose_columns_were_not_analysed_is_not_claimed():
    text = paragraphs(feature_table(["original_firstorder_Mean"]), {"regions": {"outer_rings": [4]}})["Features"]
    assert [words for words in ("Rings", "bins", "Entropy was") if words in text] == []


def test_the_tests_named_are_those_that_were_used():
    frame = feature_table(classes=("core", "rim", "oedema"), patients=30)
    assert "Friedman" not in paragraphs(frame)["Statistics"]
    frame = frame.assign(patient=[f"P{row // 3}" for row in range(30)], segment=frame["diagnosis"])
    text = paragraphs(frame)["Statistics"]
    assert "Friedman (4 features)" in text
    assert "within the 10 of 10 patients" in text
    assert "Shapiro" not in text


def test_each_work_is_cited_once_in_order_and_never_for_a_users_name():
    texts = {
        "Patients and outcome": "The covariates were SMOTE and age.",
        "Model": "The protocol “LASSO” had a random forest, ComBat and permutation importance.",
        "Statistics": "ComBat again, and ICC(2,1).",
    }
    cited, references = methods.cited(texts)
    assert list(cited.values()) == [
        texts["Patients and outcome"],
        "The protocol “LASSO” had a random forest [1], ComBat [2] and permutation importance.",
        "ComBat again, and ICC(2,1) [3].",
    ]
    assert [reference.split()[0] for reference in references] == ["Breiman", "Johnson", "Shrout"]
