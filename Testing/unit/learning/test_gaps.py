"""Missing values that go with the labels make no finding."""

import numpy as np
import pandas as pd
import pytest

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.learning.data.unrecorded import unanswered
from EntropyRadiomicsLib.learning.finding import finding
from EntropyRadiomicsLib.report.sections.conclusion import conclusion, verdict
from Testing.unit.learning.cohorts import judged, quick, run
from Testing.unit.learning.scanned import FEATURES, plain

pytestmark = pytest.mark.filterwarnings("error")
MARKERS = ["cea", "psa"]
FOREST = [{"method": "forest", "trees": 30}]


def with_gaps(seed, *, scattered=False, signal=0.0):
    """Skewed features, of which most of one class lacks many. Their mean then stands far from the usual value."""
    table = plain(seed, patients=120, signal=signal)
    table[FEATURES] = np.exp(2 * table[FEATURES])
    chances = np.random.default_rng([seed, 3]).random((len(table), 16 if scattered else 1))
    lacking = chances < np.where(table["diagnosis"] == "b", 0.7, 0.05)[:, None]
    table[FEATURES[4:]] = table[FEATURES[4:]].mask(np.broadcast_to(lacking, (len(table), 16)))
    return table


@pytest.mark.parametrize("scattered", [False, True])
def test_missing_values_alone_are_confounded(scattered):
    for seed in range(3):
        result = judged(with_gaps(seed, scattered=scattered), quick(imputation="mean"))
        assert finding(result) == "confounded"
        assert "missing values" in verdict(result)


def test_a_signal_beyond_the_missing_values_is_shown_and_the_scanner_is_still_unknown():
    result, _ = run(with_gaps(0, signal=2), quick(imputation="mean"))
    text = " ".join(conclusion(result))
    assert finding(result) == "shown"
    assert "went with missing values" in text and "does not say how the images were acquired" in text


def test_an_external_cohort_confirms_nothing_by_its_missing_values():
    external = with_gaps(1).assign(patient=lambda table: "X" + table["patient"])
    result, _ = run(with_gaps(0), quick(imputation="mean"), external=external)
    assert result.tests["external"].score.low > 0.5 > result.external_confounding.within.score.low


def test_values_that_our_own_measuring_left_undefined_are_the_lesions():
    table = with_gaps(0).rename(columns={name: f"original_firstorder_F{at}" for at, name in enumerate(FEATURES)})
    assert judged(table, quick(imputation="mean")).confounding
    assert judged(table.assign(diagnostics_size=100), quick(imputation="mean")).confounding is None


def with_covariate_gaps(seed, missing=np.nan):
    """Skewed markers that say nothing, and that were seldom measured in one class."""
    table, random = plain(seed, patients=160), np.random.default_rng([seed, 4])
    lacking = random.random(len(table)) < np.where(table["diagnosis"] == "b", 0.8, 0.05)
    for name in MARKERS:
        table[name] = pd.Series(np.exp(2 * random.normal(size=len(table))), dtype=object).mask(lacking, missing)
    return table


@pytest.mark.parametrize("seed", range(3))
def test_missing_covariates_alone_are_confounded(seed):
    result = judged(with_covariate_gaps(seed), quick(imputation="mean", classifiers=FOREST), MARKERS)
    assert finding(result) == "confounded"
    assert verdict(result).startswith("The result is confounded by missing values:")
    assert "missing values of cea" in verdict(result)
    assert verdict(result).endswith("who were alike in their missing values.")


def test_an_external_cohorts_covariates_are_missing_however_that_is_typed():
    external = with_covariate_gaps(1, "n/a").assign(patient=lambda table: "X" + table["patient"])
    result, _ = run(with_covariate_gaps(0), quick(classifiers=FOREST), covariates=MARKERS, external=external)
    assert result.external_confounding.columns == ("missing values of cea",)
    assert result.tests["external"].score.low > 0.5 > result.external_confounding.within.score.low


def with_one_covariate(answers, in_a, in_b, share_of_a=0.05):
    """A covariate that says nothing, and that each class lacks in its own way."""
    table, random = plain(0, patients=160), np.random.default_rng(5)
    is_b = table["diagnosis"] == "b"
    lacking = random.random(len(table)) < np.where(is_b, 0.7, share_of_a)
    cells = pd.Series(random.choice(answers, len(table)), dtype=object)
    return table.assign(marker=cells.mask(lacking & is_b, in_b).mask(lacking & ~is_b, in_a))


@pytest.mark.parametrize(
    ("answers", "missing"),
    [
        (["low", "high"], "Unknown/not reported"),
        (["N0", "N1"], "NX"),
        (["0", "1a"], "X"),
        ([0, 1], 9),
        (np.linspace(-2, 2, 30), -999),
    ],
)
def test_a_word_or_a_code_is_as_missing_as_an_empty_cell(answers, missing):
    result = judged(with_one_covariate(answers, missing, missing), quick(classifiers=FOREST), ["marker"])
    assert finding(result) == "confounded"
    assert f"missing values of marker (counting “{str(missing).casefold()}”)" in verdict(result)


def test_two_negative_codes_are_both_missing():
    assert unanswered(pd.Series([0, 1, -8, -9])).tolist() == [False, False, True, True]


def test_a_code_in_another_tools_features_is_missing():
    assert finding(judged(with_gaps(0).fillna(-999), quick())) == "confounded"


def test_gaps_that_are_spread_thinly_over_many_covariates_add_up():
    table, random = plain(0, patients=400), np.random.default_rng(7)
    lacking = random.random((400, 20)) < np.where(table["diagnosis"] == "b", 0.2, 0.1)[:, None]
    cells = pd.DataFrame(np.where(lacking, "unknown", random.choice(["yes", "no"], lacking.shape))).add_prefix("lab_")
    result = judged(table.join(cells), quick(), list(cells))
    assert finding(result) == "confounded" and "missing values of the covariates" in verdict(result)


def test_how_each_class_writes_a_missing_value_is_no_finding():
    table = with_one_covariate(["low", "high"], "not done", "unknown", share_of_a=0.7)
    assert finding(judged(table, quick(), ["marker"])) == "confounded"


def test_categories_too_rare_for_the_model_are_missing():
    table = with_one_covariate(["low", "high"], "lost", "lost").iloc[:100]
    lost = table["marker"] == "lost"
    table.loc[lost, "marker"] = [f"note {number}" for number in range(lost.sum())]
    result = judged(table, quick(classifiers=FOREST), ["marker"])
    assert result.confounding.columns == ("missing values of marker (counting rare categories)",)


@pytest.mark.parametrize(
    "answers",
    [
        ["other", "none", "ductal"],
        ["Tx", "control"],
        ["x", "no"],
        [6, 7, 9],
        [0, 1, 40],
        [-1, 1],
        [-2, -1, 0, 2],
        [-3, -2, -1, 8],
        [60, 99],
    ],
)
def test_a_true_answer_is_not_missing(answers):
    assert not unanswered(pd.Series(answers)).any()


def test_larger_gaps_at_random_do_not_hide_the_one_that_tells():
    table, random = with_one_covariate(["low", "high"], "", ""), np.random.default_rng(6)
    others = {f"lab_{name}": np.where(random.random(160) < 0.45, np.nan, random.normal(size=160)) for name in "abcdef"}
    result = judged(table.assign(**others), quick(classifiers=FOREST), ["marker", *others])
    assert finding(result) == "confounded" and "missing values of marker" in result.confounding.columns


def test_another_tools_columns_beside_ours_are_still_checked():
    ours = {name: f"original_firstorder_F{at}" for at, name in enumerate(FEATURES[:4])}
    deep = {name: f"deep_{at}" for at, name in enumerate(FEATURES[4:])}
    table = with_gaps(0, scattered=True).rename(columns=ours | deep).assign(diagnostics_size=100)
    study = er.run_study(table, "diagnosis", protocol=quick(imputation="mean"), features="*_F*,deep_*", jobs=1)
    assert study.finding == "confounded"
