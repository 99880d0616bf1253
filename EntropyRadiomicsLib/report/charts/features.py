"""The figures that describe the features in each class."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import groupby

import pandas as pd

from EntropyRadiomicsLib.protocol.names import parse
from EntropyRadiomicsLib.report.charts.chart import Chart
from EntropyRadiomicsLib.report.description import Description
from EntropyRadiomicsLib.report.plots import boxes, correlations
from EntropyRadiomicsLib.stats.correlation import correlation_matrix, similar_together
from EntropyRadiomicsLib.stats.groups import MARK_LEVELS

MOST_ENTROPY_FIGURES = 8
MOST_IN_WHOLE_MATRIX = 450
MOST_FAMILIES = 40
_BOXES = (
    "Boxes span the middle half of the patients, with the median; "
    "whiskers reach the extremes, or end in an arrow if those lie far off. "
)
_MARKS = (
    "Stars mark a difference between classes after false-discovery control: "
    + ", ".join(
        f"{'*' * stars}\u00a0q\u00a0<\u00a0{level:.4f}".rstrip("0") for stars, level in enumerate(MARK_LEVELS, 1)
    )
    + "."
)


def feature_charts(description: Description, important: pd.Series) -> Iterator[Chart]:
    """`important` names the model's predictors, the most important first."""
    yield from _entropies(description)
    if description.tests["p"].notna().any():
        yield _strongest(description)
    if description.correlations["spearman"].notna().any():
        yield _with_label(description)
    if len(description.tests) > 1:
        yield _matrix(description, important)


def _entropies(description: Description) -> Iterator[Chart]:
    """Unfiltered images come first, and only the first figure is shown unfolded."""
    sources = sorted(description.scales.groupby("source", sort=False), key=lambda item: _is_filtered(item[1]))
    draw = partial(boxes.entropy_by_scale, classes=description.samples.classes)
    caption = (
        f"Higher entropy broadly means a less regular texture; scale 3 looks at detail 3 pixels wide. {_BOXES}{_MARKS}"
    )
    for index, (source, rows) in enumerate(sources[:MOST_ENTROPY_FIGURES]):
        section = "more entropy" if index else "entropy"
        yield Chart(
            section,
            f"entropy {source}",
            f"Entropy by scale, {source} image",
            caption + _gaps(rows, description),
            rows,
            draw,
        )


def _gaps(rows: pd.DataFrame, description: Description) -> str:
    """Coarse scales are undefined in small lesions, so their boxes may describe only the large ones."""
    fewest = rows.groupby("feature")["patients"].sum().min() / len(description.samples.values)
    return f" Undefined values are left out: at worst, {fewest:.0%} of the patients remain." * bool(fewest < 0.95)


def _is_filtered(rows: pd.DataFrame) -> bool:
    name = parse(rows["feature"].iloc[0])
    return name is None or name.image_type != "original"


def _strongest(description: Description) -> Chart:
    tests = description.tests.dropna(subset="p").head(6)
    return Chart(
        "differences",
        "strongest differences",
        "The features that differ most",
        f"Chosen for their small p-values, so they look better here than they would in new patients. {_BOXES}{_MARKS}",
        tests.merge(description.summaries, on="feature"),
        partial(boxes.features_by_class, classes=description.samples.classes),
    )


def _with_label(description: Description) -> Chart:
    table = description.correlations
    strongest = table["spearman"].abs().groupby(table["feature"], sort=False).max().dropna().nlargest(20)
    return Chart(
        "correlations",
        "label correlations",
        "Correlation with the label",
        "Each class against the rest, for the most strongly correlated features. Positive means higher in that class.",
        strongest.index.to_frame(index=False).merge(table, on="feature"),
        partial(correlations.with_label, classes=description.samples.classes),
    )


def _matrix(description: Description, important: pd.Series) -> Chart:
    samples, most = description.samples, correlations.MOST_NAMED
    columns = list(samples.values.columns)
    families = [name for name, _ in groupby(map(correlations.family, columns))]
    if most < len(columns) <= MOST_IN_WHOLE_MATRIX and 1 < len(families) <= MOST_FAMILIES:
        matrix, which = correlation_matrix(samples), f"All {len(columns)} features, by family"
    else:
        leading = list(dict.fromkeys([*important[important.isin(columns)], *description.tests["feature"]]))[:most]
        matrix = similar_together(correlation_matrix(samples.only(leading)))
        which = "All features" if len(columns) <= most else f"The {most} leading features of {len(columns):,}"
    caption = f"{which}. Dark blocks are features that say much the same. Grey is constant or undefined."
    numbers = matrix.rename_axis("feature").reset_index(allow_duplicates=True)
    return Chart("correlations", "correlation matrix", "Correlation matrix", caption, numbers, correlations.matrix)
