"""One performance in classes as words, tables, a ROC chart and JSON. Studies and validated predictions share these."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from EntropyRadiomicsLib.learning.outcomes.classification.performance import ClassPerformance
from EntropyRadiomicsLib.report.charts import Lines, Series, guide
from EntropyRadiomicsLib.report.document import Table
from EntropyRadiomicsLib.report.palette import colours
from EntropyRadiomicsLib.report.wording import interval, scores
from EntropyRadiomicsLib.stats.intervals import Estimate


def shown_classes(performance: ClassPerformance) -> list[str]:
    """Give the classes that get a curve. Of two, the other would only mirror the positive one."""
    return [performance.positive] if performance.positive else list(performance.confusion.index)


def of_shown_classes(curves: pd.DataFrame, performance: ClassPerformance) -> pd.DataFrame:
    return curves[curves["class"].isin(shown_classes(performance))]


def estimate_in(row: Mapping[str, Any], metric: str) -> Estimate:
    """Read a measure and its interval from a row of `per_class`."""
    return Estimate(row[metric], row[f"{metric}_low"], row[f"{metric}_high"])


def positive_sentence(performance: ClassPerformance) -> str:
    """Name the positive class, after a space, with its sensitivity and specificity. "" where there is none."""
    if not performance.positive:
        return ""
    row = performance.per_class.set_index("class").loc[performance.positive]
    sensitivity, specificity = (
        interval(*estimate_in(row, rate), percent=True) for rate in ("sensitivity", "specificity")
    )
    return (
        f" With “{performance.positive}” as the positive class, the sensitivity was {sensitivity} and the "
        f"specificity {specificity}."
    )


def commonest_share(performance: ClassPerformance) -> float:
    """Give the accuracy of always naming the commonest class."""
    return performance.predictions["label"].value_counts(normalize=True).max()


def class_table(performance: ClassPerformance, unit: str) -> Table:
    rows = [
        [row["class"], f"{row['count']:,}"]
        + [
            interval(*estimate_in(row, metric), percent=metric not in ("auc", "f1"))
            for metric in ("sensitivity", "specificity", "precision", "auc", "f1", "accuracy")
        ]
        for row in performance.per_class.to_dict("records")
    ]
    header = ["Class", f"{unit.title()}s", "Sensitivity", "Specificity", "Precision", "AUC", "F1", "Accuracy"]
    note = (
        "Sensitivity is the share of a class that was found; specificity, the share of the others that was not taken "
        "for it; precision, the share of its predictions that was right. F1 is the harmonic mean of sensitivity and "
        "precision. Accuracy is the share of all who were rightly put in or out of the class. 95% intervals are in "
        "brackets."
    )
    return Table("Each class against the rest", pd.DataFrame(rows, columns=header), note)


def confusion_frame(
    performance: ClassPerformance, true: str = "true class", predicted: str = "predicted"
) -> pd.DataFrame:
    """Lay out the confusion matrix, with the true classes in its first column."""
    return performance.confusion.add_prefix(f"{predicted} ").rename_axis(true).reset_index()


def roc_curves(performance: ClassPerformance) -> pd.DataFrame:
    """Give the points of each shown class against the rest, with that class's `auc`, `auc_low` and `auc_high`."""
    aucs = performance.per_class[["class", "auc", "auc_low", "auc_high"]]
    return of_shown_classes(performance.roc, performance).merge(aucs, on="class")


def roc_chart(curves: pd.DataFrame, colour: Mapping[str, str], by: str = "class") -> Lines:
    """Chart a curve for each value of the column `by`."""
    series = []
    for name, rows in curves.groupby(by, sort=False):
        x, y = rows["false_positive_rate"], rows["true_positive_rate"]
        note = auc_note(*estimate_in(rows.iloc[0], "auc"))
        series.append(Series(name, x, y, colour[name], width=1.5, note=note))
    return unit_square("1 − specificity", "Sensitivity", series, diagonal="Chance")


def auc_note(*estimate: float) -> str:
    """Write an AUC for a key, with the ends of its interval if they follow it."""
    value, *ends = scores(*estimate)
    return f"AUC {value}, 95% CI {'–'.join(ends)}" if ends else f"AUC {value}"


def unit_square(x_title: str, y_title: str, series: Sequence[Series], *, diagonal: str) -> Lines:
    series = [*series, guide(diagonal, [0.0, 1.0], [0.0, 1.0])]
    return Lines(x_title, y_title, series, x_range=(0, 1), y_range=(0, 1), square=True)


def scene_items(performance: ClassPerformance, unit: str, suffix: str = "") -> tuple[Table, Table, Lines]:
    """Give Slicer's metrics by class, confusion matrix and ROC curves."""
    roc = roc_chart(roc_curves(performance), colours(performance.confusion.index))
    return (
        replace(class_table(performance, unit), title=f"Metrics by class{suffix}"),
        Table(f"Confusion matrix{suffix}", confusion_frame(performance, "True class", "Predicted")),
        replace(roc, name=f"ROC curves{suffix}", title=f"ROC on unseen patients{suffix}"),
    )


def performance_results(performance: ClassPerformance) -> dict[str, Any]:
    """Give the keys that results.json has for each model and test."""
    return {
        **performance.summary(),
        "brier": performance.brier,
        "per_class": performance.per_class.to_dict("records"),
        "confusion": performance.confusion.to_numpy().tolist(),
    }
