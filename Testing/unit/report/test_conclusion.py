"""The conclusion claims what the intervals support, and no more."""

import math
import re
from dataclasses import replace

import pandas as pd
import pytest

from EntropyRadiomicsLib.core.wording import listed
from EntropyRadiomicsLib.learning.finding import finding
from EntropyRadiomicsLib.report.sections.conclusion import conclusion, verdict
from EntropyRadiomicsLib.report.wording import RESEARCH_ONLY, SYNTHETIC, interval
from EntropyRadiomicsLib.stats.intervals import Estimate
from Testing.unit.report.studies import feature_table, full_result


@pytest.fixture(scope="module")
def result():
    return replace(full_result(feature_table()), tests={}, permutation=(), permutation_p=None)


def with_auc(result, *auc):
    return replace(result, headline=replace(result.headline, auc=Estimate(*auc)))


def text(result):
    return " ".join(conclusion(result))


@pytest.mark.parametrize(
    ("auc", "words"),
    [
        (
            (0.95, 0.91, 0.98),
            "apart very well in patients it had not seen; it found 92% of “benign”, its weakest class.",
        ),
        ((0.85, 0.60, 0.95), "apart well in patients it had not seen, though the estimate is uncertain;"),
        ((0.62, 0.55, 0.69), "only weakly"),
        ((0.85, 0.49, 0.95), "does not show"),
        ((0.25, 0.10, 0.45), "does not show"),
        ((math.nan,) * 3, "does not show"),
    ],
)
def test_the_verdict_follows_the_interval(result, auc, words):
    assert words in verdict(with_auc(result, *auc))


@pytest.mark.parametrize(
    ("sensitivity", "words"), [(0.28, "but it found only 28% of “malignant”"), (0.55, "moderately")]
)
def test_a_weak_class_limits_the_grade_in_the_folds_or_in_a_test(result, sensitivity, words):
    good = with_auc(result, 0.95, 0.91, 0.98)
    weak = replace(good.headline, per_class=good.headline.per_class.assign(sensitivity=[0.99, sensitivity]))
    for each in (replace(good, headline=weak), replace(good, tests={"external": weak})):
        assert words in verdict(each)
        assert not re.search("apart (very )?well", verdict(each))


def test_the_verdict_says_when_size_alone_is_as_good(result):
    good = with_auc(result, 0.95, 0.91, 0.98)
    gain = pd.DataFrame([{"first": "headline", "second": "size", "difference": 0.0, "low": -0.1, "high": 0.1}])
    matched = replace(good, alternatives={"size": good.headline}, comparisons=gain)
    assert "had not seen, and was not shown to beat lesion size alone; it found" in verdict(matched)
    assert "size" not in verdict(replace(matched, comparisons=gain.assign(low=0.01)))


def test_a_permutation_test_that_fails_overrules_the_interval(result):
    doubted = replace(with_auc(result, 0.8, 0.6, 0.9), permutation=(0.5,) * 99, permutation_p=0.12)
    assert "does not show" in verdict(doubted)
    assert finding(doubted) == "not shown"
    assert "Chance is not ruled out: the interval lies above 0.5, but p = 0.12" in text(doubted)


def test_too_few_shuffles_to_reach_significance_do_not_overrule_it(result):
    undecided = replace(with_auc(result, 0.95, 0.9, 0.98), permutation=(0.5,) * 9, permutation_p=0.1)
    assert "very well" in verdict(undecided)
    assert "9 shuffles of the labels are too few" in text(undecided)


@pytest.mark.parametrize(
    ("auc", "words"),
    [
        ((0.6, 0.4, 0.8), "but the external test did not confirm this"),
        ((0.75, 0.6, 0.85), "moderately well in the ext"),
    ],
)
def test_the_verdict_owns_up_to_a_worse_external_test(result, auc, words):
    tested = replace(with_auc(result, 0.95, 0.9, 0.98), tests={"external": with_auc(result, *auc).headline})
    assert words in verdict(tested)
    assert (finding(tested) == "shown") == (auc[1] > 0.5) == verdict(tested).startswith("The model told")
    assert "not been tested on an external cohort" not in text(tested)


@pytest.mark.parametrize(
    ("difference", "size", "entropy"),
    [
        ((0.1, 0.02, 0.18), "did better than lesion size", "Entropy improved on"),
        ((0.1, -0.02, 0.22), "was not shown to beat lesion size", "Entropy was not shown to add"),
        ((-0.1, -0.18, -0.02), "did worse than lesion size", "Entropy worsened"),
    ],
)
def test_a_gain_is_claimed_only_if_its_interval_excludes_zero_in_either_order(result, difference, size, entropy):
    value, low, high = difference
    pairs, columns = (("headline", "size"), ("both", "classic")), ["first", "second", "difference", "low", "high"]
    forward = pd.DataFrame([(*pair, value, low, high) for pair in pairs], columns=columns)
    backward = pd.DataFrame([(*pair[::-1], -value, -high, -low) for pair in pairs], columns=columns)
    said = text(replace(result, comparisons=forward))
    assert size in said
    assert entropy in said
    assert said == text(replace(result, comparisons=backward))


def test_beating_size_is_no_boast_for_a_model_that_does_not_beat_chance(result):
    gain = pd.DataFrame([{"first": "headline", "second": "size", "difference": 0.3, "low": 0.1, "high": 0.5}])
    assert "means little" in text(replace(with_auc(result, 0.6, 0.4, 0.8), comparisons=gain))
    assert "means little" not in text(replace(with_auc(result, 0.8, 0.7, 0.9), comparisons=gain))


def test_a_class_at_chance_is_named_though_the_mean_is_good():
    result = full_result(feature_table(classes=("a", "b", "c"), patients=90))
    assert "chance is not ruled out" not in text(result)
    result.headline.per_class.loc[2, "auc_low"] = 0.45
    assert "for “c”, chance is not ruled out" in text(result)


def test_it_says_what_was_not_checked(result):
    said = text(replace(result, comparisons=pd.DataFrame(), alternatives={}))
    assert "not compared with lesion size" in said
    assert "not been tested on an external cohort" in said


def test_it_begins_with_synthetic_when_it_is_and_ends_with_research_use(result):
    assert conclusion(result, synthetic=True) == [SYNTHETIC, *conclusion(result)]
    assert conclusion(result)[-1] == RESEARCH_ONLY


def test_rounding_never_turns_a_value_into_chance_perfection_or_nothing():
    assert interval(0.81, 0.7, 0.9) == "0.81 (0.70 to 0.90)"
    assert interval(0.9, 0.502, 0.997) == "0.900 (0.502 to 0.997)"
    assert interval(0.996, 0.9, 1, percent=True) == "99.6% (90.0% to 100.0%)"
    assert interval(0.9997, 0.98, 0.99996) == "0.999 (0.980 to 0.999)"
    assert interval(0.02, -0.002, 0.04, signed=True) == "+0.020 (−0.002 to +0.040)"


def test_lists_read_as_prose():
    assert [listed("abcde"[:count], most=3) for count in (1, 2, 3, 5)] == [
        "a",
        "a and b",
        "a, b and c",
        "a, b and 3 more",
    ]
