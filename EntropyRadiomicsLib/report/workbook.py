"""results.xlsx: every table of the report, whole and at full precision."""

from __future__ import annotations

import pandas as pd

from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.report import audit
from EntropyRadiomicsLib.report.conclusion import conclusion
from EntropyRadiomicsLib.report.description import Description


def sheets(
    result: StudyResult, description: Description, *, table: FeatureTable, synthetic: bool
) -> dict[str, pd.DataFrame]:
    """The sheets by name. One that would be empty is left out."""
    models = {"headline": result.headline} | result.tests | result.alternatives
    estimates = [
        (name, model.design, metric, *getattr(model, metric))
        for name, model in models.items()
        for metric in ("auc", "accuracy", "balanced_accuracy")
    ]
    per_class = pd.concat({name: model.per_class for name, model in models.items()}, names=["model"])
    confusion = result.headline.confusion.add_prefix("predicted ").rename_axis("true class")
    tables = {
        "Conclusion": pd.DataFrame({"conclusion": conclusion(result, synthetic=synthetic)}),
        "Performance": pd.DataFrame(estimates, columns=["model", "design", "metric", "value", "low", "high"]),
        "Classes": per_class.reset_index("model"),
        "Confusion": confusion.reset_index(),
        "Predictions": result.headline.predictions,
        **{f"Predictions, {name}": test.predictions for name, test in result.tests.items()},
        "Comparisons": result.comparisons,
        "Configurations": description.grid,
        "Importance": result.importance,
        "Stability": result.stability,
        "Subset sizes": result.subset_sizes,
        "Entropy by scale": description.scales,
        "Group tests": description.tests,
        "Features by class": description.summaries,
        "Label correlations": description.correlations,
        "Baseline": description.baseline,
        "Predictors": audit.predictors(result.data),
        "Undefined values": audit.value_notes(table),
        "Exclusions": result.data.exclusions,
        "Failed cases": pd.DataFrame({"message": table.failures}),
        "Warnings": pd.DataFrame({"message": [*result.warnings, *table.warnings]}),
    }
    return {name: sheet for name, sheet in tables.items() if not sheet.empty}
