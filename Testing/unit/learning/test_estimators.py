"""The plain arrays predict what scikit-learn's own estimators do."""

from typing import get_args

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from EntropyRadiomicsLib.learning.estimators import ESTIMATORS, linear, svm
from EntropyRadiomicsLib.learning.estimators.base import FitInput, Fitted
from EntropyRadiomicsLib.learning.estimators.linear import penalties
from EntropyRadiomicsLib.learning.estimators.tree import joined, nodes_of
from EntropyRadiomicsLib.learning.validation.training import fitting
from EntropyRadiomicsLib.protocol.estimators import Classifier, Cox, Ridge
from EntropyRadiomicsLib.stats.cox import RiskSets, fit_cox
from Testing.unit.learning.cohorts import prepared_rows

NEW = np.random.default_rng(9).normal(size=(40, 6))
PEERS = [
    ("bayes", {"smoothing": 0.01}, GaussianNB(var_smoothing=0.01)),
    (
        "tree",
        {"depth": 4, "leaf": 2},
        DecisionTreeClassifier(criterion="entropy", max_depth=4, min_samples_leaf=2, random_state=0),
    ),
    (
        "network",
        {"layers": 2, "units": 5, "alpha": 1.0},
        MLPClassifier((5, 5), alpha=1.0, solver="lbfgs", max_iter=60, random_state=0),
    ),
]


def fit(rows, method, parameters):
    return ESTIMATORS[method].fit(FitInput(rows, 0, {}), **parameters)


def test_the_listed_estimators_are_those_that_a_protocol_can_name():
    settings = (*get_args(get_args(Classifier)[0]), Cox, Ridge)
    assert {name for each in settings for name in get_args(each.model_fields["method"].annotation)} == set(ESTIMATORS)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(("method", "parameters", "estimator"), PEERS, ids=[each[0] for each in PEERS])
def test_probabilities_equal_the_estimators(method, parameters, estimator, classes):
    rows = prepared_rows(classes=classes)
    with fitting():
        expected = estimator.fit(rows.values, rows.target, sample_weight=rows.weights).predict_proba(NEW)
        found = fit(rows, method, parameters).predict(NEW)
    np.testing.assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    ("count", "columns", "C"), [(80, 6, 1), (80, 6, 1e4), (20, 100, 0.3), (80, 100, 1), (80, 50, 1)]
)
def test_logistic_regression_finds_the_optimum_that_scikit_learn_converges_to(classes, count, columns, C):
    rows, new = prepared_rows(count, columns, classes), np.random.default_rng(9).normal(size=(40, columns))
    rows = rows._replace(values=rows.values + rows.values[:, :1])
    peer = LogisticRegression(solver="newton-cholesky", tol=1e-12).fit(rows.values, rows.target, C * rows.weights)
    np.testing.assert_allclose(fit(rows, "logistic", {"C": C}).predict(new), peer.predict_proba(new), atol=1e-6)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("columns", "C"), [(30, 1e9), (70, 1e6)])
def test_logistic_regression_with_hardly_a_penalty_reaches_that_optimum_on_separable_rows(classes, columns, C):
    rows, new = prepared_rows(40, columns, classes), np.random.default_rng(9).normal(size=(40, columns))
    peer = LogisticRegression(solver="newton-cholesky", tol=1e-15).fit(rows.values, rows.target, C * rows.weights)
    np.testing.assert_allclose(fit(rows, "logistic", {"C": C}).predict(new), peer.predict_proba(new), atol=2e-3)


@pytest.mark.parametrize(("count", "columns"), [(70, 100), (100, 70)])
@pytest.mark.parametrize(("method", "parameters"), [("logistic", {"C": 1}), ("cox", {"penalty": 0.3})])
def test_the_leading_axes_of_a_large_table_give_the_fit_of_all_axes(count, columns, method, parameters, monkeypatch):
    rows = prepared_rows(count, columns, 3)
    target = np.c_[np.arange(count) % 7, rows.target] if method == "cox" else rows.target
    rows = rows._replace(values=rows.values + rows.values[:, :1], target=target)
    expected = ESTIMATORS[method].fit(FitInput(rows, 0, {}, covariates=2), **parameters)
    monkeypatch.setattr(linear, "MOST_AXES", 65)
    found = ESTIMATORS[method].fit(FitInput(rows, 0, {}, covariates=2), **parameters)
    np.testing.assert_allclose(found.coefficients, expected.coefficients, atol=1e-6)


@pytest.mark.parametrize("count", [30, 80])
def test_cox_regression_on_principal_axes_is_that_on_the_columns(count):
    rows, times = prepared_rows(count, 60), np.random.default_rng(1).exponential(size=count)
    given = FitInput(rows._replace(target=np.c_[times, rows.target]), 0, {}, covariates=2)
    expected = fit_cox(rows.values, [RiskSets(times, rows.target > 0, rows.weights)], penalties(given, 0.3))
    np.testing.assert_allclose(ESTIMATORS["cox"].fit(given, penalty=0.3).coefficients[:, 0], expected, atol=1e-6)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_neighbours_of_equal_weight_vote_as_in_scikit_learn(metric):
    rows = prepared_rows(classes=3)._replace(weights=np.ones(80))
    expected = KNeighborsClassifier(7, metric=metric).fit(rows.values, rows.target).predict_proba(NEW)
    np.testing.assert_allclose(fit(rows, "knn", {"k": 7, "metric": metric}).predict(NEW), expected)


@pytest.mark.parametrize("limit", [10, 1000], ids=["libsvm's kernel", "our kernel"])
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("classes", [2, 4])
def test_svm_margins_equal_libsvms(classes, kernel, limit, monkeypatch):
    monkeypatch.setattr(svm, "MAX_KERNEL_ROWS", limit)
    rows = prepared_rows(classes=classes)
    ours = fit(rows, "svm", {"C": 3.0, "kernel": kernel, "gamma": 0.2})
    theirs = SVC(C=3.0 if kernel == "rbf" else 0.6, kernel=kernel, gamma=0.2, decision_function_shape="ovo")
    expected = theirs.fit(rows.values, rows.target, sample_weight=rows.weights).decision_function(NEW)
    if classes == 2:
        np.testing.assert_allclose(ours.predict(NEW)[:, 1], expit(svm.SLOPE * expected), atol=5e-3)
    else:
        margins = ours.margins(NEW)
        np.testing.assert_allclose(margins, expected, atol=1e-2)
        assert (ours.predict(NEW).argmax(axis=1) == theirs.predict(NEW)).mean() > 0.85


def test_fourier_features_approximate_the_rbf_kernel_and_its_svm():
    features = svm.kernel_features(NEW, "fourier", 0.2, 0)
    assert np.abs(features @ features.T - rbf_kernel(NEW, gamma=0.2)).mean() < 0.06
    rows = prepared_rows(classes=3)
    exact, near = (fit(rows, "svm", {"C": 1.0, "kernel": each, "gamma": "scale"}) for each in ("rbf", "fourier"))
    assert np.abs(exact.predict(NEW) - near.predict(NEW)).mean() < 0.05


def test_the_quick_swap_of_logistic_regression_equals_predicting_again():
    fitted, groups = fit(prepared_rows(classes=3), "logistic", {"C": 1.0}), [np.array([0]), np.array([2, 5])]
    expected = Fitted.predict_swapped(fitted, NEW, NEW[::-1], groups)
    np.testing.assert_allclose(fitted.predict_swapped(NEW, NEW[::-1], groups), expected)


def test_a_forest_is_the_mean_of_its_trees():
    rows = prepared_rows(classes=3)
    trees = [
        DecisionTreeRegressor(max_depth=depth, random_state=0).fit(rows.values, rows.response) for depth in (1, 3, 20)
    ]
    expected = np.mean([tree.predict(NEW) for tree in trees], axis=0)
    np.testing.assert_allclose(joined([nodes_of(tree.tree_) for tree in trees]).predict(NEW), expected)


@pytest.mark.parametrize("extra", [False, True])
def test_a_forest_follows_the_weights_not_the_row_counts(extra):
    rows = prepared_rows()._replace(values=np.zeros((80, 1)))
    rows = rows._replace(weights=np.where(rows.target == 1, 9.0, 1.0))
    grown = fit(rows, "extra-trees" if extra else "forest", {"trees": 50})
    assert grown.predict(np.zeros((1, 1)))[0, 1] == pytest.approx(0.9, abs=0.02)


def test_with_no_predictor_the_class_shares_are_predicted():
    rows = prepared_rows()._replace(values=np.zeros((80, 0)), weights=np.ones(80))
    np.testing.assert_allclose(fit(rows, "logistic", {"C": 1}).predict(np.zeros((2, 0))), 0.5)


def test_thinning_keeps_every_patient_at_their_weight():
    rows = prepared_rows()
    rows = rows._replace(patients=np.minimum(np.arange(80) // 2, 5) * 2 + rows.target)
    thin = rows.thinned(36)
    assert 12 < len(thin.target) <= 36
    np.testing.assert_allclose(np.bincount(thin.patients, thin.weights), np.bincount(rows.patients, rows.weights))


def test_forests_that_share_their_trees_predict_as_they_would_alone():
    rows = prepared_rows()
    together = FitInput(rows, 0, {})
    for method, trees, leaf in (
        ("forest", 5, 1),
        ("forest", 9, 1),
        ("forest", 3, 1),
        ("forest", 3, 4),
        ("extra-trees", 3, 1),
    ):
        shared, alone = (
            ESTIMATORS[method].fit(given, trees=trees, leaf=leaf) for given in (together, FitInput(rows, 0, {}))
        )
        np.testing.assert_array_equal(shared.predict(rows.values), alone.predict(rows.values))
