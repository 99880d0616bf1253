"""How often, of two rows, the one with the higher risk has its event first: Harrell's C, Uno's C and the AUC at a time.

Harrell et al., JAMA 1982; Uno et al., Stat Med 2011 and JASA 2007. Each is a weighted share of pairs, found by sorting.
"""

from __future__ import annotations

import math

import numpy as np

from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers
from EntropyRadiomicsLib.stats.delong import Score
from EntropyRadiomicsLib.stats.kaplan_meier import uncensored_before


def harrell_c(times: Floats, events: Flags, risks: Floats, groups: Integers | None = None) -> Score:
    """Compare each event with the rows of its group that lasted longer, or were censored at its time.

    Tied risks count half. NaN where no pair can be compared.

    Example:
        >>> harrell_c(np.array([1.0, 2, 3]), np.array([True, True, False]), np.array([3.0, 1, 2])).value
        0.666666666667
    """
    return _concordance(_turns(times, events), events.astype(float), risks, groups)


def uno_c(times: Floats, events: Flags, risks: Floats, until: float, groups: Integers | None = None) -> Score:
    """Give Harrell's C for the events up to `until`, weighted so that it does not depend on the censoring."""
    weights = (events & (times <= until)) / np.square(uncensored_before(times, events, times))
    return _concordance(_turns(times, events), weights, risks, groups)


def auc_at(times: Floats, events: Flags, risks: Floats, horizon: float, groups: Integers | None = None) -> Score:
    """Give the cumulative/dynamic AUC: events up to the horizon against the rows that outlast it."""
    weights = (events & (times <= horizon)) / uncensored_before(times, events, times)
    return _concordance(outlasts(times, events, horizon).astype(np.int64), weights, risks, groups)


def variance_at_chance(times: Floats, events: Flags, groups: Integers | None = None) -> float:
    """Give the variance of Harrell's C over all orders of the risks. NaN where no pair can be compared.

    Example:
        >>> variance_at_chance(np.array([1.0, 2]), np.array([True, False]))
        0.25
    """
    _, weights, later, earlier = _pairs(_turns(times, events), events.astype(float), groups)
    squares = np.square(weights) @ later + np.square(weights * later - earlier).sum()
    return float(squares / 12 / total**2) if (total := weights @ later) else math.nan


def outlasts(times: Floats, events: Flags, horizon: float) -> Flags:
    """Tell who is known to be free of the event at the horizon. Follow-up often ends on just that day."""
    return (times > horizon) | ((times == horizon) & ~events)


def _turns(times: Floats, events: Flags) -> Integers:
    return 2 * np.unique(times, return_inverse=True)[1] + ~events


def _pairs(turns: Integers, weights: Floats, groups: Integers | None) -> tuple[Integers, Floats, Floats, Floats]:
    """Weigh each pair by its earlier row's weight, and by one over its group's size, as Mantel and Haenszel do.

    Returns:
        For each row: its group, that weight, the count of later rows, and the total weight of earlier ones.
    """
    groups = np.zeros(len(turns), np.int64) if groups is None else groups
    weights = weights / np.bincount(groups)[groups]
    later, earlier = _sums_around(groups, turns, np.ones((1, len(turns))), weights[None])
    return groups, weights, later[0], earlier[0]


def _concordance(turns: Integers, weights: Floats, risks: Floats, groups: Integers | None) -> Score:
    groups, weights, later, earlier = _pairs(turns, weights, groups)
    pairs = weights * later + earlier
    if not pairs.any():
        return Score(math.nan, np.zeros(len(turns)))
    agreements = _agreements(turns, weights, risks, groups)
    somers_d = agreements.sum() / pairs.sum()
    return Score(round(float(1 + somers_d) / 2, 12), (agreements - somers_d * pairs) / pairs.sum())


def _agreements(turns: Integers, weights: Floats, risks: Floats, groups: Integers) -> Floats:
    """Sum each row's concordant pairs less its discordant ones.

    Two risks are ordered by the first bit in which their ranks differ. So at each bit, a row is set against those
    whose ranks begin alike and have the other value there.
    """
    ranks = np.unique(risks, return_inverse=True)[1]
    places = np.arange(max(int(ranks.max()).bit_length(), 1))[:, None]
    cells = ((groups * len(places) + places) * len(ranks) + (ranks >> places + 1)).ravel()
    high, weight = (ranks >> places & 1).ravel(), np.tile(weights, len(places))
    sides = np.stack([high, 1 - high])
    later, earlier = _sums_around(cells, np.tile(turns, len(places)), sides, sides * weight)
    signed = np.where(high, weight * later[1] - earlier[1], earlier[0] - weight * later[0])
    return signed.reshape(len(places), -1).sum(axis=0)


def _sums_around(cells: Integers, turns: Integers, of_later: np.ndarray, of_earlier: Floats) -> tuple[Floats, Floats]:
    """For each row, sum two stacks of values: over the later rows of its cell, and over the earlier ones."""
    keys = cells * (turns.max() + 1) + turns
    order = keys.argsort(kind="stable")
    (cell_start, cell_end), (turn_start, turn_end) = _runs(cells[order]), _runs(keys[order])
    totals = np.zeros((2, len(of_later), len(keys) + 1))
    np.cumsum([of_later[:, order], of_earlier[:, order]], axis=2, out=totals[..., 1:])
    later, earlier = np.empty((2, len(of_later), len(keys)))
    later[:, order] = totals[0][:, cell_end] - totals[0][:, turn_end]
    earlier[:, order] = totals[1][:, turn_start] - totals[1][:, cell_start]
    return later, earlier


def _runs(ordered: Integers) -> tuple[Integers, Integers]:
    """Give the start and the end of the run of equal values that each one is in."""
    edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    lengths = np.diff(edges)
    return edges[:-1].repeat(lengths), edges[1:].repeat(lengths)
