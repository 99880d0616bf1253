"""Where each training class lies on a model's leading features, told by groups of patients only."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.data.groups import extremes_left_out, group_size
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.stats.arrays import Floats, Integers, Strings

MOST_FEATURES = 5


@stored("spread", "column", "name", "low", "middle", "high")
@dataclass(frozen=True)
class Spread:
    """The means of the lowest, middle and highest third of the class `name`, in the feature `column`.

    A class too small for three groups has its halves and their midpoint, or just its mean.
    """

    column: str
    name: str
    low: float
    middle: float
    high: float


def spreads_of(features: pd.DataFrame, classes: Strings, patients: Integers) -> tuple[Spread, ...]:
    """Describe the first features. Each patient counts once in a class, and a class of less than a group not at all."""
    size = group_size(len(np.unique(patients)))
    means = features.iloc[:, :MOST_FEATURES].groupby([classes, patients]).mean()
    return tuple(
        Spread(str(column), str(name), levels[0], float(np.median(levels)), levels[-1])
        for column in means
        for name, values in means[column].dropna().groupby(level=0)
        if (levels := _group_means(np.sort(values.to_numpy()), size))
    )


def _group_means(ordered: Floats, size: int) -> Sequence[float]:
    """The groups do not overlap, or two patients' difference could be read from them."""
    left_out = int(extremes_left_out(len(ordered), size))
    kept = ordered[left_out : len(ordered) - left_out]
    count = min(3, len(kept) // size)
    return [_mean(group) for group in np.array_split(kept, count)] if count else []


def _mean(group: Floats) -> float:
    """Where all but one patient share a value, the mean would give that one away."""
    median = np.median(group)
    return float(median if (group == median).sum() >= len(group) - 1 else group.mean())
