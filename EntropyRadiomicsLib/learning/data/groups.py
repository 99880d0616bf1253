"""How many patients must stand behind each number and name in a model, so that it singles out none of them."""

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.stats.arrays import Integers

SMALL_COHORT = 20


def group_size(patients: int) -> int:
    """Give the fewest patients that a model may describe together: five, or three in a small cohort."""
    return 5 if patients >= SMALL_COHORT else 3


def extremes_left_out(patients: int | Integers, size: int) -> Integers:
    """Count the most extreme patients at each end who are in no group: two, as long as two groups remain.

    An outlier's value could be read from the mean of its group.
    """
    return np.clip((patients - 2 * size) // 2, 0, 2)


def shared_names(names: pd.Series, patients: pd.Series) -> list[str]:
    """List, in order, the names that a whole group of patients have. An empty cell is no name."""
    counts = patients.groupby(names.to_numpy()).nunique()
    return [str(name) for name in counts.index[counts >= group_size(patients.nunique())] if name]
