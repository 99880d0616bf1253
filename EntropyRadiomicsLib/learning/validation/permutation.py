"""The label permutation test: the whole nested procedure again, on shuffled labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.learning.data.dataset import Dataset
from EntropyRadiomicsLib.learning.outcomes import Target, Units
from EntropyRadiomicsLib.learning.validation.configurations import Configuration
from EntropyRadiomicsLib.learning.validation.folds import Patients
from EntropyRadiomicsLib.learning.validation.nested import CrossValidation, cross_validate
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.stats.arrays import Integers


def permutation_test(
    validation: CrossValidation, search: Sequence[Configuration], observed: float, workers: Workers
) -> tuple[tuple[float, ...], float | None]:
    """Give the score under each shuffle, and the share of them, the true labels included, that reach `observed`."""
    count = validation.settings.validation.permutations
    if not count or np.isnan(observed):
        return (), None
    job = partial(_shuffled_score, validation.dataset, validation.patients, search, validation.settings)
    scores = workers.map(job, range(count), stage="Permuting labels")
    return tuple(scores), (1 + sum(score >= observed - 1e-12 for score in scores)) / (1 + count)


def shuffled_target(units: Units, patients: Patients, random: np.random.Generator) -> Target:
    """Swap labels between patients of one site who have equally many units.

    So each site keeps its share of each label, and a patient's labels stay as alike as they were.
    """
    alike: dict[tuple[int, int], list[Integers]] = {}
    for patient in sorted(patients):
        places = np.flatnonzero(units.patients == patient)
        site = 0 if units.groups is None else int(units.groups[places[0]])
        alike.setdefault((site, len(places)), []).append(places)
    target = units.target.copy()
    for group in map(np.array, alike.values()):
        target[group] = units.target[random.permuted(random.permutation(group), axis=1)]
    return target


def _shuffled_score(
    dataset: Dataset, patients: Patients, search: Sequence[Configuration], settings: AnalysisSettings, number: int
) -> float:
    target = shuffled_target(dataset.units, patients, np.random.default_rng([settings.seed, 2, number]))
    dataset = replace(dataset, units=replace(dataset.units, target=target))
    validation = cross_validate(dataset, patients, search, settings, Workers(jobs=1))
    return validation.units.score(validation.predict(search)[0].values).value
