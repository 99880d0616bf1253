"""The label permutation test: the whole nested procedure again, on shuffled labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.learning.data.matrix import Sample, Units
from EntropyRadiomicsLib.learning.validation.configurations import Configuration
from EntropyRadiomicsLib.learning.validation.folds import Patients
from EntropyRadiomicsLib.learning.validation.nested import CrossValidation, cross_validate
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.stats.arrays import Integers
from EntropyRadiomicsLib.stats.delong import macro_area


def permutation_test(
    validation: CrossValidation, search: Sequence[Configuration], observed: float, workers: Workers
) -> tuple[tuple[float, ...], float | None]:
    """The AUC under each shuffle, and the share of them, the true labels included, that reach the observed one."""
    count = validation.settings.validation.permutations
    if not count:
        return (), None
    job = partial(_shuffled_area, validation.sample, validation.patients, search, validation.settings)
    areas = workers.map(job, range(count), stage="Permuting labels")
    return tuple(areas), (1 + sum(area >= observed - 1e-12 for area in areas)) / (1 + count)


def shuffled_labels(units: Units, patients: Patients, random: np.random.Generator) -> Integers:
    """Patients with equally many units swap their labels, so that a patient's labels stay as alike as they were."""
    alike: dict[int, list[Integers]] = {}
    for patient in sorted(patients):
        places = np.flatnonzero(units.patients == patient)
        alike.setdefault(len(places), []).append(places)
    labels = units.labels.copy()
    for group in alike.values():
        labels[np.array(group)] = random.permuted(random.permutation(units.labels[np.array(group)]), axis=1)
    return labels


def _shuffled_area(
    sample: Sample, patients: Patients, search: Sequence[Configuration], settings: AnalysisSettings, number: int
) -> float:
    labels = shuffled_labels(sample.units, patients, np.random.default_rng([settings.seed, 2, number]))
    sample = replace(sample, units=replace(sample.units, labels=labels))
    validation = cross_validate(sample, patients, search, settings, Workers(jobs=1))
    return macro_area(labels[validation.validated], validation.outcome(search).probabilities).value
