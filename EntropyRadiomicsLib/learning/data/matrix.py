"""A study's rows as arrays, in an order that does not depend on the table's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.learning.data.encoding import Input, covariate_inputs, encode
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers


class Rows(NamedTuple):
    """What a selector or a classifier learns from. A patient's weights sum to about one."""

    values: Floats
    labels: Integers
    weights: Floats
    patients: Integers

    def of(self, columns: Integers) -> Rows:
        return self._replace(values=np.ascontiguousarray(self.values[:, columns]))

    def thinned(self, limit: int) -> Rows:
        """About `limit` rows at most, evenly spaced among each patient's, who all stay and weigh what they did."""
        if len(self.labels) <= limit:
            return self
        _, group, counts = np.unique(np.c_[self.patients, self.labels], axis=0, return_inverse=True, return_counts=True)
        turns = group.argsort(kind="stable").argsort() - (counts.cumsum() - counts)[group]
        kept = turns % np.ceil(counts / max(1, limit // len(counts)))[group] == 0
        weights = self.weights * (np.bincount(group, self.weights) / np.bincount(group, self.weights * kept))[group]
        return Rows(self.values[kept], self.labels[kept], weights[kept], self.patients[kept])

    @property
    def indicators(self) -> Floats:
        """Rows × classes, one where the row has that class."""
        return np.eye(self.labels.max() + 1)[self.labels]


@dataclass(frozen=True)
class Units:
    """What gets one prediction each: patients or lesions, in the order of their names."""

    classes: tuple[str, ...]
    names: NDArray[np.str_]
    patient_names: NDArray[np.str_]
    patients: Integers
    labels: Integers

    def of(self, chosen: Flags) -> Units:
        return replace(self, names=self.names[chosen], patients=self.patients[chosen], labels=self.labels[chosen])

    @property
    def are_lesions(self) -> bool:
        return bool((self.names != self.patient_names[self.patients]).any())


@dataclass(frozen=True)
class Sample:
    """The rows of a study.

    Attributes:
        index: Each row's index in the table.
        unit: Each row's place in `units`.
        repeats: Measurements × rows × inputs, from other masks; there may be none.
        copies: The values of augmented copies, and `copy_of` the row that each was made from.
    """

    inputs: tuple[Input, ...]
    units: Units
    index: pd.Index
    values: Floats
    unit: Integers
    sites: NDArray[np.str_]
    repeats: Floats
    copies: Floats
    copy_of: Integers

    @property
    def patients(self) -> Integers:
        return self.units.patients[self.unit]

    @property
    def labels(self) -> Integers:
        return self.units.labels[self.unit]


def predictor_table(data: StudyData) -> pd.DataFrame:
    """The features, sizes and covariates side by side."""
    table = pd.concat([data.features, data.size, data.covariates], axis=1)
    return table.loc[:, ~table.columns.duplicated()]


def units_of(
    patients: pd.Series, labels: pd.Series, units: pd.Series, classes: tuple[str, ...]
) -> tuple[Units, Integers]:
    """The units of some rows, and each row's place among them."""
    names, first, unit = np.unique(units.to_numpy(str), return_index=True, return_inverse=True)
    patient_names, numbers = np.unique(patients.to_numpy(str), return_inverse=True)
    return Units(classes, names, patient_names, numbers[first], pd.Index(classes).get_indexer(labels)[first]), unit


def sample_of(data: StudyData, augmented: pd.DataFrame | None = None, repeats: Sequence[pd.DataFrame] = ()) -> Sample:
    table = predictor_table(data)
    measured = [Input(column) for column in table.columns if column not in data.covariates.columns]
    inputs = (*measured, *covariate_inputs(data.covariates))
    values = encode(table, inputs)
    units, unit = units_of(data.patients, data.labels, data.units, data.classes)
    order = _content_order(values, unit)
    index, values = table.index[order], values[order]

    def remeasured(other: pd.DataFrame, rows: Integers) -> Floats:
        """Another table's features, with the sizes and covariates of the rows that they repeat."""
        if absent := [column for column in data.features.columns if column not in other.columns]:
            raise InputError(f"The repeated measurements lack '{absent[0]}'. Extract them with the same protocol.")
        count = data.features.shape[1]
        return np.hstack([encode(other, inputs[:count]), values[rows, count:]])

    copies, copy_of = values[:0], unit[:0]
    if augmented is not None and len(augmented):
        augmented = augmented[augmented.index.isin(index)]
        copy_of = index.get_indexer(augmented.index)
        copies = remeasured(augmented, copy_of)
    copy_order = _content_order(copies, copy_of)
    again = [remeasured(other.reindex(index), np.arange(len(index))) for other in repeats]
    return Sample(
        inputs=inputs,
        units=units,
        index=index,
        values=values,
        unit=unit[order],
        sites=np.full(len(index), "") if data.site is None else data.site.to_numpy(str)[order],
        repeats=np.reshape(again, (len(again), *values.shape)),
        copies=copies[copy_order],
        copy_of=copy_of[copy_order],
    )


def _content_order(values: Floats, groups: Integers) -> Integers:
    return np.lexsort((*values.T[::-1], groups))
