"""Whole studies beside a random forest; each preset's analysis, SHAP, prediction, and a search beside GridSearchCV.

A whole study has the default jobs, and its time is the CPU of all its processes. The rest runs on one thread.
"""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score
from threadpoolctl import threadpool_limits

from EntropyRadiomicsLib import run_study
from EntropyRadiomicsLib.learning.data.encoding import encode
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.stats.shapley import shapley_values
from Testing.benchmarks.timing import Result, best_time, peak_megabytes
from Testing.shared_data import DATA
from Testing.unit.learning import cohorts
from Testing.unit.learning.cohorts import cohort, feature_names, jittered, protocol, validated
from Testing.unit.learning.twin import comparable_protocol, grid_search_predictions

THREE_TYPES = feature_names(76, ("original", "normalize", "median"))


def run(full=False):
    _study(cohort(), label="diagnosis")  # imports, and the forest's kernel
    with threadpool_limits(1):
        yield from _studies(full)
        yield _beside_grid_search()
        small = cohort(31, 5, names=THREE_TYPES)
        yield _analysis("nsclc-mri", small)[0]
        yield _analysis("default", cohort(30, 1, names=THREE_TYPES))[0]
        result, model = _analysis("default", small)
        yield result
        yield from _uses(model, small)
        yield _analysis("nsclc-ct", cohort(150, 1, 4, names=_classic(431)))[0]
        patches = cohort(40, 1, names=_classic(159))
        yield _analysis("prostate-mpmri", patches, augmented=jittered(patches, 39))[0]
        if full:
            yield from _slower()


def _classic(count):
    return [f"original_glcm_F{each}" for each in range(count)]


def _studies(full):
    yield _beside_forest("made-up", cohort(200, 1, effect=1, names=_classic(800)))
    yield _beside_forest("made-up, a third entropy", cohort(200, 1, effect=1, names=feature_names(534)))
    yield _beside_forest("made-up", cohort(30, 1, names=feature_names(76)))
    if (path := DATA / "feature_tables" / "Dong2022.csv.gz").exists():
        yield _beside_forest("Dong2022", pd.read_csv(path).rename(columns={"ID": "patient", "Target": "diagnosis"}))
    if (path := DATA / "lung1_survival" / "features.csv.gz").exists():
        lung, clinical = pd.read_csv(path), ["age", "sex", "stage"]
        values = lung.dropna(subset="age").drop(columns=["time", "event", "sex", "stage"])
        for table, roles in (
            (lung, {"time": "time", "event": "event", "covariates": clinical}),
            (values, {"value": "age"}),
        ):
            seconds, study = _study(table, patient=lung.columns[0], **roles)
            yield Result(_task(f"Lung1, {study.result.data.outcome.kind}", study), seconds, note="CPU")
    if full:
        yield _beside_forest("made-up", cohort(2000, 1, effect=1, names=_classic(2000)))
        yield _beside_forest("made-up, correlated", _correlated(2000, 2000))


def _correlated(patients, features):
    """As in real tables, the features are noisy mixtures of a few dozen properties, some much stronger than others."""
    table, random = cohort(patients, 1, effect=1, names=_classic(40)), np.random.default_rng(1)
    mixtures = random.normal(size=(40, features)) / random.permutation(np.arange(1, 41))[:, None]
    values = table[_classic(40)].to_numpy() @ mixtures + 0.1 * random.normal(size=(patients, features))
    return table.drop(columns=_classic(40)).join(pd.DataFrame(values, columns=_classic(features)))


def _cpu():
    """This process's seconds so far, with those of its children, ended or not."""
    own = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in (own, *own.children(recursive=True)))


def _study(table, **roles):
    with tempfile.TemporaryDirectory() as folder:
        start = _cpu()
        study = run_study(table, output=folder, progress=False, **roles)
        return _cpu() - start, study


def _task(source, study):
    patients, features = study.result.data.features.shape
    return f"default study with its report, {patients:,} patients, {features:,} features ({source})"


def _beside_forest(source, table):
    seconds, study = _study(table, label="diagnosis")
    if seconds < 15:  # the better of two, since the forest gets the best of several
        seconds = min(seconds, _study(table, label="diagnosis")[0])
    forest, values = RandomForestClassifier(100, random_state=0), study.result.data.features.to_numpy()
    validate = partial(cross_val_score, forest, values, study.result.data.labels.to_numpy(str), cv=5)
    peer = best_time(validate, budget=2, warm=False, clock=time.process_time)
    note = f"CPU of {seconds / peer:.1f} forests; AUC {study.auc.value:.3f}"
    return Result(_task(source, study), seconds, "five folds of 100 trees", peer, note=note)


def _slower():
    large = cohort(208, 15, 3, names=THREE_TYPES)
    yield _analysis("default", large)[0]
    yield _analysis("nsclc-mri", large)[0]
    subregions = cohort(92, 1, 4, names=_classic(1316)).sort_values("diagnosis").assign(patient=list(range(23)) * 4)
    yield _analysis("glioblastoma-subregions", subregions.rename(columns={"diagnosis": "segment"}), label="segment")[0]
    patches = cohort(100, 1, names=_classic(159))
    yield _analysis("prostate-mpmri", patches, augmented=jittered(patches, 39))[0]
    yield _analysis("ground-glass-ct", cohort(100, 3, 3, names=_classic(1068)))[0]


def _timed(function):
    """One call's result, time and memory."""
    found = []
    start = time.perf_counter()
    megabytes = peak_megabytes(lambda: found.append(function()))
    return found[0] if found else function(), time.perf_counter() - start, megabytes


def _analysis(preset, table, **options):
    (result, model), seconds, megabytes = _timed(partial(cohorts.run, table, protocol(preset), **options))
    rows, features = result.data.features.shape
    task = f"{preset} analysis, {rows:,} rows of {table['patient'].nunique()} patients, {features:,} features"
    return Result(task, seconds, megabytes=megabytes, note="with comparisons and SHAP"), model


def _beside_grid_search():
    def nested():
        validation, search = validated(cohort(60, 1, names=THREE_TYPES), comparable_protocol(trees=100, size=25))
        return validation, search, validation.predict(search)[0].values[:, 1]

    (validation, search, ours), seconds, _ = _timed(nested)
    theirs, peer_seconds, _ = _timed(partial(grid_search_predictions, validation, search))
    note = f"same forest; probabilities differ by {np.abs(ours - theirs).max():.0e} at most"
    return Result("nested search of 27 configurations, 60 patients", seconds, "GridSearchCV", peer_seconds, note=note)


def _uses(model, table):
    prepared = model.preparation.apply(encode(table, model.inputs), np.full(len(table), ""))
    explain = partial(shapley_values, model.ensemble.walk, prepared[:100], prepared[-12:], model.players, 0)
    yield Result("SHAP values of 100 rows, default model", best_time(explain, warm=False))
    for rows in (1, len(table)):
        predict = partial(model.predict_table, table.head(rows))
        yield Result(f"prediction with contributions, {rows} of the table's rows", best_time(predict))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.ermodel")
        model.save(path)
        yield Result("loading the model", best_time(partial(TrainedModel.load, path)))
