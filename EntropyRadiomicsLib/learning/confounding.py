"""Whether a model holds among patients who were scanned alike."""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.data.acquisition import acquisition_views
from EntropyRadiomicsLib.learning.data.unrecorded import unrecorded
from EntropyRadiomicsLib.learning.outcomes import Prediction, Units
from EntropyRadiomicsLib.learning.results import Confounding
from EntropyRadiomicsLib.stats.arrays import Floats, Integers, crossed
from EntropyRadiomicsLib.stats.association import association_p, strongest_column

LABEL_P = 0.05
PREDICTION_P = 0.1
"""A column is a confounder if it goes with both the labels and the predictions, at these p-values.

A result that comes from the column alone is no clearer than either link, so it cannot rule out chance and pass these.
"""
GAPS_P = 0.25
"""Where there are many patterns of missing values, they share this, or some would divide the patients by chance."""
MOST_CUTS = 200
MOST_CELLS = 64
"""Two columns with more combinations of categories than this are not tested together."""

Views = list[Floats]


def confounding(
    acquisition: pd.DataFrame,
    gaps: pd.DataFrame,
    site: str,
    units: Units,
    prediction: Prediction,
    *,
    refitted: bool = True,
) -> Confounding | None:
    """Divide the units until no column is a confounder within the groups, and judge the predictions there.

    Once no column is one by itself, two may be together, as where one class was scanned at 3 T on one manufacturer's
    scanners and at 1.5 T on the other's. Pairs are many, so they share `LABEL_P` between them.

    Args:
        acquisition: One row a unit. The groups start as the units' own, which are those of its column `site`.
        gaps: The units' missing values, from `unit_gaps`. These columns are tested singly, and not in pairs.

    Returns:
        None where no column is a confounder.
    """
    outcome, together = units.outcome, np.zeros(len(units.names), np.int64)
    response, ranks = outcome.response(units.target), pd.DataFrame(prediction.values).rank(pct=True).to_numpy()
    views = {str(name): acquisition_views(cells) for name, cells in acquisition.items()}
    singles: dict[tuple[str, ...], Views] = {(name,): own for name, own in views.items() if name != site}
    pairs = _interactions(views)
    pair_p = LABEL_P / max(len(pairs), 1)
    patterns: dict[tuple[str, ...], Views] = {(str(name),): acquisition_views(cells) for name, cells in gaps.items()}
    pattern_p = min(LABEL_P, GAPS_P / max(len(patterns), 1))
    acquisition = pd.concat([acquisition.drop(columns=gaps.columns, errors="ignore"), gaps], axis=1)

    def clearest(candidates: dict[tuple[str, ...], Views], groups: Integers, limit: float) -> tuple[str, ...]:
        """Of those that go with the labels and the predictions, name the one that goes most clearly with the labels."""
        p = {names: _least_p(own, response, groups) for names, own in candidates.items()}
        linked = sorted((names for names in p if p[names] <= limit), key=p.__getitem__)
        return next((names for names in linked if _least_p(candidates[names], ranks, groups) <= PREDICTION_P), ())

    found = list(clearest({(site,): views[site]}, together, LABEL_P)) if site else []
    groups = together if units.groups is None else _numbered(units.groups)
    if found:
        groups = _numbered(np.column_stack([groups, _unknown(acquisition[found], views[site], response, together)]))
    while names := (
        clearest(singles, groups, LABEL_P) or clearest(patterns, groups, pattern_p) or clearest(pairs, groups, pair_p)
    ):
        among = next(each for each in (singles, patterns, pairs) if names in each)
        if len(names) == 1:
            parts = [_parts(acquisition[names[0]], response, groups)]
        else:
            parts = [views[name][-1].argmax(axis=1) for name in names]
        unknown = _unknown(acquisition[list(names)], among[names], response, groups)
        finer = _numbered(np.column_stack([groups, *parts, unknown]))
        if finer.max() == groups.max():
            del among[names]
        groups, found = finer, [*found, *names]
    if not found:
        return None
    within, pooled = (
        outcome.evaluate(design, replace(units, groups=each), prediction, refitted=refitted)
        for design, each in (("patients who were scanned alike", groups), ("all patients together", None))
    )
    return Confounding(tuple(dict.fromkeys(found)), pooled.score, within)


def _interactions(views: dict[str, Views]) -> dict[tuple[str, ...], Views]:
    """Multiply the centred views of each pair of columns. Columns that divide the units alike count as one."""
    distinct: dict[bytes, str] = {}
    for name, own in views.items():
        if own:
            distinct.setdefault(np.hstack(own).tobytes(), name)
    found: dict[tuple[str, ...], Views] = {}
    for first, second in combinations(distinct.values(), 2):
        kinds = (0, -1) if len(views[first]) + len(views[second]) > 2 else (0,)
        pairs = [[view - view.mean(axis=0) for view in (views[first][kind], views[second][kind])] for kind in kinds]
        if products := [crossed(*pair) for pair in pairs if pair[0].shape[1] * pair[1].shape[1] <= MOST_CELLS]:
            found[first, second] = products
    return found


def _least_p(views: Views, response: Floats, groups: Integers) -> float:
    return min((association_p(view, response, groups) for view in views), default=1.0)


def _unknown(cells: pd.DataFrame, views: Views, response: Floats, groups: Integers) -> Integers:
    """Give a number of its own to each unit whose confounder is not recorded, since it may have any of the values.

    Where it is being unrecorded that goes with the labels, as with a missing sequence, those units are alike.
    """
    known = ~cells.apply(unrecorded).any(axis=1).to_numpy()
    if known.all() or not known.any():
        return np.zeros(len(known), np.int64)
    by_value = _least_p([view[known] for view in views], response[known], _numbered(groups[known]))
    by_absence = association_p(known[:, None].astype(float), response, groups)
    return np.cumsum(~known) * (~known & (by_value <= LABEL_P or by_value < by_absence))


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
