"""Configurations grouped by how they performed."""

from __future__ import annotations

import pandas as pd
from scipy.cluster import hierarchy


def metric_clusters(metrics: pd.DataFrame, *, clusters: int = 3) -> pd.Series:
    """Each row's cluster by Ward's method, numbered from 1 in falling order of the first metric.

    The metrics all run from 0 to 1, so they are not rescaled. A metric that some row lacks is left out.
    """
    known = metrics.dropna(axis=1)
    if len(known) < 2 or known.empty:
        return pd.Series(1, index=metrics.index)
    tree = hierarchy.linkage(known.to_numpy(float), "ward")
    found = pd.Series(hierarchy.fcluster(tree, clusters, "maxclust"), index=metrics.index)
    order = known.iloc[:, 0].groupby(found).mean().rank(ascending=False, method="first")
    return found.map(order).astype(int)
