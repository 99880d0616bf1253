"""The files of a prediction, and how earlier ones are told from a user's own."""

from __future__ import annotations

import re
from pathlib import Path

import pandas as pd

from EntropyRadiomicsLib.core.files import staging, write_whole
from EntropyRadiomicsLib.extraction.table_files import companions
from EntropyRadiomicsLib.io.outputs import Output, json_object, table_output
from EntropyRadiomicsLib.io.tables.write import write_table
from EntropyRadiomicsLib.learning.data.roles import ROW_NAMES
from EntropyRadiomicsLib.learning.outcomes import Outcome, Performance
from EntropyRadiomicsLib.report.sections.outcomes import performance_json

_PREDICTED = re.compile(
    "(overall_)?(predicted(_low|_high)?|risk(_group)?|(p|survival_at|curve_at)_.*|score(_.*)?)", re.DOTALL
)


def predictions_output(path: str | Path) -> Output:
    def are_ours(columns: list[str]) -> bool:
        inner = [name for name in columns[1:-2] if name.casefold() not in ROW_NAMES]
        return columns[-2:] == ["contributions", "warnings"] and all(map(_PREDICTED.fullmatch, inner))

    return table_output(path, "predictions", are_ours)


def validation_output(predictions: Path) -> Output:
    path = companions(predictions).cache.with_suffix(".validation.json")
    return Output(path, "a validation", lambda file: json_object(file).keys() >= {"format", "patients", "design"})


def write_predictions(
    predictions: pd.DataFrame, validation: Performance | None, outcome: Outcome, output: Path
) -> None:
    """Write the predictions and their validation together. An earlier validation goes with its predictions."""
    beside = validation_output(output)
    with staging(output.parent, output.name) as stage:
        write_table(predictions, stage.new / output.name)
        if validation is not None:
            write_whole(stage.new / beside.path.name, performance_json(outcome, validation))
        is_left_alone = validation is None and beside.is_foreign()
        stage.commit([output.name] if is_left_alone else [beside.path.name, output.name])
