"""SMOTE (Chawla et al., 2002), for rows that are weighted by patient. It runs after selection."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from EntropyRadiomicsLib.learning.data.rows import Rows

NEIGHBOURS = 5


def oversample(rows: Rows, seed: int) -> Rows:
    """Add points between neighbours of each smaller stratum, until every stratum weighs as much as the largest."""
    random = np.random.default_rng(seed)
    totals = rows.weights @ np.eye(rows.strata.max() + 1)[rows.strata]
    parts = [rows]
    for stratum, total in enumerate(totals):
        own, lacking = rows.take(rows.strata == stratum), totals.max() - total
        if lacking < 1e-9 or not own.values.shape[1]:
            continue
        count = max(1, round(lacking / own.weights.mean()))
        starts = ends = random.choice(len(own.values), count, p=own.weights / total)
        if len(own.values) > 1:
            search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(own.values) - 1), algorithm="brute")
            neighbours = search.fit(own.values).kneighbors(return_distance=False)
            ends = neighbours[starts, random.integers(neighbours.shape[1], size=count)]
        points = own.values[starts] + random.random((count, 1)) * (own.values[ends] - own.values[starts])
        parts.append(own.take(starts)._replace(values=points, weights=np.full(count, lacking / count)))
    return Rows(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
