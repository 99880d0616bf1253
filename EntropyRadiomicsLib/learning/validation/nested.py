"""Nested cross-validation. Each set of training patients is fitted once, for every configuration and every use."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.learning.data.dataset import Dataset
from EntropyRadiomicsLib.learning.outcomes import Decision, Prediction, Units
from EntropyRadiomicsLib.learning.validation.configurations import Configuration
from EntropyRadiomicsLib.learning.validation.folds import Patients, Split, among, outer_splits, stratum_shares
from EntropyRadiomicsLib.learning.validation.training import Training, fitting
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.stats.arrays import Floats, Integers, group_means

SMALL_TABLE = 500_000
"""Cells. The folds of a larger table always repay the start of other processes."""


class Fit(NamedTuple):
    """What the models of one training set say of the other patients.

    Attributes:
        raw: Configurations × `units` × outputs.
        selected: For each configuration, the columns that it took; none are recorded where it has no selector.
    """

    units: Integers
    raw: Floats
    selected: list[Integers]


class Choice(NamedTuple):
    """What the inner folds decide: each configuration's weight, and what becomes of their mean output."""

    weights: Floats
    decision: Decision


@dataclass(frozen=True)
class CrossValidation:
    dataset: Dataset
    patients: Patients
    settings: AnalysisSettings
    shares: Floats
    splits: list[Split]
    places: dict[Configuration, int]
    fits: dict[Patients, Fit]

    @property
    def units(self) -> Units:
        """The units that were not held out."""
        return self.dataset.units.of(among(self.dataset.units.patients, self.patients))

    @property
    def repeats(self) -> int:
        return sum(len(split.test) for split in self.splits) // len(self.patients)

    def predict(self, search: Sequence[Configuration]) -> tuple[Prediction, list[Choice]]:
        """Choose among these configurations inside each outer fold, and predict `units`. Return the choices too."""
        places = [self.places[configuration] for configuration in search]
        choices, tested, predictions = [], [], []
        for split in self.splits:
            choice = self._choose(*self._unseen(places, [(split.train - fold, fold) for fold in split.inner]))
            units, raw = self._unseen(places, [(split.train, split.test)])
            choices.append(choice)
            tested.append(units)
            predictions.append(choice.decision.predict(np.tensordot(choice.weights, raw, axes=1)))
        means = [group_means(np.concatenate(part), np.concatenate(tested)) for part in zip(*predictions, strict=True)]
        return Prediction(*means).rounded(), choices

    def out_of_fold(self, search: Sequence[Configuration], splits: Sequence[Split]) -> tuple[Integers, Floats]:
        """Give the units that these outer folds test, and each configuration's raw outputs for them."""
        places = [self.places[configuration] for configuration in search]
        return self._unseen(places, [(split.train, split.test) for split in splits])

    def final_choice(self, search: Sequence[Configuration]) -> Choice:
        """Choose for a model of all patients, whose inner folds are the outer ones."""
        units, raw = self.out_of_fold(search, self.splits)
        return self._choose(np.unique(units), np.stack([group_means(each, units) for each in raw]))

    def _choose(self, units: Integers, raw: Floats) -> Choice:
        """Let the outcome weigh the configurations and decide."""
        outcome, target = self.dataset.units.outcome, self.dataset.units.target[units]
        if self.settings.choice == "best":
            weights = np.zeros(len(raw))
            weights[outcome.best(target, raw, self.settings)] = 1
        else:
            weights = outcome.weights(target, raw)
        return Choice(weights, outcome.decide(target, np.tensordot(weights, raw, axes=1), self.shares, self.settings))

    def _unseen(self, places: list[int], pairs: Sequence[tuple[Patients, Patients]]) -> tuple[Integers, Floats]:
        units, raw = [], []
        for train, test in pairs:
            fit = self.fits[train]
            wanted = among(self.dataset.units.patients[fit.units], test)
            units.append(fit.units[wanted])
            raw.append(fit.raw[places][:, wanted])
        return np.concatenate(units), np.concatenate(raw, axis=1)


def cross_validate(
    dataset: Dataset,
    patients: Patients,
    configurations: Sequence[Configuration],
    settings: AnalysisSettings,
    workers: Workers,
) -> CrossValidation:
    """Fit every configuration on each outer and inner training set of these patients."""
    splits = outer_splits(dataset, patients, settings)
    inner = [split.train - fold for split in splits for fold in split.inner]
    trains = list(dict.fromkeys([split.train for split in splits] + inner))
    places = {configuration: place for place, configuration in enumerate(dict.fromkeys(configurations))}
    shares = stratum_shares(dataset.units, patients)
    gaps = np.flatnonzero(np.isnan(dataset.values).any(axis=0) | np.isnan(dataset.copies).any(axis=0))
    job = partial(_fit, dataset, patients, shares, gaps, list(places), settings)
    small = dataset.values.size + dataset.copies.size <= SMALL_TABLE
    fits = workers.map(job, trains, stage="Validating", small=small)
    return CrossValidation(dataset, patients, settings, shares, splits, places, dict(zip(trains, fits, strict=True)))


def _fit(
    dataset: Dataset,
    patients: Patients,
    shares: Floats,
    gaps: Integers,
    configurations: list[Configuration],
    settings: AnalysisSettings,
    train: Patients,
) -> Fit:
    rows = among(dataset.patients, patients - train)
    raw, selected = {}, [np.empty(0, np.int64)] * len(configurations)
    with fitting():
        training = Training(dataset, train, shares, settings, patients, gaps)
        prepared = training.preparation.apply(dataset.values[rows], dataset.sites[rows])
        for place, member in training.fit(configurations):
            raw[place] = group_means(member.predict(prepared), dataset.unit[rows])
            if configurations[place].selects:
                selected[place] = member.columns
    return Fit(np.unique(dataset.unit[rows]), np.stack([raw[place] for place in sorted(raw)]), selected)
