"""Whether a model holds among patients who were scanned alike."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.data.acquisition import acquisition_views
from EntropyRadiomicsLib.learning.outcomes import Prediction, Units
from EntropyRadiomicsLib.learning.results import Confounding
from EntropyRadiomicsLib.stats.arrays import Floats, Integers
from EntropyRadiomicsLib.stats.association import association_p, strongest_column

LABEL_P = 0.05
PREDICTION_P = 0.1
"""A column is a confounder if it goes with both the labels and the predictions, at these p-values.

A result that comes from the column alone is no clearer than either link, so it cannot rule out chance and pass these.
"""
MOST_CUTS = 200


def confounding(acquisition: pd.DataFrame, site: str, units: Units, prediction: Prediction) -> Confounding | None:
    """Divide the units until no column is a confounder within the groups, and judge the predictions there.

    Args:
        acquisition: One row a unit. The groups start as the units' own, which are those of its column `site`.

    Returns:
        None where no column is a confounder.
    """
    outcome, together = units.outcome, np.zeros(len(units.names), np.int64)
    response, ranks = outcome.response(units.target), pd.DataFrame(prediction.values).rank(pct=True).to_numpy()
    views = {str(name): acquisition_views(cells) for name, cells in acquisition.items()}

    def confounders(names: list[str], groups: Integers) -> list[str]:
        """Keep those that go with the labels and the predictions, the clearest first."""
        p = {name: _least_p(views[name], response, groups) for name in names}
        linked = sorted((name for name in names if p[name] <= LABEL_P), key=p.__getitem__)
        return [name for name in linked if _least_p(views[name], ranks, groups) <= PREDICTION_P]

    found = confounders([site], together) if site else []
    groups = together if units.groups is None else _numbered(units.groups)
    others = [name for name in views if name != site]
    while linked := confounders(others, groups):
        finer = _numbered(np.c_[groups, _parts(acquisition[linked[0]], response, groups)])
        if finer.max() == groups.max():
            others.remove(linked[0])
        groups, found = finer, [*found, linked[0]]
    if not found:
        return None
    within, pooled = (
        outcome.evaluate(design, replace(units, groups=each), prediction, refitted=True)
        for design, each in (("patients who were scanned alike", groups), ("all patients together", None))
    )
    return Confounding(tuple(dict.fromkeys(found)), pooled.score, within)


def _least_p(views: list[Floats], response: Floats, groups: Integers) -> float:
    return min((association_p(view, response, groups) for view in views), default=1.0)


def _numbered(keys: Integers) -> Integers:
    return np.unique(keys, axis=0, return_inverse=True)[1].ravel()


def _parts(cells: pd.Series, response: Floats, groups: Integers) -> Integers:
    """Divide text by category, and numbers at the cut that says most about the labels. Missing ones stand apart."""
    if not pd.api.types.is_numeric_dtype(cells):
        return cells.factorize(sort=True)[0]
    values = cells.to_numpy()
    cuts = np.unique(values[~np.isnan(values)])
    cuts = cuts[:: 1 + len(cuts) // MOST_CUTS]
    above = values[:, None] > cuts
    return np.where(np.isnan(values), 2, above[:, strongest_column(above.astype(float), response, groups)])
