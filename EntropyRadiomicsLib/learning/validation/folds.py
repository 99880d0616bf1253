"""Which patients train and which are tested. Nothing here looks at a feature."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.learning.data.dataset import Dataset
from EntropyRadiomicsLib.learning.outcomes import Units
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers, normalised

Patients = frozenset[int]


class Split(NamedTuple):
    """An outer fold. Each of `inner` is a part of `train`, predicted by models of the rest of `train`."""

    train: Patients
    test: Patients
    inner: tuple[Patients, ...]


def among(patients: Integers, chosen: Patients) -> Flags:
    return np.isin(patients, list(chosen))


def stratum_shares(units: Units, patients: Patients) -> Floats:
    """Give each stratum's share of these patients. A patient with several lesions is divided among them."""
    own = among(units.patients, patients)
    return normalised(np.bincount(units.strata[own], 1 / np.bincount(units.patients)[units.patients[own]]))


def partition(units: Units, patients: Patients, count: int, random: np.random.Generator) -> list[Patients]:
    """Deal the patients into folds, so that each stratum is spread as evenly as it can be."""
    has = _strata_by_patient(units)
    order = random.permutation(sorted(patients))
    rarity = has[order].sum(axis=0).argsort(kind="stable").argsort()
    rarest = np.where(has, rarity, len(rarity)).argmin(axis=1)
    folds: list[list[int]] = [[] for _ in range(min(count, len(patients)))]
    tally = np.zeros((len(folds), len(units.outcome.stratum_names)), int)
    for patient in order[rarity[rarest[order]].argsort(kind="stable")]:
        fold = np.lexsort((tally.sum(axis=1), tally[:, rarest[patient]]))[0]
        folds[fold].append(int(patient))
        tally[fold] += has[patient]
    return [frozenset(fold) for fold in folds]


def held_out(units: Units, settings: AnalysisSettings) -> Patients:
    """Draw the patients that are set aside from the start: the same share of each stratum, and one at least."""
    has = _strata_by_patient(units)
    order = np.random.default_rng([settings.seed, 1]).permutation(len(has))
    chosen = np.zeros(len(has), bool)
    for stratum in has.sum(axis=0).argsort(kind="stable"):
        wanted = settings.validation.held_out_of(int(has[:, stratum].sum())) - has[chosen, stratum].sum()
        chosen[order[has[order, stratum] & ~chosen[order]][: max(wanted, 0)]] = True
    return frozenset(np.flatnonzero(chosen).tolist())


def outer_splits(dataset: Dataset, patients: Patients, settings: AnalysisSettings) -> list[Split]:
    """Draw the outer folds of all repeats.

    In `folds`, a fold's inner folds are the other outer ones. The patients outside folds i and j then train both for
    i's choice and for j's, which halves the fits.
    """
    validation, units = settings.validation, dataset.units
    random = np.random.default_rng(settings.seed)
    splits = []
    if validation.design == "folds":
        for _ in range(validation.repeats_for(len(dataset.values) + len(dataset.copies))):
            folds = partition(units, patients, validation.folds, random)
            splits += [Split(patients - test, test, tuple(fold for fold in folds if fold != test)) for test in folds]
    else:
        by_site = validation.design == "leave-one-site-out"
        for test in _sites(dataset, patients) if by_site else [frozenset([patient]) for patient in sorted(patients)]:
            inner = partition(units, patients - test, validation.inner_folds, random)
            splits.append(Split(patients - test, test, tuple(inner)))
    _check_every_stratum_trains(units, splits, settings)
    return splits


def _strata_by_patient(units: Units) -> Flags:
    has = np.zeros((len(units.patient_names), len(units.outcome.stratum_names)), bool)
    has[units.patients, units.strata] = True
    return has


def _sites(dataset: Dataset, patients: Patients) -> list[Patients]:
    rows = among(dataset.patients, patients)
    names = np.unique(dataset.sites[rows])
    if len(names) < 2 or "" in names:
        raise InputError(
            "Leaving one site out needs two or more sites, and one for every row. Fill in a `site` column."
        )
    sites = [frozenset(dataset.patients[rows & (dataset.sites == name)].tolist()) for name in names]
    if sum(map(len, sites)) > len(patients):
        shared = [patient for patient in sorted(patients) if sum(patient in site for site in sites) > 1]
        raise InputError(
            f"A patient has rows from several sites, so no site can be left out: "
            f"{listing(dataset.units.patient_names[shared])}. Give each patient, and any near-copy, one site."
        )
    return sites


def _check_every_stratum_trains(units: Units, splits: list[Split], settings: AnalysisSettings) -> None:
    has = _strata_by_patient(units)
    for split in splits:
        for fold in split.inner:
            present = has[list(split.train - fold)].any(axis=0)
            if not present.all():
                stratum, name = units.outcome.wording(settings).stratum, units.outcome.stratum_names[present.argmin()]
                raise InputError(
                    f"Too few patients of {stratum} '{name}' are left to train on once a test set is taken out. "
                    "Add patients, or choose another `analysis.validation`."
                )
