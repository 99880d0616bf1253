"""How well other masks of the same regions reproduce each feature."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.steps.base import Fold
from EntropyRadiomicsLib.stats.icc import icc


def robustness(fold: Fold, features: Sequence[str]) -> pd.DataFrame:
    """Give each `feature` its `icc` in the fold's patients, over so many `masks` of so many `regions`.

    The features are the fold's first columns. The table is empty where they were measured only once.
    """
    values = fold.measurements[:, :, : len(features)]
    if len(values) < 2:
        return pd.DataFrame()
    regions = (~np.isnan(values).any(axis=0)).sum(axis=0)
    return pd.DataFrame({"feature": features, "icc": icc(values), "masks": len(values), "regions": regions})
