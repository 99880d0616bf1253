"""The final model, fitted on all training patients."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.learning.data.dataset import Dataset
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.explain.importance import fitted_ensemble, permutation_importance
from EntropyRadiomicsLib.learning.finding import finding
from EntropyRadiomicsLib.learning.model.domain import domain_of, sequence_of
from EntropyRadiomicsLib.learning.model.fingerprints import fingerprints
from EntropyRadiomicsLib.learning.model.provenance import Provenance
from EntropyRadiomicsLib.learning.model.sketch import sketches_of
from EntropyRadiomicsLib.learning.model.spreads import Spread, spreads_of
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.learning.outcomes import Classification, Performance
from EntropyRadiomicsLib.learning.results import MOST_COMPARED, StudyResult
from EntropyRadiomicsLib.learning.validation.configurations import Configuration, by_selector
from EntropyRadiomicsLib.learning.validation.folds import among
from EntropyRadiomicsLib.learning.validation.nested import Choice, CrossValidation
from EntropyRadiomicsLib.learning.validation.training import Training
from EntropyRadiomicsLib.protocol.model import Protocol
from EntropyRadiomicsLib.stats.arrays import Flags
from EntropyRadiomicsLib.stats.shapley import MAX_NAMED


def final_model(
    data: StudyData,
    protocol: Protocol,
    validation: CrossValidation,
    training: Training,
    search: Sequence[Configuration],
    choice: Choice,
) -> tuple[TrainedModel, pd.Series]:
    """Fit the chosen configurations, and cut them down to the inputs that they take. The summary is left empty.

    The importance of each of its predictors comes with the model.
    """
    dataset, fitted = validation.dataset, fitted_ensemble(training, search, choice)
    used = np.concatenate([member.columns for member in fitted.members])
    if not len(used):
        raise InputError(
            "No predictor is left: each is constant, too often undefined, or dropped by a filter. Check the table, "
            "or relax `analysis.screening`."
        )
    names = np.array([each.column for each in dataset.inputs])
    used = np.flatnonzero(np.isin(names, names[used]))  # all levels of a category, to tell a rare from an unknown one
    inputs = tuple(dataset.inputs[place] for place in used)
    members = tuple(replace(member, columns=used.searchsorted(member.columns)) for member in fitted.members)
    preparation, rows = training.preparation.of(used), among(dataset.patients, validation.patients)
    ranking = permutation_importance(validation, training, fitted)
    model = TrainedModel(
        protocol=protocol,
        outcome=data.outcome,
        sequences=tuple(sorted({sequence_of(each.column) for each in inputs if not each.covariate} - {""})),
        summary={},
        inputs=inputs,
        preparation=preparation,
        ensemble=replace(fitted, members=members),
        domain=domain_of(
            dataset.values[rows][:, used], data.diagnostics.reindex(dataset.index[rows]), dataset.patients[rows]
        ),
        fingerprints=np.unique(fingerprints(dataset.values[rows][:, used], inputs)),
        sketches=sketches_of(data.features.loc[dataset.index[rows]], dataset.patients[rows]),
        named_predictors=tuple(ranking.index[:MAX_NAMED]),
        site_column=data.site_column if preparation.harmonised_sites else "",
        provenance=Provenance(site=data.site_column),
        per_lesion=dataset.units.are_lesions,
        spreads=_spreads(data, dataset, rows, list(ranking.index[:MAX_NAMED])),
    )
    return model, ranking


def _spreads(data: StudyData, dataset: Dataset, rows: Flags, predictors: list[str]) -> tuple[Spread, ...]:
    if not isinstance(data.outcome, Classification):
        return ()
    features = data.features.loc[dataset.index[rows], [name for name in predictors if name in data.features]]
    classes = np.array(data.outcome.classes)[dataset.units.strata[dataset.unit[rows]]]
    return spreads_of(features, classes, dataset.patients[rows])


def selector_models(
    data: StudyData, protocol: Protocol, validation: CrossValidation, training: Training, search: list[Configuration]
) -> dict[str, TrainedModel]:
    """Where selectors are compared and explained, fit the final model of each, with more predictors named."""
    settings, models = validation.settings, {}
    if "selectors" in settings.comparisons and settings.explained_rows:
        for name, own in by_selector(search).items():
            model, ranking = final_model(data, protocol, validation, training, own, validation.final_choice(own))
            models[name] = replace(model, named_predictors=tuple(ranking.index[:MOST_COMPARED]))
    return models


def summary(result: StudyResult) -> dict[str, Any]:
    """Put a model's validated performance and its study's finding as JSON values. An undefined measure is None."""

    def measures(found: Performance) -> dict[str, Any]:
        return found.summary() | {name: None for name, each in found.estimates.items() if np.isnan(each.value)}

    tests = {name: measures(each) for name, each in result.tests.items()}
    return {**measures(result.headline), "finding": finding(result), "model": result.final_model, "tests": tests}
