"""The tests on many columns at once equal scipy's on one column at a time."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from EntropyRadiomicsLib.stats.groups import class_summaries, group_tests
from EntropyRadiomicsLib.stats.samples import patient_samples
from EntropyRadiomicsLib.stats.scales import COLUMNS, entropy_by_scale

pytestmark = pytest.mark.filterwarnings("error")


def awkward_columns(rows, seed=0):
    """Normal, skewed, tied and incomplete columns."""
    random = np.random.default_rng(seed)
    values = np.hstack(
        [random.normal(size=(rows, 8)), random.lognormal(0, 2, (rows, 8)), random.integers(0, 4, (rows, 4))]
    )
    values[1, ::3] = values[rows - 2, ::4] = np.nan
    return pd.DataFrame(values).add_prefix("f")


def samples_of(values, labels, patients=None):
    labels = pd.Series(labels)
    patients = pd.Series(range(len(labels)) if patients is None else patients).astype(str)
    return patient_samples(pd.DataFrame(values), patients, labels, sorted(set(labels)))


def normal(*groups):
    return all(np.ptp(group) > 0 and stats.shapiro(group).pvalue >= 0.05 for group in groups)


def guarded(groups, unpooled, pooled):
    values = np.concatenate(groups)
    steady = min(map(len, groups)) >= 10 and len(set(values)) > len(values) / 2
    return max(unpooled, min(pooled.pvalue, 0.01) if steady else pooled.pvalue)


@pytest.mark.parametrize("sizes", [(7, 8), (30, 45)])
def test_two_classes_get_a_t_test_if_normal_and_brunner_munzel_if_not(sizes):
    values, labels = awkward_columns(sum(sizes)), np.repeat(["a", "b"], sizes)
    found = group_tests(samples_of(values, labels))
    assert set(found["test"]) == {"Welch's t-test", "Brunner–Munzel"}
    for row in found.itertuples():
        groups = [values[row.feature][labels == name].dropna().to_numpy() for name in "ab"]
        if normal(*groups):
            expected = guarded(groups, stats.ttest_ind(*groups, equal_var=False).pvalue, stats.ttest_ind(*groups))
        else:
            expected = guarded(groups, stats.brunnermunzel(*groups).pvalue, stats.mannwhitneyu(*groups))
        assert row.p == pytest.approx(expected, rel=1e-9)
    assert found["q"].to_numpy() == pytest.approx(stats.false_discovery_control(found["p"]))


def test_more_classes_get_an_anova_if_normal_and_pairwise_ranks_if_not():
    pytest.importorskip("scipy", minversion="1.16", reason="scipy has Welch's ANOVA from 1.16")
    values, labels = awkward_columns(60), np.repeat(list("abcd"), (10, 20, 12, 18))
    found = group_tests(samples_of(values, labels))
    assert set(found["test"]) == {"Welch's ANOVA", "pairwise Brunner–Munzel"}
    for row in found.itertuples():
        groups = [values[row.feature][labels == name].dropna().to_numpy() for name in "abcd"]
        if normal(*groups):
            expected = guarded(groups, stats.f_oneway(*groups, equal_var=False).pvalue, stats.f_oneway(*groups))
        else:
            least = min(stats.brunnermunzel(*pair).pvalue for pair in combinations(groups, 2))
            expected = guarded(groups, min(6 * least, 1), stats.kruskal(*groups))
        assert row.p == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("sizes", [(15, 60), (15, 40, 60)])
def test_a_small_class_of_wide_spread_keeps_the_error_rate(sizes):
    values, labels = (
        np.random.default_rng(0).normal(size=(sum(sizes), 1000)),
        np.repeat(list("abc")[: len(sizes)], sizes),
    )
    values[: sizes[0]] *= 3
    assert (
        0.03 < (group_tests(samples_of(pd.DataFrame(np.exp(values)).add_prefix("f"), labels))["p"] < 0.05).mean() < 0.07
    )


def test_classes_that_do_not_overlap_get_the_exact_p_value():
    found = group_tests(samples_of({"f": [1, 2, 3, 90, 100, 101, 102, 9000]}, list("aaaabbbb")))
    assert found.loc[0, ["test", "p"]].tolist() == ["Brunner–Munzel", pytest.approx(2 / 70)]


@pytest.mark.parametrize(("classes", "patients"), [("ab", 9), ("ab", 30), ("abc", 12)])
def test_patients_with_every_label_get_paired_tests_whatever_the_row_order(classes, patients):
    values = awkward_columns(len(classes) * patients)
    who, labels = np.repeat(range(patients), len(classes)), np.tile(list(classes), patients)
    order = np.random.default_rng(1).permutation(len(who))
    found = group_tests(samples_of(values.iloc[order].reset_index(drop=True), labels[order], who[order]))
    for row in found.itertuples():
        groups = pd.DataFrame(values[row.feature].to_numpy().reshape(patients, -1)).dropna().to_numpy().T
        if len(classes) > 2:
            expected = stats.friedmanchisquare(*groups)
        else:
            expected = stats.ttest_rel(*groups) if normal(groups[0] - groups[1]) else stats.wilcoxon(*groups)
        assert row.p == pytest.approx(expected.pvalue, rel=1e-9)


def test_many_slices_of_each_patient_do_not_make_noise_significant():
    random = np.random.default_rng(0)
    who = np.repeat(range(30), 20)
    values = pd.DataFrame(random.normal(size=(30, 400))[who] + 0.1 * random.normal(size=(600, 400))).add_prefix("f")
    labels = np.where(who % 2, "a", "b")
    assert (group_tests(samples_of(values, labels, who))["p"] < 0.05).mean() < 0.08
    assert (group_tests(samples_of(values, labels))["p"] < 0.05).mean() > 0.5  # slices taken for patients


def test_a_patient_with_some_of_the_labels_counts_once_under_the_rarest():
    samples = samples_of({"f": range(6)}, list("aaaabb"), [1, 2, 3, 4, 4, 5])
    assert not samples.paired
    assert samples.values["f"].to_dict() == {("1", "a"): 0, ("2", "a"): 1, ("3", "a"): 2, ("4", "b"): 4, ("5", "b"): 5}
    assert "counted once" in samples.note


def test_averaging_slices_keeps_ties():
    samples = samples_of({"f": [0.1] * 4}, list("aaab"), [1, 1, 1, 2])
    assert samples.values["f"].tolist() == [0.1, 0.1]


def test_an_untestable_feature_has_a_reason_and_no_p_value_or_mark():
    values = {"flat": [2.0] * 8, "round-off": 1 + np.repeat([0, 2e-16], 4), "absent": [np.nan] * 5 + [1, 2, 3]}
    found = group_tests(samples_of(values, list("aaaabbbb")))
    assert found[["p", "q"]].isna().all(axis=None)
    assert found["test"].str.startswith("none: ").all()
    assert set(found["mark"]) == {""}


@pytest.mark.parametrize("factor", [1e-100, 1e100])
def test_units_do_not_change_a_p_value(factor):
    values, labels = awkward_columns(40), np.repeat(["a", "b"], 20)
    plain, scaled = (group_tests(samples_of(values * by, labels))["p"].to_numpy() for by in (1, factor))
    assert scaled == pytest.approx(plain)


def test_summaries_equal_numpy_and_the_cv_of_a_zero_mean_is_missing():
    values, labels = awkward_columns(20).assign(centred=[-1.0, 1.0] * 10), np.repeat(["a", "b"], 10)
    found = class_summaries(samples_of(values, labels)).set_index(["feature", "class"])
    column = values["f9"][:10].dropna()
    assert found.loc["f9", "a"].tolist() == pytest.approx(
        [9, column.mean(), column.std(), stats.variation(column, ddof=1), *np.percentile(column, [0, 25, 50, 75, 100])]
    )
    assert found.loc["centred", "cv"].isna().all()


def test_entropy_by_scale_marks_the_scale_that_differs_whatever_else_was_measured():
    values, labels = awkward_columns(40), np.repeat(["a", "b"], 20)
    values["t1_median_entropy_SampEn2D_s1"] = values["f1"]
    values["t1_median_entropy_SampEn2D_s2"] = values["f2"] + 3 * (labels == "b")
    values["t1_median_entropy_SampEn2D_Slope"] = values["original_firstorder_Entropy"] = values["f5"]
    samples = samples_of(values, labels)
    table = entropy_by_scale(samples)
    assert table[["source", "measure", "scale", "class", "mark"]].to_numpy().tolist() == [
        ["t1 median", "SampEn2D", scale, name, mark] for scale, mark in ((1, ""), (2, "****")) for name in "ab"
    ]
    assert table["q"].tolist() == group_tests(samples).set_index("feature")["q"][table["feature"]].tolist()


def test_entropy_by_scale_is_empty_without_entropies():
    table = entropy_by_scale(samples_of(awkward_columns(10), list("ab") * 5))
    assert table.empty
    assert list(table.columns) == COLUMNS
