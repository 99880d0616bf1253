"""How many patients must stand behind each number and name in a model, so that it singles out none of them."""

import pandas as pd

SMALL_COHORT = 20


def group_size(patients: int) -> int:
    """Give the fewest patients that a model may describe together: five, or three in a small cohort."""
    return 5 if patients >= SMALL_COHORT else 3


def shared_names(names: pd.Series, patients: pd.Series) -> list[str]:
    """List, in order, the names that a whole group of patients have. An empty cell is no name."""
    counts = patients.groupby(names.to_numpy()).nunique()
    return [str(name) for name in counts.index[counts >= group_size(patients.nunique())] if name]
