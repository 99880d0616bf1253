"""The score of a study: a sparse linear model in the predictors' own units, validated in the study's folds.

It takes one row a unit, the mean of that unit's rows, so that its formula alone gives its predictions.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.learning import methods
from EntropyRadiomicsLib.learning.comparators import Judged, unit_means
from EntropyRadiomicsLib.learning.data.dataset import Dataset
from EntropyRadiomicsLib.learning.estimators.linear import FittedLinear
from EntropyRadiomicsLib.learning.explain.importance import fitted_ensemble, stability
from EntropyRadiomicsLib.learning.model.ensemble import Member
from EntropyRadiomicsLib.learning.model.formula import Formula
from EntropyRadiomicsLib.learning.outcomes import Prediction
from EntropyRadiomicsLib.learning.results import RADIOMIC_SCORE, PublishedScore
from EntropyRadiomicsLib.learning.steps.imputation import Imputation
from EntropyRadiomicsLib.learning.steps.scaling import Standardisation
from EntropyRadiomicsLib.learning.validation.configurations import Configuration, PredictorSet, configurations
from EntropyRadiomicsLib.learning.validation.folds import among
from EntropyRadiomicsLib.learning.validation.nested import CrossValidation, cross_validate
from EntropyRadiomicsLib.learning.validation.training import Training, fitting
from EntropyRadiomicsLib.protocol.estimators import Selector
from EntropyRadiomicsLib.stats.arrays import Floats

MAX_TAILS = 2.0
"""A formula takes raw values, so one far outlier would get an absurd score."""
_PLAIN = {"scaling": "standard", "imputation": "mean", "combat": False, "smote": False, "choice": "best"}
"""No step that a formula cannot hold."""


def published_score(
    study: CrossValidation, headline: Sequence[Configuration], workers: Workers
) -> tuple[PublishedScore, Judged]:
    """Validate the score on the headline's predictors, and fit it on all training patients."""
    dataset, outcome = _one_row_a_unit(study.dataset), study.dataset.units.outcome
    folds = study.settings.validation.model_copy(update={"repeats": study.repeats})
    selector = Selector(method="lasso", size=study.settings.score_sizes)
    screening = study.settings.screening
    screening = screening.model_copy(update={"max_tails": screening.max_tails or MAX_TAILS})
    own = {"validation": folds, "screening": screening, "selectors": (selector,)}
    settings = study.settings.model_copy(update=_PLAIN | own)
    features = tuple(sorted({place for each in headline for place in each.predictors.features}))
    search, alone = (
        configurations([PredictorSet("", "", features, fixed)], [outcome.sparse_estimator()], settings)
        for fixed in (headline[0].predictors.fixed, ())
    )
    validation = cross_validate(dataset, study.patients, [*search, *alone], settings, workers)
    with fitting():
        prediction, choices = validation.predict(search)
        radiomic = prediction if alone == search else validation.predict(alone)[0]
        training = Training(dataset, study.patients, validation.shares, settings)
        fitted = fitted_ensemble(training, search, validation.final_choice(search))
    slope, offset, decision = fitted.decision.split()
    line = cast(FittedLinear, fitted.members[0].fitted)
    line = replace(line, coefficients=slope * line.coefficients, intercepts=slope * line.intercepts + offset)
    member = Member(fitted.members[0].columns, line)

    def final(others: pd.DataFrame) -> Prediction:
        values = others[list(range(len(dataset.inputs)))].to_numpy(float)
        return decision.predict(member.predict(training.preparation.apply(values, np.full(len(values), "")))).rounded()

    units, formula = validation.units, _formula(dataset, training, member.columns, line)
    values = dataset.values[among(dataset.patients, study.patients)][:, list(map(dataset.inputs.index, formula.inputs))]
    shares = stability(validation, search, choices).set_index("feature")["share"]
    outputs = outcome.linear_outputs(outcome.link(radiomic.values))
    joint = {name: _joint(formula, values, sums) for name, sums in outputs.items()}
    score = PublishedScore(formula, decision, units, values, shares.to_dict(), joint)
    return score, Judged(methods.design(study), units, prediction, units.score(prediction.values), final=final)


def _one_row_a_unit(dataset: Dataset) -> Dataset:
    count, first = len(dataset.units.names), np.unique(dataset.unit, return_index=True)[1]
    values, *repeats = (unit_means(each, dataset.unit).to_numpy() for each in (dataset.values, *dataset.repeats))
    return replace(
        dataset,
        index=dataset.index[first],
        values=values,
        unit=np.arange(count),
        sites=dataset.sites[first],
        repeats=np.reshape(repeats, (len(repeats), *values.shape)),
        copies=values[:0],
        copy_of=np.arange(0),
    )


def _formula(dataset: Dataset, training: Training, columns: np.ndarray, line: FittedLinear) -> Formula:
    """Undo the standardisation, and make each category's commonest level its reference."""
    scaling, fill = (
        cast(Standardisation, training.steps[Standardisation]),
        cast(Imputation, training.steps[Imputation]).fill,
    )
    coefficients = np.zeros((len(dataset.inputs), len(line.intercepts)))
    coefficients[columns] = line.coefficients / scaling.spread[columns, None]
    intercepts = line.intercepts - scaling.centre[columns] @ coefficients[columns]
    names = np.array([each.column for each in dataset.inputs])
    for name in {dataset.inputs[place].column for place in columns if dataset.inputs[place].level is not None}:
        reference = coefficients[names == name][fill[names == name].argmax()]
        coefficients[names == name] -= reference
        intercepts = intercepts + reference
    used = np.flatnonzero(np.isin(names, names[columns]))
    outputs = dataset.units.outcome.linear_outputs(np.vstack([intercepts, coefficients[used]]))
    numbers = np.column_stack(list(outputs.values()))
    return Formula(tuple(dataset.inputs[place] for place in used), tuple(outputs), numbers[1:], numbers[0], fill[used])


def _joint(formula: Formula, values: Floats, radiomic: Floats) -> pd.DataFrame:
    """Put the features' out-of-fold score, in SDs, beside the covariates other than reference levels."""
    columns = {RADIOMIC_SCORE: radiomic / (radiomic.std() or 1)}
    for each, cells, coefficients in zip(formula.inputs, formula.filled(values).T, formula.coefficients, strict=True):
        if each.covariate and coefficients.any():
            columns[each.name] = cells
    return pd.DataFrame(columns)
