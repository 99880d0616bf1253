"""The plain models that a study's model is set against: size, the covariates, both of them, and acquisition.

Each is the best of a few candidates, so that a gain over it never comes from fitting it badly.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.data.acquisition import acquisition_views
from EntropyRadiomicsLib.learning.data.dataset import Dataset
from EntropyRadiomicsLib.learning.data.encoding import Input
from EntropyRadiomicsLib.learning.data.sites import site_groups
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.outcomes import Performance, Prediction, Units
from EntropyRadiomicsLib.learning.validation.configurations import Configuration, PredictorSet, covariate_places
from EntropyRadiomicsLib.learning.validation.folds import Patients, among, partition
from EntropyRadiomicsLib.learning.validation.nested import CrossValidation
from EntropyRadiomicsLib.learning.validation.training import Training
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings, Selector
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers, crossed, group_means
from EntropyRadiomicsLib.stats.delong import Score

Encoder: TypeAlias = Callable[[pd.DataFrame], Floats]
"""From one row a unit to a candidate's inputs. It has learned all that it knows from the training units."""
_Fitted: TypeAlias = Callable[[Floats], Floats]
"""From units × inputs to their raw outputs."""


class Judged(NamedTuple):
    """A model's predictions for some units, how they were kept unseen, and their score.

    Attributes:
        final: For a comparator, a function that fits it on all of those units and predicts others from their rows of
            `unit_means` or `unit_acquisition`. It gives None if they have none of its inputs.
    """

    design: str
    units: Units
    prediction: Prediction
    score: Score
    refitted: bool = True
    final: Callable[[pd.DataFrame], Prediction | None] | None = None

    def of(self, chosen: Flags, *, across_sites: bool = False) -> Judged:
        """Keep the predictions for some of the units."""
        units, prediction = self.units.of(chosen), Prediction(*(part[chosen] for part in self.prediction))
        units = replace(units, groups=None) if across_sites else units
        return self._replace(units=units, prediction=prediction, score=units.score(prediction.values))

    def performance(self) -> Performance:
        return self.units.outcome.evaluate(self.design, self.units, self.prediction, refitted=self.refitted)


def unit_means(values: Floats, unit: Integers) -> pd.DataFrame:
    """Give each unit the mean of its rows. The columns are places among the inputs."""
    return pd.DataFrame(values).groupby(unit).mean()


def unit_values(table: pd.DataFrame, unit: Integers) -> pd.DataFrame:
    """Give each unit the median of its rows' numbers, and the first in the alphabet of their texts."""
    how = {name: "median" if pd.api.types.is_numeric_dtype(cells) else "min" for name, cells in table.items()}
    return table.groupby(unit).agg(how) if how else pd.DataFrame(index=np.unique(unit))


def unit_acquisition(data: StudyData, rows: pd.Index, unit: Integers, site: str) -> pd.DataFrame:
    """Say how the units of some rows were scanned, with their sites in the column `site`."""
    sites = {site: site_groups(data.site, data.patients)} if site else {}
    return unit_values(data.acquisition.assign(**sites).loc[rows], unit)


def clinical_comparators(data: StudyData, validation: CrossValidation) -> dict[str, Judged]:
    """Fit `size`, `covariates` and `clinical`, where the settings ask for them and the table has their columns."""
    asked, dataset = validation.settings.comparisons, validation.dataset
    if not {"size", "covariates"} & set(asked):
        return {}
    rows, inputs = among(dataset.patients, validation.patients), list(enumerate(dataset.inputs))
    size = [place for place, each in inputs if each.column in data.size.columns and not each.covariate]
    covariates = list(covariate_places(dataset.inputs))
    plain = _PlainModels(validation, validation.units, unit_means(dataset.values[rows], dataset.unit[rows]))
    found = {}
    if size:
        together = [plain.cross_validated(size)] if len(size) > 1 else []
        found["size"] = plain.best([*map(plain.as_it_stands, size), *together])
    if covariates:
        is_one_number = data.covariates.shape[1] == len(covariates) == 1
        alone = plain.as_it_stands(covariates[0]) if is_one_number else plain.cross_validated(covariates)
        found["covariates"] = plain.best([alone])
    if covariates and size:
        found["clinical"] = plain.best([plain.cross_validated([*covariates, *size]), *found.values()])
    return {name: model for name, model in found.items() if name in (*asked, "clinical")}


def acquisition_comparator(
    acquisition: pd.DataFrame, confounders: Sequence[str], validation: CrossValidation
) -> Judged:
    """Predict from one row of acquisition a unit. It is judged across the sites, since the site is among its inputs."""
    same_folds = validation.settings.validation.design == "folds"
    plain = _PlainModels(validation, replace(validation.units, groups=None), acquisition, same_folds=same_folds)
    candidates = []
    for names in dict.fromkeys([tuple(acquisition.columns), tuple(confounders)]):
        if varied := [name for name in names if acquisition_views(acquisition[name])]:
            candidates.append(plain.cross_validated(varied, partial(_viewed_like, acquisition)))
    if len(confounders) > 1:
        candidates.append(plain.cross_validated(list(confounders[-2:]), partial(_crossed_like, acquisition)))
    return plain.best(candidates)


def _crossed_like(training: pd.DataFrame, table: pd.DataFrame) -> Floats:
    """Encode two columns together. Where confounders show only as a pair, that pair is as a rule the last found."""
    return crossed(*(_viewed_like(training, table[[name]]) for name in table.columns))


def _viewed_like(training: pd.DataFrame, table: pd.DataFrame) -> Floats:
    """Encode each cell as the training unit that was scanned most like it. A category that none had is missing."""
    parts = []
    for name, cells in table.items():
        views = np.hstack(acquisition_views(training[name]))
        parts.append(np.vstack([views, np.full(views.shape[1], np.nan)])[_most_alike(training[name], cells)])
    return np.hstack(parts)


def _most_alike(known: pd.Series, cells: pd.Series) -> Integers:
    """Find, for each cell, the place of an equal known one, or else of the nearest number, or else -1."""
    places = pd.Series(range(len(known)), known.to_numpy())[~known.duplicated().to_numpy()]
    found = places.reindex(cells.to_numpy()).to_numpy(float)
    if pd.api.types.is_numeric_dtype(known) and pd.api.types.is_numeric_dtype(cells):
        nearest = places[places.index.notna()].sort_index().reindex(cells.to_numpy(), method="nearest")
        found = np.where(cells.isna(), found, nearest)
    return np.nan_to_num(found, nan=-1).astype(np.int64)


def _ranked_like(training: pd.DataFrame, table: pd.DataFrame) -> Floats:
    """Rank one column among the training units' values. Those beyond them keep their order, within one more rank."""
    known, values = training[table.columns[0]].dropna().sort_values(), table.to_numpy(float)
    if known.nunique() < 2:
        return np.zeros(values.shape)
    beyond = (values - values.clip(known.min(), known.max())) / np.ptp(known)
    return np.interp(values, known, known.rank(pct=True)) + beyond / (1 + np.abs(beyond)) / len(known)


def _as_they_are(table: pd.DataFrame) -> Floats:
    return table.to_numpy(float) if table.shape[1] else np.zeros((len(table), 1))


def _cube_roots(table: pd.DataFrame) -> Floats:
    return np.cbrt(table.to_numpy(float))


def _logarithms(table: pd.DataFrame) -> Floats:
    return np.log(table.where(table > 0).to_numpy(float))


def _highest(candidates: Iterable[Judged]) -> Judged:
    return max(candidates, key=lambda each: round(each.score.value, 12))


class _Recipe(NamedTuple):
    scaling: str
    parameters: dict[str, Any]


class _PlainModels:
    """The outcome's plain estimator, on one row a unit and with none of the study's optional steps.

    Args:
        table: One row for each of the `units`. A candidate takes some of its columns.
        same_folds: Whether to use the study's outer folds. Those of one patient never are: they would cost a fit
            each, and make a weak model look worse than it is.
    """

    def __init__(
        self, validation: CrossValidation, units: Units, table: pd.DataFrame, *, same_folds: bool = True
    ) -> None:
        self.validation, self.units, self.table = validation, units, table
        study = validation.settings
        self.settings = AnalysisSettings(
            seed=study.seed, threshold=study.threshold, risk_groups=study.risk_groups, calibrate=False
        )
        self.grid = units.outcome.plain_estimator().grid()
        self.folds = [split.test for split in validation.splits]
        if not same_folds or study.validation.design == "leave-one-patient-out":
            self.folds = partition(
                units, validation.patients, study.validation.folds, np.random.default_rng(study.seed)
            )

    def best(self, candidates: Sequence[Judged]) -> Judged:
        """Take the candidate that scores highest, or guessing if none does better."""
        guess = self._on_everyone("guessing, which no model of these inputs beat", [], _as_they_are, self.grid[0])
        return _highest([guess, *candidates])

    def as_it_stands(self, column: int) -> Judged:
        """Rank the units by one number. Only its direction is learned, which folds would often get wrong if weak."""
        encoders: list[Encoder] = [partial(_ranked_like, self.table)]
        design = "ranking by one predictor" if self.units.outcome.judges_ranks else "a curve through one predictor"
        if not self.units.outcome.judges_ranks:
            encoders += [_as_they_are, _cube_roots, *([_logarithms] if self.table[column].min() > 0 else [])]
        return _highest(self._on_everyone(design, [column], *each) for each in product(encoders, self.grid))

    def cross_validated(self, columns: Sequence[int | str], encode: Encoder = _as_they_are) -> Judged:
        scalings = ("normal-scores",) if self.units.outcome.judges_ranks else ("normal-scores", "standard")
        return _highest(self._in_folds(columns, encode, _Recipe(*each)) for each in product(scalings, self.grid))

    def _in_folds(self, columns: Sequence[int | str], encode: Encoder, recipe: _Recipe) -> Judged:
        values, everyone = encode(self.table[columns]), self.validation.patients
        tested = [np.flatnonzero(among(self.units.patients, fold)) for fold in self.folds]
        raw = [self._fit(values, everyone - fold, recipe)(values) for fold in self.folds]
        unseen = np.concatenate([each[rows] for each, rows in zip(raw, tested, strict=True)])
        fit = partial(self._fit, values, everyone, recipe)
        return self._judged("cross-validation", group_means(unseen, np.concatenate(tested)), columns, encode, fit)

    def _on_everyone(self, design: str, columns: Sequence[int], encode: Encoder, parameters: dict[str, Any]) -> Judged:
        values = encode(self.table[columns])
        fitted = self._fit(values, self.validation.patients, _Recipe("standard", parameters))
        return self._judged(design, fitted(values), columns, encode, lambda: fitted)._replace(refitted=False)

    def _judged(
        self, design: str, raw: Floats, columns: Sequence[int | str], encode: Encoder, fit: Callable[[], _Fitted]
    ) -> Judged:
        """Score a candidate's raw outputs. `fit` fits it on everyone, which only a test set calls for."""
        units = self.units
        decision = units.outcome.decide(units.target, raw, self.validation.shares, self.settings)

        def final(others: pd.DataFrame) -> Prediction | None:
            inputs = others.reindex(columns=columns)
            if columns and inputs.isna().all(axis=None):
                return None
            return decision.predict(fit()(encode(inputs))).rounded()

        prediction = decision.predict(raw).rounded()
        return Judged(design, units, prediction, units.score(prediction.values), final=final)

    def _fit(self, values: Floats, patients: Patients, recipe: _Recipe) -> _Fitted:
        """Fit on these patients' rows of `values`."""
        dataset, estimator = self._dataset(values), self.units.outcome.plain_estimator()
        predictors = PredictorSet("", "", (), tuple(range(len(dataset.inputs))))
        parameters, settings = (
            tuple(recipe.parameters.items()),
            self.settings.model_copy(update={"scaling": recipe.scaling}),
        )
        configuration = Configuration(predictors, Selector(), Selector().size[0], estimator.method, parameters)
        training = Training(dataset, patients, self.validation.shares, settings, self.validation.patients)
        ((_, member),) = training.fit([configuration])
        return lambda rows: member.predict(training.preparation.apply(rows, np.full(len(rows), "")))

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
