"""Results by subgroup describe a study, and never change it."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2, hypergeom
from sklearn.metrics import roc_auc_score

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.render.results import results_json
from EntropyRadiomicsLib.report.sections import subgroups
from EntropyRadiomicsLib.stats.heterogeneity import cochran_p, shuffled_p
from EntropyRadiomicsLib.stats.intervals import UNDEFINED, Estimate, Z
from Testing.unit.learning.cohorts import cohort, quick


def study(table, **options):
    return er.run_study(table, "diagnosis", protocol=quick(validation={"folds": 3}), jobs=1, progress=False, **options)


def section(done):
    return next(subgroups.section(Findings(done.result, done.table, done.protocol)))


def patients(count=60, **options):
    table = cohort(count, slices=1, **options)
    return table.assign(age=np.arange(count) + 30.5, sex=np.resize(["F", "m", "f", "M"], count))


def test_each_subgroup_has_the_auc_of_its_own_out_of_fold_predictions():
    table = patients().assign(stage=np.resize([1, 2, 3, np.nan], 60))
    done = study(table, subgroups="Age, sex,stage")
    pd.testing.assert_frame_equal(done.predictions, study(table).predictions)
    results = json.loads(results_json([section(done)]))
    found = results["by_subgroup"]
    names = {"age": ["≤ 60", "> 60"], "sex": ["F", "M"], "stage": ["1", "2", "3", "(missing)"]}
    assert {column: list(each) for column, each in found.items()} == names
    for column, name, rows in (("age", "> 60", table["age"] > 60), ("sex", "F", table["sex"].isin(["f", "F"]))):
        own = done.predictions[rows]
        assert found[column][name]["auc"]["value"] == pytest.approx(roc_auc_score(own["label"], own["p_b"]))
    least = min(results["subgroup_tests"], key=lambda test: test["p"])
    assert least["p_adjusted"] == pytest.approx(min(3 * least["p"], 1))
    text, shown, _ = section(done).blocks
    assert "not shown to differ between the subgroups of age, sex and stage" in text
    assert "age was cut at its median, 60." in shown.note


def test_a_model_that_works_in_one_subgroup_only_is_a_lead_and_no_finding():
    table = patients(120, effect=3)
    men = table["sex"].isin(["m", "M"])
    table.loc[men, "diagnosis"] = np.random.default_rng(0).permutation(table.loc[men, "diagnosis"])
    done = study(table, subgroups=["sex"])
    assert done.result.by_subgroup["sex"].p < 0.01
    assert "a lead to confirm in new patients, not a finding" in section(done).blocks[0]


def test_a_lucky_subgroup_leaves_the_finding_alone_and_is_called_lucky():
    table = patients(effect=0)
    predictions = study(table).predictions
    right = predictions["label"] == predictions["predicted"]
    done = study(table.assign(luck=right), subgroups="luck")
    assert (done.finding, done.result.by_subgroup["luck"].performances["True"].auc.value) == ("not shown", 1)
    assert "one can easily get there by luck" in section(done).blocks[0]


def test_a_patient_whose_rows_disagree_is_set_apart():
    table = cohort(30, slices=2).assign(side=["left", "right", *np.repeat(["left", "right"], [28, 30])])
    found = study(table, subgroups="side").result.by_subgroup["side"].performances
    assert {name: len(each.predictions) for name, each in found.items()} == {"left": 14, "right": 15, "(mixed)": 1}


def test_naming_a_joined_column_does_not_make_it_a_predictor(tmp_path):
    table = patients(names=["x", "w", "z"]).assign(weight=np.random.default_rng(0).normal(70, 9, 60))
    table[["patient", "diagnosis", "weight"]].to_csv(labels := tmp_path / "labels.csv", index=False)
    done = study(table[["patient", "x", "w", "z"]], labels=labels, subgroups="weight,x")
    assert list(done.result.data.features) == ["x", "w", "z"]
    assert list(done.result.by_subgroup) == ["weight", "x"]


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("smoker", "no column 'smoker'"),
        ("diagnosis", "is what the study predicts"),
        ("diagnostics_modality", "has only 'MR'"),
        ("patient", "60 categories"),
        ("typed", "should hold numbers, but has '>90'"),
    ],
)
def test_a_column_that_gives_no_subgroups_is_refused(column, message):
    with pytest.raises(er.InputError, match=message):
        study(patients().assign(typed=[*map(str, range(30, 89)), ">90"]), subgroups=column)


def test_with_even_intervals_the_test_is_cochrans():
    values, errors = np.array([0.6, 0.7, 0.85]), np.array([0.05, 0.1, 0.07])
    common = np.average(values, weights=errors**-2)
    estimates = list(map(Estimate, values, values - Z * errors, values + Z * errors))
    expected = chi2.sf(np.square((values - common) / errors).sum(), 2)
    assert cochran_p([*estimates, UNDEFINED]) == pytest.approx(expected, rel=1e-4)
    assert np.isnan(cochran_p(estimates[:1]))
    assert cochran_p([Estimate(1, 0.4, 1), Estimate(0.7, 0.6, 0.8)]) > 0.3


def test_shuffling_keeps_within_blocks_and_gives_the_exact_chance():
    groups, blocks, marked = np.resize([0, 1], 24), np.arange(24) // 12, np.isin(np.arange(24), [1, 3, 5, 7, 9])
    found = [
        shuffled_p(lambda each: each[marked].sum(), groups, blocks, np.random.default_rng(seed)) for seed in range(10)
    ]
    assert np.mean(found) == pytest.approx(hypergeom.sf(4, 12, 6, 5), rel=0.35)
    assert shuffled_p(lambda each: each[:12].sum(), blocks, blocks, np.random.default_rng(0)) == 1


def test_numbered_subgroups_are_in_the_order_of_their_numbers():
    done = study(patients().assign(gleason=np.resize([10, 7, 9], 60)), subgroups="gleason")
    assert list(done.result.by_subgroup["gleason"].performances) == ["7", "9", "10"]
