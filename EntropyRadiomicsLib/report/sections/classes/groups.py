"""Descriptive statistics of the patients and the features in each class."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

import pandas as pd

from EntropyRadiomicsLib.core.wording import counted, listed
from EntropyRadiomicsLib.report.charts import Lines, Series, guide
from EntropyRadiomicsLib.report.document import Block, Figure, Section, Table
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.palette import colours
from EntropyRadiomicsLib.report.plots import boxes, heatmaps
from EntropyRadiomicsLib.report.sections.baseline import described_columns, shown_table
from EntropyRadiomicsLib.report.sections.importance import final_importance
from EntropyRadiomicsLib.report.wording import feature_labels, first_of, p_value, percents
from EntropyRadiomicsLib.stats.baseline import baseline_table
from EntropyRadiomicsLib.stats.correlation import correlation_matrix, label_correlations, similar_together
from EntropyRadiomicsLib.stats.groups import class_summaries, is_entropy
from EntropyRadiomicsLib.stats.hypotheses import SMALL_CLASS, TAIL
from EntropyRadiomicsLib.stats.samples import patient_samples

MOST_FEATURES = 20
MOST_BOXES = 6
MOST_IN_WHOLE_MATRIX = 450
MOST_FAMILIES = 40


def baseline(findings: Findings) -> Iterator[Section]:
    """Tabulate the covariates, the size and the site by class."""
    data, samples = findings.result.data, findings.samples
    table = baseline_table(patient_samples(described_columns(data), data.patients, data.labels, data.classes))
    shown = shown_table("Patients by class", table, samples, {"p": table}, sheet="Baseline", note=samples.note)
    blocks, hint = [shown], "the patients in each class"
    yield Section("Baseline table", blocks, hint, sheets={"Baseline": table}, results={}, scene=[])


def differences(findings: Findings) -> Iterator[Section]:
    """Show the features that differ most between the classes, and their tests."""
    tests, summaries, classes = findings.group_tests, class_summaries(findings.samples), findings.samples.classes
    blocks: list[Block] = []
    if not (tested := tests.dropna(subset="p")).empty:
        caption = (
            f"Chosen for their small p-values, so they look better here than they would in new patients. {boxes.LEGEND}"
        )
        numbers = tested.head(MOST_BOXES).merge(summaries, on="feature")
        draw = partial(boxes.features_by_class, classes=classes)
        blocks.append(Figure("strongest differences", "The features that differ most", caption, numbers, draw))
    if not tests.empty:
        cv = summaries.set_index(["feature", "class"])["cv"]
        rows = [
            (row.feature, row.test, p_value(row.p), p_value(row.q), percents(cv[row.feature, name] for name in classes))
            for row in tests.head(MOST_FEATURES).itertuples()
        ]
        note = (
            f"q is the false-discovery rate. CV is the coefficient of variation in {', '.join(classes)}, in that order."
            f"{first_of(len(rows), len(tests), 'Group tests')}"
        )
        shown = pd.DataFrame(rows, columns=["Feature", "Test", "p", "q", "CV"])
        blocks.append(Table("Tests of each feature", shown, note, words=2))
    hint = f"significant for {(tests['mark'] != '').sum():,} of {len(tests):,} features"
    sheets = {"Group tests": tests, "Features by class": summaries}
    yield Section("Differences between classes", blocks, hint, sheets=sheets, results={}, scene=[])


def correlations(findings: Findings) -> Iterator[Section]:
    """Show the features' correlations with each class, and with each other."""
    table, blocks = label_correlations(findings.samples, findings.result.headline.positive), []
    if table["spearman"].notna().any():
        blocks.append(_with_label(table, findings.samples.classes))
    if len(findings.group_tests) > 1:
        blocks.append(_matrix(findings))
    hint = "with the label, and between features"
    yield Section("Correlations", blocks, hint, sheets={"Label correlations": table}, results={}, scene=[])


def _with_label(table: pd.DataFrame, classes: Sequence[str]) -> Figure:
    strength = table["spearman"].abs().groupby(table["feature"], sort=False).max()
    features, colour = strength.dropna().nlargest(MOST_FEATURES).index, colours(classes)
    numbers, panels = features.to_frame(index=False).merge(table, on="feature"), []
    for column, title in (("pearson", "Pearson's r"), ("spearman", "Spearman's ρ")):
        series = [guide("None", [0.0, 0.0], [-1, len(features)], line="solid")]
        for name, rows in numbers.groupby("class", sort=False):
            y = features.get_indexer(rows["feature"])
            series.append(Series(name, rows[column], y, colour[name], "none", "circle"))
        panels.append(Lines("", "", series, title, x_range=(-1, 1), rows=feature_labels(features)))
    caption = (
        "Each class against the rest, for the most strongly correlated features. Positive means higher in that class."
    )
    return Figure("label correlations", "Correlation with the label", caption, numbers, panels)


def _matrix(findings: Findings) -> Figure:
    samples, most = findings.samples, heatmaps.MOST_NAMED
    columns = list(samples.values.columns)
    families = [name for name, _ in groupby(map(heatmaps.family, columns))]
    if most < len(columns) <= MOST_IN_WHOLE_MATRIX and 1 < len(families) <= MOST_FAMILIES:
        matrix, which = correlation_matrix(samples), f"All {len(columns)} features, by family"
    else:
        important = final_importance(findings.result)["feature"]
        leading = list(dict.fromkeys([*important[important.isin(columns)], *findings.group_tests["feature"]]))[:most]
        matrix = similar_together(correlation_matrix(samples.only(leading)))
        which = "All features" if len(columns) <= most else f"The {most} leading features of {len(columns):,}"
    caption = f"{which}. Dark blocks are features that say much the same. Grey is constant or undefined."
    numbers = matrix.rename_axis("feature").reset_index(allow_duplicates=True)
    return Figure("correlation matrix", "Correlation matrix", caption, numbers, heatmaps.correlations)


def statistics(findings: Findings) -> Iterator[str]:
    """Describe the tests between the classes, for the methods."""
    tests, samples = findings.group_tests.dropna(subset="p"), findings.samples
    if tests.empty:
        yield "No feature could be tested for a difference between the classes."
        return
    used = listed(f"{name} ({counted(count, 'feature')})" for name, count in tests["test"].value_counts().items())
    yield f"Features were compared between the classes on each patient's mean, by two-sided tests: {used}."
    if samples.note:
        yield samples.note
    if tests["normality_p"].notna().any():
        yield "Means were compared where the Shapiro–Wilk test did not reject normality at 0.05, and otherwise ranks."
    if not samples.paired:
        yield (
            f"A p-value below {TAIL} was taken no lower than that of the test with pooled spread (ANOVA, Mann–Whitney "
            f"or Kruskal–Wallis); with under {SMALL_CLASS} patients in a class or mostly tied values, the larger of "
            "the two was taken."
        )
    has_entropy = any(map(is_entropy, samples.values))
    apart = ", among the entropies and among the other features separately" if has_entropy else ""
    yield f"False discoveries were controlled by the Benjamini–Hochberg method{apart}."
    yield "These tests were descriptive, and played no part in fitting the model."
