"""What the figures show, and that their layout holds it."""

import io
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text
from PIL import Image

from EntropyRadiomicsLib.report.charts import Lines, Series
from EntropyRadiomicsLib.report.document import Figure, figures
from EntropyRadiomicsLib.report.overlays import SIDE, Overlay, thumbnail
from EntropyRadiomicsLib.report.palette import HIGHLIGHT
from EntropyRadiomicsLib.report.plots import files
from EntropyRadiomicsLib.report.plots.nomogram import nomogram
from Testing.unit.report.studies import COLUMNS, bare_result, feature_table, full_result, sections_of


def charts_of(result):
    return figures(sections_of(result))


def drawn(chart):
    with files.drawn(chart) as figure:
        return figure


def overlapping_text(figure):
    """Pairs of titles, labels, ticks' labels and keys that run into each other."""
    parts = [*figure.legends]
    for axes in figure.axes:
        parts += [child for child in axes.get_children() if isinstance(child, Text) and child.get_text()]
        for axis, (low, high) in ((axes.xaxis, sorted(axes.get_xlim())), (axes.yaxis, sorted(axes.get_ylim()))):
            ticks = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=False)
            parts += [label for place, label in ticks if low <= place <= high]
            parts += [text for text in (axis.label, axis.offsetText) if text.get_text()]
    boxes = [(part, part.get_window_extent().padded(-1)) for part in parts]
    return [(one, other) for (one, box), (other, other_box) in combinations(boxes, 2) if box.overlaps(other_box)]


def assert_all_is_legible(figure, name):
    assert figure.bbox_inches.padded(0.01).count_contains(figure.get_tightbbox().corners()) == 4, name
    assert overlapping_text(figure) == [], name


@pytest.fixture(scope="module")
def result():
    return full_result(feature_table(classes=("a", "b", "c"), patients=45))


@pytest.mark.parametrize("classes", [("WWW " * 40, "m" * 200), [f"a class of number {n}" for n in range(11)]])
def test_nothing_is_cut_off_or_overlaps_with_long_names_or_many_classes(classes):
    columns = [*COLUMNS, "t1_outer10mm_log-sigma-3-0-mm-3D_gldm_LargeDependenceHighGrayLevelEmphasis"]
    frame = feature_table(columns, classes=classes, patients=55)
    frame[columns] *= [1e-7, -4e4, 1e-3, 1, 1e9]
    for name, chart in charts_of(replace(full_result(frame), tests={})).items():
        with files.drawn(chart) as figure:
            assert_all_is_legible(figure, name)


@pytest.mark.parametrize("count", [2, 6])
@pytest.mark.parametrize("space", [" ", "_"])
def test_long_names_that_differ_only_in_their_middles_are_written_whole(count, space):
    names = [f"Non-small cell lung carcinoma of type {n} by the classification of 2021" for n in range(count)]
    names = [name.replace(" ", space) for name in names]
    charts = charts_of(replace(full_result(feature_table(classes=names, patients=36)), tests={}))
    rows = Lines("AUC", "", [Series("a", [0.5] * count, range(count))], rows=[f"histology: {name}" for name in names])
    for name, chart in (charts | {"rows": Figure("rows", "Rows", "", pd.DataFrame(), [rows])}).items():
        with files.drawn(chart) as figure:
            assert not any("…" in text.get_text() for text in figure.findobj(Text)), name
            assert_all_is_legible(figure, name)


def test_long_titles_and_axis_labels_are_wrapped_whole():
    name = "Ki-67 proliferation index in the resected specimen, by immunohistochemistry (%)"
    chart = Lines(f"Predicted {name}", f"Measured {name}", [Series("a", [0, 1], [0, 1])], title=name, square=True)
    figure = drawn(Figure("agreement", "Agreement", "", pd.DataFrame(), [chart]))
    (axes,) = figure.axes
    for text in (axes.get_title("left"), axes.get_xlabel(), axes.get_ylabel()):
        assert "\n" in text and text.replace("\n", " ").endswith(name)
    assert figure.bbox_inches.padded(0.01).count_contains(figure.get_tightbbox().corners()) == 4


def test_a_nomogram_shows_every_category_however_close_or_long():
    scales = {"stage": ["I", "II", "IIIa", "IV"], "smoking": ["Never smoked at all", "Yes"], "age": ["50", "60", "70"]}
    marks = [(scale, label, n / 2, n / 200) for scale, labels in scales.items() for n, label in enumerate(labels)]
    numbers = pd.DataFrame(marks, columns=["scale", "label", "points", "place"]).eval("category = scale != 'age'")
    figure = drawn(Figure("nomogram", "Nomogram", "", numbers, nomogram))
    written = {text.get_text() for text in figure.axes[0].texts}
    assert {"50", "70", *(f"{scale}: {label}" for scale in ("stage", "smoking") for label in scales[scale])} <= written
    assert overlapping_text(figure) == []


def test_boxes_stand_at_the_quartiles_under_their_marks(result):
    chart = charts_of(result)["entropy-original"]
    (axes,) = drawn(chart).axes
    boxes = np.array([path.get_extents().extents for path in axes.collections[1].get_paths()])
    assert boxes[:, [1, 3]] == pytest.approx(chart.numbers[["lower_quartile", "upper_quartile"]].to_numpy())
    assert boxes[:, 0].round().tolist() == chart.numbers["scale"].tolist()
    marked = chart.numbers[chart.numbers["mark"] != ""]
    assert len(marked)
    assert {text.get_position()[0]: text.get_text() for text in axes.texts} == dict(marked[["scale", "mark"]].values)


def test_one_wild_value_does_not_flatten_the_boxes():
    frame = feature_table()
    frame.loc[0, "original_entropy_SampEn2D_s2"] = 1000
    chart = charts_of(bare_result(frame))["entropy-original"]
    (axes,) = drawn(chart).axes
    assert axes.get_ylim()[1] < 20
    assert [line.get_marker() for line in axes.lines] == ["^"]
    assert chart.numbers["maximum"].max() == 1000


def test_an_entropy_that_is_undefined_in_a_class_gets_no_box_there():
    frame = feature_table()
    frame.loc[frame["diagnosis"] == "benign", "original_entropy_SampEn2D_s2"] = np.nan
    chart = charts_of(bare_result(frame))["entropy-original"]
    assert len(drawn(chart).axes[0].collections[1].get_paths()) == 3
    assert "50% of the patients remain" in chart.caption


def test_entropy_bars_are_set_apart(result):
    (axes,) = drawn(charts_of(result)["importance"]).axes
    for text, colour in zip(axes.texts, axes.collections[0].get_facecolors(), strict=True):
        assert ("SampEn" in text.get_text()) == (to_hex(colour) == HIGHLIGHT) == (text.get_weight() == "bold")


def test_each_decision_line_ends_at_its_rows_probability():
    result = full_result(feature_table([f"f{number}" for number in range(25)], classes=("a", "b", "c")))
    probabilities = result.explanation.baseline + result.explanation.values.sum(axis=1)
    for axes, expected in zip(drawn(charts_of(result)["shap-decision"]).axes, probabilities.T, strict=True):
        assert [line[-1, 0] for line in axes.collections[0].get_segments()] == pytest.approx(expected)


def test_the_confusion_matrix_has_true_classes_down_the_side(result):
    (axes,) = drawn(charts_of(result)["confusion"]).axes
    counts = {text.get_position()[::-1]: int(text.get_text().split()[0]) for text in axes.texts}
    predictions = result.headline.predictions
    for (row, column), count in counts.items():
        assert count == ((predictions["label"] == "abc"[row]) & (predictions["predicted"] == "abc"[column])).sum()


def test_an_overlay_outlines_the_mask_in_true_proportions_despite_missing_pixels():
    pixels, mask = np.random.default_rng(0).normal(size=(200, 200)), np.zeros((200, 200), bool)
    mask[100:110, 60:90], pixels[101, 50] = True, np.nan
    picture = np.array(Image.open(io.BytesIO(thumbnail(Overlay("", pixels, mask, aspect=3.0))))).astype(int)
    outline = np.argwhere(picture[..., 0] - picture[..., 2] > 100)
    assert np.ptp(outline, axis=0) == pytest.approx([SIDE / 2] * 2, abs=2)
    assert outline.mean(axis=0) == pytest.approx([SIDE / 2] * 2, abs=2)
