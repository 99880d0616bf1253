"""The exploratory tables of each configuration's scores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.validation.configurations import Configuration
from EntropyRadiomicsLib.learning.validation.folds import Split, partition
from EntropyRadiomicsLib.learning.validation.nested import Choice, CrossValidation


def grid(validation: CrossValidation, search: Sequence[Configuration], choices: Sequence[Choice]) -> pd.DataFrame:
    """Tabulate each configuration's weight, and the mean and SD of its scores over the outer folds."""
    outcome, target = validation.dataset.units.outcome, validation.dataset.units.target
    folds = [validation.out_of_fold(search, splits) for splits in _scored_together(validation)]
    weights = np.array([choice.weights for choice in choices])
    scores = pd.DataFrame(
        {"place": place, **outcome.fold_scores(target[units], each)}
        for units, raw in folds
        for place, each in enumerate(raw)
    )
    scores = scores.groupby("place").agg(["mean", "std"]).rename(columns={"std": "sd"}, level=1)
    described = {
        "image_type": [each.predictors.image_type for each in search],
        "feature_set": [each.predictors.feature_set for each in search],
        "selector": [each.selector_text for each in search],
        "classifier": [each.estimator.title for each in search],
        "parameters": [each.parameter_text for each in search],
        "chosen": np.count_nonzero(weights, axis=0),
        "weight": weights.mean(axis=0),
    }
    return pd.DataFrame(described | {"_".join(column): scores[column].to_numpy() for column in scores.columns})


def _scored_together(validation: CrossValidation) -> list[list[Split]]:
    """Group the outer folds for scoring: singly, or in stratified groups where a fold is one patient."""
    settings = validation.settings
    if settings.validation.design != "leave-one-patient-out":
        return [[split] for split in validation.splits]
    random = np.random.default_rng(settings.seed)
    groups = partition(validation.dataset.units, validation.patients, settings.validation.folds, random)
    return [[split for split in validation.splits if split.test <= group] for group in groups]


def subset_sizes(validation: CrossValidation, search: Sequence[Configuration]) -> pd.DataFrame:
    """Tabulate the best out-of-fold score at each size of selection, where there are three sizes or more."""
    outcome, target = validation.dataset.units.outcome, validation.dataset.units.target
    selecting = [each for each in search if each.selects]
    if len({each.size for each in selecting}) < 3:
        return pd.DataFrame()
    units, raw = validation.out_of_fold(selecting, validation.splits)
    scores = [outcome.score(target[units], each).value for each in raw]
    table = pd.DataFrame({"size": [each.size for each in selecting], "score": scores})
    return table.groupby("size", as_index=False).max()


def tuning(validation: CrossValidation, search: Sequence[Configuration]) -> pd.DataFrame:
    """Tabulate the best out-of-fold score at each value of a parameter that alone takes three numbers or more."""
    outcome, target = validation.dataset.units.outcome, validation.dataset.units.target
    lines: dict[tuple[str, Configuration], dict[float, Configuration]] = {}
    for each in search:
        for name, value in each.parameters:
            if isinstance(value, int | float):
                others = replace(each, parameters=tuple(pair for pair in each.parameters if pair[0] != name))
                lines.setdefault((name, others), {})[value] = each
    points = [(name, *point) for (name, _), line in lines.items() if len(line) >= 3 for point in line.items()]
    if not points:
        return pd.DataFrame()
    units, raw = validation.out_of_fold([each for *_, each in points], validation.splits)
    table = pd.DataFrame(
        [(each.estimator.title, name, value) for name, value, each in points],
        columns=["estimator", "parameter", "value"],
    )
    table["score"] = [outcome.score(target[units], each).value for each in raw]
    return table.groupby(["estimator", "parameter", "value"], as_index=False).max()
