"""How alike patients' features are. Nothing here looks at a label."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.stats.arrays import Floats, Integers, squared_distances, varies

MOST_FEATURES = 1024
BUNDLES = (16, 64)
"""The fewest and the most. Between them, a bundle has eight features."""
RIDGE = 0.1
NEIGHBOURS = 20
APART = 1e3
"""The distance of rows that share too few features to be compared."""
BLOCK_CELLS = 1 << 22


class Neighbours(NamedTuple):
    """For each row, the nearest other patients and their distances, as rows × neighbours, nearest first."""

    patients: Integers
    distances: Floats

    def spacing(self, beyond: int) -> Floats:
        """Estimate one over the dimension of the cohort around each row, from its neighbours past the first few.

        This is Levina and Bickel's estimate. A row's own is noisy, so it is never put below the cohort's.
        """
        spacings = np.diff(np.log(self.distances), axis=1) * np.arange(1, self.distances.shape[1])
        own = spacings[:, beyond:].mean(axis=1)
        return np.maximum(np.median(own), (own + np.median(own)) / 2)


def telling_columns(values: Floats) -> Integers:
    """Choose the columns that vary and that most rows have, thinned evenly to `MOST_FEATURES`."""
    columns = np.flatnonzero(np.isnan(values).mean(axis=0) <= 0.5)
    columns = columns[varies(np.array([np.nanmin(values[:, columns], axis=0), np.nanmax(values[:, columns], axis=0)]))]
    return columns[np.linspace(0, len(columns) - 1, min(len(columns), MOST_FEATURES)).round().astype(int)]


def centre_and_spread(values: Floats) -> tuple[Floats, Floats]:
    """Give the mean and SD of columns that vary, skipping NaN."""
    scale = np.nanmax(np.abs(values), axis=0)  # or the squares of very large or small values would overflow
    return np.nanmean(values / scale, axis=0) * scale, np.nanstd(values / scale, axis=0) * scale


def z_scores(values: Floats) -> Floats:
    centre, spread = centre_and_spread(values)
    return (values - centre) / spread


def bundles(scores: Floats) -> Floats:
    """Give features × bundles of weights, which average two or more correlated z-scores each.

    Noise that each feature has for itself cancels in such a mean, and what sets a patient apart does not.
    """
    from scipy.cluster import hierarchy

    known = np.nan_to_num(scores)
    correlations = known.T @ known / len(known)
    distances = np.sqrt(np.maximum(1 - np.abs(correlations[np.triu_indices(len(correlations), 1)]), 0))
    count = min(int(np.clip(len(correlations) // 8, *BUNDLES)), len(correlations) // 2)
    order = hierarchy.leaves_list(hierarchy.linkage(distances, "ward"))
    signs = np.zeros((len(correlations), count))
    for bundle, members in enumerate(np.array_split(order, count)):
        among = correlations[np.ix_(members, members)]
        signs[members, bundle] = np.where(among[np.abs(among).sum(axis=1).argmax()] < 0, -1, 1)
    return signs / np.abs(signs).sum(axis=0)


def whitening(bundled: Floats) -> Floats:
    """Give the matrix that decorrelates bundles, so that a lesion's size and brightness do not drown out the rest."""
    variances, axes = np.linalg.eigh(bundled.T @ bundled / len(bundled))
    return axes / np.sqrt(variances + RIDGE) @ axes.T


def patient_distances(scores: Floats, patients: Integers) -> Iterator[Floats]:
    """Give blocks of rows × patients: the root mean square difference from the nearest of each other patient's rows.

    The rows are in the order of their patients, who are numbered from 0. Features that either row lacks are passed
    over; the distance is infinite if too few are left, and to a row's own patient.
    """
    known, values = (~np.isnan(scores)).astype(float), np.nan_to_num(scores)
    starts, count = np.unique(patients, return_index=True)[1], scores.shape[1]
    for rows in np.array_split(np.arange(len(scores)), min(len(scores), -(-(len(scores) ** 2) // BLOCK_CELLS))):
        if known.all():
            squares = squared_distances(values[rows], values) / count
        else:
            shared = known[rows] @ known.T
            sums = values[rows] ** 2 @ known.T + known[rows] @ (values**2).T - 2 * values[rows] @ values.T
            enough = shared >= max(count / 3, min(0.8 * count, 10))
            squares = np.where(enough, np.maximum(sums, 0) / np.maximum(shared, 1), np.inf)
        nearest = np.minimum.reduceat(squares, starts, axis=1)
        nearest[np.arange(len(rows)), patients[rows]] = np.inf
        yield np.sqrt(nearest)


def neighbours(scores: Floats, patients: Integers, grain: float = 0.0) -> Neighbours:
    """Find each row's nearest patients, as `patient_distances` measures them. No distance is less than `grain`."""
    count, found, lengths = min(NEIGHBOURS, int(patients[-1])), [], []
    for block in patient_distances(scores, patients):
        block[block > np.partition(block, count, axis=1)[:, [count]]] = np.inf  # equal values sort at once
        found.append(block.argsort(axis=1, kind="stable")[:, :count])
        lengths.append(np.take_along_axis(block, found[-1], axis=1))
    return Neighbours(np.vstack(found), np.hypot(np.vstack(lengths), grain).clip(1e-7, APART))
