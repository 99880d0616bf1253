"""Where a lesion lies among a model's training classes, as a table and as charts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from EntropyRadiomicsLib.learning.model.spreads import Spread
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.report.charts import Lines, Series
from EntropyRadiomicsLib.report.document import Table
from EntropyRadiomicsLib.report.palette import INK, colour
from EntropyRadiomicsLib.report.slicer.naming import readable
from EntropyRadiomicsLib.report.wording import cell_text

TITLE = "Among the classes"
_LINES = ("solid", "dash", "dot", "dash-dot", "dash-dot-dot")


def standing(model: TrainedModel, features: pd.DataFrame) -> tuple[list[Table], list[Lines]]:
    """Compare each lesion, as the mean of its rows, with the classes. A model that describes none gives nothing."""
    by_column: dict[str, list[Spread]] = defaultdict(list)
    for spread in sorted(model.spreads, key=lambda each: model.classes.index(each.name)):
        by_column[spread.column].append(spread)
    columns = [column for column in model.named_predictors if column in by_column and column in features]
    if not columns:
        return [], []
    titles = features.filter(["patient", "segment"]).astype(str).agg(", ".join, axis=1)
    lesions = features[columns].apply(pd.to_numeric, errors="coerce").groupby(titles, sort=False).mean()
    rows = [
        {"Region": title, "Predictor": readable(column), "This lesion": cell_text(values[column], 4)}
        | {f"{each.name}: middle (low to high third)": _range(each) for each in by_column[column]}
        | {"Feature": column}
        for title, values in lesions.iterrows()
        for column in columns
    ]
    charts = [_chart(by_column[column], lesions[column].dropna().to_dict(), model.classes) for column in columns]
    return [Table(TITLE, pd.DataFrame(rows))], charts


def _range(spread: Spread) -> str:
    middle, low, high = (cell_text(value, 4) for value in (spread.middle, spread.low, spread.high))
    return middle if low == high else f"{middle} ({low} to {high})"


def _chart(spreads: Sequence[Spread], lesions: Mapping[object, float], classes: Sequence[str]) -> Lines:
    """Give each class a row, which each lesion's line crosses."""
    series = []
    for row, each in enumerate(spreads):
        shade = colour(classes.index(each.name))
        levels = [each.low, each.middle, each.high]
        series.append(Series(each.name, levels, [row] * 3, shade, marker="circle", width=2, keyed=False))
    for number, (title, value) in enumerate(lesions.items()):
        series.append(Series(str(title), [value] * 2, [-0.5, len(spreads) - 0.5], INK, _LINES[number % len(_LINES)]))
    title, axis = readable(spreads[0].column), "Dots: the means of a class's lowest, middle and highest third"
    return Lines(axis, "", series, title, name=f"{TITLE}: {title}", rows=[each.name for each in spreads])
