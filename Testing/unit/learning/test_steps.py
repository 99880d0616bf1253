import numpy as np
import pytest
from scipy.stats import skew

from EntropyRadiomicsLib.learning.model.ensemble import Preparation
from EntropyRadiomicsLib.learning.steps import STEPS
from EntropyRadiomicsLib.learning.steps.base import Transform
from EntropyRadiomicsLib.learning.steps.combat import ComBat
from EntropyRadiomicsLib.learning.steps.scaling import NormalScores
from EntropyRadiomicsLib.learning.steps.screening import CorrelationScreen
from EntropyRadiomicsLib.stats.arrays import band_means, quantiles
from Testing.unit.learning.cohorts import fold_of, prepared_rows


def prepare(rows, **settings):
    """The stored steps, the prepared values and the kept columns."""
    fold, steps = fold_of(rows, **settings), []
    for kind in STEPS:
        if step := kind.fit(fold):
            fold = step.apply(fold)
            steps.append(step)
    return Preparation(tuple(step for step in steps if isinstance(step, Transform))), fold.rows.values, fold.kept


def test_weighted_quantiles_equal_numpys():
    rows, levels = prepared_rows(), np.array([0, 0.13, 0.5, 0.9, 1])
    expected = np.quantile(rows.values, levels, axis=0, weights=rows.weights, method="inverted_cdf")
    np.testing.assert_array_equal(quantiles(rows.values, rows.weights, levels), expected)


def test_band_means_equal_those_of_rows_repeated_by_their_weights():
    random = np.random.default_rng(0)
    values, weights = random.normal(size=(30, 4)).round(1), 20 * random.integers(1, 4, 30)
    values[:8, 1], values[:, 2], values[0, 3], weights[0] = np.nan, 0.1, -1e30, 20
    found = band_means(values, weights.astype(float), np.array([0.05, 0.35, 0.65, 0.95]))
    for column, means in zip(values.T, found.T, strict=True):
        twentieths = np.sort(np.repeat(column, weights * ~np.isnan(column))).reshape(20, -1)
        np.testing.assert_allclose(means, twentieths[1:-1].reshape(3, -1).mean(axis=1), atol=1e-12)
    assert (found[:, 2] == 0.1).all()


@pytest.mark.parametrize("scaling", ["standard", "grouped-scores", "normal-scores"])
def test_prepared_values_do_not_depend_on_units(scaling):
    rows = prepared_rows()
    rows.values[::7, 1] = np.nan
    preparation, values, _ = prepare(rows, scaling=scaling)
    rescaled = prepare(rows._replace(values=rows.values * 1e-9 + 3e-8), scaling=scaling)[1]
    np.testing.assert_allclose(rescaled, values, atol=1e-9)
    np.testing.assert_array_equal(preparation.apply(rows.values, np.full(80, "")), values)


@pytest.mark.parametrize("scaling", ["grouped-scores", "normal-scores"])
def test_normal_scores_are_numpys_interpolation_of_each_column(scaling):
    rows = prepared_rows()
    rows.values[:, 1], rows.values[:, 2], rows.values[:, 3] = rows.values[:, 1].round(), 7, rows.values[:, 3] > 1
    step = NormalScores.fit(fold_of(rows, scaling=scaling))
    values = np.vstack([step.knots, np.full(6, np.nan), *(scale * rows.values for scale in np.linspace(0, 3, 70))])
    expected = [np.interp(*column) for column in zip(values.T, step.knots.T, step.scores.T, strict=True)]
    np.testing.assert_allclose(step.transform(values, None, None).T, expected, atol=1e-14)


def test_normal_scores_tame_a_long_tail_and_bound_new_values():
    rows = prepared_rows(rows=400)
    preparation, values, _ = prepare(rows._replace(values=np.exp(3 * rows.values)))
    assert np.abs(skew(values)).max() < 0.3
    assert preparation.apply(np.full((1, 6), 1e30), np.array([""])).max() < 3


@pytest.mark.parametrize(("imputation", "expected"), [("median", 1), ("mean", 3), ("midmean", 2)])
def test_imputation_takes_a_typical_training_value(imputation, expected):
    rows = prepared_rows(weighted=False)
    rows.values[:, 0] = [1, 1, 7, np.nan] * 20
    assert prepare(rows, imputation=imputation)[0].steps[0].fill[0] == pytest.approx(expected)


def test_constant_mostly_missing_and_nearly_constant_features_are_unusable():
    rows = prepared_rows(weighted=False)
    rows.values[:, 0], rows.values[:50, 1], rows.values[:, 2], rows.values[1:, 3] = 0.1, np.nan, np.nan, 0
    assert prepare(rows)[2].tolist() == [4, 5]
    assert prepare(rows, scaling="standard")[2].tolist() == [3, 4, 5]
    assert prepare(rows, scaling="standard", screening={"min_variance": 0.02})[2].tolist() == [4, 5]


def test_combat_removes_a_known_sites_effect_from_new_rows_and_leaves_other_sites_alone():
    rows = prepared_rows(rows=600, columns=30, weighted=False)
    sites = np.repeat(["x", "y"], 300)
    shifted = np.where(sites[:, None] == "y", 2 * rows.values + np.linspace(2, 4, 30), rows.values)
    train = np.arange(600) % 3 > 0
    fold = fold_of(rows._replace(values=shifted).take(train), sites[train], combat=True)
    fold.covariates[0] = True
    harmonisation = Preparation((ComBat.fit(fold),))
    first, second = np.split(harmonisation.apply(shifted[~train], sites[~train])[:, 1:], 2)
    assert np.abs(first.mean(axis=0) - second.mean(axis=0)).mean() < 0.3
    assert (first.std(axis=0) / second.std(axis=0)).mean() == pytest.approx(1, abs=0.05)
    np.testing.assert_array_equal(harmonisation.apply(shifted, sites)[:, 0], shifted[:, 0])
    np.testing.assert_array_equal(harmonisation.apply(shifted, np.full(600, "z")), shifted)


def test_combat_gives_the_values_of_neurocombat():
    """The first row of each site, as neuroCombat 0.2.12 harmonises it."""
    rows, site = prepared_rows(rows=40, weighted=False), np.repeat([0, 1, 2], [8, 12, 20])
    values = rows.values * np.array([[1], [2], [0.5]])[site] + np.array([[0], [3], [-1]])[site]
    fold = fold_of(rows._replace(values=values), site.astype(str), combat=True)
    expected = [
        [1.27152, -0.66471, 1.49909, 0.59626, 0.03359, 0.41589],
        [2.5965, 0.48876, 0.63603, -0.59842, 0.80513, 0.85893],
        [1.69889, 0.39823, 1.10793, -0.8079, 0.57737, -0.21469],
    ]
    np.testing.assert_allclose(ComBat.fit(fold).apply(fold).rows.values[[0, 8, 20]], expected, atol=2e-5)


def test_no_correlated_pair_survives_the_screen():
    rows = prepared_rows(weighted=False)
    rows.values[:, 4], rows.values[:, 5] = -rows.values[:, 2], rows.values[:, 2]
    kept = CorrelationScreen.fit(fold_of(rows, screening={"max_correlation": 0.9})).kept
    assert len(kept) == 4
    assert np.abs(np.corrcoef(rows.values[:, kept].T) - np.eye(4)).max() < 0.9
