"""Synthetic feature tables, and short ways to analyse them."""

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.learning.analysis import analyse
from EntropyRadiomicsLib.learning.data import study_data
from EntropyRadiomicsLib.protocol.loading import load_protocol

QUICK = {"classifiers": [{"method": "logistic"}], "comparisons": [], "explained_rows": 0, "validation": {"repeats": 1}}


def feature_names(count, image_types=("original",), sequences=("",)):
    """`count` classic features and half as many entropies, for each image type and sequence."""
    stems = [f"firstorder_F{number}" for number in range(count)]
    stems += [f"entropy_SampEn2D_s{scale + 1}" for scale in range(count // 2)]
    starts = [f"{sequence}_{kind}".lstrip("_") for sequence in sequences for kind in image_types]
    return [f"{start}_{stem}" for start in starts for stem in stems]


def cohort(patients=30, slices=3, classes=2, effect=1.5, names=None, seed=0, prefix="P"):
    """A patient's slices are much alike. Class k shifts feature k, of the first kind of each, by `effect`."""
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
    roles = {"label": label, "covariates": covariates, "settings": protocol.analysis}
    if external is not None:
        external = study_data(external, training=False, **roles)
    data = study_data(table, **roles)
    return analyse(data, protocol, workers=Workers(jobs), external=external, augmented=augmented, repeats=repeats)
