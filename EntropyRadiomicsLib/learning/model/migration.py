"""Bringing the contents of older model files up to the current format, one format at a time."""

from typing import Any

Record = dict[str, Any]


def _from_format_1(old: Record) -> Record:
    """Name each record's kind, gather the classes into an outcome, and split the preparation into steps."""
    outcome = {"kind": "classes", "column": old.pop("label_column"), "classes": old.pop("classes")}
    ensemble, decision = old["ensemble"], old["ensemble"]["decision"]
    decision.update(kind="class-decision", inverse_temperature=decision.pop("sharpness"))
    members = [
        {"kind": "member", "columns": each["columns"], "estimator": _estimator(each["predictor"])}
        for each in ensemble["members"]
    ]
    return old | {
        "kind": "model",
        "outcome": outcome,
        "inputs": [each | {"kind": "input"} for each in old["inputs"]],
        "preparation": {"kind": "preparation", "steps": _steps(old["preparation"])},
        "ensemble": ensemble | {"kind": "ensemble", "members": members},
        "domain": old["domain"] | {"kind": "domain"},
        "provenance": old["provenance"] | {"kind": "provenance"},
    }


def _steps(old: Record) -> list[Record]:
    steps = [{"kind": "imputation", "fill": old["fill"]}]
    if old["harmonisation"]["sites"]:
        steps.append(old["harmonisation"] | {"kind": "combat"})
    if old["knots"]["shape"][0]:
        steps.append({"kind": "normal-scores", "knots": old["knots"], "scores": old["scores"]})
    return [*steps, {"kind": "standardisation", "centre": old["centre"], "spread": old["spread"]}]


def _estimator(old: Record) -> Record:
    if old["kind"] == "layers" and len(old["weights"]) == 1:
        return {"kind": "logistic", "coefficients": old["weights"][0], "intercepts": old["biases"][0]}
    if old["kind"] == "trees":
        old["outputs"] = old.pop("shares")
    kinds = {"layers": "network", "neighbours": "knn", "margins": "svm", "gaussians": "bayes", "trees": "trees"}
    return old | {"kind": kinds[old["kind"]]}


MIGRATIONS = {1: _from_format_1}
"""For each earlier format, the function that turns its `model` into that of the next."""
