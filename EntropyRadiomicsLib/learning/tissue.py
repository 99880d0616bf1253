"""Whether the intensities around the lesions describe the patients or their scans, where their units are physical."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.learning.confounding import LABEL_P
from EntropyRadiomicsLib.learning.outcomes import Units
from EntropyRadiomicsLib.stats.association import association_p

MOST_CORRELATION = 0.5
"""Of a column's ranks with the labels: an AUC of about 0.8. Beyond it, a fault of calibration cannot be set aside."""


def without_tissue(acquisition: pd.DataFrame, tissue: Collection[str], units: Units) -> tuple[pd.DataFrame, list[str]]:
    """Take the `tissue` columns out of one row of acquisition a unit, and warn of those that go with the labels."""
    response, together = units.outcome.response(units.target), np.zeros(len(acquisition), np.int64)
    dropped, linked = [], []
    for name in acquisition.columns.intersection(list(tissue)):
        ranks = acquisition[name].rank(pct=True).fillna(0.5).to_numpy()
        if not np.ptp(ranks):
            dropped.append(name)
        elif all(abs(np.corrcoef(ranks, each)[0, 1]) < MOST_CORRELATION for each in response.T if np.ptp(each)):
            dropped.append(name)
            linked += [name] if association_p(ranks[:, None], response, together) <= LABEL_P / len(tissue) else []
    warning = (
        f"The intensities around the lesions go with {units.outcome.title} ({listing(linked)}). Their units are "
        "physical, so that was taken for a difference between patients, not between scanners. Check that all were "
        "scanned with the same calibration, contrast phase and uptake time."
    )
    return acquisition.drop(columns=dropped), [warning] if linked else []
