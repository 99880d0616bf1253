import numpy as np
import pytest
from sklearn.feature_selection import f_classif
from sklearn.linear_model import lasso_path

from EntropyRadiomicsLib.learning.steps import floating
from EntropyRadiomicsLib.learning.steps.selection import explained_variance, select
from EntropyRadiomicsLib.learning.steps.smote import oversample
from EntropyRadiomicsLib.protocol.estimators import Selector
from Testing.unit.learning.cohorts import class_rows, fold_of, prepared_rows


@pytest.mark.parametrize("method", ["univariate", "forest", "lasso", "floating"])
def test_each_selector_finds_the_informative_features(method):
    kept = select(fold_of(prepared_rows(rows=240, columns=20, classes=3)), Selector(method=method, size=(3, 8, 50)))
    assert kept[3].tolist() == [0, 1, 2]
    assert [len(kept[8]), len(kept[50])] == [8, 20]


def test_explained_variance_ranks_as_the_f_statistic():
    rows = prepared_rows(columns=20, classes=3, weighted=False)
    assert explained_variance(rows).argsort().tolist() == f_classif(rows.values, rows.target)[0].argsort().tolist()


def test_lasso_passes_over_a_near_copy_that_the_f_statistic_keeps():
    rows = prepared_rows(rows=300, classes=2, weighted=False)
    copy = rows.values[:, 0] + 0.3 * rows.values[:, 5]
    rows.values[:, 1] = 0.6 * rows.values[:, 1] + 0.8 * rows.values[:, 4]
    rows.values[:, 2] = copy / copy.std()
    assert select(fold_of(rows), Selector(method="univariate", size=2))[2].tolist() == [0, 2]
    assert 1 in select(fold_of(rows), Selector(method="lasso", size=2))[2]


@pytest.mark.parametrize(("count", "classes"), [(30, 2), (30, 3), (120, 3)])
def test_lasso_stops_early_with_the_choice_of_the_whole_path(count, classes):
    rows, steps = prepared_rows(count, 60, classes, weighted=False), np.geomspace(1, 0.05, 30)[1:]
    scores = []
    for response in (rows.response - rows.response.mean(axis=0)).T:
        alphas = np.abs(response @ rows.values).max() / count * steps
        scores.append(((lasso_path(rows.values, response, alphas=alphas, tol=1e-3)[1] != 0) * steps).max(axis=1))
    ranking = np.argsort(-np.max(scores, axis=0) - 1e-6 * explained_variance(rows))
    for size, kept in select(fold_of(rows), Selector(method="lasso", size=(2, 5, 12))).items():
        assert kept.tolist() == sorted(ranking[:size])


def refitted_error(rows, columns):
    shares, folds, error = rows.weights / rows.weights.sum(), floating.fold_numbers(rows), 0
    targets = rows.response - shares @ rows.response
    for fold in range(floating.FOLDS):
        train, values = folds != fold, rows.values[:, columns]
        weighted = values[train].T * shares[train]
        ridge = floating.RIDGE * np.eye(len(columns))
        coefficients = np.linalg.solve(weighted @ values[train] + ridge, weighted @ targets[train])
        error += shares[~train] @ ((values @ coefficients - targets) ** 2 - targets**2)[~train].sum(axis=1)
    return error


def test_floating_updates_equal_refitting_every_subset():
    rows = prepared_rows(columns=9, classes=3)
    fits, nothing = floating.Discriminants(rows), np.cov(rows.response.T, aweights=rows.weights, ddof=0).trace()
    for column in (1, 4, 0, 6, 0, 7):
        fits.switch(column)
    assert np.flatnonzero(fits.kept).tolist() == [0, 2, 3, 5, 8]
    expected = [refitted_error(rows, np.flatnonzero(fits.kept ^ switched)) for switched in np.eye(9, dtype=bool)]
    np.testing.assert_allclose(fits.errors - nothing, expected)


def test_floating_selection_brings_features_back():
    rows = prepared_rows(rows=40, columns=40, classes=3)
    subsets = floating.floating_subsets(rows, 2)
    assert any(not set(subsets[size]) <= set(subsets[size + 1]) for size in range(2, 40))


def test_smote_balances_the_classes_with_points_between_their_own_rows():
    rows = prepared_rows()
    rows = class_rows(rows.values, (np.arange(80) < 12).astype(int), rows.weights)
    grown = oversample(rows, 0)
    totals = grown.weights @ grown.response
    assert totals[0] == pytest.approx(totals[1])
    assert (grown.target[80:] == 1).all()
    own = rows.values[:12]
    for point in grown.values[80:]:
        legs = np.linalg.norm(own - point, axis=1)
        detours = legs[:, None] + legs - np.linalg.norm(own[:, None] - own, axis=2)
        assert detours.min() < 1e-9 < legs.min()
