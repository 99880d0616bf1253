"""Whether the intensities around the lesions describe the patients or their scans, where their units are physical."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.confounding import LABEL_P
from EntropyRadiomicsLib.learning.outcomes import Units
from EntropyRadiomicsLib.stats.association import association_p


def without_tissue(acquisition: pd.DataFrame, tissue: Collection[str], units: Units) -> pd.DataFrame:
    """Take the `tissue` columns out of one row of acquisition a unit, unless they rise or fall with the labels.

    A fault of calibration would make them do that, and cannot be told from a difference between the patients.
    """
    response, together = units.outcome.response(units.target), np.zeros(len(acquisition), np.int64)
    ranks = acquisition[acquisition.columns.intersection(list(tissue))].rank(pct=True).fillna(0.5)
    unlinked = [name for name in ranks if association_p(ranks[[name]].to_numpy(), response, together) > LABEL_P]
    return acquisition.drop(columns=unlinked)
