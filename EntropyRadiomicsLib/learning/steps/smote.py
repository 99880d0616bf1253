"""SMOTE (Chawla et al., 2002), for rows that are weighted by patient."""

from __future__ import annotations

import numpy as np
from sklearn.neighbors import NearestNeighbors

from EntropyRadiomicsLib.learning.data.matrix import Rows

NEIGHBOURS = 5


def oversample(rows: Rows, seed: int) -> Rows:
    """Add points between neighbours of each smaller class, until every class weighs as much as the largest."""
    random = np.random.default_rng(seed)
    totals = rows.weights @ rows.indicators
    parts = [rows]
    for label, total in enumerate(totals):
        values, labels, weights, patients = (array[rows.labels == label] for array in rows)
        lacking = totals.max() - total
        if lacking < 1e-9 or not values.shape[1]:
            continue
        count = max(1, round(lacking / weights.mean()))
        starts = ends = random.choice(len(values), count, p=weights / total)
        if len(values) > 1:
            search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(values) - 1), algorithm="brute").fit(values)
            neighbours = search.kneighbors(return_distance=False)
            ends = neighbours[starts, random.integers(neighbours.shape[1], size=count)]
        points = values[starts] + random.random((count, 1)) * (values[ends] - values[starts])
        parts.append(Rows(points, labels[starts], np.full(count, lacking / count), patients[starts]))
    return Rows(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
