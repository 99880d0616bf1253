"""k nearest neighbours. Rows that tie with the last of them vote too."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from EntropyRadiomicsLib.learning.estimators.base import Estimator, FitInput, Fitted
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.stats.arrays import Floats, normalised, squared_distances


@stored("knn", "points", "votes", "k", "metric")
@dataclass(frozen=True)
class FittedKNN(Fitted):
    """`votes` holds each training row's weight under its class."""

    points: Floats
    votes: Floats
    k: int
    metric: Literal["euclidean", "manhattan"]

    patient_data = "training patients' rows and classes, as kNN's neighbours"

    @property
    def examples(self) -> Floats:
        return self.points

    def predict(self, values: Floats) -> Floats:
        if self.metric == "euclidean":
            distances = squared_distances(values, self.points)
        else:
            from scipy.spatial.distance import cdist

            distances = cdist(values, self.points, "cityblock")
        last = np.partition(distances, self.k - 1, axis=1)[:, [self.k - 1]]
        return normalised((distances <= last * (1 + 1e-9) + 1e-9) @ self.votes)


def fit(given: FitInput, *, k: int, metric: Any) -> FittedKNN:
    rows = given.rows
    return FittedKNN(rows.values, rows.response * rows.weights[:, None], min(k, len(rows.values)), metric)


KNN = Estimator("kNN", fit, votes=True)
