"""The final model, fitted on all training patients, and its explanation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.learning.data.matrix import predictor_table
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.explain.shapley import shapley_values, strongest
from EntropyRadiomicsLib.learning.model.domain import domain_of, sequence_of
from EntropyRadiomicsLib.learning.model.ensemble import Ensemble
from EntropyRadiomicsLib.learning.model.fingerprints import fingerprints
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.learning.outcomes.classification.performance import ClassPerformance
from EntropyRadiomicsLib.learning.results import OTHER_PREDICTORS, Explanation
from EntropyRadiomicsLib.learning.validation.choice import Choice
from EntropyRadiomicsLib.learning.validation.configurations import Configuration
from EntropyRadiomicsLib.learning.validation.folds import members
from EntropyRadiomicsLib.learning.validation.nested import CrossValidation
from EntropyRadiomicsLib.learning.validation.training import Training
from EntropyRadiomicsLib.protocol.model import Protocol
from EntropyRadiomicsLib.stats.arrays import Integers

BACKGROUND_ROWS = 12
EXPLAINED_AT_ONCE = 25


def final_model(
    data: StudyData,
    protocol: Protocol,
    validation: CrossValidation,
    training: Training,
    search: Sequence[Configuration],
    choice: Choice,
) -> TrainedModel:
    """The chosen configurations, cut down to the inputs that they take. The summary is left to the caller."""
    sample, chosen = validation.sample, np.flatnonzero(choice.weights).tolist()
    fitted = dict(training.fit([search[place] for place in chosen]))
    used = np.concatenate([member.columns for member in fitted.values()])
    if not len(used):
        raise InputError(
            "No predictor is left: each is constant, too often undefined, or dropped by a filter. Check the table, "
            "or relax `analysis.screening`."
        )
    names = np.array([each.column for each in sample.inputs])
    used = np.flatnonzero(np.isin(names, names[used]))  # all levels of a category, to tell a rare from an unknown one
    inputs = tuple(sample.inputs[place] for place in used)
    ensemble = Ensemble(
        tuple(replace(fitted[place], columns=used.searchsorted(fitted[place].columns)) for place in range(len(chosen))),
        choice.weights[chosen],
        choice.decision,
    )
    preparation = training.preparation.of(used)
    rows, background = members(sample.patients, validation.patients), _spread_rows(validation, BACKGROUND_ROWS)
    predictors = list(dict.fromkeys(names[used].tolist()))
    named = strongest(
        ensemble.probabilities,
        preparation.apply(sample.values[background][:, used], sample.sites[background]),
        [np.flatnonzero(names[used] == name) for name in predictors],
    )
    return TrainedModel(
        protocol=protocol,
        classes=data.classes,
        sequences=tuple(sorted({sequence_of(each.column) for each in inputs if not each.covariate} - {""})),
        label_column=data.label_column,
        summary={},
        inputs=inputs,
        preparation=preparation,
        ensemble=ensemble,
        domain=domain_of(sample.values[rows][:, used], data.diagnostics.reindex(sample.index[rows])),
        fingerprints=np.unique(fingerprints(sample.values[rows][:, used], inputs)),
        named_predictors=tuple(predictors[place] for place in named),
        site_column=str(data.site.name or "site") if data.site is not None and preparation.harmonisation.sites else "",
        per_lesion=sample.units.are_lesions,
    )


def summary(headline: ClassPerformance, tests: dict[str, ClassPerformance], description: str) -> dict[str, Any]:
    """What a model says of itself. An undefined measure is None."""

    def measures(found: ClassPerformance) -> dict[str, Any]:
        estimates = {"auc": found.auc, "accuracy": found.accuracy, "balanced_accuracy": found.balanced_accuracy}
        return {
            "design": found.design,
            "patients": int(found.predictions["patient"].nunique()),
            **{name: None if np.isnan(each.value) else each._asdict() for name, each in estimates.items()},
        }

    return {**measures(headline), "model": description, "tests": {name: measures(each) for name, each in tests.items()}}


def explain(data: StudyData, validation: CrossValidation, model: TrainedModel, workers: Workers) -> Explanation | None:
    settings, sample = validation.settings, validation.sample
    if not settings.explained_rows:
        return None
    places = {each: place for place, each in enumerate(sample.inputs)}
    used = [places[each] for each in model.inputs]
    rows = _spread_rows(validation, settings.explained_rows)
    explained, background = (
        model.preparation.apply(sample.values[each][:, used], sample.sites[each])
        for each in (rows, _spread_rows(validation, BACKGROUND_ROWS))
    )
    job = partial(
        shapley_values, model.ensemble.probabilities, background=background, players=model.players, seed=settings.seed
    )
    blocks = np.array_split(explained, range(EXPLAINED_AT_ONCE, len(explained), EXPLAINED_AT_ONCE))
    values = np.concatenate(workers.map(job, blocks, stage="Explaining"))

    inputs = predictor_table(data)[list(model.named_predictors)]
    for column in inputs.select_dtypes(exclude="number"):
        inputs[column] = pd.Series(inputs[column].factorize(sort=True)[0], inputs.index).replace(-1, np.nan)
    if values.shape[1] > inputs.shape[1]:
        inputs[OTHER_PREDICTORS] = np.nan
    index = sample.index[rows]
    baseline = model.ensemble.probabilities(background).mean(axis=0)
    return Explanation(inputs.loc[index].astype(float), data.labels.loc[index], values, baseline)


def _spread_rows(validation: CrossValidation, count: int) -> Integers:
    """Training rows at random: one of each unit before a second of any, and the classes in proportion."""
    sample = validation.sample
    rows = np.flatnonzero(members(sample.patients, validation.patients))
    drawn = pd.DataFrame({"unit": sample.unit[rows], "label": sample.labels[rows]}, index=rows)
    drawn = drawn.iloc[np.random.default_rng(validation.settings.seed).permutation(len(rows))]
    drawn["turn"] = drawn.groupby("unit").cumcount()
    classes = drawn.groupby(["turn", "label"])
    drawn["place"] = (classes.cumcount() + 0.5) / classes["unit"].transform("size")
    return drawn.sort_values(["turn", "place", "label"]).index.to_numpy()[:count]
