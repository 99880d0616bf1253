"""The AUC and DeLong's variance, for rows that cluster in patients.

DeLong, DeLong and Clarke-Pearson, Biometrics 1988; the sums within patients follow Obuchowski, Biometrics 1997.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers, normalised


class Score(NamedTuple):
    """A measure such as the AUC, and each row's part in its sampling error. Means and differences carry over."""

    value: float
    influence: Floats


class Pairs(NamedTuple):
    """The groups that have both kinds of row: their numbers, counts and Mantel–Haenszel weights, which sum to one."""

    groups: Integers
    cases: Integers
    controls: Integers
    weights: Floats


def pairs_of(positive: Flags, groups: Integers | None = None) -> Pairs:
    """Count the rows that an AUC within groups compares. Without groups, all rows are one."""
    groups = np.zeros(len(positive), np.int64) if groups is None else groups
    cases, controls = (np.bincount(groups, rows).astype(np.int64) for rows in (positive, ~positive))
    mixed = np.flatnonzero(cases * controls)
    cases, controls = cases[mixed], controls[mixed]
    return Pairs(mixed, cases, controls, normalised(cases * controls / (cases + controls)))


def auc(positive: Flags, scores: Floats, groups: Integers | None = None) -> Score:
    """The chance that a positive row scores above a negative one of its group, ties counting half.

    NaN where no group has both kinds.
    """
    if groups is not None:
        return _auc_within(positive, scores, groups)
    influence = np.zeros(len(scores))
    if positive.all() or not positive.any():
        return Score(math.nan, influence)
    placements = _placements(positive, scores)
    value = float(placements[positive].mean())
    for rows in (positive, ~positive):
        count = int(rows.sum())
        influence[rows] = (placements[rows] - value) / math.sqrt(count * max(count - 1, 1))
    return Score(value, influence)


def _auc_within(positive: Flags, scores: Floats, groups: Integers) -> Score:
    """Influences are taken from the common AUC, since a tiny group shows no variance around its own."""
    placements, shares, shrinkage = np.zeros((3, len(scores)))
    for group, cases, controls, weight in zip(*pairs_of(positive, groups), strict=True):
        rows = groups == group
        placements[rows] = _placements(positive[rows], scores[rows])
        shares[rows] = weight / np.where(positive[rows], cases, controls)
        # Each pair is in a case's placement and in a control's; under chance, this factor undoes that exactly.
        shrinkage[rows] = math.sqrt((cases + controls + 1) / (cases + controls + 4))
    if not shares.any():
        return Score(math.nan, shares)
    value = round(float(shares[positive] @ placements[positive]), 14)
    return Score(value, shrinkage * shares * (placements - value))


def _placements(positive: Flags, scores: Floats) -> Floats:
    """For each row, the share of the other kind that it is in the right order with."""
    cases, controls = scores[positive], scores[~positive]
    placements = np.empty(len(scores))
    placements[positive], placements[~positive] = _share_below(cases, controls), 1 - _share_below(controls, cases)
    return placements


def macro_auc(labels: Integers, probabilities: Floats, groups: Integers | None = None) -> Score:
    """The mean one-vs-rest AUC of the classes that have one; with two classes, the second's."""
    present = [1] if probabilities.shape[1] == 2 else np.unique(labels)
    aucs = [auc(labels == label, probabilities[:, label], groups) for label in present]
    aucs = [each for each in aucs if not math.isnan(each.value)] or aucs
    return Score(sum(each.value for each in aucs) / len(aucs), np.mean([each.influence for each in aucs], axis=0))


def variance(influence: Floats, patients: Integers) -> float:
    """The variance of an estimate, from each row's influence and its patient's number."""
    return float(np.square(np.bincount(patients, influence)).sum())


def p_value(difference: float, difference_variance: float) -> float:
    """The two-sided p-value of a difference between two scores of the same rows."""
    if difference_variance == 0:
        return 1.0 if difference == 0 else math.nan
    return math.erfc(abs(difference) / math.sqrt(2 * difference_variance))


def _share_below(scores: Floats, others: Floats) -> Floats:
    others = np.sort(others)
    return (others.searchsorted(scores, "left") + others.searchsorted(scores, "right")) / (2 * len(others))
