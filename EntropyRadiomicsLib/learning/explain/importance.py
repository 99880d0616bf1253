"""How much the features matter to a forest, and how often the folds selected them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.estimators.forest import forest_importance
from EntropyRadiomicsLib.learning.validation.configurations import Configuration
from EntropyRadiomicsLib.learning.validation.nested import Choice, CrossValidation
from EntropyRadiomicsLib.learning.validation.training import Training

IMPORTANCE_TREES = 100


def importance(
    validation: CrossValidation, training: Training, search: Sequence[Configuration], choice: Choice
) -> pd.DataFrame:
    """Rank, in each set, the predictors that the final model takes, or else those that any configuration does."""
    parts = []
    for group in dict.fromkeys(each.predictors for each in search):
        own = {each: weight for each, weight in zip(search, choice.weights, strict=True) if each.predictors == group}
        final = [each for each, weight in own.items() if weight]
        columns = np.unique(np.concatenate([training.columns(each) for each in final or own]))
        if len(columns):
            rows = training.fold.rows.of(columns)
            part = {
                "image_type": group.image_type,
                "feature_set": group.feature_set,
                "feature": [validation.dataset.inputs[column].name for column in columns],
                "importance": forest_importance(rows, trees=IMPORTANCE_TREES, seed=validation.settings.seed),
                "final": bool(final),
            }
            parts.append(pd.DataFrame(part).sort_values("importance", ascending=False, kind="stable"))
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
