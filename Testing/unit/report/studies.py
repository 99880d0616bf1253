"""Made-up study results of any shape, which cost no fitting. The report's benchmark uses them too."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import softmax

from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.learning.data.dataset import dataset_of
from EntropyRadiomicsLib.learning.data.roles import study_data
from EntropyRadiomicsLib.learning.outcomes import Classification
from EntropyRadiomicsLib.learning.outcomes.classification.performance import performance
from EntropyRadiomicsLib.learning.results import Explanation, StudyResult
from EntropyRadiomicsLib.protocol import load_protocol
from EntropyRadiomicsLib.report.contents import report_sections
from EntropyRadiomicsLib.report.document import Table
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.folder import write_report
from EntropyRadiomicsLib.report.sections.configurations import GRID_METRICS
from EntropyRadiomicsLib.stats.groups import is_entropy
from Testing.unit.learning.cohorts import auc_difference

COLUMNS = (
    "original_glcm_Contrast",
    "original_firstorder_Mean",
    *(f"original_entropy_SampEn2D_s{scale}" for scale in (1, 2)),
)


def feature_table(columns=COLUMNS, *, classes=("benign", "malignant"), patients=24, rows=None, seed=0):
    """Random features, shifted by class, with a size, an age and a sex."""
    random = np.random.default_rng(seed)
    who = np.arange(rows or patients) % patients
    label = who % len(classes)
    effects = random.normal(size=(len(classes), len(columns)))[label]
    values = effects + random.normal(size=(patients, len(columns)))[who] + random.normal(0, 0.3, effects.shape)
    carried = {
        "patient": [f"P{number:03}" for number in who],
        "diagnosis": np.array(classes)[label],
        "age": random.normal(60, 9, patients).round()[who],
        "sex": random.choice(["female", "male"], patients)[who],
        "diagnostics_size": random.lognormal(7, 0.6, len(who)),
    }
    return pd.concat([pd.DataFrame(carried), pd.DataFrame(values, columns=list(columns))], axis=1)


def bare_result(frame, *, label="diagnosis", covariates=(), strength=2.0):
    """A headline and nothing else."""
    data = study_data(frame, Classification(label), covariates=covariates, settings=load_protocol().analysis)
    return StudyResult(data, _model(data, _probabilities(data, strength)), "logistic regression")


def full_result(frame, *, label="diagnosis", covariates=(), image_types=("original",)):
    """A result with every optional part."""
    data = bare_result(frame, label=label, covariates=covariates).data
    strengths = {"headline": 2.0, "size": 0.1, "classic": 1.0, "entropy": 0.8, "both": 2.0}
    guesses = {name: _probabilities(data, strength) for name, strength in strengths.items()}
    models = {name: _model(data, probabilities) for name, probabilities in guesses.items()}
    units = dataset_of(data).units
    comparisons = [
        {"first": first, "second": second, **auc_difference(units, guesses[first], guesses[second])}
        for first, second in (("headline", "size"), ("both", "classic"))
    ]
    importance = _importance(data, image_types)
    final = importance[importance["final"]]
    return StudyResult(
        data=data,
        headline=models.pop("headline"),
        final_model="logistic regression",
        tests={"external": models["classic"]},
        grid=_grid(image_types),
        importance=importance,
        stability=pd.DataFrame({"feature": final["feature"], "share": (final["importance"] * 5).round() / 5}),
        subset_sizes=pd.DataFrame({"size": [5, 10, 20], "score": [0.712, 0.718, 0.715]}),
        alternatives=models,
        comparisons=pd.DataFrame(comparisons),
        permutation=tuple(np.linspace(0.3, 0.7, 39)),
        permutation_p=0.025,
        explanation=_explanation(data, final["feature"]),
        paragraphs={"Model development": ("The results were made up.",)},
    )


def findings_of(result, table=None):
    table = table or FeatureTable(result.data.features)
    return Findings(result, table, table.protocol or load_protocol())


def sections_of(result, table=None):
    return report_sections(findings_of(result, table))


def tables_of(sections):
    return [block for section in sections for block in section.walk() if isinstance(block, Table)]


def write(directory, result, frame=None, *, table=None, overlays=(), synthetic=False, jobs=1):
    table = table or FeatureTable(result.data.features if frame is None else frame)
    write_report(
        directory,
        result,
        protocol=table.protocol or load_protocol(),
        table=table,
        overlays=overlays,
        synthetic=synthetic,
        workers=Workers(jobs),
    )
    return directory


def _probabilities(data, strength):
    truth = np.eye(len(data.classes))[dataset_of(data).units.target]
    return softmax(strength * truth + np.random.default_rng(1).normal(size=truth.shape), axis=1)


def _model(data, probabilities):
    units = dataset_of(data).units
    return performance("nested 5-fold cross-validation", units, probabilities, probabilities.argmax(1), refitted=True)


def _grid(image_types):
    random = np.random.default_rng(2)
    choices = product(
        image_types, ("classic", "entropy", "both"), ["none"], ("kNN", "SVM", "logistic regression"), [""]
    )
    grid = pd.DataFrame(choices, columns=["image_type", "feature_set", "selector", "classifier", "parameters"])
    for metric in list(GRID_METRICS)[:6]:
        grid[f"{metric}_mean"], grid[f"{metric}_sd"] = random.uniform(0.5, 0.9, len(grid)), 0.08
    return grid.assign(chosen=0, weight=1 / len(grid))


def _importance(data, image_types):
    random = np.random.default_rng(3)
    rows = [
        (image_type, name, column, random.random() ** 3, (image_type, name) == (image_types[0], "both"))
        for image_type, name in product(image_types, ("classic", "entropy", "both"))
        for column in data.features
        if len(image_types) == 1 or column.startswith(image_type)
        if name == "both" or is_entropy(column) == (name == "entropy")
    ]
    table = pd.DataFrame(rows, columns=["image_type", "feature_set", "feature", "importance", "final"])
    return table.sort_values("importance", ascending=False).groupby(["image_type", "feature_set"]).head(25).sort_index()


def _explanation(data, features):
    inputs = pd.concat([data.features[list(features)], data.covariates], axis=1)[:100]
    standard = np.nan_to_num(inputs.rank(pct=True).to_numpy(float) - 0.5)
    slopes = np.random.default_rng(4).normal(0, 0.04, (inputs.shape[1], len(data.classes)))
    values = standard[:, :, None] * (slopes - slopes.mean(axis=1, keepdims=True))
    return Explanation(inputs, data.labels[:100], values, np.full(len(data.classes), 1 / len(data.classes)))
