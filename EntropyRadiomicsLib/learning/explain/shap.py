"""SHAP values of a study's final model, for some of its training rows."""

from functools import partial

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.learning.data.dataset import predictor_table
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.learning.results import OTHER_PREDICTORS, Explanation
from EntropyRadiomicsLib.learning.validation.folds import among
from EntropyRadiomicsLib.learning.validation.nested import CrossValidation
from EntropyRadiomicsLib.stats.arrays import Integers
from EntropyRadiomicsLib.stats.shapley import shapley_values

BACKGROUND_ROWS = 12
EXPLAINED_AT_ONCE = 25


def explain(data: StudyData, validation: CrossValidation, model: TrainedModel, workers: Workers) -> Explanation:
    """Explain as many rows as the settings ask for."""
    settings, dataset = validation.settings, validation.dataset
    places = {each: place for place, each in enumerate(dataset.inputs)}
    used = [places[each] for each in model.inputs]
    rows = spread_rows(validation, settings.explained_rows)
    explained, background = (
        model.preparation.apply(dataset.values[each][:, used], dataset.sites[each])
        for each in (rows, spread_rows(validation, BACKGROUND_ROWS))
    )
    job = partial(shapley_values, model.ensemble.walk, background=background, players=model.players, seed=settings.seed)
    blocks = np.array_split(explained, range(EXPLAINED_AT_ONCE, len(explained), EXPLAINED_AT_ONCE))
    values = np.concatenate(workers.map(job, blocks, stage="Explaining", small=True))

    inputs = predictor_table(data)[list(model.named_predictors)]
    for column in inputs.select_dtypes(exclude="number"):
        inputs[column] = pd.Series(inputs[column].factorize(sort=True)[0], inputs.index).replace(-1, np.nan)
    if values.shape[1] > inputs.shape[1]:
        inputs[OTHER_PREDICTORS] = np.nan
    index, baseline = dataset.index[rows], model.ensemble.calibrated(background).mean(axis=0)
    return Explanation(inputs.loc[index].astype(float), data.labels.loc[index], values, baseline)


def spread_rows(validation: CrossValidation, count: int) -> Integers:
    """Draw training rows at random: one of each unit before a second of any, and the strata in proportion."""
    dataset = validation.dataset
    rows = np.flatnonzero(among(dataset.patients, validation.patients))
    drawn = pd.DataFrame({"unit": dataset.unit[rows], "stratum": dataset.units.strata[dataset.unit[rows]]}, index=rows)
    drawn = drawn.iloc[np.random.default_rng(validation.settings.seed).permutation(len(rows))]
    drawn["turn"] = drawn.groupby("unit").cumcount()
    strata = drawn.groupby(["turn", "stratum"])
    drawn["place"] = (strata.cumcount() + 0.5) / strata["unit"].transform("size")
    return drawn.sort_values(["turn", "place", "stratum"]).index.to_numpy()[:count]
