"""Nested cross-validation. Each set of training patients is fitted once, for every configuration and every use."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.learning.data.matrix import Sample
from EntropyRadiomicsLib.learning.validation.choice import Choice, choose
from EntropyRadiomicsLib.learning.validation.configurations import Configuration
from EntropyRadiomicsLib.learning.validation.folds import Patients, Split, members, outer_splits
from EntropyRadiomicsLib.learning.validation.training import Training, class_shares, fitting
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers, group_means


class Fit(NamedTuple):
    """What the models of one training set say of the other patients.

    Attributes:
        raw: Configurations × `units` × classes.
        selected: For each configuration, the columns that it took; none are recorded where it has no selector.
    """

    units: Integers
    raw: Floats
    selected: list[Integers]


class Outcome(NamedTuple):
    """The nested predictions of one search for the validated units, and what each outer fold chose."""

    probabilities: Floats
    predicted: Integers
    choices: list[Choice]


@dataclass(frozen=True)
class CrossValidation:
    sample: Sample
    patients: Patients
    settings: AnalysisSettings
    shares: Floats
    splits: list[Split]
    places: dict[Configuration, int]
    fits: dict[Patients, Fit]

    @property
    def validated(self) -> Flags:
        """The units that were not held out."""
        return members(self.sample.units.patients, self.patients)

    @property
    def repeats(self) -> int:
        return sum(len(split.test) for split in self.splits) // len(self.patients)

    def outcome(self, search: Sequence[Configuration]) -> Outcome:
        """Choose among these configurations inside each outer fold, and predict that fold."""
        units = self.sample.units
        probabilities, margins = np.zeros((2, len(units.labels), len(units.classes)))
        places = [self.places[configuration] for configuration in search]
        choices = []
        for split in self.splits:
            inner, raw = self._unseen(places, [(split.train - fold, fold) for fold in split.inner])
            choices.append(choose(raw, units.labels[inner], self.shares, self.settings))
            weights, decision = choices[-1]
            tested, raw = self._unseen(places, [(split.train, split.test)])
            calibrated = decision.calibrated(np.tensordot(weights, raw, axes=1))
            probabilities[tested] += calibrated
            margins[tested] += decision.margins(calibrated)
        # Rounded, so that predictions which are equal but for round-off tie in the AUC.
        probabilities = (probabilities[self.validated] / self.repeats).round(12)
        return Outcome(probabilities, margins[self.validated].round(12).argmax(axis=1), choices)

    def out_of_fold(self, search: Sequence[Configuration], splits: Sequence[Split]) -> tuple[Integers, Floats]:
        """The units that these outer folds test, and each configuration's probabilities for them."""
        places = [self.places[configuration] for configuration in search]
        return self._unseen(places, [(split.train, split.test) for split in splits])

    def final_choice(self, search: Sequence[Configuration]) -> Choice:
        """The choice for a model of all patients, whose inner folds are the outer ones."""
        units, raw = self.out_of_fold(search, self.splits)
        raw = np.stack([group_means(each, units) for each in raw])
        return choose(raw, self.sample.units.labels[np.unique(units)], self.shares, self.settings)

    def _unseen(self, places: list[int], pairs: Sequence[tuple[Patients, Patients]]) -> tuple[Integers, Floats]:
        units, raw = [], []
        for train, test in pairs:
            fit = self.fits[train]
            wanted = members(self.sample.units.patients[fit.units], test)
            units.append(fit.units[wanted])
            raw.append(fit.raw[places][:, wanted])
        return np.concatenate(units), np.concatenate(raw, axis=1)


def cross_validate(
    sample: Sample,
    patients: Patients,
    configurations: Sequence[Configuration],
    settings: AnalysisSettings,
    workers: Workers,
) -> CrossValidation:
    splits = outer_splits(sample, patients, settings)
    inner = [split.train - fold for split in splits for fold in split.inner]
    trains = list(dict.fromkeys([split.train for split in splits] + inner))
    places = {configuration: place for place, configuration in enumerate(dict.fromkeys(configurations))}
    shares = class_shares(sample.units, patients)
    job = partial(_fit, sample, patients, shares, list(places), settings)
    fits = workers.map(job, trains, stage="Validating")
    return CrossValidation(sample, patients, settings, shares, splits, places, dict(zip(trains, fits, strict=True)))


def _fit(
    sample: Sample,
    patients: Patients,
    shares: Floats,
    configurations: list[Configuration],
    settings: AnalysisSettings,
    train: Patients,
) -> Fit:
    rows = members(sample.patients, patients - train)
    units = np.unique(sample.unit[rows])
    raw = np.empty((len(configurations), len(units), len(shares)))
    selected = [units[:0]] * len(configurations)
    with fitting():
        training = Training(sample, train, shares, settings)
        prepared = training.preparation.apply(sample.values[rows], sample.sites[rows])
        for place, member in training.fit(configurations):
            raw[place] = group_means(member.probabilities(prepared), sample.unit[rows])
            if configurations[place].selects:
                selected[place] = member.columns
    return Fit(units, raw, selected)
