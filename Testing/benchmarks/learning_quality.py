"""The figures of docs/validation.md: `python -m Testing.benchmarks.learning_quality [PART ...]`."""

import sys

import numpy as np
import pandas as pd

from Testing.shared_data import DATA
from Testing.unit.learning.cohorts import (
    PRESETS,
    auc_difference,
    chance_figures,
    cohort,
    feature_names,
    light,
    protocol,
    quick,
    run,
    validated,
)


def tables():
    """The default analysis of the six radMLBench tables."""
    aucs = []
    for name in pd.read_csv(DATA / "feature_tables" / "index.csv")["dataset"]:
        table = pd.read_csv(DATA / "feature_tables" / f"{name}.csv.gz").rename(columns={"ID": "patient"})
        auc = run(table, protocol(comparisons=[], explained_rows=0), label="Target")[0].headline.auc
        aucs.append(auc.value)
        yield f"{name}: AUC {auc.value:.3f} ({auc.low:.2f} to {auc.high:.2f})"
    yield f"mean AUC {np.mean(aucs):.3f}"


def brain():
    """The default study of the brain tumour slices, from the images."""
    from EntropyRadiomicsLib import run_study

    study = run_study(DATA / "brain_tumour_cheng" / "manifest.csv", label="diagnosis", progress=False)
    yield f"accuracy {np.round(study.accuracy, 3)}, AUC {np.round(study.auc, 3)}"


def chance():
    """Random labels. Forests have five trees here, so that hundreds of studies can run."""
    cases = {
        "logistic regression, 31 patients": (quick(), {"runs": 400}),
        "logistic regression, 120 patients, three classes": (quick(), {"runs": 200, "patients": 120, "classes": 3}),
        "logistic regression, slices not grouped": (quick(), {"runs": 50, "grouped": False}),
        "nsclc-mri, 31 patients": (light("nsclc-mri"), {"runs": 100, "features": 60}),
        "default, 31 patients": (light("default", validation={"repeats": "auto"}), {"runs": 100, "features": 60}),
    }
    for name, (settings, options) in cases.items():
        yield _chance_line(name, settings, options)


def presets():
    """Random labels, with SMOTE, augmented copies and ComBat."""
    yield _chance_line("logistic regression", quick(smote=True, combat=True), {"runs": 300, "slices": 2, "copies": 2})
    for preset in PRESETS:
        settings = light(preset, smote=True, combat=True, validation={"design": "folds", "folds": 5, "repeats": 1})
        yield _chance_line(preset, settings, {"runs": 20, "patients": 180, "slices": 2, "copies": 1})


def signal(runs=150):
    """How often the interval holds the final model's AUC in 2,000 new patients, and two equal models seem to differ."""
    names, settings = feature_names(20), quick(validation={"repeats": "auto"})
    population = cohort(2000, 1, effect=1, names=names, seed=10**6, prefix="X")
    covered, rejected = [], []
    for seed in range(runs):
        result, model = run(cohort(60, 1, effect=1, names=names, seed=seed), settings)
        covered.append(
            result.headline.auc.low <= model.validate(population, "diagnosis").auc.value <= result.headline.auc.high
        )
        table = cohort(60, 1, effect=0, names=names, seed=seed)
        halves = [validated(table.drop(columns=half), quick()) for half in (names[:15], names[15:])]
        first, second = (validation.predict(search)[0].values for validation, search in halves)
        rejected.append(auc_difference(halves[0][0].units, first, second))
    rates = (pd.DataFrame(rejected)[["p", "p_uncorrected"]] < 0.05).mean()
    yield f"{runs} studies of 60 patients: coverage {np.mean(covered):.1%}"
    yield f"two useless feature sets differ at p < 0.05: {rates['p']:.1%}; uncorrected {rates['p_uncorrected']:.1%}"


def _chance_line(name, settings, options):
    mean, coverage = chance_figures(settings, **options)
    return f"{name}: {options['runs']} studies, mean AUC {mean:.3f}, coverage {coverage:.1%}"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (tables, brain, chance, presets, signal)}
    for name in sys.argv[1:] or parts:
        for line in parts[name]():
            print(f"{name}: {line}", flush=True)
