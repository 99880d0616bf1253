"""The exploratory tables: each configuration's scores, and the features' importance and stability."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.estimators.forest import gini_importance
from EntropyRadiomicsLib.learning.outcomes.classification.performance import fold_scores
from EntropyRadiomicsLib.learning.validation.choice import Choice
from EntropyRadiomicsLib.learning.validation.configurations import CLASSIFIER_NAMES, Configuration
from EntropyRadiomicsLib.learning.validation.folds import Split, partition
from EntropyRadiomicsLib.learning.validation.nested import CrossValidation
from EntropyRadiomicsLib.learning.validation.training import Training
from EntropyRadiomicsLib.stats.delong import macro_area

IMPORTANCE_TREES = 100


def grid(validation: CrossValidation, search: Sequence[Configuration], choices: Sequence[Choice]) -> pd.DataFrame:
    labels = validation.sample.units.labels
    folds = [validation.out_of_fold(search, splits) for splits in _scored_together(validation)]
    weights = np.array([choice.weights for choice in choices])
    scores = pd.DataFrame(
        [
            {"place": place, **fold_scores(labels[units], raw[place])}
            for units, raw in folds
            for place in range(len(search))
        ]
    )
    scores = scores.groupby("place").agg(["mean", "std"]).rename(columns={"std": "sd"}, level=1)
    described = {
        "image_type": [each.view.image_type for each in search],
        "feature_set": [each.view.feature_set for each in search],
        "selector": [each.selector_text for each in search],
        "classifier": [CLASSIFIER_NAMES[each.classifier] for each in search],
        "parameters": [each.parameter_text for each in search],
        "chosen": np.count_nonzero(weights, axis=0),
        "weight": weights.mean(axis=0),
    }
    return pd.DataFrame(described | {"_".join(column): scores[column].to_numpy() for column in scores.columns})


def _scored_together(validation: CrossValidation) -> list[list[Split]]:
    """Each outer fold by itself; but one patient has no AUC, so those are scored in stratified groups."""
    settings = validation.settings
    if settings.validation.design != "leave-one-patient-out":
        return [[split] for split in validation.splits]
    random = np.random.default_rng(settings.seed)
    groups = partition(validation.sample.units, validation.patients, settings.validation.folds, random)
    return [[split for split in validation.splits if split.test <= group] for group in groups]


def subset_sizes(validation: CrossValidation, search: Sequence[Configuration]) -> pd.DataFrame:
    selecting = [each for each in search if each.selects]
    if len({each.size for each in selecting}) < 3:
        return pd.DataFrame()
    units, raw = validation.out_of_fold(selecting, validation.splits)
    scores = [macro_area(validation.sample.units.labels[units], each).value for each in raw]
    return (
        pd.DataFrame({"size": [each.size for each in selecting], "score": scores}).groupby("size", as_index=False).max()
    )


def importance(
    validation: CrossValidation, training: Training, search: Sequence[Configuration], choice: Choice
) -> pd.DataFrame:
    """For each view, a forest's importance of the predictors that the final model, or else any configuration, takes."""
    parts = []
    for view in dict.fromkeys(each.view for each in search):
        own = {each: weight for each, weight in zip(search, choice.weights, strict=True) if each.view == view}
        weighted = [each for each, weight in own.items() if weight]
        columns = np.unique(np.concatenate([training.columns(each) for each in weighted or own]))
        if len(columns):
            scores = gini_importance(training.rows.of(columns), trees=IMPORTANCE_TREES, seed=validation.settings.seed)
            names = [validation.sample.inputs[column].name for column in columns]
            part = {
                "image_type": view.image_type,
                "feature_set": view.feature_set,
                "feature": names,
                "importance": scores,
            }
            parts.append(
                pd.DataFrame(part | {"final": bool(weighted)}).sort_values("importance", ascending=False, kind="stable")
            )
    return pd.concat(parts, ignore_index=True)


def stability(validation: CrossValidation, search: Sequence[Configuration], choices: Sequence[Choice]) -> pd.DataFrame:
    """Of a blend, a feature counts if any member's selector kept it."""
    counts: Counter[str] = Counter()
    for split, choice in zip(validation.splits, choices, strict=True):
        selected = validation.fits[split.train].selected
        columns = np.concatenate(
            [selected[validation.places[search[place]]] for place in np.flatnonzero(choice.weights).tolist()]
        )
        inputs = [validation.sample.inputs[column] for column in np.unique(columns)]
        counts.update(each.name for each in inputs if not each.covariate)
    return pd.DataFrame(
        [(name, count / len(choices)) for name, count in counts.most_common()], columns=["feature", "share"]
    )
