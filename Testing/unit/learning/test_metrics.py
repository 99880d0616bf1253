from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics as reference

from EntropyRadiomicsLib.learning.outcomes import Classification, Units
from EntropyRadiomicsLib.learning.outcomes.classification.performance import fold_scores, performance
from EntropyRadiomicsLib.stats import delong
from EntropyRadiomicsLib.stats.icc import icc
from EntropyRadiomicsLib.stats.intervals import FIXED, REFITTED, rate_estimate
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
    found = rate_estimate(np.arange(20) < hits, [np.ones(20, bool)], np.arange(20), FIXED)
    assert found[1:] == pytest.approx(binomtest(hits, 20).proportion_ci(method="wilson"), abs=1e-6)


@pytest.mark.parametrize("hits", [7, 20])
def test_repeating_each_patients_lesion_does_not_narrow_an_interval(hits):
    once = rate_estimate(np.arange(20) < hits, [np.ones(20, bool)], np.arange(20), FIXED)
    patients = np.repeat(np.arange(20), 4)
    assert rate_estimate(patients < hits, [np.ones(80, bool)], patients, FIXED) == pytest.approx(once)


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


@pytest.mark.parametrize("inflation", [FIXED, REFITTED])
@pytest.mark.parametrize("lesions", [1, 2, 3, 10])
def test_one_more_hit_never_lowers_a_limit(lesions, inflation):
    patients = np.tile(np.arange(30 // lesions), lesions)
    for order in (patients, np.sort(patients)):
        found = [rate_estimate(np.arange(30) < hits, [np.ones(30, bool)], order, inflation) for hits in (28, 29, 30)]
        assert (np.diff(found, axis=0) >= 0).all()


def test_a_sensitivity_is_not_widened_by_lesions_of_other_classes():
    alone = rate_estimate(np.ones(30, bool), [np.ones(30, bool)], np.arange(30), REFITTED)
    assert rate_estimate(np.ones(90, bool), [np.arange(90) < 30], np.arange(90) % 30, REFITTED) == alone


def test_refitting_widens_an_interval_less_at_a_high_value():
    def width(hits, inflation):
        _, low, high = rate_estimate(np.arange(2000) < hits, [np.ones(2000, bool)], np.arange(2000), inflation)
        return high - low

    factors = [(width(hits, REFITTED) / width(hits, FIXED)) ** 2 for hits in (1000, 1900)]
    assert factors == pytest.approx([1.9, 1.5], abs=0.03)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_auc_within_groups_is_their_weighted_mean_and_the_area_under_the_curve(classes):
    units, probabilities = scored(classes)
    probabilities = probabilities.round(12)
    groups = np.where(np.arange(90) < 5, 2 + units.target, np.arange(90) < 31)
    found, positive = measure(replace(units, groups=groups), probabilities), units.target == 1
    aucs = [reference.roc_auc_score(positive[groups == group], probabilities[groups == group, 1]) for group in (0, 1)]
    weights = [positive[groups == group].var() * (groups == group).sum() for group in (0, 1)]
    area = reference.auc(*found.roc[found.roc["class"] == "b"].iloc[:, 1:].to_numpy().T)
    assert [found.per_class["auc"][1], area] == pytest.approx([np.average(aucs, weights=weights)] * 2)
    assert found.auc.value == pytest.approx(found.per_class["auc"].mean())


def test_matched_pairs_have_the_interval_of_a_sign_test():
    units, probabilities = scored(2)
    found = measure(replace(units, groups=np.arange(90) // 2), probabilities + np.arange(90)[:, None] * [-1e-9, 1e-9])
    wins = binomtest(round(45 * found.auc.value), 45)
    assert found.auc[1:] == pytest.approx(wins.proportion_ci(method="wilson"), abs=1e-6)
