"""Missing values, and rows that summarise the others."""

import numpy as np
import pandas as pd
import pytest

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.cohort.table import read_cohort
from EntropyRadiomicsLib.io.tables.features import read_features
from EntropyRadiomicsLib.io.tables.join import join_labels
from EntropyRadiomicsLib.io.tables.values import as_category, as_text, number_table

WORDS = ["?", "-", "–", ".", "NULL", "null", "NA", "n/a", "N.A.", "NaN", "<NA>", "#N/A", "#DIV/0!", "#VALUE!", " "]


def features(rows=12, columns=6):
    frame = pd.DataFrame(np.random.default_rng(0).lognormal(size=(rows, columns))).add_prefix("f")
    return pd.DataFrame({"patient": [f"P{row}" for row in range(rows)], "label": ["a", "b"] * (rows // 2), **frame})


def with_row(frame, at, **cells):
    return pd.concat([frame[:at], pd.DataFrame([cells]), frame[at:]], ignore_index=True)[list(frame)]


@pytest.fixture(params=["frame", ".csv", ".xlsx"])
def saved(request, tmp_path):
    def save(frame):
        if request.param == "frame":
            return frame
        path = tmp_path / f"table{request.param}"
        (frame.to_csv if request.param == ".csv" else frame.to_excel)(path, index=False)
        return path

    return save


def test_the_same_words_are_missing_in_labels_and_features_but_not_in_ids(saved):
    cells = {"patient": [*WORDS[:-1], "A", "B"], "label": [*WORDS, "a"], "original_glcm_Idm": [*WORDS, 1.5]}
    found = read_features(saved(pd.DataFrame(cells).assign(slice="1")))
    assert as_category(found["label"]).tolist() == [""] * len(WORDS) + ["a"]
    assert found["original_glcm_Idm"].dropna().tolist() == [1.5]
    assert as_text(found["patient"]).tolist() == cells["patient"]


def test_none_is_a_category_but_no_number():
    assert as_category(pd.Series(["none", "None", "chemo", None])).tolist() == ["none", "None", "chemo", ""]
    assert number_table(pd.DataFrame({"age": ["None", "61", "?"]}), ["age"])["age"].dropna().tolist() == [61]


def test_an_accent_is_one_letter_however_it_is_encoded():
    assert as_category(pd.Series(["b\u00e9nin", "be\u0301nin"])).nunique() == 1


def test_a_dash_beside_a_plus_means_negative():
    assert as_category(pd.Series(["+", "-", "++", "?"])).tolist() == ["+", "-", "++", ""]


def test_what_a_model_learned_as_a_category_stays_one():
    assert as_category(pd.Series(["?", "NULL", "-", "1.0"]), ["?", "null", "1.0"]).tolist() == ["?", "NULL", "", "1.0"]


def test_a_missing_label_is_filled_from_the_other_table(saved):
    frame = pd.DataFrame({"patient": ["A", "B", "C"], "y": ["?", "b", "1.0"]})
    joined, _ = join_labels(frame, saved(pd.DataFrame({"patient": ["A", "B", "C"], "y": ["a", "NULL", "1"]})))
    assert as_category(joined["y"]).tolist() == ["a", "b", "1"]


def test_a_missing_sequence_or_segment_may_be_spelt_out(saved):
    cells = {"patient": ["A", "NA"], "image_a": ["1.nii", "2.nii"], "image_b": ["3.nii", "NA"], "segment": ["x", "-"]}
    _, case = read_cohort(saved(pd.DataFrame(cells))).cases
    assert (case.patient, case.images["b"], case.segments) == ("NA", None, ())


@pytest.mark.parametrize(
    ("at", "cells"),
    [
        (12, {"patient": "Total"}),
        (0, {"patient": "MEAN:"}),
        (6, {"patient": "Subtotal benign"}),
        (12, {"patient": "Mean ± SD", "f0": "1.2 ± 0.3"}),
        (12, {"patient": "Grand total (n=12)"}),
        (5, {"label": "Average"}),
        (12, {"f2": "Summe"}),
    ],
)
def test_a_row_that_calls_itself_a_summary_is_refused(saved, at, cells):
    with pytest.raises(InputError, match=rf"Row ({at + 1}|{at + 2}) .* is a summary"):
        read_features(saved(with_row(features(), at, **{"f1": 3.0, **cells})))


@pytest.mark.parametrize("statistic", ["sum", "mean"])
@pytest.mark.parametrize(("at", "patient"), [(12, None), (0, None), (12, "12")])
def test_so_is_one_that_holds_the_sums_or_means(saved, statistic, at, patient):
    frame = features()
    row = frame.iloc[:, 2:].agg(statistic).round(2)
    with pytest.raises(InputError, match=f"holds the {statistic} of the other rows"):
        read_features(saved(with_row(frame, at, patient=patient, **row)))


def test_so_is_a_word_among_row_numbers(saved):
    frame = features().reset_index().astype({"index": object})
    with pytest.raises(InputError, match="is a summary"):
        read_features(saved(with_row(frame, 12, index="Total", patient="12", f0=3.0)))


def test_patients_are_not_taken_for_summaries(saved):
    frame = features().assign(patient=["SD", "Max", "Summers", "mean_1", "Total 3", None, *"ABCDEF"])
    frame.insert(0, "resection", ["subtotal", "total", "total", "total", "total", "biopsy"] * 2)
    assert len(read_features(saved(frame))) == 12
    assert len(read_features(saved(frame.drop(columns="patient")))) == 12
    assert len(read_features(saved(features().assign(patient="mean", diagnostics_protocol="ct:1f")[:2]))) == 2


def test_no_random_table_has_a_computed_summary():
    rng = np.random.default_rng(0)
    for _ in range(100):
        size = rng.lognormal(sigma=2, size=(rng.integers(5, 40), 1))
        assert len(read_features(pd.DataFrame(size * rng.lognormal(sigma=0.3, size=(len(size), 8))))) == len(size)


def test_summaries_are_left_out_of_a_cohort_and_of_labels(saved):
    cells = {"patient": ["Sum", "Total", "B", None, "Mean", "SD"], "age": ["50", "110", "60", "total", "55", "7"]}
    cohort = read_cohort(saved(pd.DataFrame(cells).assign(image=["a.nii", "2", "b.nii", None, None, None])))
    assert [(case.patient, case.cells["age"]) for case in cohort.cases] == [("Sum", "50"), ("B", "60")]
    joined, warnings = join_labels(pd.DataFrame({"patient": ["B", "Sum"]}), saved(pd.DataFrame(cells)))
    assert joined["age"].tolist() == ["60", "50"]
    for found in (cohort.warnings, warnings):
        assert [warning.split("'")[1] for warning in found] == ["Total", "total", "Mean", "SD"]


@pytest.mark.parametrize(
    ("others", "is_kept"), [(["pos"], True), (["(+)"], True), (["yes", "no"], False), (["a"], False)]
)
def test_a_dash_is_kept_where_it_can_only_mean_negative(others, is_kept):
    assert as_category(pd.Series(["-", *others, "#WERT!"])).tolist() == ["-" if is_kept else "", *others, ""]
