"""The plain models that a study's model is set against: size, the covariates, both of them, and acquisition.

Each is the best of a few candidates, so that a gain over it never comes from fitting it badly.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.data.acquisition import acquisition_views
from EntropyRadiomicsLib.learning.data.dataset import Dataset
from EntropyRadiomicsLib.learning.data.encoding import Input
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.outcomes import Prediction, Units
from EntropyRadiomicsLib.learning.validation.configurations import Configuration, PredictorSet
from EntropyRadiomicsLib.learning.validation.folds import Patients, among, partition
from EntropyRadiomicsLib.learning.validation.nested import CrossValidation
from EntropyRadiomicsLib.learning.validation.training import Training
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings, Selector
from EntropyRadiomicsLib.stats.arrays import Floats, group_means
from EntropyRadiomicsLib.stats.delong import Score


class Judged(NamedTuple):
    """A model's predictions for some units, how they were kept unseen, and their score."""

    design: str
    units: Units
    prediction: Prediction
    score: Score
    refitted: bool = True


def clinical_comparators(data: StudyData, validation: CrossValidation) -> dict[str, Judged]:
    """Fit `size`, `covariates` and `clinical`, where the settings ask for them and the table has their columns."""
    asked, inputs = validation.settings.comparisons, validation.dataset.inputs
    plain = _PlainModels(validation, validation.units, same_folds=True)
    size, covariates = (
        _unit_means(validation, [place for place, each in enumerate(inputs) if wanted(each)])
        for wanted in (
            lambda each: each.column in data.size.columns and not each.covariate,
            lambda each: each.covariate,
        )
    )
    if not {"size", "covariates"} & set(asked):
        return {}
    found = {}
    if size.shape[1]:
        together = [plain.cross_validated(size)] if size.shape[1] > 1 else []
        found["size"] = plain.best([*map(plain.as_it_stands, size.T), *together])
    if covariates.shape[1]:
        is_one_number = data.covariates.shape[1] == 1 and covariates.shape[1] <= 2
        alone = plain.as_it_stands(covariates[:, 0]) if is_one_number else plain.cross_validated(covariates)
        found["covariates"] = plain.best([alone])
        together = [plain.cross_validated(np.hstack([covariates, size]))] if size.shape[1] else []
        found["clinical"] = plain.best([*together, *found.values()])
    return {name: model for name, model in found.items() if name in (*asked, "clinical")}


def acquisition_comparator(
    acquisition: pd.DataFrame, confounders: Sequence[str], validation: CrossValidation
) -> Judged:
    """Predict from one row of acquisition a unit. It is judged across the sites, since the site is among its inputs."""
    same_folds = validation.settings.validation.design == "folds"
    plain = _PlainModels(validation, replace(validation.units, groups=None), same_folds=same_folds)
    candidates = []
    for names in dict.fromkeys([tuple(acquisition.columns), tuple(confounders)]):
        if views := [view for name in names for view in acquisition_views(acquisition[name])]:
            candidates.append(plain.cross_validated(np.hstack(views)))
    return plain.best(candidates)


def _unit_means(validation: CrossValidation, places: list[int]) -> Floats:
    dataset = validation.dataset
    rows = among(dataset.patients, validation.patients)
    return pd.DataFrame(dataset.values[:, places][rows]).groupby(dataset.unit[rows]).mean().to_numpy(float)


class _PlainModels:
    """The outcome's plain estimator, on one row a unit and with none of the study's optional steps.

    Args:
        same_folds: Whether to use the study's outer folds. Those of one patient never are: they would cost a fit
            each, and make a weak model look worse than it is.
    """

    def __init__(self, validation: CrossValidation, units: Units, *, same_folds: bool) -> None:
        self.validation, self.units = validation, units
        study = validation.settings
        self.settings = AnalysisSettings(
            seed=study.seed, threshold=study.threshold, calibrate=False, scaling="normal-scores"
        )
        self.folds = [split.test for split in validation.splits]
        if not same_folds or study.validation.design == "leave-one-patient-out":
            self.folds = partition(
                units, validation.patients, study.validation.folds, np.random.default_rng(study.seed)
            )

    def best(self, candidates: Sequence[Judged]) -> Judged:
        """Take the candidate that scores highest, or guessing if none does better."""
        guess = self._on_everyone("guessing, which no model of these inputs beat", np.empty((len(self.units.names), 0)))
        return max([guess, *candidates], key=lambda each: round(each.score.value, 12))

    def as_it_stands(self, values: Floats) -> Judged:
        """Rank the units by one number. Only its direction is learned, which folds would often get wrong if weak."""
        ranks = pd.DataFrame(values).rank(pct=True).to_numpy()
        return self._on_everyone("ranking by one predictor", ranks)

    def cross_validated(self, values: Floats) -> Judged:
        dataset, everyone = self._dataset(values), self.validation.patients
        tested = [np.flatnonzero(among(self.units.patients, fold)) for fold in self.folds]
        raw = [self._raw(dataset, everyone - fold, self.settings) for fold in self.folds]
        unseen = np.concatenate([each[rows] for each, rows in zip(raw, tested, strict=True)])
        return self._judged("cross-validation", group_means(unseen, np.concatenate(tested)), refitted=True)

    def _on_everyone(self, design: str, values: Floats) -> Judged:
        dataset = self._dataset(values if values.shape[1] else np.zeros((len(values), 1)))
        raw = self._raw(dataset, self.validation.patients, self.settings.model_copy(update={"scaling": "standard"}))
        return self._judged(design, raw, refitted=False)

    def _judged(self, design: str, raw: Floats, *, refitted: bool) -> Judged:
        units = self.units
        prediction = (
            units.outcome.decide(units.target, raw, self.validation.shares, self.settings).predict(raw).rounded()
        )
        return Judged(design, units, prediction, units.score(prediction.values), refitted)

    def _raw(self, dataset: Dataset, patients: Patients, settings: AnalysisSettings) -> Floats:
        """Fit on these patients, and predict every unit."""
        estimator = self.units.outcome.plain_estimator()
        predictors = PredictorSet("", "", (), tuple(range(len(dataset.inputs))))
        parameters = tuple(estimator.grid()[0].items())
        configuration = Configuration(predictors, Selector(), Selector().size[0], estimator.method, parameters)
        training = Training(dataset, patients, self.validation.shares, settings, self.validation.patients)
        ((_, member),) = training.fit([configuration])
        return member.predict(training.preparation.apply(dataset.values, dataset.sites))

    def _dataset(self, values: Floats) -> Dataset:
        count, width = values.shape
        return replace(
            self.validation.dataset,
            inputs=tuple(Input(str(place), covariate=True) for place in range(width)),
            units=self.units,
            index=pd.RangeIndex(count),
            values=values,
            unit=np.arange(count),
            sites=np.full(count, ""),
            repeats=np.empty((0, count, width)),
            copies=values[:0],
            copy_of=np.arange(0),
        )
