"""Synthetic feature tables, and short ways to analyse them."""

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.learning.analysis import analyse
from EntropyRadiomicsLib.learning.data.dataset import dataset_of
from EntropyRadiomicsLib.learning.data.roles import study_data
from EntropyRadiomicsLib.learning.data.rows import Rows
from EntropyRadiomicsLib.learning.judgement import judge
from EntropyRadiomicsLib.learning.outcomes import Classification
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.learning.steps.base import Fold
from EntropyRadiomicsLib.learning.validation.configurations import HEADLINE, searches
from EntropyRadiomicsLib.learning.validation.nested import cross_validate
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.protocol.loading import load_protocol
from EntropyRadiomicsLib.stats.arrays import moments
from EntropyRadiomicsLib.stats.intervals import paired_difference

PRESETS = ("default", "nsclc-mri", "nsclc-ct", "glioblastoma-subregions", "prostate-mpmri", "ground-glass-ct")
QUICK = {"classifiers": [{"method": "logistic"}], "comparisons": [], "explained_rows": 0, "validation": {"repeats": 1}}
QUICK["score_sizes"] = []


def feature_names(count, image_types=("original",), sequences=("",)):
    """`count` classic features and half as many entropies, for each image type and sequence."""
    stems = [f"firstorder_F{number}" for number in range(count)]
    stems += [f"entropy_SampEn2D_s{scale + 1}" for scale in range(count // 2)]
    starts = [f"{sequence}_{kind}".lstrip("_") for sequence in sequences for kind in image_types]
    return [f"{start}_{stem}" for start in starts for stem in stems]


def cohort(patients=30, slices=3, classes=2, effect=1.5, names=None, seed=0, prefix="P"):
    """A patient's slices are much alike. Class k shifts feature k by `effect`."""
    random = np.random.default_rng(seed)
    names = names or feature_names(8)
    labels = random.permutation(np.arange(patients) % classes)
    centres = random.normal(size=(patients, len(names)))
    centres[:, :classes] += effect * np.eye(classes)[labels]
    rows = np.repeat(np.arange(patients), slices)
    table = {
        "patient": [f"{prefix}{number:03}" for number in rows],
        "diagnosis": np.array(list("abcdefg"))[labels[rows]],
        "diagnostics_size": random.uniform(100, 900, patients)[rows],
        "diagnostics_spacing_x": 0.5,
        "diagnostics_modality": "MR",
    }
    values = centres[rows] + 0.3 * random.normal(size=(len(rows), len(names)))
    return pd.concat([pd.DataFrame(table), pd.DataFrame(values, columns=names)], axis=1)


def protocol(preset="default", **analysis):
    return load_protocol({"extends": preset, "analysis": analysis})


def quick(**analysis):
    """One logistic regression and no extras, unless asked for."""
    return protocol(**QUICK | analysis | {"validation": QUICK["validation"] | analysis.get("validation", {})})


def run(table, protocol, *, label="diagnosis", covariates=(), jobs=1, external=None, augmented=None, repeats=()):
    """`label` is a column of classes, or any outcome."""
    outcome = Classification(label) if isinstance(label, str) else label
    roles = {"outcome": outcome, "covariates": covariates, "settings": protocol.analysis}
    if external is not None:
        external = study_data(external, training=False, **roles)
    data = study_data(table, **roles)
    return analyse(data, protocol, workers=Workers(jobs), external=external, augmented=augmented, repeats=repeats)


def light(preset, **analysis):
    """A preset with five trees in each forest, and by default one draw of the folds."""
    analysis = {"validation": {"repeats": 1}} | analysis

    def thinned(settings):
        if isinstance(settings, dict):
            return {name: 5 if name == "trees" else thinned(value) for name, value in settings.items()}
        return [thinned(each) for each in settings] if isinstance(settings, list) else settings

    return protocol(preset, **thinned(protocol(preset, **analysis).analysis.model_dump(mode="json")))


def with_sites(table, sites=2, shift=1.0):
    """Patients dealt among sites, each of which shifts every feature."""
    site = table["patient"].factorize()[0] % sites
    features = table.filter(like="original_")
    return table.assign(site=[f"S{number}" for number in site], **features.add(shift * site, axis=0))


def jittered(table, copies):
    """The features again with a little noise, under the index of the rows that they repeat."""
    features = pd.concat([table.filter(like="original_")] * copies)
    return features + 0.1 * np.random.default_rng(copies).normal(size=features.shape)


def validated(table, protocol, *, label="diagnosis", augmented=None, repeats=()):
    """Only the cross-validation of the headline, and its configurations."""
    data = study_data(table, Classification(label) if isinstance(label, str) else label, settings=protocol.analysis)
    dataset = dataset_of(data, augmented, repeats)
    search = searches(data, dataset.inputs, protocol.analysis)[HEADLINE]
    patients = frozenset(range(len(dataset.units.patient_names)))
    return cross_validate(dataset, patients, search, protocol.analysis, Workers(1)), search


def judged(table, protocol, covariates=()):
    """A study's result as far as its finding needs it, without a final model."""
    data = study_data(table, Classification("diagnosis"), covariates=covariates, settings=protocol.analysis)
    dataset = dataset_of(data)
    search = searches(data, dataset.inputs, protocol.analysis)[HEADLINE]
    patients = frozenset(range(len(dataset.units.patient_names)))
    found = judge(data, cross_validate(dataset, patients, search, protocol.analysis, Workers(1)), {HEADLINE: search})
    parts = {key: part for key, part in found._asdict().items() if key not in ("choices", "models")}
    return StudyResult(data, final_model="", **parts)


def chance_figures(protocol, *, runs, patients=31, slices=5, copies=0, features=20, classes=2, grouped=True):
    """Over cohorts whose labels are random: the mean headline AUC, and the share of its intervals that hold 0.5."""
    estimates = []
    for seed in range(runs):
        table = with_sites(cohort(patients, slices, classes + 1, effect=0, names=feature_names(features), seed=seed))
        table["diagnosis"] = table["diagnosis"].replace("abcdefg"[classes], "a")  # one class twice as large
        if not grouped:
            table["patient"] = table.index
        validation, search = validated(table, protocol, augmented=jittered(table, copies) if copies else None)
        units, (prediction, _) = validation.units, validation.predict(search)
        estimates.append(units.outcome.evaluate("", units, prediction, refitted=True).auc)
    values, lows, highs = np.transpose(estimates)
    return values.mean(), ((lows <= 0.5) & (highs >= 0.5)).mean()


def auc_difference(units, first, second):
    """The paired comparison of two arrays of probabilities."""
    scores = (units.outcome.score(units.target, each) for each in (first, second))
    return paired_difference(*scores, units.patients, units.strata)


def prepared_rows(rows=80, columns=6, classes=2, weighted=True):
    """Standardised rows, as selectors and classifiers get them. Class k shifts column k."""
    random = np.random.default_rng(0)
    labels = np.arange(rows) % classes
    weights = random.uniform(0.3, 2, rows) if weighted else np.ones(rows)
    values = random.normal(size=(rows, columns))
    values[:, :classes] += 1.5 * np.eye(classes)[labels]
    mean, variance = moments(values, weights)
    return class_rows((values - mean) / np.sqrt(variance), labels, weights)


def class_rows(values, labels, weights):
    """Each row is a patient."""
    return Rows(values, labels, np.eye(labels.max() + 1)[labels], labels, weights, np.arange(len(labels)))


def fold_of(rows, sites=None, **settings):
    """The rows as the first step gets them, with no covariate."""
    count, columns = rows.values.shape
    sites = np.full(count, "") if sites is None else sites
    missing, covariates = np.isnan(rows.values), np.zeros(columns, bool)
    every = np.arange(columns)
    return Fold(AnalysisSettings(**settings), rows, sites, missing, covariates, rows.values[None], every, every)


def every_part():
    """A table, and a model of it that has every kind of classifier, ComBat and a categorical covariate."""
    table = with_sites(cohort(patients=24, slices=1, classes=3, names=feature_names(4))).assign(sign=["x", "y"] * 12)
    table.loc[::5, "original_firstorder_F3"] = np.nan
    classifiers = [{"method": method} for method in ("logistic", "bayes", "tree")]
    classifiers += [{"method": "svm", "kernel": ["rbf", "fourier", "linear"]}]
    classifiers += [{"method": "knn", "metric": ["euclidean", "manhattan"]}, {"method": "forest", "trees": 3}]
    classifiers += [{"method": "network", "units": 3}]
    settings = quick(classifiers=classifiers, combat=True, threshold="youden", validation={"folds": 3})
    return table, run(table, settings, covariates=["sign"])[1]
