"""The figures of docs/evidence.md: `python -m Testing.benchmarks.learning_quality [PART ...]`."""

import sys
from collections import Counter
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.comparators import Judged
from EntropyRadiomicsLib.learning.finding import finding
from EntropyRadiomicsLib.learning.subgroups import by_subgroup
from EntropyRadiomicsLib.learning.validation.training import Training
from EntropyRadiomicsLib.stats import delong
from Testing.shared_data import DATA
from Testing.unit.learning.cohorts import (
    PRESETS,
    auc_difference,
    chance_figures,
    cohort,
    feature_names,
    judged,
    light,
    protocol,
    quick,
    run,
    validated,
)
from Testing.unit.learning.outcomes import SURVIVAL, VALUE, patients_with
from Testing.unit.learning.scanned import (
    FEATURES,
    by_gain,
    by_pair,
    by_scanner,
    by_several,
    by_site,
    by_spacing,
    partly_recorded,
    plain,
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
        covered.append(result.headline.auc.low <= model.validate(population).auc.value <= result.headline.auc.high)
        table = cohort(60, 1, effect=0, names=names, seed=seed)
        halves = [validated(table.drop(columns=half), quick()) for half in (names[:15], names[15:])]
        first, second = (validation.predict(search)[0].values for validation, search in halves)
        rejected.append(auc_difference(halves[0][0].units, first, second))
    rates = (pd.DataFrame(rejected)[["p", "p_uncorrected"]] < 0.05).mean()
    yield f"{runs} studies of 60 patients: coverage {np.mean(covered):.1%}"
    yield f"two useless feature sets differ at p < 0.05: {rates['p']:.1%}; uncorrected {rates['p_uncorrected']:.1%}"


def false_findings():
    """The findings of 100 studies of each kind, in which only acquisition tells the classes apart."""
    by_sites = quick(validation={"design": "leave-one-site-out"})
    cases = {
        "noise": (plain, quick()),
        "a scanner for each class": (partial(by_scanner, agreement=1), quick()),
        "a scanner for 80% of each class": (by_scanner, quick()),
        "a scanner for 65% of each class": (partial(by_scanner, agreement=0.65), quick()),
        "a scanner for each class, not recorded for 40%": (partial(partly_recorded, agreement=1), quick()),
        "a scanner for 80% of each class, not recorded for 40%": (partly_recorded, quick()),
        "a scanner for 65% of each class, not recorded for 40%": (partial(partly_recorded, agreement=0.65), quick()),
        "intensity scales 1.5 SD apart": (by_gain, quick()),
        "intensity scales 5 SD apart": (partial(by_gain, gap=5), quick()),
        "one class at the middle spacing": (by_spacing, quick()),
        "four settings 0.5 SD apart": (by_several, quick()),
        "manufacturer with field strength, for all": (partial(by_pair, agreement=1), quick()),
        "manufacturer with field strength, for 80%": (by_pair, quick()),
        "four sites, folds": (by_site, quick()),
        "four sites, folds with ComBat": (by_site, quick(combat=True)),
        "four sites, left out in turn": (by_site, by_sites),
        "four sites, two of one class": (partial(by_site, shares=(0, 0.3, 0.7, 1)), quick()),
        "thirty sites of four": (partial(by_site, shares=np.linspace(0, 1, 30)), quick()),
    }
    for name, (make, settings) in cases.items():
        yield _findings_line(name, make, settings)


def power():
    """The findings of 100 studies of each kind, with a real signal."""
    cases = {
        "no acquisition": partial(plain, signal=0.7),
        "four settings unrelated to the class": partial(by_several, gap=0, signal=0.7),
        "four sites of equal prevalence": partial(by_site, shares=(0.5,) * 4, signal=0.55),
        "a strong signal, a scanner for 80% of each class": partial(by_scanner, signal=1.2),
        "the same, not recorded for 40%": partial(partly_recorded, signal=1.2),
    }
    for name, make in cases.items():
        yield _findings_line(name, make, quick())


def subgroups():
    """How often subgroups of 80 patients are said to differ: halves and sixths of equal signal, and unequal halves."""
    is_first = pd.Series(np.arange(80) // 2 % 2 == 0)
    for signals, runs in (((0, 0), 200), ((0.7, 0.7), 200), ((1.2, 0), 50)):
        halves = ([plain(seed, 80, signal) for signal in signals] for seed in range(runs))
        tables = (first.where(is_first, second) for first, second in halves)
        yield f"signals {signals}, {runs} studies: {_differing(tables, quick(), 'diagnosis')}"


def outcome_subgroups(runs=200):
    """The same for survival and a value, in 80 patients whose subgroups have equal signal."""
    settings = quick(survival_models=[{"method": "cox"}], regressors=[{"method": "ridge"}])
    for outcome, effects in product((SURVIVAL, VALUE), ((), (0.7, 0.7))):
        tables = (patients_with(80, effects, seed=seed).drop(columns="truth") for seed in range(runs))
        yield f"{outcome.kind}, effects {effects}: {_differing(tables, settings, outcome)}"


def _differing(tables, settings, label):
    found = []
    for table in tables:
        validation, search = validated(table, settings, label=label)
        units, (prediction, _), rows = validation.units, validation.predict(search), np.arange(len(table))
        columns = pd.DataFrame({"halves": rows // 2 % 2, "sixths": rows // 2 % 6}).astype(str)
        headline = Judged("", units, prediction, units.score(prediction.values))
        found.append([each.p <= 0.05 for each in by_subgroup(headline, columns, rows, 0).values()])
    halves, sixths = np.mean(found, axis=0)
    return f"halves differ in {halves:.1%}, sixths in {sixths:.1%}"


def coverage(runs=200):
    """How often each interval holds the final model's value in new patients, by cohort size and strength of signal."""
    settings = quick(validation={"repeats": "auto"})
    for patients, signal in product((40, 120), (0, 0.5, 0.8, 1.2)):
        new, held, aucs = plain(10**6, 4000, signal, FEATURES[:10]), [], []
        for seed in range(runs):
            validation, search = validated(plain(seed, patients, signal, FEATURES[:10]), settings)
            units = validation.units
            found = units.outcome.evaluate("", units, validation.predict(search)[0], refitted=True)
            sensitivity = found.per_class.loc[1, ["sensitivity", "sensitivity_low", "sensitivity_high"]]
            truths = _in_new_patients(validation, search, new)
            estimates = (found.auc, found.accuracy, sensitivity)
            held.append([low <= truth <= high for (_, low, high), truth in zip(estimates, truths, strict=True)])
            aucs.append(truths[0])
        auc, accuracy, sensitivity = np.mean(held, axis=0)
        yield (
            f"{patients} patients, true AUC {np.mean(aucs):.2f}: AUC {auc:.1%}, accuracy {accuracy:.1%}, "
            f"sensitivity {sensitivity:.1%}"
        )


def _in_new_patients(validation, search, new):
    """The AUC, accuracy and sensitivity of one configuration that is fitted on all the patients."""
    training = Training(validation.dataset, validation.patients, validation.shares, validation.settings)
    ((_, member),) = training.fit(search)
    raw = member.predict(training.preparation.apply(new.filter(like="f").to_numpy(), np.full(len(new), "")))
    positive, called = (new["diagnosis"] == "b").to_numpy(), raw[:, 1] > 0.5
    return delong.auc(positive, raw[:, 1]).value, (called == positive).mean(), called[positive].mean()


def _findings_line(name, make, settings):
    results = [judged(make(seed), settings) for seed in range(100)]
    counts = Counter(map(finding, results))
    above = sum(result.headline.auc.low > 0.5 for result in results)
    return f"{name}: shown {counts['shown']}, confounded {counts['confounded']}; the headline beat chance in {above}"


def _chance_line(name, settings, options):
    mean, coverage = chance_figures(settings, **options)
    return f"{name}: {options['runs']} studies, mean AUC {mean:.3f}, coverage {coverage:.1%}"


if __name__ == "__main__":
    every = (tables, chance, presets, signal, false_findings, power, subgroups, outcome_subgroups, coverage)
    parts = {part.__name__: part for part in every}
    for name in sys.argv[1:] or parts:
        for line in parts[name]():
            print(f"{name}: {line}", flush=True)
