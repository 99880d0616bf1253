"""The files of a report, for ordinary and for awkward studies."""

import base64
import json
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib
import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image

from EntropyRadiomicsLib.extraction.table import FeatureTable, Note
from EntropyRadiomicsLib.io.tables.features import read_features, read_table
from EntropyRadiomicsLib.protocol import load_protocol
from EntropyRadiomicsLib.report.overlays import Overlay
from EntropyRadiomicsLib.report.sections.outcomes import performance_json
from EntropyRadiomicsLib.stats.intervals import Estimate
from Testing.unit.report.studies import bare_result, feature_table, full_result, write

pytestmark = pytest.mark.filterwarnings("error")
AWKWARD = ("<b>T1 & T2</b>", "$5 to $\\10", "=1+1", "腺癌/é", "very long " * 30 + "name")


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed((folder / "report.html").read_text(encoding="utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += "" if self.lasttag == "style" else data


def svg_text(path):
    return list(ElementTree.parse(path).getroot().itertext())


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def result():
    frame = feature_table(rows=60)
    frame.loc[0, "original_entropy_SampEn2D_s2"] = np.nan
    return full_result(frame, covariates=("age", "sex"))


@pytest.fixture(scope="module")
def folder(result, tmp_path_factory):
    notes = [
        Note(1, "P000", "undefined", "original_entropy_SampEn2D_s2", "no templates match"),
        Note(2, "P001", "warning", "", "few grey levels"),
        Note(None, "P099", "failed", "", "P099: the mask is empty"),
    ]
    table = FeatureTable(feature_table(rows=60), load_protocol("mri"), notes)
    overlays = [Overlay("first <case>", np.eye(20), np.eye(20, dtype=bool))]
    return write(tmp_path_factory.mktemp("study"), result, table=table, overlays=overlays, synthetic=True)


def test_the_page_needs_no_other_file_and_runs_nothing(folder):
    page = Page(folder)
    assert all(link.startswith(("data:", "#")) for link in page.links)
    assert not page.tags & {"script", "link", "iframe"}


def test_the_conclusion_comes_first_and_the_details_follow(folder):
    order = [
        "synthetic",
        "Conclusion",
        "few grey levels",
        "ROC curve",
        "Confusion",
        "Calibration",
        "External test",
        "Importance",
        "Entropy by scale",
        "Exploratory",
    ]
    order += ["Permutation", "SHAP", "Flow diagram", "Baseline table", "no templates match"]
    order += ["P099: the mask is empty", "first <case>", "under the protocol “mri”", "numpy", "CLEAR"]
    places = [Page(folder).text.index(words) for words in order]
    assert places == sorted(places)


def test_every_figure_is_in_the_page_and_saved_as_svg_png_and_csv(folder):
    names = read_table(folder / "figures/legends.csv")["figure"]
    expected = {f"{name}.{suffix}" for name in names for suffix in ("svg", "png", "csv")}
    assert set(contents(folder / "figures")) == expected | {"legends.csv"}
    for name in names:
        assert "data:image/svg+xml;base64," + base64.b64encode(
            (folder / f"figures/{name}.svg").read_bytes()
        ).decode() in set(Page(folder).links)
        with Image.open(folder / f"figures/{name}.png") as picture:
            assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.01)


def test_a_figures_numbers_are_over_patients(folder, result):
    numbers = pd.read_csv(folder / "figures/entropy-original.csv").set_index(["scale", "class"])
    values = result.data.features["original_entropy_SampEn2D_s1"][result.data.labels == "benign"]
    assert numbers.loc[(1, "benign"), "patients"] == 12
    assert numbers.loc[(1, "benign"), "median"] == pytest.approx(values.groupby(result.data.patients).mean().median())


def test_results_json_and_predictions_hold_the_headline_exactly(folder, result):
    summary = json.loads((folder / "results.json").read_bytes())
    assert (summary["format"], summary["patients"], summary["classes"]) == (1, 24, ["benign", "malignant"])
    assert summary["auc"] == result.headline.auc._asdict()
    assert summary["accuracy"] == result.headline.accuracy._asdict()
    assert json.loads(performance_json(result.data.outcome, result.headline)).items() <= summary.items()
    predictions = read_features(folder / "predictions.csv")
    assert list(predictions) == ["patient", "label", "predicted", "p_benign", "p_malignant"]
    assert predictions["p_benign"].tolist() == result.headline.predictions["p_benign"].tolist()


def test_an_undefined_estimate_is_null_in_json_and_a_dash_in_the_page(tmp_path):
    result = bare_result(feature_table(["f"]))
    write(tmp_path, replace(result, tests={"external": replace(result.headline, auc=Estimate(*[np.nan] * 3))}))
    summary = json.loads((tmp_path / "results.json").read_bytes(), parse_constant=pytest.fail)
    assert summary["tests"]["external"]["auc"] == {"value": None, "low": None, "high": None}
    assert not re.search(r"\bnan\b", Page(tmp_path).text, re.IGNORECASE)


def test_the_files_depend_neither_on_the_jobs_nor_on_a_users_matplotlib_settings(tmp_path):
    result = bare_result(feature_table(["f"]))
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        found = contents(write(tmp_path / "styled", result))
    fresh = contents(write(tmp_path / "fresh", result, jobs=2))
    assert set(found) == set(fresh)
    assert [name for name in fresh if fresh[name] != found[name] and name != "results.xlsx"] == []


def test_users_text_stays_text_everywhere(tmp_path):
    sequences = ("../<i>$x$", "../<I>$X$", "長" * 200)
    frame = feature_table([f"{name}_original_entropy_SampEn2D_s1" for name in sequences], classes=AWKWARD)
    frame = frame.rename(columns={"diagnosis": "<u>label</u>", "sex": "=sex"}).assign(patient="=" + frame["patient"])
    result = full_result(frame, label="<u>label</u>", covariates=("=sex",))
    folder = write(tmp_path / "study", replace(result, tests={}), frame)

    page = Page(folder)
    assert all(name in page.text for name in (*AWKWARD, "<u>label</u>"))
    assert not page.tags & {"i", "u"}
    assert set(AWKWARD[:4]) <= set(svg_text(folder / "figures/confusion.svg"))
    entropy_figures = [path.name for path in folder.glob("figures/entropy-*.svg")]
    assert len({name.casefold() for name in entropy_figures}) == 3
    assert all(re.fullmatch(r"[\w-]{1,60}\.svg", name) for name in entropy_figures)
    cells = [cell for sheet in openpyxl.load_workbook(folder / "results.xlsx") for row in sheet for cell in row]
    assert "=1+1" in {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}
    assert set(read_table(folder / "predictions.csv")["patient"]) == set(frame["patient"])
    assert json.loads((folder / "results.json").read_bytes())["classes"] == sorted(AWKWARD)


def test_one_foreign_feature_gives_a_report_that_claims_no_entropy_and_no_extraction(tmp_path):
    text = Page(write(tmp_path, bare_result(feature_table(["height"]).drop(columns="age")))).text
    assert "does not record how the images were measured" in text
    assert "entropy" not in text.lower().replace("entropyradiomics", "").replace("entropy-radiomics", "")


def test_thousands_of_features_do_not_lengthen_the_page_and_all_reach_the_workbook(tmp_path):
    write(tmp_path, bare_result(feature_table([f"f{number}" for number in range(2000)])))
    few = write(tmp_path / "few", bare_result(feature_table([f"f{number}" for number in range(50)])))
    assert len(Page(tmp_path).text) < len(Page(few).text) + 500
    assert len(pd.read_excel(tmp_path / "results.xlsx", "Group tests")) == 2001  # and the age
