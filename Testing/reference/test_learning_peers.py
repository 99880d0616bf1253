"""The analysis against plain scikit-learn and against shap."""

import numpy as np
import pytest

from EntropyRadiomicsLib.learning.data.encoding import encode
from EntropyRadiomicsLib.stats.shapley import shapley_values
from Testing.unit.learning.cohorts import cohort, feature_names, light, run, validated
from Testing.unit.learning.twin import comparable_protocol, grid_search_predictions


def test_the_nested_run_predicts_what_grid_search_cv_does():
    table = cohort(patients=50, slices=1, names=feature_names(12))
    validation, search = validated(table, comparable_protocol(trees=10, size=3))
    prediction, choices = validation.predict(search)
    assert len({choice.weights.argmax() for choice in choices}) > 1
    np.testing.assert_allclose(prediction.values[:, 1], grid_search_predictions(validation, search), atol=1e-6)


def test_sampled_shap_values_of_the_default_model_are_near_the_exact_ones():
    shap = pytest.importorskip("shap")
    table = cohort(patients=40, slices=1, names=feature_names(4))
    model = run(table, light("default", comparisons=[], explained_rows=0))[1]
    prepared = model.preparation.apply(encode(table, model.inputs), np.full(40, ""))
    rows, background, function = prepared[:5], prepared[-12:], model.ensemble.calibrated
    exact = shap.KernelExplainer(function, background).shap_values(rows, nsamples=64, l1_reg=False, silent=True)
    np.testing.assert_allclose(shapley_values(model.ensemble.walk, rows, background, np.arange(6), 0), exact, atol=0.02)
