"""Patients as the samples of a test. A patient's slices are not independent, so they are averaged first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from EntropyRadiomicsLib.stats.arrays import Flags, Floats


@dataclass(frozen=True)
class Samples:
    """One row for each patient and label, indexed by `patient` and `label`.

    Attributes:
        paired: Whether tests compare labels within patients. If not, each patient has one row.
        note: How patients with several labels were treated, in plain words; empty if there are none.
    """

    values: pd.DataFrame
    classes: tuple[str, ...]
    paired: bool
    note: str

    @property
    def labels(self) -> NDArray[np.object_]:
        return self.values.index.get_level_values("label").to_numpy(object)

    def only(self, columns: Sequence[str]) -> Samples:
        return replace(self, values=self.values[list(columns)])

    def groups(self) -> list[Floats]:
        """Patients × columns for each class. If paired, the classes hold the same patients in the same order."""
        values, labels = self.values.to_numpy(float), self.labels
        return [values[labels == name] for name in self.classes]


def patient_samples(values: pd.DataFrame, patients: pd.Series, labels: pd.Series, classes: Sequence[str]) -> Samples:
    """Take each patient's mean of each numeric column and commonest value of each text column.

    Where at least half the patients have every label, those patients are paired samples. Otherwise a patient with
    several labels counts once, under the rarest of them.

    Example:
        >>> table = pd.DataFrame({"size": [1, 3, 8], "patient": ["A", "A", "B"], "grade": ["low", "low", "high"]})
        >>> patient_samples(table[["size"]], table["patient"], table["grade"], ["low", "high"]).values["size"].tolist()
        [2.0, 8.0]
    """
    keys = [patients.rename("patient"), labels.rename("label")]
    numbers = values.select_dtypes("number")
    table = _means(numbers, keys)
    for column in values.columns.difference(numbers.columns):
        table[column] = values[column].groupby(keys).agg(_commonest)
    table = table[values.columns]

    who = table.index.get_level_values("patient")
    label_counts = who.value_counts()
    several, complete = label_counts.index[label_counts > 1], label_counts.index[label_counts == len(classes)]
    if several.empty:
        return Samples(table, tuple(classes), False, "")
    if 2 * len(complete) >= len(label_counts):
        note = f"Classes were compared within the {len(complete)} of {len(label_counts)} patients who have every label."
        return Samples(table[who.isin(complete)], tuple(classes), True, note)
    label = table.index.get_level_values("label")
    rarest_first = table.iloc[np.argsort(label.map(label.value_counts()), kind="stable")]
    once = rarest_first[~rarest_first.index.get_level_values("patient").duplicated()].sort_index()
    note = f"Each patient with several labels ({len(several)} of them) counted once, under the rarest."
    return Samples(once, tuple(classes), False, note)


def _means(numbers: pd.DataFrame, keys: list[pd.Series]) -> pd.DataFrame:
    """Average each group. The mean of equal values is that value exactly, so that rank tests see true ties."""
    grouped = pd.DataFrame(numbers.to_numpy(float), numbers.index, numbers.columns).groupby(keys)
    means = grouped.mean()
    clipped = np.clip(means.to_numpy(), grouped.min().to_numpy(), grouped.max().to_numpy())
    return pd.DataFrame(clipped, means.index, means.columns)


def _commonest(values: pd.Series) -> object:
    known = {value for value in values.tolist() if not pd.isna(value)}
    return next(iter(known if len(known) < 2 else values.mode()), None)  # `mode` is slow, and mostly not needed


def complete_blocks(values: Floats) -> Iterator[tuple[Flags, list[int]]]:
    """The rows and the columns of each block without missing values, so that a test can take a block at once."""
    defined = ~np.isnan(values)
    blocks: dict[bytes, list[int]] = {}
    for column, pattern in enumerate(defined.T):
        blocks.setdefault(pattern.tobytes(), []).append(column)
    for columns in blocks.values():
        yield defined[:, columns[0]], columns


def standardised(values: Floats) -> Floats:
    """Columns that vary, with mean 0 and SD 1."""
    centred = values - values.mean(axis=0)
    centred /= np.abs(centred).max(axis=0)  # or the squares of very large or small values would overflow
    return centred / centred.std(axis=0)
