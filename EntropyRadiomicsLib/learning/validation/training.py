"""Everything that is learned from one set of training patients, with each shared step done once."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from EntropyRadiomicsLib.learning.data.matrix import Rows, Sample, Units
from EntropyRadiomicsLib.learning.estimators.classifiers import Trainer
from EntropyRadiomicsLib.learning.model.ensemble import Member
from EntropyRadiomicsLib.learning.steps.preparation import fit_preparation
from EntropyRadiomicsLib.learning.steps.selection import select, uncorrelated
from EntropyRadiomicsLib.learning.steps.smote import oversample
from EntropyRadiomicsLib.learning.validation.configurations import Configuration, View
from EntropyRadiomicsLib.learning.validation.folds import Patients, members
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings, Selector
from EntropyRadiomicsLib.stats.arrays import Floats, Integers, normalised
from EntropyRadiomicsLib.stats.icc import icc

_thread_pools = cache(ThreadpoolController)


@contextmanager
def fitting() -> Iterator[None]:
    """One thread, so that sums round alike for any number of jobs, and none of scikit-learn's checks of each fit.

    A solver that stops at its iteration limit has still given a model, which the validation judges like any other.
    """
    with (
        _thread_pools().limit(limits=1),
        config_context(assume_finite=True, skip_parameter_validation=True),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        yield


def class_shares(units: Units, patients: Patients) -> Floats:
    """Each class's share of these patients. A patient with several lesions is divided among them."""
    units = units.of(members(units.patients, patients))
    return normalised(np.bincount(units.labels, 1 / np.bincount(units.patients)[units.patients]))


class Training:
    """The steps fitted on some patients. No value of another patient reaches them.

    Args:
        shares: The class shares of the whole cohort, to which the rows are weighted. Stratification aims at them but
            misses by a patient or so, and a fold that tests more of a class then predicts less of it, which drags
            the pooled AUC of a weak model below 0.5. Neighbours' votes are not so weighted: the tested class's would
            count a little more, and win every tie in the AUC.
    """

    def __init__(self, sample: Sample, patients: Patients, shares: Floats, settings: AnalysisSettings) -> None:
        self.settings = settings
        own = np.flatnonzero(members(sample.patients, patients))
        copies = np.isin(sample.copy_of, own)
        sources = np.r_[own, sample.copy_of[copies]]
        labels, self._votes = sample.labels[sources], _weights(sample, sources)
        rows = Rows(
            np.concatenate([sample.values[own], sample.copies[copies]]),
            labels,
            self._votes * (shares / normalised(np.bincount(labels, self._votes)))[labels],
            sample.patients[sources],
        )
        covariates = np.array([each.covariate for each in sample.inputs])
        self.preparation, values, self._usable = fit_preparation(rows, sample.sites[sources], covariates, settings)
        self.rows = rows._replace(values=values)
        self._robust = np.ones(len(covariates), bool)
        if settings.screening.min_icc is not None:
            self._robust = (
                icc(np.concatenate([sample.values[None, own], sample.repeats[:, own]])) >= settings.screening.min_icc
            )
        self._screened: dict[tuple[int, ...], Integers] = {}
        self._selected: dict[tuple[tuple[int, ...], Selector], dict[int, Integers]] = {}

    def screened(self, view: View) -> Integers:
        """The view's features that pass the filters."""
        if view.features not in self._screened:
            columns = np.array(view.features, dtype=np.int64)
            columns = columns[(self._usable & self._robust)[columns]]
            if (limit := self.settings.screening.max_correlation) is not None:
                columns = columns[uncorrelated(self.rows.of(columns), limit)]
            self._screened[view.features] = columns
        return self._screened[view.features]

    def columns(self, configuration: Configuration) -> Integers:
        """The selected features, then the fixed predictors."""
        view, selector = configuration.view, configuration.selector
        screened = self.screened(view)
        if (view.features, selector) not in self._selected:
            self._selected[view.features, selector] = select(self.rows.of(screened), selector, self.settings.seed)
        fixed = np.array(view.fixed, dtype=np.int64)
        return np.r_[screened[self._selected[view.features, selector][configuration.size]], fixed[self._usable[fixed]]]

    def fit(self, configurations: Sequence[Configuration]) -> Iterator[tuple[int, Member]]:
        """Each configuration's place and its fitted classifier. Those that take the same columns come together."""
        groups: dict[tuple[bytes, bool], list[int]] = {}
        for place, configuration in enumerate(configurations):
            columns = self.columns(configuration)
            votes = configuration.classifier == "knn" and len(columns) > 0
            groups.setdefault((columns.tobytes(), votes), []).append(place)
        for (_, votes), places in groups.items():
            columns = self.columns(configurations[places[0]])
            rows = (self.rows._replace(weights=self._votes) if votes else self.rows).of(columns)
            trainer = Trainer(oversample(rows, self.settings.seed) if self.settings.smote else rows, self.settings.seed)
            for place in places:
                configuration = configurations[place]
                yield place, Member(columns, trainer.fit(configuration.classifier, dict(configuration.parameters)))


def _weights(sample: Sample, rows: Integers) -> Floats:
    """Equal for patients, for a patient's lesions and for a lesion's rows."""
    unit, patients = sample.unit[rows], sample.patients[rows]
    return 1 / (np.bincount(unit)[unit] * np.bincount(sample.units.patients)[patients])
