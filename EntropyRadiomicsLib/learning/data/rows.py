"""The weighted training rows that steps and estimators learn from."""

from typing import NamedTuple, Self

import numpy as np

from EntropyRadiomicsLib.learning.outcomes import Target
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers


class Rows(NamedTuple):
    """Arrays whose first axis runs over the rows. A patient's weights sum to about one."""

    values: Floats
    target: Target
    response: Floats
    strata: Integers
    weights: Floats
    patients: Integers

    def take(self, rows: Flags | Integers) -> Self:
        return self._replace(**{name: array[rows] for name, array in self._asdict().items()})

    def of(self, columns: Integers) -> Self:
        return self._replace(values=self.values.take(columns, axis=1))

    def thinned(self, limit: int) -> Self:
        """Keep about `limit` rows at most, evenly spaced among each patient's, who all stay and weigh what they did."""
        if len(self.values) <= limit:
            return self
        _, group, counts = np.unique(np.c_[self.patients, self.strata], axis=0, return_inverse=True, return_counts=True)
        turns = group.argsort(kind="stable").argsort() - (counts.cumsum() - counts)[group]
        kept = turns % np.ceil(counts / max(1, limit // len(counts)))[group] == 0
        weights = self.weights * (np.bincount(group, self.weights) / np.bincount(group, self.weights * kept))[group]
        return self._replace(weights=weights).take(kept)

    @property
    def mirrored(self) -> bool:
        """Whether the response is two columns that sum to one, so that fitting the second is enough."""
        return self.response.shape[1] == 2 and bool((self.response.sum(axis=1) == 1).all())
