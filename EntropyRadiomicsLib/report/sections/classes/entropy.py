"""Entropy by scale in each class."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from EntropyRadiomicsLib.protocol.names import parse
from EntropyRadiomicsLib.report.charts import Lines, Series
from EntropyRadiomicsLib.report.document import Block, Figure, Section, Table
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.palette import colour
from EntropyRadiomicsLib.report.plots import boxes
from EntropyRadiomicsLib.report.wording import in_words
from EntropyRadiomicsLib.stats.groups import is_entropy
from EntropyRadiomicsLib.stats.samples import Samples
from EntropyRadiomicsLib.stats.scales import entropy_by_scale

MOST_FIGURES = 8


def leading(findings: Findings) -> Iterator[Section]:
    """Show the entropies among the main results, if the classes differ in any."""
    return _section(findings) if _differs(findings) else iter(())


def folded(findings: Findings) -> Iterator[Section]:
    """Show the entropies among the details, if the classes differ in none."""
    if not _differs(findings):
        for section in _section(findings):
            yield replace(section, title="Entropy in each class", hint="no significant difference")


def _differs(findings: Findings) -> bool:
    tests = findings.group_tests
    return any(map(is_entropy, tests["feature"][tests["mark"] != ""]))


def _section(findings: Findings) -> Iterator[Section]:
    """Show the entropies of each image, unfiltered ones first. Only the first figure is unfolded."""
    samples = findings.samples
    if (scales := entropy_by_scale(samples)).empty:
        return
    entropies = scales.drop_duplicates("feature")
    text = (
        f"The classes differ significantly in {(entropies['mark'] != '').sum()} of the {len(entropies)} entropy values "
        f"measured. These are tests on patients, not slices. {samples.note}"
    )
    if any(name.family == "entropyhub" for name in map(parse, samples.values) if name):
        text += (
            " In the “entropyhub” convention a value also depends on the region's size, so classes that differ in size "
            "can differ here for that reason alone."
        )
    sources = sorted(scales.groupby("source", sort=False), key=lambda item: _is_filtered(item[1]))
    first, *others = (_figure(source, rows, samples) for source, rows in sources[:MOST_FIGURES])
    more = Section("Entropy in the other images", others, "results.xlsx has the numbers of every image")
    blocks: list[Block] = [text, first, more]
    scene: list[Table | Lines] = [Table("Entropy by class", in_words(scales.drop(columns="feature")))]
    scene += _medians(scales, samples.classes)
    yield Section("How the texture differs", blocks, sheets={"Entropy by scale": scales}, results={}, scene=scene)


def _is_filtered(rows: pd.DataFrame) -> bool:
    name = parse(rows["feature"].iloc[0])
    return name is None or name.image_type != "original"


def _figure(source: str, rows: pd.DataFrame, samples: Samples) -> Figure:
    caption = (
        f"Higher entropy broadly means a less regular texture; scale 3 looks at detail 3 pixels wide. {boxes.LEGEND}"
    )
    # Coarse scales are undefined in small lesions, so their boxes may describe only the large ones.
    fewest = rows.groupby("feature")["patients"].sum().min() / len(samples.values)
    if fewest < 0.95:
        caption += f" Undefined values are left out: at worst, {fewest:.0%} of the patients remain."
    draw = partial(boxes.entropy_by_scale, classes=samples.classes)
    return Figure(f"entropy {source}", f"Entropy by scale, {source} image", caption, rows, draw)


def _medians(scales: pd.DataFrame, classes: Sequence[str]) -> Iterator[Lines]:
    """Chart each measure of each sequence's first image type for Slicer, with a whisker in place of each box."""
    if (scales := scales.dropna(subset="median")).empty:
        return
    places = scales["source"].str.rpartition(" ")[0]
    scales = scales[scales["source"] == scales["source"].groupby(places).transform("first")]
    for (source, measure), rows in scales.groupby(["source", "measure"], sort=False):
        series = []
        for name, lines in rows.sort_values("scale").groupby("class"):
            number = classes.index(name)
            shift = 0.3 * (number + 0.5 - len(classes) / 2) / len(classes)
            y = lines[["median", "lower_quartile", "upper_quartile", "median"]].to_numpy(float).ravel()
            series.append(Series(name, (lines["scale"] + shift).repeat(4), y, colour(number)))
        title = f"{measure} by class" if source == "original" else f"{measure} by class ({source})"
        yield Lines("Scale", "Median and quartiles of patients", series, title)
