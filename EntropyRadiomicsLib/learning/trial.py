"""Every model of a study, fitted on all training patients, on patients who were kept apart from the start."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.wording import listed
from EntropyRadiomicsLib.learning.comparators import Judged, unit_acquisition, unit_means
from EntropyRadiomicsLib.learning.confounding import confounding
from EntropyRadiomicsLib.learning.data.dataset import predictor_table, units_of
from EntropyRadiomicsLib.learning.data.encoding import encode
from EntropyRadiomicsLib.learning.data.gaps import unit_gaps
from EntropyRadiomicsLib.learning.data.sites import site_groups, site_names
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.explain.importance import fitted_ensemble
from EntropyRadiomicsLib.learning.judgement import comparisons
from EntropyRadiomicsLib.learning.outcomes import Performance, Prediction, Units
from EntropyRadiomicsLib.learning.results import Confounding
from EntropyRadiomicsLib.learning.tissue import without_tissue
from EntropyRadiomicsLib.learning.validation.configurations import HEADLINE, Configuration
from EntropyRadiomicsLib.learning.validation.folds import among
from EntropyRadiomicsLib.learning.validation.nested import CrossValidation
from EntropyRadiomicsLib.learning.validation.training import Training
from EntropyRadiomicsLib.stats.arrays import Integers, group_means


class Unseen(NamedTuple):
    """The `rows` of a cohort that test the final models, and how they were kept apart, as a phrase."""

    design: str
    cohort: StudyData
    rows: pd.Index


class Trials(NamedTuple):
    """The parts of a `StudyResult` of the same names."""

    tests: dict[str, Performance]
    test_alternatives: dict[str, dict[str, Performance]]
    test_comparisons: pd.DataFrame
    external_confounding: Confounding | None

    def sentences(self) -> Iterator[str]:
        """Say what was done, for the methods text."""
        if tests := [name for name, models in self.test_alternatives.items() if models]:
            yield (
                f"Each model that was compared was also fitted on all training patients and scored on the "
                f"{listed(tests)} patients, where the variance of a difference was not doubled."
            )
        if self.external_confounding:
            yield "The external patients were divided by their own acquisition in the same way."


def unseen_sets(data: StudyData, validation: CrossValidation, external: StudyData | None) -> dict[str, Unseen]:
    found, dataset = {}, validation.dataset
    if len(validation.patients) < len(dataset.units.patient_names):
        rows = dataset.index[~among(dataset.patients, validation.patients)]
        found["held-out"] = Unseen("a held-out test set", data, rows)
    if external is not None:
        found["external"] = Unseen("an external cohort", external, external.labels.index)
    return found


class FinalModels:
    """A study's searches and comparators. Each was chosen, fitted and calibrated without any test set.

    Args:
        training: That of all training patients, which shares its steps and fits among the searches.
        judged: Each model's cross-validation.
    """

    def __init__(
        self,
        data: StudyData,
        validation: CrossValidation,
        training: Training,
        searches: dict[str, list[Configuration]],
        judged: dict[str, Judged],
    ) -> None:
        self.data, self.validation, self.training = data, validation, training
        self.searches, self.judged = searches, judged

    def tried_on(self, sets: dict[str, Unseen]) -> Trials:
        """Score every model on each set, and compare them there."""
        tests, alternatives, compared, confounded = {}, {}, [], None
        for name, unseen in sets.items():
            units, unit = self._units(unseen)
            models, acquisition = self._predicted(unseen, units, unit)
            alternatives[name] = {key: model.performance() for key, model in models.items()}
            tests[name] = alternatives[name].pop(HEADLINE)
            differences = comparisons(models, self.searches, refitted=False)
            compared += [{"test": name} | line for line in differences.to_dict("records")]
            if name == "external":  # the folds have shown how the held-out patients' cohort was scanned
                gaps = unit_gaps(unseen.cohort, unseen.rows, unit, self.data)
                confounded = self._confounding(unseen.cohort, acquisition, gaps, models[HEADLINE])
        return Trials(tests, alternatives, pd.DataFrame(compared), confounded)

    def _site_column(self, cohort: StudyData) -> str:
        return "" if cohort.site is None else self.data.site_column or cohort.site_column

    def _confounding(
        self, cohort: StudyData, acquisition: pd.DataFrame, gaps: pd.DataFrame, headline: Judged
    ) -> Confounding | None:
        acquisition = without_tissue(acquisition, cohort.tissue, headline.units)
        return confounding(
            acquisition, gaps, self._site_column(cohort), headline.units, headline.prediction, refitted=False
        )

    def _units(self, unseen: Unseen) -> tuple[Units, Integers]:
        cohort = unseen.cohort
        roles = (cohort.patients, cohort.labels, cohort.units, site_groups(cohort.site, cohort.patients))
        return units_of(self.data.outcome, *(role.loc[unseen.rows] for role in roles))

    def _predicted(self, unseen: Unseen, units: Units, unit: Integers) -> tuple[dict[str, Judged], pd.DataFrame]:
        """Give each model's predictions, and how each unit was scanned.

        Leave out a comparator whose inputs the cohort lacks: it could only guess, and flatter the headline.
        """
        design, cohort, rows = unseen
        values = encode(predictor_table(cohort).loc[rows], self.validation.dataset.inputs)
        preparation, sites = self.training.preparation, np.full(len(rows), "")
        if cohort.site is not None:
            sites = site_names(cohort.site[rows], preparation.harmonised_sites).to_numpy(str)
        prepared = preparation.apply(values, sites)
        acquisition = unit_acquisition(cohort, rows, unit, self._site_column(cohort))
        plain = unit_means(values, unit).join(acquisition)

        def scored(prediction: Prediction, units: Units) -> Judged:
            return Judged(design, units, prediction, units.score(prediction.values), refitted=False)

        found = {}
        for name, model in self.judged.items():
            if model.final is None:
                search = self.searches[name]
                ensemble = fitted_ensemble(self.training, search, self.validation.final_choice(search))
                raw = group_means(ensemble.raw(prepared), unit)
                found[name] = scored(ensemble.decision.predict(raw).rounded(), units)
            elif (prediction := model.final(plain)) is not None:
                found[name] = scored(prediction, replace(units, groups=None) if name == "acquisition" else units)
        return found, acquisition
