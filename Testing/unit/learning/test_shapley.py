from dataclasses import replace
from functools import partial
from itertools import permutations

import numpy as np

from EntropyRadiomicsLib.learning.estimators.logistic import FittedLogistic
from EntropyRadiomicsLib.learning.model.ensemble import Member
from EntropyRadiomicsLib.learning.results import OTHER_PREDICTORS
from EntropyRadiomicsLib.stats.shapley import MAX_NAMED, shapley_values, walked
from Testing.unit.learning.cohorts import cohort, every_part, feature_names, quick, run


def test_values_equal_the_mean_over_all_orders_where_predictors_act_in_pairs():
    def function(values):
        return np.stack([values[:, 0] * values[:, 1] + values[:, 2], np.sin(values[:, 1] + values[:, 3])], axis=1)

    rows, background = np.random.default_rng(0).normal(size=(2, 3, 4))
    expected = np.zeros((3, 4, 2))
    for reference in background:
        for order in permutations(range(4)):
            point = np.tile(reference, (3, 1))
            for column in order:
                before = function(point)
                point[:, column] = rows[:, column]
                expected[:, column] += (function(point) - before) / (3 * 24)
    np.testing.assert_allclose(
        shapley_values(partial(walked, function), rows, background, np.arange(4), 0), expected, atol=1e-12
    )


def test_the_walk_of_every_kind_of_member_equals_predicting_at_each_step():
    model, random = every_part()[1], np.random.default_rng(0)
    width, ensemble = len(model.inputs), model.ensemble
    blind = Member(np.arange(0), FittedLogistic(np.zeros((0, 3)), np.arange(3.0)))
    narrow = Member(np.array([3, 1]), FittedLogistic(random.normal(size=(2, 3)), np.zeros(3)))
    ensemble = replace(
        ensemble, members=(blind, narrow, *ensemble.members), weights=np.r_[0.1, 0.1, 0.8 * ensemble.weights]
    )
    steps = random.normal(size=(5, width)), random.normal(size=width), np.tri(width + 1, width, -1, dtype=bool)
    np.testing.assert_allclose(ensemble.walk(*steps), walked(ensemble.calibrated, *steps), atol=1e-12)


def test_an_explanation_names_the_signal_and_adds_up_to_the_probabilities():
    table = cohort(patients=60, classes=3, effect=3, names=feature_names(40))
    result, model = run(table, quick(explained_rows=40))
    explanation = result.explanation
    assert explanation.values.shape == (40, MAX_NAMED + 1, 3)
    assert explanation.inputs.columns[-1] == OTHER_PREDICTORS
    assert set(explanation.inputs.columns[:3]) == set(feature_names(40)[:3])
    assert table.loc[explanation.inputs.index, "patient"].is_unique
    predicted = model.predict_table(table.loc[explanation.inputs.index])[["p_a", "p_b", "p_c"]]
    np.testing.assert_allclose(explanation.baseline + explanation.values.sum(axis=1), predicted, atol=1e-9)
