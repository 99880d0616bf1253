"""Correlations, clusters and the baseline table."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from EntropyRadiomicsLib.stats.baseline import baseline_table
from EntropyRadiomicsLib.stats.clusters import metric_clusters
from EntropyRadiomicsLib.stats.correlation import correlation_matrix, label_correlations, similar_together
from Testing.unit.stats.test_group_tests import awkward_columns, samples_of

pytestmark = pytest.mark.filterwarnings("error")


def test_correlations_with_one_class_against_the_rest_equal_scipy():
    values, labels = awkward_columns(45), np.repeat(list("abc"), 15)
    found = label_correlations(samples_of(values, labels))
    assert len(found) == 3 * values.shape[1]
    for row in found.to_dict("records"):
        column = values[row["feature"]].dropna()
        member = (labels == row["class"])[column.index].astype(float)
        assert (row["pearson"], row["pearson_p"]) == pytest.approx(tuple(stats.pearsonr(column, member)), abs=1e-7)
        assert (row["spearman"], row["spearman_p"]) == pytest.approx(tuple(stats.spearmanr(column, member)), abs=1e-7)


def test_paired_samples_get_correlations_without_p_values():
    found = label_correlations(samples_of(awkward_columns(20), list("ab") * 10, np.repeat(range(10), 2)))
    assert set(found["class"]) == {"b"}
    assert found["pearson"].notna().all()
    assert found["pearson_p"].isna().all()


def test_the_matrix_uses_the_patients_who_have_both_features_and_leaves_a_constant_blank():
    values = awkward_columns(30).assign(flat=1 + np.tile([0, 2e-16], 15), absent=np.nan)
    matrix = correlation_matrix(samples_of(values, list("ab") * 15))
    both = values[["f3", "f4"]].dropna()
    assert matrix.loc["f3", "f4"] == pytest.approx(stats.pearsonr(both["f3"], both["f4"]).statistic)
    assert matrix[["flat", "absent"]].isna().all(axis=None)


def test_correlated_features_become_neighbours():
    values = awkward_columns(30).assign(twin=lambda table: -table["f1"])
    order = list(similar_together(correlation_matrix(samples_of(values, list("ab") * 15))).index)
    assert abs(order.index("f1") - order.index("twin")) == 1


def test_clusters_are_numbered_from_the_best():
    metrics = pd.DataFrame({"auc": [0.5, 0.9, 0.7, 0.91, 0.52, 0.71], "f1": [0.4, 0.8, 0.6, 0.8, 0.4, np.nan]})
    assert metric_clusters(metrics).tolist() == [3, 1, 2, 1, 3, 2]
    assert metric_clusters(metrics[:1]).tolist() == [1]


def test_the_baseline_table_picks_a_summary_and_a_test_for_each_kind_of_characteristic():
    random = np.random.default_rng(2)
    values = pd.DataFrame(
        {
            "age": random.normal(60, 8, 40),
            "volume": random.lognormal(7, 2, 40),
            "spiculated": [1.0] * 15 + [0.0] * 21 + [1.0] * 4,
            "margin": ["clear"] * 12 + [None] + ["blurred"] * 27,
        }
    )
    table = baseline_table(samples_of(values, np.repeat(["a", "b"], 20))).set_index(
        ["characteristic", "level", "class"]
    )
    age, volume = values["age"].to_numpy().reshape(2, -1), values["volume"].to_numpy().reshape(2, -1)
    assert table.loc[("age", "mean ± SD", "a")].tolist() == [
        f"{age[0].mean():.3g} ± {age[0].std(ddof=1):.3g}",
        "Welch's t-test",
        pytest.approx(stats.ttest_ind(*age, equal_var=False).pvalue),
    ]
    assert table.loc[("volume", "median (quartiles)", "b"), "p"] == pytest.approx(stats.brunnermunzel(*volume).pvalue)
    assert table.loc[("spiculated", "1", "a"), "summary"] == "15 (75%)"
    assert table.loc[("spiculated", "1", "a"), "p"] == pytest.approx(stats.fisher_exact([[15, 4], [5, 16]]).pvalue)
    assert table.loc[("margin", "clear", "a"), "summary"] == "12 (63%)"
    assert table.loc[("margin", "(missing)", "a"), "summary"] == "1"


def test_fishers_test_of_three_classes_is_near_the_sum_over_all_tables():
    counts = np.array([[6, 2, 1], [2, 5, 6]])
    signs = np.repeat(["no"] * 3 + ["yes"] * 3, counts.ravel())
    table = baseline_table(samples_of({"sign": signs}, np.repeat(list("abcabc"), counts.ravel())))
    chance = stats.multivariate_hypergeom(counts.sum(axis=0), counts[0].sum()).pmf
    chances = np.array([chance([a, b, 9 - a - b]) for a in range(9) for b in range(8) if 0 <= 9 - a - b <= 7])
    assert table["p"][0] == pytest.approx(chances[chances <= chance(counts[0]) * (1 + 1e-9)].sum(), abs=0.007)


def test_fishers_test_copes_with_more_cells_than_patients():
    labels = np.tile(["a", "b"], 30)
    table = baseline_table(
        samples_of({"room": [f"r{n}" for n in range(60)], "ward": np.tile(list("uvwxyz"), 10)}, labels)
    )
    assert table.groupby("characteristic")["p"].first().to_dict() == {"room": 1, "ward": 1 / 10_001}
