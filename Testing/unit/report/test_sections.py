"""A section that is added by the steps in docs/architecture.md reaches every rendering."""

import doctest
import json
import re
import runpy
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.colors import to_rgb

from EntropyRadiomicsLib.core import wording as core_wording
from EntropyRadiomicsLib.learning.data.roles import study_data
from EntropyRadiomicsLib.learning.outcomes import Classification
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.protocol import load_protocol
from EntropyRadiomicsLib.report import charts, contents, document, palette, wording
from EntropyRadiomicsLib.report.charts import Lines, Series
from EntropyRadiomicsLib.report.contents import DATA, Entry
from EntropyRadiomicsLib.report.document import Figure, Section, Table, figures
from EntropyRadiomicsLib.report.plots.files import drawn
from EntropyRadiomicsLib.report.render.results import results_json
from EntropyRadiomicsLib.report.render.scene import sections_page
from EntropyRadiomicsLib.report.render.workbook import sheets
from EntropyRadiomicsLib.report.sections import conclusion
from EntropyRadiomicsLib.report.sections.outcomes import PRESENTERS
from EntropyRadiomicsLib.report.sections.value.presenter import ValuePresenter
from EntropyRadiomicsLib.stats.intervals import Estimate
from Testing.unit.learning.test_extending import Value, ValuePerformance
from Testing.unit.report.studies import bare_result, feature_table, findings_of, full_result, sections_of, write
from Testing.unit.report.test_folder import Page, svg_text

ARCHITECTURE = Path(__file__).parents[3] / "docs/architecture.md"


def extremes(findings):
    numbers = pd.DataFrame({"rank": [1, 2, 3], "label": findings.result.data.labels.nlargest(3).to_numpy()})
    line = Lines("Rank", "<Label>", [Series("Highest", numbers["rank"], numbers["label"], marker="circle")])
    yield Section("Extremes", [Figure("highest", "Highest labels", "The first three.", numbers, [line])])


@pytest.fixture(scope="module")
def result():
    return full_result(feature_table(classes=("a", "b", "c"), patients=30))


def test_a_new_section_reaches_the_page_the_workbook_the_json_and_slicer(tmp_path, monkeypatch):
    (example,) = re.findall(r"```python\n(# sections/ages.py.*?)```", ARCHITECTURE.read_text("utf-8"), re.DOTALL)
    (tmp_path / "ages.py").write_text(example)
    ages = runpy.run_path(tmp_path / "ages.py")["section"]
    monkeypatch.setattr(contents, "SECTIONS", [*contents.SECTIONS, Entry(ages, Classification, under=DATA)])
    frame = feature_table(["f"])
    result, means = bare_result(frame, covariates=["age"]), frame.groupby("diagnosis")["age"].mean()
    write(tmp_path, result)

    text = Page(tmp_path).text
    assert all(words in text for words in ("Age is in years.", f"benign {means['benign']:.4g}", "figures/mean-age"))
    assert {"Years", "benign"} <= set(svg_text(tmp_path / "figures/mean-age.svg"))

    workbook = pd.read_excel(tmp_path / "results.xlsx", None)
    assert list(workbook)[-6:-3] == ["Age by class", "Mean age", "Ages text"]
    assert workbook["Age by class"]["age"].tolist() == pytest.approx(means.tolist(), rel=1e-14)

    summary = json.loads((tmp_path / "results.json").read_bytes())
    assert summary["age_by_class"] == [{"class": name, "age": age} for name, age in means.items()]
    assert summary["ages_text"] == [{"text": "Age is in years."}]

    page = sections_page(sections_of(result))
    assert {"Age by class", "Ages text"} <= {table["name"] for table in page.tables}
    heights = {chart["name"]: [series["x"] for series in chart["series"]] for chart in page.charts}
    assert heights["Mean age"] == [[0, age] for age in means]


@pytest.mark.parametrize("render", [sheets, results_json, sections_page])
def test_one_section_cannot_hide_anothers_table(render):
    section = Section("Ages", [Table("Age", pd.DataFrame({"age": [60]}))])
    with pytest.raises(ValueError, match="two parts of the report"):
        render([section, replace(section, title="More ages")])


def test_every_kind_of_block_has_a_rendering_beside_the_page(result):
    for section in sections_of(result):
        assert bool(section.frames()) == bool(section.blocks)


def test_another_outcome_gets_the_shared_sections_and_must_bring_its_own(tmp_path, monkeypatch):
    frame = feature_table(["f"])
    data = study_data(frame, Value("age"), settings=load_protocol().analysis)
    predictions = pd.DataFrame({"patient": data.patients, "label": data.labels, "predicted": 60.0})
    estimate = Estimate(0, -0.1, 0.1)
    result = StudyResult(data, ValuePerformance("a guess", predictions, estimate, estimate), "the mean")
    with pytest.raises(NotImplementedError, match="no section for the outcome Value"):
        sections_of(result)

    monkeypatch.setattr(contents, "SECTIONS", [*contents.SECTIONS, Entry(extremes, Value)])
    with pytest.raises(NotImplementedError, match="PRESENTERS lists none for the outcome Value"):
        sections_of(result)

    monkeypatch.setitem(PRESENTERS, Value, type("Toy", (ValuePresenter,), {"quality": lambda self, result: ""}))
    text = Page(write(tmp_path, result)).text
    assert all(
        words in text for words in ("Predicting “age”", "does not show that", "Offered to the", "Highest labels")
    )
    assert not re.search("AUC|class", text)
    assert {"<Label>", "Highest"} <= set(svg_text(tmp_path / "figures/highest.svg"))
    (chart,) = sections_page(sections_of(result)).charts
    assert [series["y"] for series in chart["series"]] == [frame["age"].nlargest(3).tolist()]


def test_sheets_and_slicers_nodes_keep_their_names_and_order(result):
    sections = sections_of(result)
    assert list(sheets(sections)) == [
        *("Conclusion", "Performance", "Classes", "Confusion", "Predictions", "Predictions, external", "Comparisons"),
        *("Configurations", "Importance", "Stability", "Subset sizes", "Entropy by scale", "Group tests"),
        *("Features by class", "Label correlations", "Baseline", "Predictors", "Exclusions"),
        *("Patient flow", "Patients by set", "Methods", "CLEAR", "METRICS", "TRIPOD+AI"),
    ]
    page = sections_page(sections)
    assert [table["name"] for table in page.tables] == [
        *("Metrics", "Metrics by class", "Confusion matrix", "Metrics by class (external)"),
        *("Confusion matrix (external)", "Differences in AUC", "Feature importance", "Entropy by class"),
        *("Predictions", "Left out", "Calibration slope and intercept", "Calibration slope and intercept (external)"),
        *("Patient flow", "Patients in each set", "Methods", "CLEAR checklist", "METRICS checklist"),
        "TRIPOD+AI checklist",
    ]
    names = ["ROC curves", "ROC curves (external)", "Feature importance", "SampEn2D by class"]
    assert [chart["name"] for chart in page.charts] == names


def test_a_roc_curve_has_the_same_points_and_colour_in_the_report_and_in_slicer(result):
    sections = sections_of(result)
    with drawn(figures(sections)["roc"]) as figure:
        lines = figure.axes[0].lines
    assert len(lines) == 4
    for line, series in zip(lines, sections_page(sections).charts[0]["series"], strict=True):
        assert line.get_xydata().T.tolist() == [series["x"], series["y"]]
        assert list(to_rgb(line.get_color())) == series["colour"]


def test_thirty_classes_have_thirty_colours():
    assert len({palette.colour(number) for number in range(30)}) == 30


@pytest.mark.parametrize("module", [charts, conclusion, contents, core_wording, document, palette, wording])
def test_the_docstrings_examples_run(module):
    study = findings_of(bare_result(feature_table()))
    failed, attempted = doctest.testmod(module, extraglobs={"study": study})
    assert attempted > failed == 0
