"""results.json: a study's findings for other programs."""

from __future__ import annotations

import json
import math
from typing import Any

from EntropyRadiomicsLib.core.version import versions
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.learning.outcomes.classification.performance import ClassPerformance
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.report.conclusion import conclusion
from EntropyRadiomicsLib.report.wording import unit_name

FORMAT = 1


def results_json(result: StudyResult, *, protocol: str, table: FeatureTable, synthetic: bool) -> str:
    data = result.data
    summary = {
        "format": FORMAT,
        "label": data.label_column,
        "classes": list(data.classes),
        **_performance(result.headline),
        "unit": unit_name(data),
        "labelled_patients": data.patients.nunique(),
        "rows": len(data.labels),
        "features": data.features.shape[1],
        "covariates": list(data.covariates.columns),
        "protocol": protocol,
        "synthetic": synthetic,
        "conclusion": conclusion(result, synthetic=synthetic),
        "final_model": result.final_model,
        "tests": {name: _performance(test) for name, test in result.tests.items()},
        "alternatives": {name: _performance(model) for name, model in result.alternatives.items()},
        "comparisons": result.comparisons.to_dict("records"),
        "permutation": {"shuffles": len(result.permutation), "p": result.permutation_p} if result.permutation else None,
        "exclusions": data.exclusions.to_dict("records"),
        "failures": table.failures,
        "warnings": [*result.warnings, *table.warnings],
        "versions": versions(),
    }
    return _strict_json(summary)


def performance_json(performance: ClassPerformance) -> str:
    """One test of a model, with the keys that results.json has for it."""
    return _strict_json({"format": FORMAT, "classes": list(performance.confusion.index), **_performance(performance)})


def _strict_json(content: dict[str, Any]) -> str:
    """An undefined number is null."""
    return json.dumps(_without_nan(content), indent=2, allow_nan=False) + "\n"


def _performance(performance: ClassPerformance) -> dict[str, Any]:
    return {
        "patients": performance.predictions["patient"].nunique(),
        "design": performance.design,
        "auc": performance.auc._asdict(),
        "accuracy": performance.accuracy._asdict(),
        "balanced_accuracy": performance.balanced_accuracy._asdict(),
        "brier": performance.brier,
        "per_class": performance.per_class.to_dict("records"),
        "confusion": performance.confusion.to_numpy().tolist(),
    }


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
