"""Synthetic tables of survival and of a value, and their nested estimates."""

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.learning.data.dataset import dataset_of
from EntropyRadiomicsLib.learning.data.roles import study_data
from EntropyRadiomicsLib.learning.outcomes import Survival, Value
from EntropyRadiomicsLib.learning.validation.configurations import HEADLINE, searches
from EntropyRadiomicsLib.learning.validation.nested import cross_validate

SURVIVAL, VALUE = Survival("months", event="died"), Value("ki67")


def patients_with(count=80, effects=(), *, features=12, slices=1, correlation=0.0, censoring=1.0, seed=0, prefix="P"):
    """`truth` is the sum of the first features times the `effects`: the log hazard, and the mean of `ki67` less 20."""
    random = np.random.default_rng(seed)
    shared = random.normal(size=(count, features // 8 + 1))[:, np.arange(features) % (features // 8 + 1)]
    centres = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * random.normal(size=(count, features))
    truth = centres[:, : len(effects)] @ np.array(effects, float)
    until, followed = 24 * random.weibull(1.2, count) * np.exp(-truth / 1.2), random.uniform(1, 80 / censoring, count)
    labels = {
        "patient": [f"{prefix}{number:04}" for number in range(count)],
        "months": np.ceil(np.minimum(until, followed)),
        "died": (until <= followed).astype(int),
        "ki67": 20 + truth + random.normal(size=count),
        "truth": truth,
        "diagnostics_size": random.uniform(100, 900, count),
    }
    rows = np.repeat(np.arange(count), slices)
    values = centres[rows] + (0.3 * random.normal(size=(len(rows), features)) if slices > 1 else 0)
    names = [f"original_firstorder_F{number}" for number in range(features)]
    return pd.concat(
        [pd.DataFrame(labels).iloc[rows].reset_index(drop=True), pd.DataFrame(values, columns=names)], axis=1
    )


def nested(table, outcome, protocol):
    """Only the headline's performance."""
    data = study_data(table, outcome, settings=protocol.analysis)
    dataset = dataset_of(data)
    search = searches(data, dataset.inputs, protocol.analysis)[HEADLINE]
    patients = frozenset(range(len(dataset.units.patient_names)))
    validation = cross_validate(dataset, patients, search, protocol.analysis, Workers(1))
    return data.outcome.evaluate("", validation.units, validation.predict(search)[0], refitted=True)
