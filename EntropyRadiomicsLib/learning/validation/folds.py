"""Which patients train and which are tested. Nothing here looks at a feature."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.learning.data.matrix import Sample, Units
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.stats.arrays import Flags, Integers

Patients = frozenset[int]


class Split(NamedTuple):
    """An outer fold. Each of `inner` is a part of `train`, predicted by models of the rest of `train`."""

    train: Patients
    test: Patients
    inner: tuple[Patients, ...]


def members(patients: Integers, chosen: Patients) -> Flags:
    return np.isin(patients, list(chosen))


def partition(units: Units, patients: Patients, count: int, random: np.random.Generator) -> list[Patients]:
    """Deal the patients into folds, so that each class is spread as evenly as it can be."""
    has = _classes_by_patient(units)
    order = random.permutation(sorted(patients))
    rarity = has[order].sum(axis=0).argsort(kind="stable").argsort()
    rarest = np.where(has, rarity, len(rarity)).argmin(axis=1)
    folds: list[list[int]] = [[] for _ in range(min(count, len(patients)))]
    tally = np.zeros((len(folds), len(units.classes)), int)
    for patient in order[rarity[rarest[order]].argsort(kind="stable")]:
        fold = np.lexsort((tally.sum(axis=1), tally[:, rarest[patient]]))[0]
        folds[fold].append(int(patient))
        tally[fold] += has[patient]
    return [frozenset(fold) for fold in folds]


def held_out(units: Units, settings: AnalysisSettings) -> Patients:
    """The patients that are set aside from the start: the same share of each class, and one at least."""
    has = _classes_by_patient(units)
    order = np.random.default_rng([settings.seed, 1]).permutation(len(has))
    chosen = np.zeros(len(has), bool)
    for label in has.sum(axis=0).argsort(kind="stable"):
        wanted = settings.validation.held_out_of(int(has[:, label].sum())) - has[chosen, label].sum()
        chosen[order[has[order, label] & ~chosen[order]][: max(wanted, 0)]] = True
    return frozenset(np.flatnonzero(chosen).tolist())


def outer_splits(sample: Sample, patients: Patients, settings: AnalysisSettings) -> list[Split]:
    """The outer folds of all repeats.

    In `folds`, a fold's inner folds are the other outer ones. The patients outside folds i and j then train both for
    i's choice and for j's, which halves the fits.
    """
    validation, units = settings.validation, sample.units
    random = np.random.default_rng(settings.seed)
    splits = []
    if validation.design == "folds":
        for _ in range(validation.repeats_for(len(sample.values) + len(sample.copies))):
            folds = partition(units, patients, validation.folds, random)
            splits += [Split(patients - test, test, tuple(fold for fold in folds if fold != test)) for test in folds]
    else:
        by_site = validation.design == "leave-one-site-out"
        for test in _sites(sample, patients) if by_site else [frozenset([patient]) for patient in sorted(patients)]:
            inner = partition(units, patients - test, validation.inner_folds, random)
            splits.append(Split(patients - test, test, tuple(inner)))
    _check_every_class_trains(units, splits)
    return splits


def _classes_by_patient(units: Units) -> Flags:
    has = np.zeros((len(units.patient_names), len(units.classes)), bool)
    has[units.patients, units.labels] = True
    return has


def _sites(sample: Sample, patients: Patients) -> list[Patients]:
    rows = members(sample.patients, patients)
    names = np.unique(sample.sites[rows])
    if len(names) < 2 or "" in names:
        raise InputError(
            "Leaving one site out needs two or more sites, and one for every row. Fill in a `site` column."
        )
    sites = [frozenset(sample.patients[rows & (sample.sites == name)].tolist()) for name in names]
    if sum(map(len, sites)) > len(patients):
        raise InputError("A patient has rows from several sites, so no site can be left out. Give each patient one.")
    return sites


def _check_every_class_trains(units: Units, splits: list[Split]) -> None:
    has = _classes_by_patient(units)
    for split in splits:
        for fold in split.inner:
            present = has[list(split.train - fold)].any(axis=0)
            if not present.all():
                raise InputError(
                    f"Too few patients of class '{units.classes[present.argmin()]}' are left to train on once a test "
                    "set is taken out. Add patients, or choose another `analysis.validation`."
                )
