"""What a model was trained on, and how a new case departs from it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.tables.values import as_category, as_numbers
from EntropyRadiomicsLib.learning.data.encoding import Input
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.protocol.names import DIAGNOSTICS, parse
from EntropyRadiomicsLib.stats.arrays import Floats

MEASURE_SLACK = 0.05
"""How far, as a share of itself, a limit of size or spacing may be passed."""
FEATURE_SLACK = 0.25
"""How far, as a share of the training range, a feature may lie outside that range."""
STRAY_SHARE = 0.1
"""A new case strays a little in some of hundreds of features. It is unusual if it does in more than this share."""
FAR = 10
"""A single feature makes a case unusual if it is this many training ranges away."""


@stored("domain", "least", "greatest", "measures", "modalities")
@dataclass(frozen=True)
class Domain:
    """The training rows' least and greatest value of each input and diagnostic, and their modalities by column."""

    least: Floats
    greatest: Floats
    measures: dict[str, tuple[float, float]]
    modalities: dict[str, tuple[str, ...]]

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


def domain_of(values: Floats, diagnostics: pd.DataFrame) -> Domain:
    measures, modalities = {}, {}
    for column, cells in diagnostics.items():
        if str(column).endswith("modality"):
            if found := tuple(sorted(set(_modalities(cells)) - {""})):
                modalities[str(column)] = found
        elif len(numbers := as_numbers(cells)[0].dropna()):
            measures[str(column)] = float(numbers.min()), float(numbers.max())
    return Domain(np.nanmin(values, axis=0), np.nanmax(values, axis=0), measures, modalities)


def sequence_of(column: str) -> str:
    """The sequence that a feature's name states, or ""."""
    name = parse(column)
    return name.sequence if name else ""


def _modalities(cells: pd.Series) -> pd.Series:
    return as_category(cells).str.upper()
