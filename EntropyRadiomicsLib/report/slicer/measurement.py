"""What Slicer shows of measured features and of a cohort's check."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from EntropyRadiomicsLib.core.repeats import once_each
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.extraction.catalogue import describe
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.protocol import names
from EntropyRadiomicsLib.report.charts import Lines, Series
from EntropyRadiomicsLib.report.document import Summary, Table
from EntropyRadiomicsLib.report.palette import Colour, colour, rgb
from EntropyRadiomicsLib.report.render.scene import Page, notes_table, page
from EntropyRadiomicsLib.report.slicer.naming import readable, reading_order
from EntropyRadiomicsLib.report.wording import cell_text, in_words

_STYLES = (("solid", "circle"), ("dash", "square"), ("dot", "diamond"), ("dash-dot", "cross"), ("dash-dot-dot", "plus"))
_MOST_SEGMENTS_TOGETHER = 2
_ESTIMATED = "estimated from a sample. The table's last column says how closely"
_LUMA, _BRIGHTEST = (0.2126, 0.7152, 0.0722), 0.55


def measurement_page(table: FeatureTable, colours: Mapping[str, Colour], warnings: Sequence[str] = ()) -> Page:
    """Show one case: its features one to a line, its entropies by scale in the segments' colours, and its notes."""
    frame = table.frame
    features = _features(frame)
    regions = _region_titles(frame)
    protocol = table.protocol.name if table.protocol else ""
    measured = f"{_regions(frame['segment'].unique())} in “{frame['patient'].iloc[0]}”"
    summary = [f"Measured {len(features):,} features of {measured}, with the protocol “{protocol}”."]
    summary += table.protocol.choices if table.protocol else ()
    problems = [*warnings, *table.failures, *map(_capitalised, table.warnings), *_gaps(table, regions)]
    tables = [_feature_lines(table, features, regions), Table("Feature table", frame, exact=True)]
    if problems:
        tables.append(notes_table(problems))
    return replace(page(Summary(summary, warnings=problems), tables, _entropy_charts(frame, colours)), values=1)


def cohort_page(table: FeatureTable) -> Page:
    """Show a cohort's feature table and its notes."""
    frame, problems = table.frame, [*once_each(table.failures), *table.warnings]
    summary = [f"Measured {len(_features(frame)):,} features of {len(frame):,} regions."]
    summary += table.protocol.choices if table.protocol else ()
    tables = [Table("Feature table", frame, exact=True), notes_table(problems)]
    return page(Summary(summary, warnings=problems), tables)


def check_page(frame: pd.DataFrame) -> Page:
    """Show the table of `check`, with the problems first."""
    counts = frame["status"].value_counts()
    ordered = frame.sort_values("status", key=lambda status: status.map({"error": 0, "warning": 1}), kind="stable")
    summary = (
        f"Checked {frame['patient'].nunique():,} patients. Regions that are fine: {counts.get('ok', 0):,}. "
        f"Warnings: {counts.get('warning', 0):,}. Errors: {counts.get('error', 0):,}."
    )
    problems = once_each(
        ": ".join(filter(None, map(cell_text, (row.patient, row.message))))
        for row in ordered[ordered["status"] != "ok"].itertuples()
    )
    table = Table("Cohort check", in_words(ordered))
    return page(Summary([summary, *frame.attrs.get("choices", ())], warnings=problems), [table], notes=table.title)


def built_page(frame: pd.DataFrame, summary: str) -> Page:
    """Show the table that `cohort` built, with the series that it found and the files that it did not use."""
    facts = frame.attrs
    tables = [
        Table("Cohort", frame),
        Table("DICOM series", in_words(pd.DataFrame(facts["series"]))),
        Table("Files that matched nothing", pd.DataFrame({"File": facts["unmatched"]})),
        notes_table(facts["problems"]),
    ]
    words = Summary([summary, *facts["notes"]], warnings=once_each(facts["problems"]))
    return page(words, [table for table in tables if not table.frame.empty])


def _capitalised(warning: str) -> str:
    """The library words a warning to follow a patient's ID. A name at its start is left as it is."""
    return re.sub(r"^[a-z](?=[a-z]* )", lambda match: match[0].upper(), warning)


def _features(frame: pd.DataFrame) -> dict[str, names.FeatureName]:
    return {column: name for column in frame.columns if (name := names.parse(column))}


def _regions(segments: Sequence[str]) -> str:
    return listing(f"“{name}”" for name in segments) if len(segments) <= 3 else f"{len(segments)} regions"


def _region_titles(frame: pd.DataFrame) -> list[str]:
    if "slice" not in frame:
        return list(frame["segment"])
    return [f"{segment}, slice {number}" for segment, number in zip(frame["segment"], frame["slice"], strict=True)]


def _gaps(table: FeatureTable, regions: list[str]) -> list[str]:
    """Write a sentence for each reason why values are missing, and one for all that are estimated."""
    groups = defaultdict(list)
    for note in table.note_list:
        if note.row and note.kind in ("undefined", "estimate"):
            state = f"missing: {note.message}" if note.kind == "undefined" else _ESTIMATED
            groups[state].append((regions[note.row - 1], note.feature))
    sentences = []
    for state, cells in groups.items():
        where, feature = _regions(list(dict.fromkeys(region for region, _ in cells))), cells[0][1]
        subject = f"{feature} is" if len(cells) == 1 else f"{len(cells)} values, such as {feature}, are"
        sentences.append(f"In {where}, {subject} {state}")
    return sentences


def _feature_lines(table: FeatureTable, features: dict[str, names.FeatureName], regions: list[str]) -> Table:
    """List the features as a clinician reads them, each in words and then as its column is named."""
    order = sorted(features, key=lambda column: reading_order(features[column]))
    reasons: dict[str, dict[str, None]] = defaultdict(dict)
    for note in table.note_list:
        reasons[note.feature][note.message] = None
    entries = [describe(column) for column in order]
    values = table.frame[order].to_numpy(float).tolist()
    columns = [
        ("Measurement", [readable(column) for column in order]),
        *((region, [cell_text(value, 6) for value in row]) for region, row in zip(regions, values, strict=True)),
        ("Unit of measure", [entry.unit if entry else "" for entry in entries]),
        ("Feature", order),
        ("What it measures", [entry.formula if entry else "" for entry in entries]),
    ]
    if any(column in reasons for column in order):
        columns.append(("Why missing or estimated", [" ".join(reasons.get(column, ())) for column in order]))
    return Table("Features", pd.concat([pd.Series(cells, name=name, dtype=object) for name, cells in columns], axis=1))


def _entropy_charts(frame: pd.DataFrame, colours: Mapping[str, Colour]) -> list[Lines]:
    """Chart the entropies of the first image type of each sequence and ring. A segment's slices are averaged."""
    places: dict[tuple[str, str], dict[str, dict[int, str]]] = defaultdict(lambda: defaultdict(dict))
    image_types: dict[tuple[str, str], str] = {}
    for column, name in _features(frame).items():
        place = name.sequence, name.ring
        if name.scale is not None and image_types.setdefault(place, name.image_type) == name.image_type:
            places[place][name.name][name.scale] = column
    charts = []
    for place, measures in places.items():
        words = [*place, image_types[place].replace("original", ""), "mean of slices" if "slice" in frame else ""]
        charts += _charts_of_place(frame, measures, colours, ", ".join(filter(None, words)))
    return charts


def _charts_of_place(
    frame: pd.DataFrame, measures: dict[str, dict[int, str]], colours: Mapping[str, Colour], place: str
) -> list[Lines]:
    """Make one chart of all measures, or one a measure where many segments would make that too crowded."""
    segments = dict(list(frame.groupby("segment", sort=False)))
    together = len(segments) <= _MOST_SEGMENTS_TOGETHER
    series = defaultdict(list)
    are_distinct = len({tuple(rgb(colours[name])) for name in segments if name in colours}) == len(segments)
    for number, (segment, rows) in enumerate(segments.items()):  # a DICOM SEG's segments often share one colour
        shade = _visible(colours[segment] if are_distinct else colour(number))
        for index, (measure, columns) in enumerate(measures.items()):
            means = rows[list(columns.values())].mean().set_axis(list(columns)).dropna()
            if means.empty:
                continue
            if together:
                label = f"{segment} {measure}" if len(segments) > 1 else measure
                series["Entropy"].append(Series(label, means.index, means, shade, *_STYLES[index % len(_STYLES)]))
            else:
                series[measure].append(Series(segment, means.index, means, shade, *_STYLES[0]))
    where = f" ({place})" if place else ""
    return [Lines("Scale", subject, lines, f"{subject} by scale{where}") for subject, lines in series.items()]


def _visible(shade: Colour) -> Colour:
    """Darken a pale colour until it shows on a chart's ivory background."""
    red, green, blue = channels = rgb(shade)
    luma = sum(weight * channel for weight, channel in zip(_LUMA, channels, strict=True))
    factor = _BRIGHTEST / max(luma, _BRIGHTEST)
    return red * factor, green * factor, blue * factor
