"""The cut-offs that a study's predictions were made with."""

from collections.abc import Sequence

import pandas as pd

from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.learning.validation.nested import Choice


def cutoff_table(model: TrainedModel, choices: Sequence[Choice]) -> pd.DataFrame:
    """Tabulate the final model's cut-offs and the range of the outer folds'. Empty if none of them has any."""
    decisions = [model.ensemble.decision, *(choice.decision for choice in choices)]
    found = [decision.cutoffs_of(model.classes) for decision in decisions]
    if not any(found):
        return pd.DataFrame()
    cutoffs = pd.DataFrame(found).fillna(1 / len(model.classes))
    columns = {"cutoff": cutoffs.iloc[0], "folds_least": cutoffs[1:].min(), "folds_greatest": cutoffs[1:].max()}
    return pd.DataFrame(columns).rename_axis("class").reset_index()
