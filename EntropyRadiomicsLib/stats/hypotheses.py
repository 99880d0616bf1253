"""Tests of a difference between classes, on many columns at once.

Classes that all pass the Shapiro–Wilk test are compared by their means, and the others by ranks; see `_TESTS`.
The tests of independent classes allow for unequal spread. They estimate each class's spread, which makes their small
p-values too small, so a test that pools the spread has to agree; see `_guarded`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import stats

from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers, varies
from EntropyRadiomicsLib.stats.intervals import ALPHA
from EntropyRadiomicsLib.stats.samples import Samples, complete_blocks, standardised

FEWEST_PATIENTS = 3
SHAPIRO_MOST = 5000  # its p-value is unreliable past this many, where ranks lose little
SMALL_CLASS = 10
TAIL = 0.01

Test: TypeAlias = Callable[[list[Floats]], Floats]


def compare_classes(samples: Samples) -> pd.DataFrame:
    """For each column: `test`, `normality_p` (the smallest over the classes) and `p`.

    Missing values are left out, column by column. Where no test is possible, `p` is NaN and `test` says why.
    """
    count = samples.values.shape[1]
    names = np.full(count, f"none: a class has fewer than {FEWEST_PATIENTS} patients with a value", dtype=object)
    normality, p = np.full(count, np.nan), np.full(count, np.nan)
    for groups, columns in _complete_groups(samples):
        names[columns] = "none: the values do not differ"
        usable = _differ(groups) if samples.paired else varies(np.vstack(groups))
        groups, columns = _take(groups, usable), columns[usable]
        if not samples.paired:
            normality[columns] = np.min([_shapiro(group) for group in groups], axis=0)
        elif len(groups) == 2:
            normality[columns] = _shapiro(groups[0] - groups[1])
        normal = normality[columns] >= ALPHA
        for chosen, (name, test) in zip((normal, ~normal), _TESTS[samples.paired, len(groups) == 2], strict=True):
            if chosen.any():
                names[columns[chosen]], p[columns[chosen]] = name, test(_take(groups, chosen))
    return pd.DataFrame({"test": names, "normality_p": normality, "p": p}, index=samples.values.columns)


def false_discovery_rates(p: Floats) -> Floats:
    """Benjamini and Hochberg's q-values. A missing p-value does not count as a test."""
    q = np.full(len(p), np.nan)
    tested = ~np.isnan(p)
    if tested.any():
        q[tested] = stats.false_discovery_control(p[tested])
    return q


def _complete_groups(samples: Samples) -> Iterator[tuple[list[Floats], Integers]]:
    groups = samples.groups()
    if samples.paired:
        incomplete = np.isnan(groups).any(axis=0)
        groups = [np.where(incomplete, np.nan, group) for group in groups]
    # With each class's missing values moved last, columns that lack equally many form one block.
    values = np.vstack([np.take_along_axis(group, np.isnan(group).argsort(0, kind="stable"), 0) for group in groups])
    classes = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    for rows, columns in complete_blocks(values):
        block = [values[np.ix_(rows & (classes == index), columns)] for index in range(len(groups))]
        if min(map(len, block)) >= FEWEST_PATIENTS:
            yield block, np.array(columns)


def _take(groups: list[Floats], columns: Flags) -> list[Floats]:
    return [group[:, columns] for group in groups]


def _differ(groups: list[Floats]) -> Flags:
    """Whether the classes differ within any patient."""
    return varies(np.array(groups)).any(axis=0)


def _shapiro(values: Floats) -> Floats:
    """Give each column's Shapiro–Wilk p-value. A constant column is not normal."""
    p = np.zeros(values.shape[1])
    varying = varies(values)
    if len(values) > SHAPIRO_MOST:
        return p + np.nan
    if varying.any():
        p[varying] = stats.shapiro(standardised(values[:, varying]), axis=0).pvalue
    return p


def _guarded(groups: list[Floats], unpooled: Floats, pooled: Floats) -> Floats:
    """Let a p-value fall below `TAIL` only as far as the pooled test's does.

    A small class, or one of mostly tied values, may show no spread by chance. There, the larger p-value counts.
    """
    values = np.sort(np.vstack(groups), axis=0)
    unsteady = ((np.diff(values, axis=0) == 0).mean(axis=0) > 0.5) | (min(map(len, groups)) < SMALL_CLASS)
    return np.maximum(unpooled, np.where(unsteady, pooled, np.minimum(pooled, TAIL)))


def _means(groups: list[Floats]) -> Floats:
    groups = np.split(standardised(np.vstack(groups)), np.cumsum([len(group) for group in groups])[:-1])
    return _guarded(groups, _welch(groups), stats.f_oneway(*groups, axis=0).pvalue)


def _ranks(groups: list[Floats]) -> Floats:
    """Brunner and Munzel's test; of more than two classes, on each pair, with Bonferroni's correction."""
    pairs = [_brunner_munzel(*pair) for pair in combinations(groups, 2)]
    pooled = _mann_whitney(groups) if len(groups) == 2 else stats.kruskal(*groups, axis=0).pvalue
    return _guarded(groups, np.minimum(np.min(pairs, axis=0) * len(pairs), 1), pooled)


def _brunner_munzel(first: Floats, second: Floats) -> Floats:
    """As scipy's, which has no p-value where the classes do not overlap or all values tie. Those get 0 and 1."""
    ranks = np.split(stats.rankdata(np.vstack([first, second]), axis=0), [len(first)])
    above = (ranks[0] - stats.rankdata(first, axis=0)) / len(second)
    below = (ranks[1] - stats.rankdata(second, axis=0)) / len(first)
    own, other = (shares.var(axis=0, ddof=1) / len(shares) for shares in (above, below))
    effect, spread = np.abs(above.mean(axis=0) - 0.5), own + other > 0
    p, own, other = (effect == 0).astype(float), own[spread], other[spread]
    freedom = (own + other) ** 2 / (own**2 / (len(first) - 1) + other**2 / (len(second) - 1))
    p[spread] = 2 * stats.t.sf(effect[spread] / np.sqrt(own + other), freedom)
    return p


def _welch(groups: list[Floats]) -> Floats:
    """Welch's ANOVA, which for two classes is Welch's t-test."""
    classes, sizes = len(groups), np.array([[len(group)] for group in groups])
    means = np.array([group.mean(axis=0) for group in groups])
    weights = sizes / np.array([group.var(axis=0, ddof=1) for group in groups])
    shares = weights / weights.sum(axis=0)
    between = (weights * (means - (shares * means).sum(axis=0)) ** 2).sum(axis=0) / (classes - 1)
    imbalance = ((1 - shares) ** 2 / (sizes - 1)).sum(axis=0) / (classes**2 - 1)
    return stats.f.sf(between / (1 + 2 * (classes - 2) * imbalance), classes - 1, 1 / (3 * imbalance))


def _paired_t(groups: list[Floats]) -> Floats:
    differences = groups[0] - groups[1]
    return stats.ttest_1samp(differences / np.abs(differences).max(axis=0), 0, axis=0).pvalue


def _mann_whitney(groups: list[Floats]) -> Floats:
    return _ties_apart(groups, np.vstack(groups), lambda part: stats.mannwhitneyu(*part, axis=0).pvalue)


def _signed_rank(groups: list[Floats]) -> Floats:
    differences = groups[0] - groups[1]
    sizes_and_zero = np.abs(np.vstack([differences, np.zeros_like(differences[:1])]))
    return _ties_apart([differences], sizes_and_zero, _signed_rank_of_differences)


def _signed_rank_of_differences(part: list[Floats]) -> Floats:
    # With ties and few patients scipy tries every change of sign: a few columns at a time keep that small.
    chunks = np.array_split(part[0], -(-part[0].shape[1] // 64), axis=1)
    return np.concatenate([stats.wilcoxon(chunk, axis=0).pvalue for chunk in chunks])


def _ties_apart(groups: list[Floats], ranked: Floats, test: Test) -> Floats:
    """Test the columns that have ties apart, since one tie makes scipy give up the exact test for all."""
    tied = (np.diff(np.sort(ranked, axis=0), axis=0) == 0).any(axis=0)
    p = np.empty(len(tied))
    for chosen in (tied, ~tied):
        if chosen.any():
            p[chosen] = test(_take(groups, chosen))
    return p


def _friedman(groups: list[Floats]) -> Floats:
    return stats.friedmanchisquare(*groups, axis=0).pvalue


# (paired, two classes): the test for normal values, and the test for the others
_TESTS: dict[tuple[bool, bool], tuple[tuple[str, Test], tuple[str, Test]]] = {
    (False, True): (("Welch's t-test", _means), ("Brunner–Munzel", _ranks)),
    (False, False): (("Welch's ANOVA", _means), ("pairwise Brunner–Munzel", _ranks)),
    (True, True): (("paired t-test", _paired_t), ("Wilcoxon signed-rank", _signed_rank)),
    (True, False): (("Friedman", _friedman), ("Friedman", _friedman)),
}
