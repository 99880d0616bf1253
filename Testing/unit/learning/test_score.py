"""The score to publish: its formula, worked out by hand, gives its predictions."""

import numpy as np
import pandas as pd
import pytest

from EntropyRadiomicsLib.learning.outcomes import Classification
from EntropyRadiomicsLib.report.sections.nomogram import scales
from EntropyRadiomicsLib.report.sections.outcomes import presenter_of
from EntropyRadiomicsLib.report.sections.score import section
from EntropyRadiomicsLib.stats.arrays import softmax
from Testing.unit.learning.cohorts import quick, run, with_sites
from Testing.unit.learning.outcomes import SURVIVAL, VALUE, patients_with
from Testing.unit.report.studies import findings_of

FEATURES = [f"original_firstorder_F{number}" for number in range(12)]
OUTCOMES = {
    "two": Classification("two", positive="a"),
    "three": Classification("three"),
    "survival": SURVIVAL,
    "value": VALUE,
}


def table_of(count, **options):
    """Features in odd units, with gaps, beside a number and a category that matter too."""
    table, random = patients_with(count, (1.5, -1.0), slices=2, **options), np.random.default_rng(count)
    table[FEATURES] = table[FEATURES] * np.geomspace(1e-3, 1e5, 12) + np.geomspace(1, 1e6, 12)
    table.loc[5::17, FEATURES[0]] = np.nan
    table["age"] = (60 + 5 * table["ki67"] - 100 + random.normal(0, 15, count).repeat(2)).round()
    table["stage"] = random.choice(["I", "II", "III"], count).repeat(2)
    two, three = (pd.qcut(table["ki67"], len(names), labels=list(names)).astype(str) for names in ("ab", "abc"))
    return with_sites(table.assign(two=two, three=three), shift=0)


@pytest.fixture(scope="module", params=OUTCOMES)
def study(request):
    new = table_of(30, seed=1, prefix="X")
    settings = quick(score_sizes=[1, 2, 4], combat=True, validation={"folds": 3})
    return new, *run(table_of(90), settings, label=OUTCOMES[request.param], covariates=["age", "stage"], external=new)


def by_hand(lines, means, table):
    """Use only what the report prints."""
    total = 0
    for predictor, coefficient in zip(lines["predictor"], lines["coefficient"], strict=True):
        column, _, level = predictor.partition(" = ")
        if predictor == "(intercept)":
            total += coefficient
        else:
            total += coefficient * (
                table[column].str.lower() == level if level else table[column].fillna(means[column])
            )
    return total


def test_the_formula_by_hand_gives_the_scores_predictions(study):
    new, result, model = study
    formula, outcome = result.score.formula, result.data.outcome
    means = {each.name: mean for each, mean in zip(formula.inputs, formula.fill, strict=True)}
    patients = new.groupby("patient").agg(dict.fromkeys([*FEATURES, "age"], "mean") | {"stage": "first"})
    lines = formula.table()
    parts = [rows for _, rows in lines.groupby("class")] if "class" in lines else [lines]
    sums = np.column_stack([by_hand(rows, means, patients) for rows in parts])
    predicted = model.predict_table(new).groupby("patient").first()
    np.testing.assert_allclose(predicted[[f"overall_{name}" for name in formula.names]], sums, atol=1e-7)

    tested = result.test_alternatives["external"]["score"].predictions
    if outcome.kind == "classes":
        shares = softmax(sums) if len(parts) > 1 else 1 / (1 + np.exp(-sums))
        np.testing.assert_allclose(tested[[f"p_{name}" for name in formula.outputs]], shares, atol=1e-7)
    else:
        np.testing.assert_allclose(tested["risk" if outcome.kind == "survival" else "predicted"], sums[:, 0], atol=1e-7)
    if outcome.kind == "survival":
        baseline = np.exp(-result.score.decision.hazards[outcome.times.index(outcome.horizon)])
        np.testing.assert_allclose(tested.filter(like="survival_at"), baseline ** np.exp(sums), atol=1e-7)


def test_the_score_is_sparse_has_the_true_features_and_is_compared(study):
    _, result, _ = study
    predictors = set(result.score.formula.table()["predictor"])
    assert {FEATURES[0], "age", "stage = i"} <= predictors and len(predictors & set(FEATURES)) <= 4
    assert result.alternatives["score"].score.low > result.data.outcome.chance
    assert "score" in set(result.comparisons["second"]) & set(result.test_comparisons["second"])


def test_the_nomograms_points_add_up_to_the_formula(study):
    _, result, _ = study
    score, presenter = result.score, presenter_of(result.data.outcome)
    if len(score.formula.outputs) > 1:
        return
    marks = dict(list(scales(score, presenter).groupby("scale", sort=False)))
    _, features, age, stage, _, last = (rows.set_index("label")["points"] for rows in marks.values())
    coefficients = score.formula.table().set_index("predictor")["coefficient"]
    total = features.iloc[1] + age.iloc[2] + stage["iii"]
    expected = float(features.index[1].replace("−", "-")) + coefficients["age"] * float(age.index[2])
    expected += coefficients["stage = iii"] + coefficients["(intercept)"]
    if result.data.outcome.kind == "value":
        sums = last.index.astype(float)
    else:
        shares = last.index.str.rstrip("%").astype(float) / 100
        sums = np.log(shares / (1 - shares))
        if result.data.outcome.kind == "survival":
            place = result.data.outcome.times.index(result.data.outcome.horizon)
            sums = np.log(-np.log(shares) / score.decision.hazards[place])
    assert np.polyval(np.polyfit(last, sums, 1), total) == pytest.approx(expected, abs=1e-6)


def test_a_table_without_a_predictor_of_the_score_gets_no_score_and_a_reason():
    table = patients_with(60, (1.5, 1.5))
    ridge = [{"method": "ridge", "selectors": [{"method": "univariate", "size": 1}]}]
    _, model = run(table, quick(regressors=ridge, score_sizes=[2]), label=VALUE)
    lines = model.predict_table(table[["patient", model.inputs[0].column]])
    assert lines["score"].isna().all() and lines["warnings"].str.contains("No score: the table lacks").all()


def test_a_feature_of_far_outliers_is_passed_over():
    table = patients_with(100, (1.0,))
    table[FEATURES[1]] = np.exp(4 * (table["ki67"] - 20))
    result, _ = run(table, quick(score_sizes=[4]), label=VALUE)
    assert FEATURES[1] not in set(result.score.formula.table()["predictor"])


def test_a_feature_in_tiny_units_keeps_its_scale_in_the_nomogram():
    table = patients_with(60, (2.0, 2.0))
    table[FEATURES[0]] *= 1e-10
    result, _ = run(table, quick(score_sizes=[2]), label=VALUE)
    assert scales(result.score, presenter_of(VALUE))["scale"].nunique() == 5


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_covariate_in_tiny_units_has_its_ratio_for_a_step_within_its_range():
    def adjusted(unit):
        table = table_of(60).assign(age=lambda table: table["age"] * unit)
        result, _ = run(table, quick(score_sizes=[2]), label=OUTCOMES["two"], covariates=["age"])
        return next(section(findings_of(result))).results["score"]["adjusted"][1]

    usual, tiny = adjusted(1), adjusted(1e-5)
    assert (usual["per"], tiny["per"]) == (1, pytest.approx(1e-4))
    assert tiny["value"] == pytest.approx(usual["value"] ** 10)
