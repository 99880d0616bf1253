"""The sites within which predictions are compared."""

from __future__ import annotations

import pandas as pd

OTHER_SITES = "(other)"


def site_groups(sites: pd.Series | None, patients: pd.Series) -> pd.Series:
    """Name each row's site, or `OTHER_SITES` where it has none or the site has one patient.

    A model cannot learn a site from its only patient, so such patients can be compared with each other.
    """
    if sites is None:
        return pd.Series(OTHER_SITES, patients.index)
    shared = patients.groupby(sites.to_numpy()).transform("nunique").to_numpy() > 1
    return sites.where(shared & (sites != ""), OTHER_SITES)
