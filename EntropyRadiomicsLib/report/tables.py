"""The page's tables, as text. A long one shows its first rows; the workbook has them all."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd

from EntropyRadiomicsLib.learning.outcomes.classification.performance import ClassPerformance
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.protocol.names import DIAGNOSTICS
from EntropyRadiomicsLib.report.description import GRID_METRICS, Description
from EntropyRadiomicsLib.report.wording import MISSING, interval, model_title, p_value, unit_name

MOST_CONFIGURATIONS = 12
MOST_FEATURES = 20
MOST_BASELINE_ROWS = 200
_CHOICES = {"image_type": "Image", "selector": "Selection", "classifier": "Classifier", "parameters": "Parameters"}


@dataclass(frozen=True)
class Table:
    """`words` is the number of columns of prose before the numbers; `bold` holds (row, column) places."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""
    words: int = 1
    bold: frozenset[tuple[int, int]] = field(default_factory=frozenset)


def first_of(shown: int, total: int, sheet: str) -> str:
    return f" The first {shown} of {total:,} are shown; results.xlsx has all, under “{sheet}”." * (total > shown)


def class_table(performance: ClassPerformance, unit: str) -> Table:
    rows = [
        [row["class"], f"{row['count']:,}"]
        + [
            interval(row[metric], row[f"{metric}_low"], row[f"{metric}_high"], percent=metric != "auc")
            for metric in ("sensitivity", "specificity", "precision", "auc")
        ]
        for row in performance.per_class.to_dict("records")
    ]
    header = ["Class", f"{unit.title()}s", "Sensitivity", "Specificity", "Precision", "AUC"]
    note = (
        "Sensitivity is the share of a class that was found; specificity, the share of the others that was not taken "
        "for it; precision, the share of its predictions that was right. 95% intervals are in brackets."
    )
    return Table("Each class against the rest", header, rows, note)


def model_table(result: StudyResult) -> Table:
    rows = [
        [
            model_title(key),
            interval(*model.auc),
            interval(*model.accuracy, percent=True),
            _over_classes(model, "sensitivity"),
            _over_classes(model, "specificity"),
        ]
        for key, model in ({"headline": result.headline} | result.alternatives).items()
    ]
    note = f"Sensitivity and specificity are given for {', '.join(result.data.classes)}, in that order."
    return Table("Each model", ["Model", "AUC", "Accuracy", "Sensitivity", "Specificity"], rows, note)


def _over_classes(performance: ClassPerformance, metric: str) -> str:
    return ", ".join(f"{share:.0%}" if pd.notna(share) else MISSING for share in performance.per_class[metric])


def difference_table(result: StudyResult) -> Table:
    rows = [
        [
            model_title(row.first),
            model_title(row.second),
            interval(row.difference, row.low, row.high, signed=True),
            p_value(row.p),
        ]
        for row in result.comparisons.itertuples()
    ]
    note = f"Differences are paired by {unit_name(result.data)}. The p-values are not adjusted for their number."
    return Table("Differences in AUC", ["Model", "Against", "Difference (95% interval)", "DeLong's p"], rows, note, 2)


def configuration_tables(grid: pd.DataFrame, *, blended: bool) -> Iterator[Table]:
    """One for each feature set. The last column says how much the folds relied on a row."""
    if len(grid) < 2:
        return
    use, form = ("weight", ".0%") if blended else ("chosen", "d")
    for feature_set, every in grid.groupby("feature_set", sort=False):
        rows = every if len(every) <= MOST_CONFIGURATIONS else every.nlargest(MOST_CONFIGURATIONS, "auc_mean")
        choices, note = _choices(rows)
        header = [*(_CHOICES[column] for column in choices), *GRID_METRICS.values(), use.title()]
        cells = [
            [*map(row.get, choices), *(_mean_sd(row, metric) for metric in GRID_METRICS), format(row[use], form)]
            for row in rows.to_dict("records")
        ]
        note += first_of(len(rows), len(every), "Configurations").replace("first", "best")
        title = model_title(str(feature_set)) * (grid["feature_set"].nunique() > 1)
        yield Table(title, header, cells, note, len(choices), _best(rows, len(choices)))


def _choices(rows: pd.DataFrame) -> tuple[list[str], str]:
    """The choices that tell the rows apart, and a note of the selection if they share it."""
    choices = [column for column in _CHOICES if column == "classifier" or rows[column].nunique() > 1]
    if "parameters" in choices and rows.groupby("classifier")["parameters"].nunique().max() == 1:
        choices.remove("parameters")
    return choices, "" if "selector" in choices else f"Selection: {rows['selector'].iloc[0]}."


def _mean_sd(row: dict, metric: str) -> str:
    mean, sd = row[f"{metric}_mean"], row[f"{metric}_sd"]
    return MISSING if pd.isna(mean) else f"{mean:.2f}" if pd.isna(sd) else f"{mean:.2f} ± {sd:.2f}"


def _best(rows: pd.DataFrame, first_column: int) -> frozenset[tuple[int, int]]:
    """The places of each metric's highest value, unless all are equal."""
    means = rows[[f"{metric}_mean" for metric in GRID_METRICS]].round(2)
    best = (means == means.max()) & (means > means.min())
    return frozenset((row, first_column + column) for row, column in zip(*best.to_numpy().nonzero(), strict=True))


def group_test_table(description: Description) -> Table:
    tests, classes = description.tests.head(MOST_FEATURES), description.samples.classes
    cv = description.summaries.set_index(["feature", "class"])["cv"]
    rows = [
        [
            row.feature,
            row.test,
            p_value(row.p),
            p_value(row.q),
            ", ".join(_percent(cv[row.feature, c]) for c in classes),
        ]
        for row in tests.itertuples()
    ]
    note = f"q is the false-discovery rate. CV is the coefficient of variation in {', '.join(classes)}, in that order."
    note += first_of(len(tests), len(description.tests), "Group tests")
    return Table("Tests of each feature", ["Feature", "Test", "p", "q", "CV"], rows, note, 2)


def _percent(share: float) -> str:
    return MISSING if pd.isna(share) else f"{share:,.0%}"


def baseline_table(description: Description) -> Table:
    samples, baseline = description.samples, description.baseline
    rows: list[list[object]] = [["Patients", "", *(int((samples.labels == c).sum()) for c in samples.classes), ""]]
    letters = dict(zip(baseline.drop_duplicates("characteristic")["test"].unique(), "ᵃᵇᶜᵈᵉᶠᵍʰ", strict=False))
    for name, levels in baseline.groupby("characteristic", sort=False):
        heading, p = (
            _characteristic(str(name)),
            f"{p_value(levels['p'].iloc[0])}\u00a0{letters[levels['test'].iloc[0]]}",
        )
        for level, cells in levels.groupby("level", sort=False):
            rows.append([heading, level, *cells["summary"], p])
            heading = p = ""
    note = "".join(f"{letter} {test}. " for test, letter in letters.items())
    note += f"A patient with several rows has their mean, or their commonest category. {samples.note}"
    if any(name.startswith(DIAGNOSTICS) for name in baseline["characteristic"]):
        note += " Size is in mm³, or in mm² for a slice; a picture with no spacing has pixels of 1 mm."
    note += first_of(MOST_BASELINE_ROWS, len(rows), "Baseline")
    return Table("Patients by class", ["Characteristic", "", *samples.classes, "p"], rows[:MOST_BASELINE_ROWS], note, 2)


def _characteristic(column: str) -> str:
    return column.removeprefix(DIAGNOSTICS).replace("_", " ") if column.startswith(DIAGNOSTICS) else column
