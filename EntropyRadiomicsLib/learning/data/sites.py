"""The sites within which predictions are compared."""

from __future__ import annotations

from collections.abc import Collection

import pandas as pd

from EntropyRadiomicsLib.io.tables.values import as_category

OTHER_SITES = "(other)"


def site_names(cells: pd.Series, known: Collection[str] = ()) -> pd.Series:
    """Read a column of sites, in which letter case does not count. Each takes its commonest spelling.

    Args:
        known: The sites of a trained model, whose spelling comes first.
    """
    sites = as_category(cells, known)
    counts = sites.value_counts()
    preferred = [*known, *sorted(counts.index, key=lambda name: (-counts[name], name))]
    spelling = {name.casefold(): name for name in reversed(preferred)}
    return sites.map(lambda name: name if name in known else spelling[name.casefold()])


def site_groups(sites: pd.Series | None, patients: pd.Series) -> pd.Series:
    """Name each row's site, or `OTHER_SITES` where it has none or the site has one patient.

    A model cannot learn a site from its only patient, so such patients can be compared with each other.
    """
    if sites is None:
        return pd.Series(OTHER_SITES, patients.index)
    shared = patients.groupby(sites.to_numpy()).transform("nunique").to_numpy() > 1
    return sites.where(shared & (sites != ""), OTHER_SITES)
