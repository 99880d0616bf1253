"""What real cohorts show, and what a cohort of a given size can: `python -m Testing.benchmarks.cohort_quality [PART]`.

The figures are in docs/evidence.md and docs/studies.md.
"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import norm

from EntropyRadiomicsLib import run_study
from EntropyRadiomicsLib.learning.finding import finding
from Testing.shared_data import DATA
from Testing.unit.learning.cohorts import judged, quick
from Testing.unit.learning.scanned import plain


def brain():
    """The default study of the brain tumour slices, from the images."""
    yield from _study_lines(DATA / "brain_tumour_cheng" / "manifest.csv", "diagnosis")


def sarcoma():
    """The default study of the sarcomas in PET and T1, from the images."""
    folder = DATA / "sarcoma_pet_mr"
    listed = pd.read_csv(folder / "manifest.csv")
    cohort = listed[["patient", "lung_metastasis"]].copy()
    for name in ("pet", "t1"):
        cohort[f"image_{name}"] = f"{folder}/" + listed[name]
        cohort[f"mask_{name}"] = f"{folder}/" + listed[f"{name}_mask"]
    yield from _study_lines(cohort, "lung_metastasis")


def lung1():
    """The default study of survival in the lung cancers, from another tool's features and the clinical columns."""
    source = DATA / "lung1_survival" / "features.csv.gz"
    study = run_study(source, time="time", event="event", covariates="age,sex,stage", progress=False)
    yield f"C {_with_interval(*study.c_index)}; size alone {_with_interval(*study.result.alternatives['size'].c_index)}"


def _study_lines(cohort, label):
    study = run_study(cohort, label=label, progress=False)
    yield f"{study.finding}; accuracy {_with_interval(*study.accuracy)}"
    for name, model in {"headline": study.result.headline, **study.result.alternatives}.items():
        yield f"{name}: AUC {_with_interval(*model.auc)}"
    for row in study.result.comparisons.itertuples():
        yield f"{row.first} less {row.second}: {_with_interval(row.difference, row.low, row.high)}, p {row.p:.2g}"


def _with_interval(value, low, high):
    return f"{value:.3f} ({low:.3f} to {high:.3f})"


def sample_size(runs=100):
    """How often a real signal is shown, and how precisely, by the number of patients and the best possible AUC."""
    settings = quick(validation={"repeats": "auto"})
    for patients, best in product((40, 80, 160, 320), (0.7, 0.8, 0.9)):
        signal = norm.ppf(best) * np.sqrt(2 / 5)  # five independent features carry it
        results = [judged(plain(seed, patients, signal), settings) for seed in range(runs)]
        shown = np.mean([finding(result) == "shown" for result in results])
        auc, low, high = np.mean([result.headline.auc for result in results], axis=0)
        yield f"{patients} patients, best AUC {best}: shown {shown:.0%}, mean AUC {auc:.2f}, width {high - low:.2f}"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (brain, sarcoma, lung1, sample_size)}
    for name in sys.argv[1:] or parts:
        for line in parts[name]():
            print(f"{name}: {line}", flush=True)
