"""The nested predictions judged: within sites and subgroups, against simpler models, and against acquisition."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning import methods
from EntropyRadiomicsLib.learning.comparators import (
    Judged,
    acquisition_comparator,
    clinical_comparators,
    unit_acquisition,
    unit_values,
)
from EntropyRadiomicsLib.learning.confounding import confounding
from EntropyRadiomicsLib.learning.data.gaps import unit_gaps
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.outcomes import Performance, Units
from EntropyRadiomicsLib.learning.results import Confounding, Subgroups
from EntropyRadiomicsLib.learning.subgroups import by_subgroup
from EntropyRadiomicsLib.learning.tissue import without_tissue
from EntropyRadiomicsLib.learning.validation.configurations import HEADLINE, Configuration
from EntropyRadiomicsLib.learning.validation.folds import among
from EntropyRadiomicsLib.learning.validation.nested import Choice, CrossValidation
from EntropyRadiomicsLib.stats.arrays import Integers
from EntropyRadiomicsLib.stats.delong import Score
from EntropyRadiomicsLib.stats.intervals import paired_difference

PAIRS = (("both", "classic"), ("both", "entropy"), ("entropy", "classic"))


class Judgement(NamedTuple):
    """The parts of a `StudyResult` of the same names, what the outer folds chose for the headline, and each model."""

    headline: Performance
    alternatives: dict[str, Performance]
    comparisons: pd.DataFrame
    by_site: dict[str, Performance]
    by_subgroup: dict[str, Subgroups]
    confounding: Confounding | None
    choices: list[Choice]
    models: dict[str, Judged]


def judge(
    data: StudyData, validation: CrossValidation, searches: dict[str, list[Configuration]], score: Judged | None = None
) -> Judgement:
    """Predict with each search and each comparator, and measure them all with the published `score`."""
    units, design = validation.units, methods.design(validation)
    predicted = {name: validation.predict(search) for name, search in searches.items()}
    nested = {name: Judged(design, units, each, units.score(each.values)) for name, (each, _) in predicted.items()}
    headline, rivals = nested[HEADLINE], clinical_comparators(data, validation)

    site, (rows, unit) = data.site_column, _validated_rows(validation)
    acquisition = without_tissue(unit_acquisition(data, rows, unit, site), data.tissue, units)
    confounded = confounding(acquisition, unit_gaps(data, rows, unit, data), site, units, headline.prediction)
    if acquisition.shape[1]:
        recorded = [name for name in confounded.columns if name in acquisition] if confounded else []
        rivals["acquisition"] = acquisition_comparator(acquisition, recorded, validation)

    models = rivals | ({"score": score} if score else {}) | nested
    performances = {name: model.performance() for name, model in models.items()}
    return Judgement(
        headline=_with_site_and_fold(performances.pop(HEADLINE), data, validation),
        alternatives=performances,
        comparisons=comparisons(models, searches),
        by_site=_by_site(headline, acquisition[site]) if site else {},
        by_subgroup=by_subgroup(headline, data.subgroups.reindex(rows), unit, validation.settings.seed),
        confounding=confounded,
        choices=predicted[HEADLINE][1],
        models=models,
    )


def _validated_rows(validation: CrossValidation) -> tuple[pd.Index, Integers]:
    """Give the table's rows that were not held out, and the unit of each."""
    dataset = validation.dataset
    rows = among(dataset.patients, validation.patients)
    return dataset.index[rows], dataset.unit[rows]


def _with_site_and_fold(performance: Performance, data: StudyData, validation: CrossValidation) -> Performance:
    """Add each unit's site, and the outer fold that tested it in the first repeat, counting from 1."""
    folds: dict[int, int] = {}
    for number, split in enumerate(validation.splits, 1):
        for patient in split.test:
            folds.setdefault(patient, number)
    rows, unit = _validated_rows(validation)
    sites = "" if data.site is None else unit_values(data.site[rows].to_frame(), unit).iloc[:, 0].to_numpy()
    numbers = [folds[patient] for patient in validation.units.patients]
    return replace(performance, predictions=performance.predictions.assign(site=sites, fold=numbers))


def _by_site(headline: Judged, sites: pd.Series) -> dict[str, Performance]:
    if sites.nunique() < 2:
        return {}
    return {
        site: headline.of((sites == site).to_numpy(), across_sites=True).performance() for site in sorted(set(sites))
    }


def comparisons(
    models: dict[str, Judged], searches: dict[str, list[Configuration]], *, refitted: bool = True
) -> pd.DataFrame:
    """Compare the headline with each other model, and the feature sets with each other, as the second was judged."""
    others = [name for name in models if searches.get(name) != searches[HEADLINE]]
    pairs = [(HEADLINE, name) for name in others] + [pair for pair in PAIRS if set(pair) <= set(models)]
    lines = []
    for first, second in pairs:
        units = models[second].units
        score = units.score(models[first].prediction.values)
        score = score if first == HEADLINE else _at_least_chance(score, units)
        other = _at_least_chance(models[second].score, units)
        strata = units.outcome.imagined_strata(units.target)
        gain = paired_difference(score, other, units.patients, strata, refitted=refitted)
        lines.append({"first": first, "second": second} | gain)
    return pd.DataFrame(lines)


def _at_least_chance(score: Score, units: Units) -> Score:
    """Count a model that did worse than guessing as guessing, or it would make any other look good."""
    chance = units.outcome.chance
    return Score(chance, np.zeros_like(score.influence)) if score.value < chance else score
