"""Everything that is learned from one set of training patients, with each shared step done once."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from EntropyRadiomicsLib.learning.data.dataset import Dataset
from EntropyRadiomicsLib.learning.data.rows import Rows
from EntropyRadiomicsLib.learning.estimators import ESTIMATORS
from EntropyRadiomicsLib.learning.estimators.base import FitInput
from EntropyRadiomicsLib.learning.model.ensemble import Member, Preparation
from EntropyRadiomicsLib.learning.outcomes import Units
from EntropyRadiomicsLib.learning.steps import STEPS
from EntropyRadiomicsLib.learning.steps.base import Fold, Step, Transform
from EntropyRadiomicsLib.learning.steps.selection import select
from EntropyRadiomicsLib.learning.steps.smote import oversample
from EntropyRadiomicsLib.learning.validation.configurations import Configuration, PredictorSet
from EntropyRadiomicsLib.learning.validation.folds import Patients, among
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings, Selector
from EntropyRadiomicsLib.stats.arrays import Floats, Integers, normalised

MIN_SITE_STRATUM = 3
"""A site is reweighted if each stratum there has this many patients. In a smaller one, a share gives a label away."""

_thread_pools = cache(ThreadpoolController)


@contextmanager
def fitting() -> Iterator[None]:
    """Fit on one thread, so that sums round alike for any number of jobs, and without scikit-learn's checks.

    A solver that stops at its iteration limit has still given a model, which the validation judges like any other.
    """
    with (
        _thread_pools().limit(limits=1),
        config_context(assume_finite=True, skip_parameter_validation=True),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        yield


class Training:
    """The steps and estimators fitted on some patients. No value of another patient reaches them.

    Args:
        shares: The strata's shares of the whole cohort, to which the rows are weighted. Stratification aims at them
            but misses by a patient or so, and a fold that tests more of a stratum then predicts less of it, which
            drags the pooled score of a weak model below chance. Votes are not so weighted: the tested stratum's would
            count a little more, and win every tie in the score.
        cohort: The patients that these are a fold of. The same is then done within each of their larger sites.
        gaps: If only known rows will be predicted, the columns with an undefined value. The others need no imputation.

    Attributes:
        steps: The latest fit of each step that has run.
    """

    def __init__(
        self,
        dataset: Dataset,
        patients: Patients,
        shares: Floats,
        settings: AnalysisSettings,
        cohort: Patients | None = None,
        gaps: Integers | None = None,
    ) -> None:
        self.settings, self.outcome = settings, dataset.units.outcome
        self.steps: dict[type[Step], Step] = {}
        fold = _fold(dataset, patients, settings, gaps)
        self._votes, strata = fold.rows.weights, fold.rows.strata
        weights = self._votes * _site_factors(dataset.units, fold.rows, cohort or patients)
        weights *= (shares / normalised(np.bincount(strata, weights)))[strata]
        self.fold = self._run(replace(fold, rows=fold.rows._replace(weights=weights)), features_only=False)
        self.preparation = Preparation(tuple(step for step in self.steps.values() if isinstance(step, Transform)))
        self._screened: dict[tuple[int, ...], Fold] = {}
        self._selected: dict[tuple[tuple[int, ...], Selector], dict[int, Integers]] = {}
        self._members: dict[Configuration, Member] = {}

    def _run(self, fold: Fold, *, features_only: bool) -> Fold:
        for kind in STEPS:
            if kind.features_only == features_only and (step := kind.fit(fold)):
                self.steps[kind], fold = step, step.apply(fold)
        return fold

    def _usable(self, columns: tuple[int, ...]) -> Integers:
        return np.intersect1d(np.array(columns, np.int64), self.fold.kept, assume_unique=True)

    def screened(self, predictors: PredictorSet) -> Fold:
        """Narrow the fold to those of the set's features that pass the screens."""
        if predictors.features not in self._screened:
            fold = replace(self.fold, kept=self._usable(predictors.features))
            self._screened[predictors.features] = self._run(fold, features_only=True)
        return self._screened[predictors.features]

    def columns(self, configuration: Configuration) -> Integers:
        """Give the selected features, then the fixed predictors."""
        predictors, selector = configuration.predictors, configuration.selector
        if (predictors.features, selector) not in self._selected:
            self._selected[predictors.features, selector] = select(self.screened(predictors), selector)
        return np.r_[self._selected[predictors.features, selector][configuration.size], self._usable(predictors.fixed)]

    def members(self, configurations: Sequence[Configuration]) -> tuple[Member, ...]:
        """Give each configuration's fit, and keep it for any other model that has the same one."""
        new = [each for each in configurations if each not in self._members]
        self._members |= {new[place]: member for place, member in self.fit(new)}
        return tuple(self._members[each] for each in configurations)

    def fit(self, configurations: Sequence[Configuration]) -> Iterator[tuple[int, Member]]:
        """Yield each configuration's place and its fit. Those that take the same rows and columns come together."""
        groups: dict[tuple[bytes, bool], list[int]] = {}
        for place, configuration in enumerate(configurations):
            columns = self.columns(configuration)
            votes = configuration.estimator.votes and len(columns) > 0
            groups.setdefault((columns.tobytes(), votes), []).append(place)
        plain, seed = self.outcome.plain_estimator(), self.settings.seed
        for (_, votes), places in groups.items():
            columns = self.columns(configurations[places[0]])
            rows = (self.fold.rows._replace(weights=self._votes) if votes else self.fold.rows).of(columns)
            covariates = int(self.fold.covariates[columns].sum())
            given = FitInput(oversample(rows, seed) if self.settings.smote else rows, seed, {}, covariates)
            for place in places:
                estimator, parameters = configurations[place].estimator, dict(configurations[place].parameters)
                if not len(columns):
                    estimator, parameters = ESTIMATORS[plain.method], plain.grid()[0]
                yield place, Member(columns, estimator.fit(given, **parameters))


def _site_factors(units: Units, rows: Rows, cohort: Patients) -> Floats:
    """Give each training row the factor that restores its stratum's share of its site."""
    factors = np.ones(len(rows.weights))
    if units.groups is None:
        return factors
    own, shape = units.of(among(units.patients, cohort)), (units.groups.max() + 1, len(units.outcome.stratum_names))
    site_of = np.zeros(len(units.patient_names), np.int64)
    site_of[units.patients] = units.groups
    cells, (whole, trained) = (site_of[rows.patients], rows.strata), np.zeros((2, *shape))
    np.add.at(whole, (site_of[own.patients], own.strata), 1 / np.bincount(own.patients)[own.patients])
    np.add.at(trained, cells, rows.weights)
    large = ((whole == 0) | (whole > MIN_SITE_STRATUM - 1e-9)).all(axis=1)[cells[0]]
    if large.any():
        ratios = (whole[cells] / trained[cells])[large]
        factors[large] = ratios / np.average(ratios, weights=rows.weights[large])
    return factors


def _fold(dataset: Dataset, patients: Patients, settings: AnalysisSettings, gaps: Integers | None) -> Fold:
    """Gather these patients' rows and copies. Weights are equal for patients, their lesions and a lesion's rows."""
    units, own = dataset.units, np.flatnonzero(among(dataset.patients, patients))
    copies = np.isin(dataset.copy_of, own)
    sources = np.r_[own, dataset.copy_of[copies]]
    values, unit = np.concatenate([dataset.values[own], dataset.copies[copies]]), dataset.unit[sources]
    target, patient = units.target[unit], units.patients[unit]
    weights = 1 / (np.bincount(unit)[unit] * np.bincount(units.patients)[patient])
    return Fold(
        settings=settings,
        rows=Rows(values, target, units.outcome.response(target), units.strata[unit], weights, patient),
        sites=dataset.sites[sources],
        missing=np.isnan(values),
        covariates=np.array([each.covariate for each in dataset.inputs]),
        measurements=np.concatenate([dataset.values[None, own], dataset.repeats[:, own]]),
        kept=np.arange(values.shape[1]),
        gaps=np.arange(values.shape[1]) if gaps is None else gaps,
    )
