"""The predictors that mattered most, and how steadily they were chosen."""

from collections.abc import Iterator, Sequence

import pandas as pd

from EntropyRadiomicsLib.extraction.catalogue import describe, families
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.protocol.names import parse
from EntropyRadiomicsLib.report.charts import Bars, Lines, Series
from EntropyRadiomicsLib.report.document import Block, Figure, Section, Span, Table, Text
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.wording import feature_labels, in_words, model_title, without_image_type
from EntropyRadiomicsLib.stats.groups import is_entropy

MOST_BARS = 40
MOST_BARS_IN_A_PANEL = 25
MOST_BARS_IN_SLICER = 8
MOST_IMAGE_TYPES = 6


def importance_section(findings: Findings, *, purpose: str, beats_chance: bool) -> Section:
    """Rank the final model's predictors. The outcome says what they are used in, and whether they may be noise."""
    result, ranking, axis = findings.result, final_importance(findings.result), findings.words.importance.capitalize()
    opening: list[str | Span] = [f"The final model is {result.final_model}. "]
    if not beats_chance:
        opening.append(Span("It is not shown to beat chance, so this ranking may be noise."))
    blocks: list[Block] = [Text(opening)]
    scene: list[Table | Bars] = [Table("Feature importance", in_words(ranking.drop(columns="entropy")))]
    if not ranking.empty:
        caption = (
            f"A longer bar means that the final model leans more on the predictor in {purpose}: its answers move "
            "further when that predictor is shuffled between training patients. Correlated features share their "
            f"importance, and importance shows no cause.{_first_of(ranking)}"
        )
        shown, leading = ranking[:MOST_BARS], ranking[:MOST_BARS_IN_SLICER]
        title = "Importance of the final model's predictors"
        blocks.append(Figure("importance", title, caption, shown, [_bars(shown, "importance", axis)]))
        names, values = list(leading["feature"]), list(leading["importance"])
        scene.append(Bars("Importance in the final model", names, values, "Feature importance"))
    if not result.importance.empty and not result.importance["final"].all():
        blocks.append(Section("Importance in each image and feature set", [*_by_image_type(result.importance, axis)]))
    if not (glossary := _glossary(ranking["feature"][:MOST_BARS])).frame.empty:
        blocks.append(Section("What these names mean", [glossary]))
    return Section("Which features matter", blocks, sheets={"Importance": result.importance}, results={}, scene=scene)


def stability(findings: Findings) -> Iterator[Section]:
    """Show how often the folds selected each feature, and the score by the size of the selection."""
    result, score, blocks = findings.result, findings.words.score, []
    if not result.stability.empty:
        shares = _ranked(result.stability, "share")
        caption = f"A feature that only a few folds chose may not be chosen again.{_first_of(shares)}"
        bars = _bars(shares[:MOST_BARS], "share", "Share of the folds that selected it")
        blocks.append(Figure("stability", "Selection stability", caption, shares[:MOST_BARS], [bars]))
    if not (sizes := result.subset_sizes).empty:
        caption = f"Exploratory: the best cross-validated {score} of the configurations that keep so many features."
        best = Series(score, sizes["size"], sizes["score"], marker="circle", keyed=False)
        chart = Lines("Features kept", score, [best])
        blocks.append(Figure("subset size", "Size of the selection", caption, sizes, [chart]))
    hint, sheets = "were the same features chosen each time?", {"Stability": result.stability, "Subset sizes": sizes}
    yield Section("Stability", blocks, hint, sheets=sheets, results={}, scene=[])


def final_importance(result: StudyResult) -> pd.DataFrame:
    """Rank the final model's predictors: `feature`, `importance`, and `entropy` (whether it is one)."""
    if result.importance.empty:
        return pd.DataFrame(columns=["feature", "importance", "entropy"])
    final = result.importance[result.importance["final"]]  # a blend may hold a feature in several of its sets
    return _ranked(final.groupby("feature", as_index=False, sort=False)["importance"].max(), "importance")


def _ranked(features: pd.DataFrame, by: str) -> pd.DataFrame:
    rows = features.sort_values(by, ascending=False, kind="stable", ignore_index=True)
    return rows.assign(entropy=[is_entropy(column) for column in rows["feature"]])


def _bars(rows: pd.DataFrame, column: str, axis: str, title: str = "", labels: Sequence[str] = ()) -> Bars:
    labels, kinds = labels or feature_labels(rows["feature"]), ("Entropy", "Other predictors")
    return Bars(axis, labels, list(rows[column]), title, highlighted=list(rows["entropy"]), kinds=kinds)


def _first_of(features: pd.DataFrame) -> str:
    return f" The first {MOST_BARS} of {len(features):,} are shown." if len(features) > MOST_BARS else ""


def _by_image_type(importance: pd.DataFrame, axis: str) -> Iterator[Figure]:
    caption = (
        f"Up to {MOST_BARS_IN_A_PANEL} features of each feature set. A set that the final model does not use is ranked "
        "in the model that the study would have fitted on that set alone."
    )
    for image_type, every in list(importance.groupby("image_type", sort=False))[:MOST_IMAGE_TYPES]:
        sets = every.groupby("feature_set", sort=False)
        numbers = pd.concat(_ranked(features, "importance")[:MOST_BARS_IN_A_PANEL] for _, features in sets)
        numbers["feature_set"] = numbers["feature_set"].map(model_title)
        one_image_type = len({name.image_type for name in map(parse, numbers["feature"]) if name}) == 1
        panels = []
        for name, rows in numbers.groupby("feature_set", sort=False):
            labels = list(map(without_image_type, rows["feature"])) if one_image_type else []
            panels.append(_bars(rows, "importance", axis, str(name), labels))
        title = f"Importance by feature set, {image_type} images"
        yield Figure(f"importance {image_type}", title, caption, numbers, panels)


def _glossary(columns: Sequence[str]) -> Table:
    meanings = {
        (name.family, name.name): entry.formula
        for column in columns
        if (name := parse(column)) and (entry := describe(column))
    }
    rows: list[tuple[str, str]] = []
    bold = set()
    for family in families():
        if own := [(f"{kind} {name}", formula) for (kind, name), formula in meanings.items() if kind == family.name]:
            bold |= {(len(rows), 0), (len(rows), 1)}
            rows += [(family.name, family.title), *own]
    note = (
        "A name may begin with its sequence, its ring (outer8mm is the 8 mm around the lesion, inner3mm the 3 mm just "
        "inside its edge) and its filter. An ending such as s3 is the scale."
    )
    return Table("", pd.DataFrame(rows, columns=["Name", "Meaning"]), note, 2, frozenset(bold))
