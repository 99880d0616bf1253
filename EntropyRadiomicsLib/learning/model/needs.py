"""What a model needs of a table: its sequences, its covariates and its features."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import counted, listed, listing
from EntropyRadiomicsLib.io.tables.columns import match_column
from EntropyRadiomicsLib.learning.data.encoding import Input, encode
from EntropyRadiomicsLib.learning.model.domain import Domain, sequence_of
from EntropyRadiomicsLib.protocol.names import DIAGNOSTICS, parse
from EntropyRadiomicsLib.stats.arrays import Flags


def covariate_names(inputs: tuple[Input, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.column for each in inputs if each.covariate))


def with_inputs(table: pd.DataFrame, inputs: tuple[Input, ...], sequences: Sequence[str]) -> pd.DataFrame:
    """Spell the table's covariates as the model does, and refuse it if it lacks a column."""
    covariates = covariate_names(inputs)
    table = table.rename(columns={match_column(table.columns, name) or name: name for name in covariates})
    absent = [each.column for each in inputs if each.column not in table.columns]
    given = {sequence_of(str(column)) for column in table.columns}
    if lacking := [sequence for sequence in sequences if sequence not in given]:
        raise InputError(
            f"The model needs {counted(len(sequences), 'sequence')} ({listed(sequences)}), but {listed(lacking)} "
            f"{'is' if len(lacking) == 1 else 'are'} missing. A cohort table gives them as "
            f"{listed(f'image_{sequence}' for sequence in sequences)}."
        )
    if lacking := [name for name in covariates if name in absent]:
        raise InputError(f"The model needs the covariates {listing(lacking, 20)}. Give a value or a column for each.")
    if absent:
        raise InputError(
            f"The model needs features that these cases lack: {listing(absent, 3)}. Give each image its mask, and "
            "measure with the model's protocol, on images with as many dimensions as the training images."
        )
    return table


def sole_sequence(sequences: Sequence[str], domain: Domain) -> str | None:
    """Name the one image that the study's cases had, which may be "". None if they had several, or may have had."""
    if not sequences:
        return ""
    own = f"{DIAGNOSTICS}{sequences[0]}_"
    is_alone = len(sequences) == 1 and all(column.startswith(own) for column in domain.measures)
    return sequences[0] if is_alone and domain.measures else None


def missing_sequences(table: pd.DataFrame, inputs: tuple[Input, ...]) -> dict[str, Flags]:
    """For each sequence among the inputs, flag the rows that have none of its features, be they inputs or not."""
    missing = np.isnan(encode(table, inputs))
    sequences = np.array([None if each.covariate else sequence_of(each.column) for each in inputs])
    found = {}
    for sequence in dict.fromkeys(each for each in sequences if each is not None):
        own = [column for column in table.columns if (name := parse(str(column))) and name.sequence == sequence]
        found[sequence] = missing[:, sequences == sequence].all(axis=1) & table[own].isna().all(axis=1).to_numpy()
    return found
