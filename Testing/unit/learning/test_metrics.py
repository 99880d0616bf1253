import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics as reference

from EntropyRadiomicsLib.learning.outcomes import Classification, Units
from EntropyRadiomicsLib.learning.outcomes.classification.performance import fold_scores, performance
from EntropyRadiomicsLib.stats import delong
from EntropyRadiomicsLib.stats.icc import icc
from EntropyRadiomicsLib.stats.intervals import rate_estimate
from Testing.unit.learning.cohorts import auc_difference


def scored(classes, count=90, effect=1.0, seed=0):
    random = np.random.default_rng(seed)
    labels = np.arange(count) % classes
    odds = np.exp((random.normal(size=(count, classes)) + effect * np.eye(classes)[labels]).round(1))
    names = np.array([f"P{number:03}" for number in range(count)])
    outcome = Classification("diagnosis", tuple("abcd"[:classes]))
    return Units(outcome, names, names, np.arange(count), labels), odds / odds.sum(1, keepdims=True)


def measure(units, probabilities, refitted=False):
    return performance("a test", units, probabilities, probabilities.argmax(axis=1), refitted=refitted)


@pytest.mark.parametrize("classes", [2, 4])
def test_measures_equal_scikit_learns(classes):
    units, probabilities = scored(classes)
    labels, predicted, found = units.target, probabilities.argmax(axis=1), measure(units, probabilities)
    auc = reference.roc_auc_score(labels, probabilities[:, 1] if classes == 2 else probabilities, multi_class="ovr")
    assert found.auc.value == pytest.approx(auc)
    assert found.balanced_accuracy.value == pytest.approx(reference.balanced_accuracy_score(labels, predicted))
    np.testing.assert_array_equal(found.confusion, reference.confusion_matrix(labels, predicted))
    precision, recall, _, _ = reference.precision_recall_fscore_support(labels, predicted, average=None)
    np.testing.assert_allclose(found.per_class[["precision", "sensitivity"]].T, [precision, recall])
    curve = reference.roc_curve(labels == 1, probabilities[:, 1], drop_intermediate=False)[:2]
    np.testing.assert_allclose(found.roc[found.roc["class"] == "b"].iloc[:, 1:].T, curve, atol=1e-12)
    fold = fold_scores(labels, probabilities)
    expected = reference.precision_recall_fscore_support(
        labels, predicted, average="binary" if classes == 2 else "macro"
    )
    assert [fold["precision"], fold["recall"], fold["f1"], fold["auc"]] == pytest.approx([*expected[:3], auc])


def test_net_benefit_and_calibration_follow_their_definitions():
    units, probabilities = scored(2)
    found, treated = measure(units, probabilities), probabilities[:, 1] >= 0.2
    line = found.decision_curve.query("`class` == 'b' and threshold == 0.2").iloc[0]
    true, false = (treated & (units.target == 1)).sum(), (treated & (units.target == 0)).sum()
    assert [line["net_benefit"], line["treat_all"]] == pytest.approx([(true - false / 4) / 90, 0.375])
    bins = found.calibration.query("`class` == 'b'")
    assert bins["count"] @ bins[["observed", "predicted"]].to_numpy() == pytest.approx([45, probabilities[:, 1].sum()])


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_a_rate_has_wilsons_interval(hits):
    found = rate_estimate(np.arange(20) < hits, [np.ones(20, bool)], np.arange(20), 1.0)
    assert found[1:] == pytest.approx(binomtest(hits, 20).proportion_ci(method="wilson"), abs=1e-6)


@pytest.mark.parametrize("hits", [7, 20])
def test_repeating_each_patients_lesion_does_not_narrow_an_interval(hits):
    once = rate_estimate(np.arange(20) < hits, [np.ones(20, bool)], np.arange(20), 1.0)
    patients = np.repeat(np.arange(20), 4)
    assert rate_estimate(patients < hits, [np.ones(80, bool)], patients, 1.0) == pytest.approx(once)


def test_a_perfect_auc_still_has_an_interval():
    auc = measure(*scored(2, count=20, effect=30)).auc
    assert auc.value == auc.high == 1
    assert 0.7 < auc.low < 0.9


def test_the_auc_interval_of_a_test_set_covers_the_truth():
    intervals = np.array([measure(*scored(2, count=30, seed=seed)).auc for seed in range(100)])
    truth = 0.8413  # a difference of two scores has SD √2 and a gap of 2 between the classes
    assert ((intervals[:, 1] <= truth) & (truth <= intervals[:, 2])).mean() >= 0.92


def test_delongs_test_equals_its_definition_by_pairs():
    (units, first), (_, second) = scored(2), scored(2, effect=0.4, seed=1)
    wins = [np.sign(each[units.target == 1, 1][:, None] - each[units.target == 0, 1]) / 2 for each in (first, second)]
    covariance = sum(np.cov([each.mean(axis=axis) for each in wins]) / 45 for axis in (0, 1))
    difference, variance = (wins[0] - wins[1]).mean(), np.array([1, -1]) @ covariance @ [1, -1]
    found = auc_difference(units, first, second)
    assert found["difference"] == pytest.approx(difference)
    assert found["p_uncorrected"] == pytest.approx(delong.p_value(difference, variance))
    assert delong.p_value(1.959964, 1) == pytest.approx(0.05)
    assert found["p"] > found["p_uncorrected"]


def test_models_that_rank_alike_still_have_an_interval_for_their_difference():
    units, probabilities = scored(2, count=30)
    found = auc_difference(units, probabilities, probabilities)
    assert found["p"] == 1
    assert found["low"] < -0.05 < 0.05 < found["high"]


def test_icc_gives_the_value_of_shrout_and_fleiss_and_skips_incomplete_regions():
    ratings = np.array([[9, 6, 8, 7, 10, 6], [2, 1, 4, 1, 5, 2], [5, 3, 6, 2, 6, 4], [8, 2, 8, 6, 9, 7]], float)
    ratings = np.column_stack([ratings, [50, np.nan, 1, 1]])
    found = icc(np.stack([ratings, np.ones_like(ratings)], axis=2))
    assert found[0] == pytest.approx(0.29, abs=0.005)
    assert np.isnan(found[1])
