"""The intraclass correlation of repeated measurements."""

from __future__ import annotations

import numpy as np

from EntropyRadiomicsLib.stats.arrays import Floats


def icc(values: Floats) -> Floats:
    """ICC(2,1) of each feature: two-way random effects, absolute agreement, one rater (Shrout and Fleiss, 1979).

    Args:
        values: Raters × regions × features. A region counts for a feature only where every rater has a value.

    Returns:
        NaN for a feature that is constant or has fewer than two such regions.
    """
    raters = len(values)
    complete = ~np.isnan(values).any(axis=0)
    regions = complete.sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.where(complete, values, 0).sum(axis=(0, 1)) / (raters * regions)
        centred = np.where(complete, values - mean, 0)
        of_regions = raters * np.square(centred.mean(axis=0)).sum(axis=0)
        of_raters = np.square(centred.sum(axis=1)).sum(axis=0) / regions
        error = (np.square(centred).sum(axis=(0, 1)) - of_regions - of_raters) / ((regions - 1) * (raters - 1))
        between = of_regions / (regions - 1)
        total = between + (raters - 1) * error + raters * (of_raters / (raters - 1) - error) / regions
        return np.where(regions > 1, (between - error) / total, np.nan)
