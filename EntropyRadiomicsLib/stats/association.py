"""Whether two sets of columns go together within groups: the generalised Cochran–Mantel–Haenszel test."""

from __future__ import annotations

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.stats.arrays import Floats, Integers, group_means


def association_p(first: Floats, second: Floats, groups: Integers) -> float:
    """Test two arrays of rows × columns for independence within groups, which are numbered from 0 without gaps."""
    from scipy.special import chdtrc

    first, second = _centred(first, groups), _centred(second, groups)
    sums = (first.T @ second).ravel()
    covariance = np.zeros((len(sums), len(sums)))
    for group in np.unique(groups[first.any(axis=1) & second.any(axis=1)]):
        one, other = first[groups == group], second[groups == group]
        covariance += np.kron(one.T @ one, other.T @ other) / (len(one) - 1)
    variances, axes = np.linalg.eigh(covariance)
    kept = variances > 1e-9 * max(variances.max(), 1e-6)
    if not kept.any():
        return 1.0
    return float(chdtrc(kept.sum(), (np.square(sums @ axes[:, kept]) / variances[kept]).sum()))


def rank_associations(columns: pd.DataFrame, response: Floats, groups: Integers) -> pd.DataFrame:
    """Test each column's ranks against the response: `feature`, `correlation`, `p`, and `q`, the false-discovery rate.

    This is `association_p` for one column at a time. A missing value has its group's mean rank.
    """
    from scipy.special import chdtrc

    from EntropyRadiomicsLib.stats.hypotheses import false_discovery_rates

    ranks = columns.rank(pct=True)
    ranks = (ranks - ranks.groupby(groups).transform("mean")).fillna(0).to_numpy()
    response = _centred(response[:, None], groups)[:, 0]
    spreads = np.bincount(groups, np.square(response)) / np.maximum(np.bincount(groups) - 1, 1)
    variances, sums = spreads[groups] @ np.square(ranks), response @ ranks
    tested, (correlation, p) = variances > 1e-12 * spreads.max(), np.full((2, len(sums)), np.nan)
    correlation[tested] = sums[tested] / np.linalg.norm(ranks[:, tested], axis=0) / np.linalg.norm(response)
    p[tested] = chdtrc(1, np.square(sums[tested]) / variances[tested])
    return pd.DataFrame({"feature": columns.columns, "correlation": correlation, "p": p, "q": false_discovery_rates(p)})


def strongest_column(candidates: Floats, response: Floats, groups: Integers) -> int:
    """Find the candidate column that goes most clearly with the response within groups."""
    candidates, response = _centred(candidates, groups), _centred(response, groups)
    spreads = np.bincount(groups, np.square(response).sum(axis=1)) / np.maximum(np.bincount(groups) - 1, 1)
    variances = spreads[groups] @ np.square(candidates)
    return int(np.argmax((np.square(candidates.T @ response).sum(axis=1) / np.maximum(variances, 1e-9)).round(9)))


def _centred(values: Floats, groups: Integers) -> Floats:
    return values - group_means(values, groups)[groups]
