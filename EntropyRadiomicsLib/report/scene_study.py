"""What Slicer shows of a study. The report has the rest."""

from __future__ import annotations

from dataclasses import replace

import pandas as pd

from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.learning.outcomes.classification.performance import ClassPerformance
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.report import scene, tables
from EntropyRadiomicsLib.report.conclusion import conclusion
from EntropyRadiomicsLib.report.importance import final_importance
from EntropyRadiomicsLib.report.scene import Chart, Page, Series, Table
from EntropyRadiomicsLib.report.wording import scores, unit_name
from EntropyRadiomicsLib.stats.samples import patient_samples
from EntropyRadiomicsLib.stats.scales import entropy_by_scale

MOST_BARS = 8


def study_page(result: StudyResult, table: FeatureTable, *, synthetic: bool = False) -> Page:
    data, unit = result.data, unit_name(result.data)
    importance = final_importance(result)
    scales = entropy_by_scale(patient_samples(data.features, data.patients, data.labels, data.classes))
    warnings = list(dict.fromkeys([*result.warnings, *table.failures, *table.warnings]))

    shown = [_metrics(result), *performance_tables(result.headline, unit)]
    charts = [roc_chart(result.headline)]
    for name, test in result.tests.items():
        shown += performance_tables(test, unit, f" ({name})")
        charts.append(roc_chart(test, f" ({name})"))
    if not result.comparisons.empty:
        shown.append(_from_report("Differences in AUC", tables.difference_table(result)))
    if not importance.empty:
        bars = list(importance[["feature", "importance"]].head(MOST_BARS).itertuples(index=False, name=None))
        charts.append(scene.bar_chart("Feature importance", ("Rank", "Importance in the final model"), bars))
    frames = {
        "Feature importance": scene.in_words(importance.drop(columns="entropy")),
        "Entropy by class": scene.in_words(scales.drop(columns="feature")),
        "Predictions": result.headline.predictions,
        "Left out": scene.in_words(data.exclusions),
        "Notes": pd.DataFrame({"Note": warnings}),
    }
    shown += [scene.readable_table(name, frame) for name, frame in frames.items() if not frame.empty]
    charts += _entropy_charts(scales, data.classes)
    sentences, lead = conclusion(result, synthetic=synthetic), 2 + synthetic
    return Page(sentences[:lead], scene.shortened(warnings, "Notes"), shown, charts, details=sentences[lead:])


def performance_tables(performance: ClassPerformance, unit: str, suffix: str = "") -> list[Table]:
    confusion = performance.confusion.add_prefix("Predicted ").rename_axis("True class").reset_index()
    return [
        _from_report(f"Metrics by class{suffix}", tables.class_table(performance, unit)),
        scene.readable_table(f"Confusion matrix{suffix}", confusion),
    ]


def roc_chart(performance: ClassPerformance, suffix: str = "") -> Chart:
    """Each class against the rest. Of two classes, the second's curve says all."""
    aucs = performance.per_class.set_index("class")["auc"].dropna()
    series = []
    for name, auc in (aucs.tail(1) if len(performance.per_class) == 2 else aucs).items():
        curve = performance.roc[performance.roc["class"] == name]
        x, y = curve["false_positive_rate"].tolist(), curve["true_positive_rate"].tolist()
        colour = scene.colour(list(performance.per_class["class"]).index(name))
        series.append(Series(f"{name}: AUC {scores(auc)[0]}", x, y, colour, width=3))
    series.append(Series("Chance", [0.0, 1.0], [0.0, 1.0], (0.6, 0.6, 0.6), line="dash", width=1))
    title, y_range = f"ROC on unseen patients{suffix}", scene.below_legend(0, 1, len(series))
    return Chart(f"ROC curves{suffix}", title, "1 − specificity", "Sensitivity", (-0.02, 1.02), y_range, series)


def _metrics(result: StudyResult) -> Table:
    """The report's table of models. Its note on the order of the classes goes into the headings."""
    table, order = tables.model_table(result), f" ({', '.join(result.data.classes)})"
    header = [heading + order * (heading in ("Sensitivity", "Specificity")) for heading in table.header]
    return _from_report("Metrics", replace(table, header=header))


def _from_report(name: str, table: tables.Table) -> Table:
    return scene.readable_table(name, pd.DataFrame(list(table.rows), columns=list(table.header)))


def _entropy_charts(scales: pd.DataFrame, classes: tuple[str, ...]) -> list[Chart]:
    """A chart for each measure of each sequence's first image type: medians, with a whisker between the quartiles."""
    scales = scales.dropna(subset="median")
    if scales.empty:
        return []
    places = scales["source"].str.rpartition(" ")[0]
    scales = scales[scales["source"] == scales["source"].groupby(places).transform("first")]
    charts = []
    for (source, measure), rows in scales.groupby(["source", "measure"], sort=False):
        series = []
        for name, lines in rows.sort_values("scale").groupby("class"):
            number = classes.index(name)
            shift = 0.3 * (number + 0.5 - len(classes) / 2) / len(classes)
            x = (lines["scale"] + shift).repeat(4).tolist()
            y = lines[["median", "lower_quartile", "upper_quartile", "median"]].to_numpy(float).ravel().tolist()
            series.append(Series(name, x, y, scene.colour(number)))
        name = f"{measure} by class" + (f" ({source})" if source != "original" else "")
        charts.append(scene.line_chart(name, ("Scale", "Median and quartiles of patients"), series))
    return charts
