"""A study's rows as arrays, in an order that does not depend on the table's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.learning.data.encoding import Input, covariate_inputs, encode
from EntropyRadiomicsLib.learning.data.sites import site_groups
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.outcomes import Outcome, Units
from EntropyRadiomicsLib.stats.arrays import Floats, Integers, Strings


@dataclass(frozen=True)
class Dataset:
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
    sites: Strings
    repeats: Floats
    copies: Floats
    copy_of: Integers

    @property
    def patients(self) -> Integers:
        return self.units.patients[self.unit]


def predictor_table(data: StudyData) -> pd.DataFrame:
    """The features, sizes and covariates side by side."""
    table = pd.concat([data.features, data.size, data.covariates], axis=1)
    return table.loc[:, ~table.columns.duplicated()]


def units_of(
    outcome: Outcome, patients: pd.Series, labels: pd.Series, units: pd.Series, sites: pd.Series
) -> tuple[Units, Integers]:
    """Give the units of some rows, and each row's place among them. `sites` are those of `site_groups`."""
    names, first, unit = np.unique(units.to_numpy(str), return_index=True, return_inverse=True)
    patient_names, numbers = np.unique(patients.to_numpy(str), return_inverse=True)
    groups = pd.Series(sites.factorize(sort=True)[0]).groupby(unit).min().to_numpy()
    target = outcome.target(labels)[first]
    return Units(outcome, names, patient_names, numbers[first], target, groups if np.ptp(groups) else None), unit


def dataset_of(data: StudyData, augmented: pd.DataFrame | None = None, repeats: Sequence[pd.DataFrame] = ()) -> Dataset:
    """Encode a study's rows, with their augmented copies and repeated measurements, as `analyse` takes them."""
    table = predictor_table(data)
    measured = [Input(column) for column in table.columns if column not in data.covariates.columns]
    inputs = (*measured, *covariate_inputs(data.covariates, data.patients))
    values = encode(table, inputs)
    units, unit = units_of(data.outcome, data.patients, data.labels, data.units, site_groups(data.site, data.patients))
    order = _content_order(values, unit)
    index, values = table.index[order], values[order]

    def remeasured(other: pd.DataFrame, rows: Integers) -> Floats:
        """Encode another table's features, with the sizes and covariates of the rows that they repeat."""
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
    return Dataset(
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
