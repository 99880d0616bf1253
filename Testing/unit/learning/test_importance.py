"""Importance describes the model that was fitted."""

import numpy as np
import pytest

from Testing.unit.learning.cohorts import cohort, feature_names, quick, run

NAMES = feature_names(8)


@pytest.mark.parametrize(("method", "first"), [("logistic", NAMES[0]), ("tree", NAMES[5])])
def test_a_predictor_ranks_first_only_if_the_final_model_can_use_it(method, first):
    """The classes differ most in the spread of one feature, which a tree finds and a straight line cannot."""
    table = cohort(patients=160, slices=1, effect=0)
    is_b = table["diagnosis"] == "b"
    table[NAMES[0]] += 0.9 * is_b
    table[NAMES[5]] = np.where(is_b, np.sign(table[NAMES[5]]) * 3 + table[NAMES[5]], table[NAMES[5]] / 3)
    result, model = run(table, quick(classifiers=[{"method": method}]))
    assert result.importance["feature"][0] == model.named_predictors[0] == first


def test_importance_is_the_change_in_the_saved_blends_probabilities():
    table = cohort(patients=200, slices=1, effect=1.5)
    table["sign"] = np.where(table[NAMES[0]] + table[NAMES[2]] > 0, "x", "y")
    few = {"method": "svm", "kernel": "fourier", "selectors": [{"method": "univariate", "size": 3}]}
    result, model = run(table, quick(classifiers=[{"method": "logistic"}, few]), covariates=["sign"])
    plain, order = model.predict_table(table)["p_a"], np.random.default_rng(1).permutation(len(table))
    for name, importance in result.importance.set_index("feature")["importance"].items():
        shuffled = model.predict_table(table.assign(**{name: table[name].to_numpy()[order]}))["p_a"]
        assert importance == pytest.approx((shuffled - plain).abs().mean(), rel=0.3)
    assert set(result.importance["feature"]) == {*NAMES, "sign"}
