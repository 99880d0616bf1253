"""A measured value: its labels, its measures, its intervals and its model."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.learning.data.roles import study_data
from EntropyRadiomicsLib.learning.estimators import ridge
from EntropyRadiomicsLib.learning.estimators.base import FitInput
from EntropyRadiomicsLib.learning.finding import finding
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.learning.outcomes.value.performance import r_squared
from EntropyRadiomicsLib.report.sections.conclusion import answers
from Testing.unit.learning.cohorts import prepared_rows, quick, run, with_sites
from Testing.unit.learning.outcomes import VALUE, nested, patients_with

FIRST = "original_firstorder_F0"


@pytest.mark.parametrize("columns", [6, 200])
def test_ridge_regression_is_scikit_learns(columns):
    rows = prepared_rows(columns=columns)
    rows = rows._replace(target=rows.values[:, 0] + rows.target)
    fitted = ridge.fit(FitInput(rows, 0, {}), penalty=0.5, link="identity")
    expected = Ridge(0.5 * columns).fit(rows.values, rows.target, rows.weights)
    np.testing.assert_allclose(fitted.predict(rows.values)[:, 0], expected.predict(rows.values), atol=1e-9)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda values: values > 20, "holds only 0, 1. .* --label"),
        (lambda values: values.where(values.index < 19), "has a value for 19 patients"),
        (lambda values: values.astype(object).mask(values.index == 3, "<5"), "should hold numbers, but has '<5'"),
    ],
)
def test_what_is_no_measurement_of_enough_patients_is_refused(change, message):
    table = patients_with(40)
    with pytest.raises(InputError, match=message):
        study_data(table.assign(ki67=change(table["ki67"])), VALUE, settings=quick().analysis)


@pytest.mark.parametrize(
    "values", [np.r_[np.zeros(50), 1:11], np.arange(21.0), np.r_[np.zeros(15), 1, 2, 3, 4, 5, 6, 7]]
)
def test_values_that_are_few_or_mostly_equal_give_a_study(values):
    found = nested(patients_with(len(values)).assign(ki67=values), VALUE, quick())
    assert found.r2.low < 0 and np.isfinite(found.predictions["predicted"]).all()


def test_the_measures_are_scikit_learns_and_the_intervals_hold_what_they_say():
    table = patients_with(200, (1.0, -0.7))
    found = nested(table, VALUE, quick())
    pair = found.predictions["label"], found.predictions["predicted"]
    for estimate, measure in (
        (found.r2, r2_score),
        (found.mae, mean_absolute_error),
        (found.rmse, root_mean_squared_error),
    ):
        assert estimate.value == pytest.approx(measure(*pair))
    assert 0 < r2_score(table["ki67"], 20 + table["truth"]) - found.r2.value < 0.05
    assert found.rmse.low < 1 < found.rmse.high
    assert found.calibration_slope.low < 1 < found.calibration_slope.high
    assert found.coverage.value == pytest.approx(0.95, abs=0.025)


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_the_unit_of_the_value_changes_nothing_else(unit):
    table = patients_with(50, (1.0,))
    plain, scaled = (nested(table.assign(ki67=table["ki67"] * each), VALUE, quick()) for each in (1, unit))
    np.testing.assert_allclose(scaled.r2, plain.r2, atol=1e-5)
    np.testing.assert_allclose(np.divide(scaled.mae, unit), plain.mae, rtol=1e-5)


def test_a_skewed_value_is_fitted_on_its_logarithm_with_intervals_that_widen(tmp_path):
    def skewed(count, **options):
        table = patients_with(count, (2.5,), **options)
        return table.assign(ki67=np.exp((table["ki67"] - 20) / 4), **{FIRST: np.exp(table[FIRST])})

    _, model = run(skewed(200), quick(), label=VALUE)
    model.save(tmp_path / "model.ermodel")
    new = skewed(2000, seed=1, prefix="X")
    lines = TrainedModel.load(tmp_path / "model.ermodel").predict_table(new)
    pd.testing.assert_frame_equal(lines, model.predict_table(new))
    assert r2_score(new["ki67"], lines["predicted"]) > r2_score(new["ki67"], np.exp(new["truth"] / 4)) - 0.1
    inside = new["ki67"].between(lines["predicted_low"], lines["predicted_high"])
    assert inside.groupby(lines["predicted"] > lines["predicted"].median()).mean().min() > 0.88


@pytest.mark.parametrize("power", [1 / 3, 1, 2])
def test_size_is_not_beaten_by_being_fitted_on_the_wrong_scale(power):
    table = patients_with(100)
    size = np.exp(table[FIRST])
    table = table.assign(diagnostics_size=size, ki67=size**power * (1 + 0.02 * table["original_firstorder_F1"]))
    result, _ = run(table, quick(comparisons=["size"]), label=VALUE)
    assert result.alternatives["size"].r2.value > 0.95


def test_sites_that_differ_only_in_offset_and_mean_show_nothing():
    table = with_sites(patients_with(100), shift=3)
    result, _ = run(table.assign(ki67=table["ki67"] + 4 * (table["site"] == "S0")), quick(), label=VALUE)
    assert result.confounding.pooled.low > 0.3 and result.headline.r2.low < 0
    assert finding(result) == "confounded"


def test_ranges_of_the_value_become_no_predictor():
    table = patients_with(40, (1.0,)).drop(columns=["truth", "months", "died", "diagnostics_size"])
    table = table.rename(columns=lambda name: name.removeprefix("original_firstorder_"))
    bands = {"ki67_high": 1 * (table["ki67"] > 21), "quarter": -pd.qcut(table["ki67"], 4, labels=False)}
    table = table.assign(**bands, sign=1 * (table["F0"] > 0))
    features = study_data(table, VALUE, settings=quick().analysis).features
    assert [name for name in features if name[0] != "F"] == ["sign"]


def test_an_error_that_all_external_sites_share_counts_against_the_model():
    new = with_sites(patients_with(60, (2.0,), seed=1, prefix="X"), shift=0)
    result, _ = run(patients_with(60, (2.0,)), quick(), label=VALUE, external=new.assign(ki67=new["ki67"] + 10))
    assert result.headline.r2.low > 0 > result.tests["external"].r2.high and finding(result) == "not shown"
    assert "too low by" in answers(result)["Does it hold up?"]


def test_r_squared_within_one_site_is_that_without_sites():
    table = patients_with(30, (1.0,))
    target, values = table["ki67"].to_numpy(), 21 + table["truth"].to_numpy()
    plain, within = r_squared(target, values), r_squared(target, values, np.zeros(30, int))
    left, deviations = 1 - r2_score(target, values), np.square(target - target.mean())
    assert within.value == plain.value == pytest.approx(1 - left)
    np.testing.assert_allclose(within.influence, (left * deviations - np.square(target - values)) / deviations.sum())


def test_a_code_for_a_missing_value_and_a_protocol_for_classes_are_warned_of():
    table = patients_with(40, (1.0,))
    assert not run(table, quick(regressors=[{"method": "ridge"}]), label=VALUE)[0].warnings
    table.loc[[3, 7], "ki67"] = 999
    unused, far = run(table, quick(), label=VALUE)[0].warnings
    assert "classifiers do not apply" in unused and "P0003 (999), P0007 (999)" in far
