"""The patients of a source who did not reach the analysis, and why."""

from collections.abc import Iterable

import pandas as pd

from EntropyRadiomicsLib.io.tables.values import as_text
from EntropyRadiomicsLib.learning.data.study import StudyData

FAILED, UNLABELLED, UNMEASURED, COPY = "could not be measured", "no outcome", "no feature value", "entered twice"


def lost_patients(table: pd.DataFrame, failed: Iterable[str], data: StudyData) -> dict[str, str]:
    """Give the reason for each patient of `table`, or with a `failed` case, of whom `data` has no row."""
    patients, labelled = as_text(table["patient"]), data.outcome.read(table).notna()
    reasons = dict.fromkeys(failed, FAILED) | dict.fromkeys(patients, UNLABELLED)
    reasons |= dict.fromkeys(patients[labelled], UNMEASURED)
    reasons |= {name: COPY for _, *others in data.copies for name in others}
    analysed = {"", *data.patients}
    return {name: reason for name, reason in reasons.items() if name not in analysed}
