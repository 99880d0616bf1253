"""What Slicer shows of measured features and of a cohort's check."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from EntropyRadiomicsLib.extraction.catalogue import describe
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.protocol import names
from EntropyRadiomicsLib.report import scene
from EntropyRadiomicsLib.report.scene import Chart, Colour, Column, Page, Series, Table

_STYLES = (("solid", "circle"), ("dash", "square"), ("dot", "diamond"), ("dash-dot", "cross"), ("dash-dot-dot", "plus"))
_MOST_SEGMENTS_TOGETHER = 2


def measurement_page(table: FeatureTable, colours: Mapping[str, Colour], warnings: Sequence[str] = ()) -> Page:
    """One case: its features one to a line, its entropies by scale in the segments' colours, and its notes."""
    frame = table.frame
    features = _features(frame)
    regions = _region_titles(frame)
    protocol = table.protocol.name if table.protocol else ""
    measured = f"{_listed(frame['segment'].unique())} in “{frame['patient'].iloc[0]}”"
    summary = [f"Measured {len(features):,} features of {measured}, with the protocol “{protocol}”."]
    problems = [*warnings, *table.failures, *table.warnings, *_gaps(table, regions)]
    tables = [_feature_lines(table, features, regions), scene.exact_table("Feature table", frame)]
    if problems:
        tables.append(Table("Notes", [Column("Note", False, problems)]))
    return Page(summary, scene.shortened(problems, "Notes"), tables, _entropy_charts(frame, colours), values=1)


def cohort_page(table: FeatureTable) -> Page:
    frame, problems = table.frame, [*table.failures, *table.warnings]
    summary = [f"Measured {len(_features(frame)):,} features of {len(frame):,} regions."]
    tables = [scene.exact_table("Feature table", frame), Table("Notes", [Column("Note", False, problems)])]
    return Page(summary, scene.shortened(problems, "Notes"), tables, [])


def check_page(frame: pd.DataFrame) -> Page:
    """The table of `check`, with the problems first."""
    counts = frame["status"].value_counts()
    ordered = frame.sort_values("status", key=lambda status: status.map({"error": 0, "warning": 1}), kind="stable")
    summary = (
        f"Checked {frame['patient'].nunique():,} patients. Regions that are fine: {counts.get('ok', 0):,}. "
        f"Warnings: {counts.get('warning', 0):,}. Errors: {counts.get('error', 0):,}."
    )
    problems = [
        ": ".join(filter(None, map(scene.text, (row.patient, row.message))))
        for row in ordered[ordered["status"] != "ok"].itertuples()
    ]
    table = scene.readable_table("Cohort check", scene.in_words(ordered))
    return Page([summary], scene.shortened(problems, table.name), [table], [])


def _features(frame: pd.DataFrame) -> dict[str, names.FeatureName]:
    return {column: name for column in frame.columns if (name := names.parse(column))}


def _listed(segments: Sequence[str]) -> str:
    return ", ".join(f"“{name}”" for name in segments) if len(segments) <= 3 else f"{len(segments)} regions"


def _region_titles(frame: pd.DataFrame) -> list[str]:
    if "slice" not in frame:
        return list(frame["segment"])
    return [f"{segment}, slice {number}" for segment, number in zip(frame["segment"], frame["slice"], strict=True)]


def _gaps(table: FeatureTable, regions: list[str]) -> list[str]:
    """A sentence for each reason why values are missing or estimated."""
    groups = defaultdict(list)
    for note in table.note_list:
        if note.row and note.kind in ("undefined", "estimate"):
            groups[note.kind, note.message].append((regions[note.row - 1], note.feature))
    sentences = []
    for (kind, reason), cells in groups.items():
        where, feature = _listed(list(dict.fromkeys(region for region, _ in cells))), cells[0][1]
        subject = f"{feature} is" if len(cells) == 1 else f"{len(cells)} values, such as {feature}, are"
        sentences.append(f"In {where}, {subject} {'missing' if kind == 'undefined' else 'estimated'}: {reason}")
    return sentences


def _feature_lines(table: FeatureTable, features: dict[str, names.FeatureName], regions: list[str]) -> Table:
    """The lesion's features before its rings', and entropies first, as in the chart."""
    order = sorted(features, key=lambda c: (bool(features[c].ring), features[c].family not in names.ENTROPY_FAMILIES))
    reasons: dict[str, dict[str, None]] = defaultdict(dict)
    for note in table.note_list:
        reasons[note.feature][note.message] = None
    entries = [describe(column) for column in order]
    values = [
        Column(region, False, [scene.text(value, 6) for value in row])
        for region, row in zip(regions, table.frame[order].to_numpy(float).tolist(), strict=True)
    ]
    columns = [
        Column("Feature", False, order),
        *values,
        Column("Unit of measure", False, [entry.unit if entry else "" for entry in entries]),
        Column("What it measures", False, [entry.formula if entry else "" for entry in entries]),
    ]
    if any(column in reasons for column in order):
        columns.append(Column("Why missing or estimated", False, [" ".join(reasons.get(c, ())) for c in order]))
    return Table("Features", columns)


def _entropy_charts(frame: pd.DataFrame, colours: Mapping[str, Colour]) -> list[Chart]:
    """For each sequence and ring, the entropies of its first image type. A segment's slices are averaged."""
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
) -> list[Chart]:
    """One chart of all measures, or one a measure where many segments would make that too crowded."""
    segments = dict(list(frame.groupby("segment", sort=False)))
    together = len(segments) <= _MOST_SEGMENTS_TOGETHER
    series = defaultdict(list)
    for number, (segment, rows) in enumerate(segments.items()):
        for index, (measure, columns) in enumerate(measures.items()):
            means = rows[list(columns.values())].mean().set_axis(list(columns)).dropna()
            if means.empty:
                continue
            one = Series(segment, list(means.index), list(means), colours.get(segment, scene.colour(number)))
            line, marker = _STYLES[index % len(_STYLES) if together else 0]
            label = f"{segment} {measure}" if len(segments) > 1 else measure
            series["Entropy" if together else measure].append(
                replace(one, name=label if together else segment, line=line, marker=marker)
            )
    titles = {subject: f"{subject} by scale" + (f" ({place})" if place else "") for subject in series}
    return [scene.line_chart(titles[key], ("Scale", key), lines) for key, lines in series.items()]
