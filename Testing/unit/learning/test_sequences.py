"""Each sequence alone is compared with all of them, on the same folds."""

import pandas as pd
import pytest

from EntropyRadiomicsLib.report.sections import sequences
from Testing.unit.learning.cohorts import cohort, feature_names, quick, run
from Testing.unit.report.studies import findings_of

SETTINGS = quick(comparisons=["sequences"], validation={"folds": 3}, score_sizes=[])


def test_a_sequence_alone_is_the_study_of_its_columns_and_the_covariates():
    table = cohort(60, slices=1, effect=3, names=feature_names(4, sequences=("t1", "t1_gd"))).assign(age=range(60))
    result, _ = run(table, SETTINGS, covariates=["age"])
    assert list(result.alternatives) == ["acquisition", "sequence t1", "sequence t1_gd"]
    alone, _ = run(table.drop(columns=table.filter(like="t1_gd").columns), SETTINGS, covariates=["age"])
    assert list(alone.alternatives) == ["acquisition"]
    expected = alone.headline.predictions.drop(columns=["site", "fold"])
    pd.testing.assert_frame_equal(result.alternatives["sequence t1"].predictions, expected)
    (section,) = sequences.section(findings_of(result))
    assert "not shown to do better than t1 alone. All sequences together did better than t1_gd" in section.blocks[0]
    assert list(section.scene[0].frame["Sequence"]) == ["All", "t1", "t1_gd"]


@pytest.mark.parametrize(
    ("starts", "found"),
    [
        (["original", "wavelet_LLH", "log_sigma_3_mm_3D"], []),
        (["CT_original", "CT_wavelet_LLH", "PET_original"], ["sequence CT", "sequence PET"]),
    ],
)
def test_another_tools_filter_is_no_sequence(starts, found):
    table = cohort(slices=1, names=[f"{start}_glcm_{name}" for start in starts for name in ("Contrast", "Idm")])
    assert list(run(table, SETTINGS)[0].alternatives) == ["acquisition", *found]
