"""The descriptive statistics and the whole report, on made-up results the size of real studies."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from scipy import stats

from EntropyRadiomicsLib.entropy import families as entropies
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.features import families as classic
from EntropyRadiomicsLib.protocol import load_protocol
from EntropyRadiomicsLib.report.overlays import Overlay
from EntropyRadiomicsLib.stats.groups import group_tests
from EntropyRadiomicsLib.stats.samples import patient_samples
from Testing.benchmarks.timing import Result, best_time, peak_megabytes
from Testing.unit.report.studies import feature_table, full_result, write

IMAGE_TYPES = ("original", "normalize", "median")


def paper_sized_study(*, sequences=("",), classes=("ADC", "SCC"), patients=31, rows=154):
    """The result, table and overlays of an `nsclc-mri` study, with an external test and permutations on top."""
    protocol = load_protocol("nsclc-mri")
    names = [*classic.column_names(protocol.features), *entropies.column_names(protocol.entropy)]
    columns = [f"{sequence}{image}_{name}" for sequence in sequences for image in IMAGE_TYPES for name in names]
    frame = feature_table(columns, classes=classes, patients=patients, rows=rows)
    random = np.random.default_rng(0)
    disc = np.hypot(*(np.indices((128, 128)) - 64)) < 30
    overlays = [Overlay(f"P{number}", random.normal(size=disc.shape) + 2 * disc, disc) for number in range(patients)]
    result = full_result(frame, image_types=IMAGE_TYPES if sequences == ("",) else ("all",))
    return result, FeatureTable(frame, protocol), overlays


def run():
    small = paper_sized_study()
    large = paper_sized_study(sequences=[f"s{n}_" for n in range(10)], classes=tuple("abc"), patients=310, rows=1540)
    for (result, table, overlays), jobs in ((small, 1), (small, 2), (large, 2)):
        rows, features = result.data.features.shape
        with tempfile.TemporaryDirectory() as folder:
            task = partial(write, Path(folder), result, table=table, overlays=overlays, jobs=jobs)
            seconds = best_time(task, budget=0, warm=False)
            megabytes = peak_megabytes(task) if jobs == 1 else None
            note = f"{len(list(Path(folder).glob('figures/*.png')))} figures"
        cores = "one core" if jobs == 1 else "two cores"
        yield Result(f"Report: {rows:,} rows, {features:,} features, {cores}", seconds, megabytes=megabytes, note=note)

    data = large[0].data
    samples = patient_samples(data.features, data.patients, data.labels, data.classes)
    yield Result(
        f"Group tests: {len(samples.values)} patients, {data.features.shape[1]:,} features",
        best_time(partial(group_tests, samples)),
        "scipy, a feature at a time",
        best_time(partial(_one_at_a_time, samples), budget=0, warm=False),
    )


def _one_at_a_time(samples):
    for groups in zip(*(group.T for group in samples.groups()), strict=True):
        normal = min(stats.shapiro(group).pvalue for group in groups) >= 0.05
        (stats.f_oneway if normal else stats.kruskal)(*groups)
