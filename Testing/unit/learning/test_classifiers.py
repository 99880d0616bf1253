"""The plain arrays predict what scikit-learn's own estimators do."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from EntropyRadiomicsLib.learning.estimators import classifiers, forest
from EntropyRadiomicsLib.learning.estimators.classifiers import Trainer
from EntropyRadiomicsLib.learning.estimators.predictors import SVM_SLOPE, kernel_matrix
from EntropyRadiomicsLib.learning.validation.training import fitting
from Testing.unit.learning.cohorts import prepared_rows

NEW = np.random.default_rng(9).normal(size=(40, 6))
ESTIMATORS = [
    ("logistic", {"C": 1.0}, LogisticRegression(solver="lbfgs", max_iter=500)),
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


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(("method", "parameters", "estimator"), ESTIMATORS, ids=[each[0] for each in ESTIMATORS])
def test_probabilities_equal_the_estimators(method, parameters, estimator, classes):
    rows = prepared_rows(classes=classes)
    with fitting():
        expected = estimator.fit(rows.values, rows.labels, sample_weight=rows.weights).predict_proba(NEW)
        found = Trainer(rows, 0).fit(method, parameters).probabilities(NEW)
    np.testing.assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_neighbours_of_equal_weight_vote_as_in_scikit_learn(metric):
    rows = prepared_rows(classes=3)._replace(weights=np.ones(80))
    expected = KNeighborsClassifier(7, metric=metric).fit(rows.values, rows.labels).predict_proba(NEW)
    np.testing.assert_allclose(Trainer(rows, 0).fit("knn", {"k": 7, "metric": metric}).probabilities(NEW), expected)


@pytest.mark.parametrize("limit", [10, 1000], ids=["libsvm's kernel", "our kernel"])
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("classes", [2, 4])
def test_svm_margins_equal_libsvms(classes, kernel, limit, monkeypatch):
    monkeypatch.setattr(classifiers, "MAX_KERNEL_ROWS", limit)
    rows = prepared_rows(classes=classes)
    ours = Trainer(rows, 0).fit("svm", {"C": 3.0, "kernel": kernel, "gamma": 0.2})
    theirs = SVC(C=3.0 if kernel == "rbf" else 0.6, kernel=kernel, gamma=0.2, decision_function_shape="ovo")
    expected = theirs.fit(rows.values, rows.labels, sample_weight=rows.weights).decision_function(NEW)
    if classes == 2:
        np.testing.assert_allclose(ours.probabilities(NEW)[:, 1], expit(SVM_SLOPE * expected), atol=5e-3)
    else:
        margins = kernel_matrix(NEW, ours.points, kernel, 0.2) @ ours.coefficients + ours.intercepts
        np.testing.assert_allclose(margins, expected, atol=1e-2)
        assert (ours.probabilities(NEW).argmax(axis=1) == theirs.predict(NEW)).mean() > 0.85


def test_a_forest_is_the_mean_of_its_trees():
    rows = prepared_rows(classes=3)
    trees = [
        DecisionTreeRegressor(max_depth=depth, random_state=0).fit(rows.values, rows.indicators) for depth in (1, 3, 20)
    ]
    expected = np.mean([tree.predict(NEW) for tree in trees], axis=0)
    np.testing.assert_allclose(forest.as_arrays([tree.tree_ for tree in trees]).probabilities(NEW), expected)


@pytest.mark.parametrize("extra", [False, True])
def test_a_forest_follows_the_weights_not_the_row_counts(extra):
    rows = prepared_rows()._replace(values=np.zeros((80, 1)))
    rows = rows._replace(weights=np.where(rows.labels == 1, 9.0, 1.0))
    grown = forest.as_arrays(list(forest.grow(rows, trees=50, seed=0, extra=extra)))
    assert grown.probabilities(np.zeros((1, 1)))[0, 1] == pytest.approx(0.9, abs=0.02)


def test_with_no_predictor_the_class_shares_are_predicted():
    rows = prepared_rows()._replace(values=np.zeros((80, 0)), weights=np.ones(80))
    np.testing.assert_allclose(Trainer(rows, 0).fit("svm", {}).probabilities(np.zeros((2, 0))), 0.5)


def test_thinning_keeps_every_patient_at_their_weight():
    rows = prepared_rows()
    rows = rows._replace(patients=np.minimum(np.arange(80) // 2, 5) * 2 + rows.labels)
    thin = rows.thinned(36)
    assert 12 < len(thin.labels) <= 36
    np.testing.assert_allclose(np.bincount(thin.patients, thin.weights), np.bincount(rows.patients, rows.weights))
