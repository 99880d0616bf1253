"""How much the fitted model's predictions depend on each predictor, and how often the folds selected each feature."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.explain.shap import spread_rows
from EntropyRadiomicsLib.learning.model.ensemble import Ensemble
from EntropyRadiomicsLib.learning.validation.configurations import Configuration
from EntropyRadiomicsLib.learning.validation.nested import Choice, CrossValidation
from EntropyRadiomicsLib.learning.validation.training import Training

FEWEST_ROWS, MOST_ROWS = 24, 200
PREDICTIONS = 20_000
"""About how many rows a member may predict, if it must predict them all again for each of its columns."""


def permutation_importance(validation: CrossValidation, training: Training, ensemble: Ensemble) -> pd.Series:
    """Give the mean absolute change in the calibrated outputs when each predictor is taken from another training row.

    The members' columns are places among the dataset's inputs. The result is by predictor, the strongest first.
    """
    dataset = validation.dataset
    slow = [len(member.columns) for member in ensemble.members if not member.fitted.swaps_quickly]
    count = np.clip(PREDICTIONS // max([1, *slow]), FEWEST_ROWS, MOST_ROWS)
    rows = np.random.default_rng(validation.settings.seed).permutation(spread_rows(validation, count))
    prepared = training.preparation.apply(dataset.values[rows], dataset.sites[rows])
    numbers, names = pd.factorize(np.array([each.column for each in dataset.inputs]))
    taken = np.unique(numbers[np.concatenate([member.columns for member in ensemble.members])])
    raw = ensemble.raw(prepared)
    swapped = np.tile(raw, (len(taken), 1, 1))
    for weight, member in zip(ensemble.weights, ensemble.members, strict=True):
        if len(own := np.unique(numbers[member.columns])):
            values, groups = prepared[:, member.columns], [np.flatnonzero(numbers[member.columns] == n) for n in own]
            changed = member.fitted.predict_swapped(values, np.roll(values, 1, axis=0), groups)
            swapped[taken.searchsorted(own)] += weight * (changed - member.predict(prepared))
    plain = ensemble.decision.predict(raw).values
    outputs = ensemble.decision.predict(swapped.reshape(-1, raw.shape[1])).values.reshape(len(taken), *plain.shape)
    changes = pd.Series(np.abs(outputs - plain).mean(axis=(1, 2)).round(12), names[taken].tolist())
    return changes.sort_values(ascending=False, kind="stable")


def fitted_ensemble(training: Training, search: Sequence[Configuration], choice: Choice) -> Ensemble:
    """Fit the configurations that have weight."""
    chosen = np.flatnonzero(choice.weights).tolist()
    members = training.members([search[place] for place in chosen])
    return Ensemble(members, choice.weights[chosen], choice.decision, explains_from_examples=True)


def importance(
    validation: CrossValidation, training: Training, search: Sequence[Configuration], choice: Choice, final: pd.Series
) -> pd.DataFrame:
    """Rank the predictors of each set by their importance in the `final` model.

    A set that the final model does not use is ranked in the model that the study would have fitted on that set alone.
    """
    parts = []
    for group in dict.fromkeys(each.predictors for each in search):
        own = {each: weight for each, weight in zip(search, choice.weights, strict=True) if each.predictors == group}
        if chosen := [each for each, weight in own.items() if weight]:
            columns = np.concatenate([training.columns(each) for each in chosen])
            ranking = final[final.index.isin([validation.dataset.inputs[column].column for column in columns])]
        else:
            alone = fitted_ensemble(training, list(own), validation.final_choice(list(own)))
            ranking = permutation_importance(validation, training, alone)
        if len(ranking):
            part = {
                "image_type": group.image_type,
                "feature_set": group.feature_set,
                "feature": ranking.index,
                "importance": ranking.to_numpy(),
                "final": bool(chosen),
            }
            parts.append(pd.DataFrame(part))
    return pd.concat(parts, ignore_index=True)


def stability(validation: CrossValidation, search: Sequence[Configuration], choices: Sequence[Choice]) -> pd.DataFrame:
    """Give the share of outer folds that selected each feature. In a blend, any member's selector counts."""
    counts: Counter[str] = Counter()
    for split, choice in zip(validation.splits, choices, strict=True):
        places = [validation.places[each] for each, weight in zip(search, choice.weights, strict=True) if weight]
        columns = np.concatenate([validation.fits[split.train].selected[place] for place in places])
        inputs = [validation.dataset.inputs[column] for column in np.unique(columns)]
        counts.update(each.name for each in inputs if not each.covariate)
    shares = [(name, count / len(choices)) for name, count in counts.most_common()]
    return pd.DataFrame(shares, columns=["feature", "share"])
