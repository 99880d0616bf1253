"""The final model, fitted on all training patients."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.explain.shap import BACKGROUND_ROWS, spread_rows
from EntropyRadiomicsLib.learning.model.domain import domain_of, sequence_of
from EntropyRadiomicsLib.learning.model.ensemble import Ensemble
from EntropyRadiomicsLib.learning.model.fingerprints import fingerprints
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.learning.outcomes import Performance
from EntropyRadiomicsLib.learning.validation.configurations import Configuration
from EntropyRadiomicsLib.learning.validation.folds import among
from EntropyRadiomicsLib.learning.validation.nested import Choice, CrossValidation
from EntropyRadiomicsLib.learning.validation.training import Training
from EntropyRadiomicsLib.protocol.model import Protocol
from EntropyRadiomicsLib.stats.shapley import strongest


def final_model(
    data: StudyData,
    protocol: Protocol,
    validation: CrossValidation,
    training: Training,
    search: Sequence[Configuration],
    choice: Choice,
) -> TrainedModel:
    """Fit the chosen configurations, and cut them down to the inputs that they take. The summary is left empty."""
    dataset, chosen = validation.dataset, np.flatnonzero(choice.weights).tolist()
    fitted = dict(training.fit([search[place] for place in chosen]))
    used = np.concatenate([member.columns for member in fitted.values()])
    if not len(used):
        raise InputError(
            "No predictor is left: each is constant, too often undefined, or dropped by a filter. Check the table, "
            "or relax `analysis.screening`."
        )
    names = np.array([each.column for each in dataset.inputs])
    used = np.flatnonzero(np.isin(names, names[used]))  # all levels of a category, to tell a rare from an unknown one
    inputs = tuple(dataset.inputs[place] for place in used)
    ensemble = Ensemble(
        tuple(replace(fitted[place], columns=used.searchsorted(fitted[place].columns)) for place in range(len(chosen))),
        choice.weights[chosen],
        choice.decision,
    )
    preparation = training.preparation.of(used)
    rows, background = among(dataset.patients, validation.patients), spread_rows(validation, BACKGROUND_ROWS)
    predictors = list(dict.fromkeys(names[used].tolist()))
    named = strongest(
        ensemble.calibrated,
        preparation.apply(dataset.values[background][:, used], dataset.sites[background]),
        [np.flatnonzero(names[used] == name) for name in predictors],
    )
    return TrainedModel(
        protocol=protocol,
        outcome=data.outcome,
        sequences=tuple(sorted({sequence_of(each.column) for each in inputs if not each.covariate} - {""})),
        summary={},
        inputs=inputs,
        preparation=preparation,
        ensemble=ensemble,
        domain=domain_of(dataset.values[rows][:, used], data.diagnostics.reindex(dataset.index[rows])),
        fingerprints=np.unique(fingerprints(dataset.values[rows][:, used], inputs)),
        named_predictors=tuple(predictors[place] for place in named),
        site_column=str(data.site.name or "site") if data.site is not None and preparation.harmonised_sites else "",
        per_lesion=dataset.units.are_lesions,
    )


def summary(headline: Performance, tests: dict[str, Performance], description: str) -> dict[str, Any]:
    """Put a model's validated performance as JSON values. An undefined measure is None."""

    def measures(found: Performance) -> dict[str, Any]:
        return found.summary() | {name: None for name, each in found.estimates.items() if np.isnan(each.value)}

    return {**measures(headline), "model": description, "tests": {name: measures(each) for name, each in tests.items()}}
