import numpy as np
import pandas as pd
import pytest

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.learning.data.roles import study_data
from EntropyRadiomicsLib.learning.data.units import check_labels
from EntropyRadiomicsLib.learning.outcomes import Classification
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from Testing.unit.learning.cohorts import cohort, feature_names


def roles(table, label="diagnosis", settings=None, **options):
    return study_data(table, Classification(label), settings=settings or AnalysisSettings(), **options)


def foreign():
    return cohort(names=["mean", "Volume", "surface_to_volume", "contrast"]).drop(columns="diagnostics_size")


def test_only_columns_named_as_features_predict_where_there_are_any():
    table = cohort().assign(source_slice=np.arange(90), exam=1.0, mask_pixels=7, slice=2, age=60)
    data = roles(table, covariates=["age"])
    assert list(data.features.columns) == feature_names(8)
    assert list(data.covariates.columns) == ["age"]
    assert list(data.size.columns) == ["diagnostics_size"]
    assert all(data.exclusions["reason"].str.contains(name).any() for name in ("source_slice", "exam", "mask_pixels"))


def test_in_a_foreign_table_every_numeric_column_without_a_role_predicts():
    table = foreign().assign(site=1, segment=1, slice=3, note="fine", **{"Unnamed: 0": range(90)})
    table["diagnosis"] = (table["diagnosis"] == "a").astype(float)
    table["patient"] = table["patient"].str[1:].astype(int)
    data = roles(table)
    assert list(data.features.columns) == ["mean", "Volume", "surface_to_volume", "contrast"]
    assert list(data.size.columns) == ["Volume"]
    assert data.classes == ("0", "1")
    assert set(data.site) == {"1"}


def test_a_label_named_like_a_feature_does_not_predict_itself():
    table = cohort().rename(columns={"diagnosis": "original_glcm_Grade"})
    assert "original_glcm_Grade" not in roles(table, "original_glcm_Grade").features


def test_size_falls_back_on_shape_volume():
    table = cohort(names=["original_shape_MeshVolume", "original_shape_Sphericity"]).drop(columns="diagnostics_size")
    assert list(roles(table).size.columns) == ["original_shape_MeshVolume"]


@pytest.mark.parametrize("missing", ["", " ", None, "NA", "n/a"])
def test_rows_with_no_label_are_counted_and_left_out(missing):
    table = cohort()
    table.loc[:5, "diagnosis"] = missing
    data = roles(table)
    assert list(data.labels.index) == list(range(6, 90))
    assert data.exclusions.loc[0, ["what", "count"]].tolist() == ["rows", 6]


def test_patient_ids_stay_text():
    table = cohort().replace({"patient": {"P000": "007", "P001": "07", "P002": "NA"}})
    assert roles(table).patients.nunique() == 30


def test_infinite_values_are_missing_and_stray_words_are_refused():
    table = foreign()
    table.loc[0, "mean"] = np.inf
    assert np.isnan(roles(table).features.loc[0, "mean"])
    table["mean"] = ["oops", *table["contrast"][1:]]
    with pytest.raises(InputError, match=r"'mean'.*'oops'"):
        roles(table)


def test_covariates_given_as_text_become_numbers_or_categories():
    table = cohort().assign(age=[str(40 + row) for row in range(89)] + [None], stage=["1", "2a", "NA"] * 30)
    covariates = roles(table, covariates=["Age", "stage"]).covariates
    assert covariates["age"].iloc[0] == 40.0
    assert covariates["stage"].iloc[:2].tolist() == ["1", "2a"]
    assert covariates.isna().sum().tolist() == [1, 30]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a"] * 40, "only one class"),
        (["a"] * 38 + ["b"] * 2, "at least 4, but 'b' has 2"),
        ([""] * 40, "No row has a label"),
        (["a", "A", "b", "b"] * 10, "letter case"),
        (list(range(40)), "40 different values"),
    ],
)
def test_unusable_labels_are_refused(labels, message):
    with pytest.raises(InputError, match=message):
        check_labels(Classification("grade"), pd.Series(range(40)), pd.DataFrame({"grade": labels}), AnalysisSettings())


def test_a_patient_with_conflicting_labels_is_named():
    table = cohort().assign(segment="1")
    table.loc[:2, "diagnosis"] = ["a", "b", "a"]
    with pytest.raises(InputError, match=r"one patient: P000 \(a and b\).*give them different IDs"):
        check_labels(Classification("diagnosis"), table["patient"], table, AnalysisSettings())


def test_named_lesions_may_differ_in_label_unless_the_protocol_forbids_it():
    table = cohort().assign(lesion=["x", "y", "x"] * 30)
    assert roles(table).units.nunique() == 30
    table.loc[:2, "diagnosis"] = ["a", "b", "a"]
    assert roles(table).units.nunique() == 60
    with pytest.raises(InputError, match="Conflicting"):
        roles(table, settings=AnalysisSettings(labels_per="patient"))


def test_unnamed_lesions_are_rows_or_the_slices_of_one_mask():
    settings = AnalysisSettings(labels_per="lesion")
    assert roles(cohort(), settings=settings).units.nunique() == 90
    sliced = cohort().assign(slice=[4, 5, 4] * 30, mask=["x.nii", "x.nii", "y.nii"] * 30)
    assert roles(sliced, settings=settings).units.nunique() == 60


def test_the_label_cannot_be_a_covariate():
    with pytest.raises(InputError, match="different columns"):
        roles(cohort(), covariates=["diagnosis"])


def test_a_held_out_set_raises_the_patients_that_a_class_needs():
    settings = AnalysisSettings(validation={"held_out": 0.5})
    with pytest.raises(InputError, match="at least 5"):
        check_labels(Classification("grade"), pd.Series(range(8)), pd.DataFrame({"grade": ["a", "b"] * 4}), settings)
