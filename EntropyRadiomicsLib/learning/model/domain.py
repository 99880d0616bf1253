"""What a model was trained on, and how a new case departs from it."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.tables.values import as_category, as_numbers
from EntropyRadiomicsLib.learning.data.encoding import Input
from EntropyRadiomicsLib.learning.data.groups import extremes_left_out, group_size, shared_names
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.protocol.names import DIAGNOSTICS, parse
from EntropyRadiomicsLib.stats.arrays import Floats, Integers

MEASURE_SLACK = 0.05
"""How far, as a share of itself, a limit of size or spacing may be passed."""
FEATURE_SLACK = 0.25
"""How far, as a share of the training range, a feature may lie outside that range."""
STRAY_SHARE = 0.1
"""A new case strays a little in some of hundreds of features. It is unusual if it does in more than this share."""
FAR = 10
"""A single feature makes a case unusual if it is this many training ranges away."""
REACH = math.sqrt(6)
"""How far a limit lies past the outermost group's mean, in steps between the two outermost groups. The greatest value
is expected at about two steps under a normal tail, and three under an exponential one. A root is never a round
number, so a limit does not fall on a patient's age by chance."""


@stored("domain", "least", "greatest", "measures", "modalities", "grouped")
@dataclass(frozen=True)
class Domain:
    """The training range of each input and diagnostic, and the modalities by column.

    Attributes:
        grouped: Whether the limits come from groups of patients. In a model of format 1 they are single patients'.
    """

    least: Floats
    greatest: Floats
    measures: dict[str, tuple[float, float]]
    modalities: dict[str, tuple[str, ...]]
    grouped: bool = False

    def other_modalities(self, table: pd.DataFrame) -> list[str]:
        """For each row, why its modality is refused, or "". Files that state no modality cannot be checked."""
        reasons = [""] * len(table)
        for column, known in self.modalities.items():
            for row, found in enumerate(_modalities(table[column]) if column in table else ()):
                if found and found not in known:
                    reasons[row] = f"the image is {found}, but the model was trained on {' and '.join(known)}"
        return reasons

    def departures(self, table: pd.DataFrame, values: Floats, inputs: tuple[Input, ...]) -> list[list[str]]:
        """For each row, a sentence for each way in which it lies outside the training data."""
        notes: list[list[str]] = [[] for _ in range(len(table))]
        for column, (least, greatest) in self.measures.items():
            for row, value in enumerate(as_numbers(table[column])[0] if column in table else ()):
                if value < least * (1 - MEASURE_SLACK) or value > greatest * (1 + MEASURE_SLACK):
                    what = column.removeprefix(DIAGNOSTICS).replace("_", " ")
                    notes[row].append(
                        f"The {what} is {value:.4g}, outside the training range of {least:.4g} to {greatest:.4g}."
                    )
        names = np.array([each.column for each in inputs], dtype=str)
        covariate = np.array([each.covariate for each in inputs], dtype=bool)
        excess = np.maximum(self.least - values, values - self.greatest) / np.maximum(
            self.greatest - self.least, 1e-300
        )
        for sentences, beyond, missing in zip(notes, excess, np.isnan(values), strict=True):
            stray = beyond > FEATURE_SLACK
            if stray.mean() > STRAY_SHARE or (beyond > FAR).any() or (stray & covariate).any():
                worst = names[np.argsort(-beyond)[: stray.sum()]]
                sentences.append(
                    f"{len(worst):,} of {len(names):,} predictors are outside the training range: {listing(worst, 3)}."
                )
            if missing.any():
                absent = list(dict.fromkeys([*names[missing & covariate], *names[missing]]))
                sentences.append(f"Missing or unknown, so a typical training value was used: {listing(absent, 3)}.")
        return notes


def domain_of(values: Floats, diagnostics: pd.DataFrame, patients: Integers) -> Domain:
    """Describe the training rows by groups of patients. Sizes and spacings are positive, so go by their logarithms."""
    measures, modalities = {}, {}
    size = group_size(len(np.unique(patients)))
    for column, cells in diagnostics.items():
        if str(column).endswith("modality"):
            if found := shared_names(_modalities(cells), pd.Series(patients)):
                modalities[str(column)] = tuple(found)
            continue
        numbers = as_numbers(cells)[0].to_numpy(float)
        if len(np.unique(patients[stated := numbers > 0])) >= size:
            least, greatest = np.exp(_limits(np.log(numbers[stated, None]), patients[stated], size))[:, 0].tolist()
            measures[str(column)] = least, greatest
    least, greatest = _limits(values, patients, size)
    return Domain(least, greatest, measures, modalities, grouped=True)


def _limits(values: Floats, patients: Integers, size: int) -> Floats:
    """Estimate each column's least and greatest value, without taking either from one patient."""
    by_patient = pd.DataFrame(values).groupby(patients)
    return np.stack(
        [-_upper_limit(-by_patient.min().to_numpy(), size), _upper_limit(by_patient.max().to_numpy(), size)]
    )


def _upper_limit(values: Floats, size: int) -> Floats:
    """Carry on the rise from the mean of the second highest group of patients to the mean of the highest.

    A value that the whole highest group shares is the limit itself.
    """
    falling = -np.sort(-values, axis=0)  # NaN goes last
    ranks = np.arange(len(values))[:, None] - extremes_left_out((~np.isnan(values)).sum(axis=0), size)
    first, second = (pd.DataFrame(np.where(ranks // size == group, falling, np.nan)) for group in (0, 1))
    carried = first.mean() + REACH * (first.mean() - second.mean()).fillna(0)
    return np.where(first.min() == first.max(), first.max(), carried)


def sequence_of(column: str) -> str:
    """The sequence that a feature's name states, or ""."""
    name = parse(column)
    return name.sequence if name else ""


def _modalities(cells: pd.Series) -> pd.Series:
    return as_category(cells).str.upper()
