"""Whether two sets of columns go together within groups: the generalised Cochran–Mantel–Haenszel test."""

from __future__ import annotations

import numpy as np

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


def strongest_column(candidates: Floats, response: Floats, groups: Integers) -> int:
    """Find the candidate column that goes most clearly with the response within groups."""
    candidates, response = _centred(candidates, groups), _centred(response, groups)
    spreads = np.bincount(groups, np.square(response).sum(axis=1)) / np.maximum(np.bincount(groups) - 1, 1)
    variances = spreads[groups] @ np.square(candidates)
    return int(np.argmax((np.square(candidates.T @ response).sum(axis=1) / np.maximum(variances, 1e-9)).round(9)))


def _centred(values: Floats, groups: Integers) -> Floats:
    return values - group_means(values, groups)[groups]
