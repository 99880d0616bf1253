"""What the model relies on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.wording import counted
from EntropyRadiomicsLib.learning.finding import beats_chance
from EntropyRadiomicsLib.learning.outcomes import Classification
from EntropyRadiomicsLib.learning.results import MOST_COMPARED, OTHER_PREDICTORS, Explanation, StudyResult
from EntropyRadiomicsLib.report.document import Figure, Section
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.plots import shap as plots
from EntropyRadiomicsLib.report.sections.classes.measures import shown_classes
from EntropyRadiomicsLib.report.sections.importance import importance_section
from EntropyRadiomicsLib.report.sections.outcomes import presenter_of

MOST_SHAP_FEATURES = 15


def importance(findings: Findings) -> Iterator[Section]:
    """Rank the final model's predictors."""
    purpose = presenter_of(findings.result.data.outcome).purpose
    yield importance_section(findings, purpose=purpose, beats_chance=beats_chance(findings.result))


def contributions(findings: Findings) -> Iterator[Section]:
    """Show the final model's SHAP values."""
    result = findings.result
    if result.explanation is not None:
        blocks, hint = _figures(result, result.explanation, MOST_SHAP_FEATURES), "how each predictor moves the answer"
        yield Section("SHAP contributions", blocks, hint, sheets={}, results={}, scene=[])


def by_selector(findings: Findings) -> Iterator[Section]:
    """Show the SHAP values of the model that each kind of selection gives, where those are compared."""
    blocks = [
        replace(figure, name=f"{figure.name} {name}", title=f"{figure.title}, with {name}", caption=_of(figure, name))
        for name, explanation in findings.result.selector_explanations.items()
        for figure in _figures(findings.result, explanation, MOST_COMPARED)
        if figure.name != "shap violin"
    ]
    if blocks:
        hint = "does selection change what the model relies on?"
        yield Section("SHAP by kind of selection", blocks, hint, sheets={}, results={}, scene=[])


def _of(figure: Figure, selection: str) -> str:
    return f"The model that the study would have ended with, had it tried only {selection}. {figure.caption}"


def _figures(result: StudyResult, explanation: Explanation, most: int) -> list[Figure]:
    outcome = result.data.outcome
    if isinstance(outcome, Classification):
        return list(_shap(explanation, outcome.classes, shown_classes(result.headline), most))
    output = presenter_of(outcome).explained({})
    numbers = _leading(_contributions(explanation, [output], [0], most))
    draw = partial(plots.summary, axis=f"Change in {output}")
    return [Figure("shap summary", "SHAP summary", _caption(explanation, output), numbers, draw)]


def _caption(explanation: Explanation, output: str) -> str:
    return (
        f"How far each predictor moved {output}, in {counted(len(explanation.inputs), 'row')} that the model was "
        "trained on. Colour is the third of the predictor's values in which a row lies; categories count in "
        "alphabetical order."
    )


def _leading(numbers: pd.DataFrame) -> pd.DataFrame:
    return numbers[numbers["leading"]].drop(columns=["leading", "label", "baseline"])


def _shap(explanation: Explanation, classes: Sequence[str], shown: Sequence[str], most: int) -> Iterator[Figure]:
    numbers = _contributions(explanation, classes, [classes.index(name) for name in shown], most)
    leading, caption = _leading(numbers), _caption(explanation, "each class's probability")
    yield Figure("shap summary", "SHAP summary", caption, leading, plots.summary)
    caption = "The same contributions as distributions."
    yield Figure("shap violin", "SHAP violin plot", caption, leading, plots.violin)
    yield Figure(
        "shap decision",
        "SHAP decision plot",
        "Each line is one row, coloured by its true class. It starts at the bottom from the average probability, and "
        "each predictor moves it towards the model's answer at the top. The model was trained on these rows, so the "
        "classes part better here than in new patients.",
        numbers.drop(columns="leading"),
        partial(plots.decision, classes=classes),
    )


def _contributions(explanation: Explanation, classes: Sequence[str], shown: list[int], most: int) -> pd.DataFrame:
    """Give a line for each class, row and leading predictor. The other predictors are summed into one."""
    values = explanation.values[:, :, shown]
    pooled = explanation.inputs.columns == OTHER_PREDICTORS
    order = np.lexsort((-np.abs(values).mean(axis=(0, 2)), pooled))
    leading, others = np.split(order, [min(most, (~pooled).sum())])
    names, shap = list(explanation.inputs.columns[leading]), values[:, leading]
    numeric = explanation.inputs[names].select_dtypes(["number", "bool"])
    if len(others):
        names.append(OTHER_PREDICTORS)
        shap = np.concatenate([shap, values[:, others].sum(axis=1, keepdims=True)], axis=1)
    ranks = ((numeric.rank() - 0.5) / numeric.count()).reindex(columns=names).to_numpy(float)
    which, row, feature = np.indices((len(shown), len(shap), len(names))).reshape(3, -1)
    return pd.DataFrame(
        {
            "class": np.array(classes, dtype=object)[shown][which],
            "row": row + 1,
            "label": explanation.labels.to_numpy()[row],
            "baseline": explanation.baseline[shown][which],
            "feature": np.array(names, dtype=object)[feature],
            "shap": shap[row, feature, which],
            "rank": ranks[row, feature],
            "leading": feature < len(leading),
        }
    )
