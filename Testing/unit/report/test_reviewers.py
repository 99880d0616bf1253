"""What reviewers ask for: the flow of patients, the sets compared, robustness, the gallery and the checklists."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.learning.analysis import analyse
from EntropyRadiomicsLib.learning.data.attrition import lost_patients
from EntropyRadiomicsLib.protocol import load_protocol
from EntropyRadiomicsLib.report import contents
from EntropyRadiomicsLib.report.contents import report_sections
from EntropyRadiomicsLib.report.document import Gallery, figures
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.overlays import Overlay
from EntropyRadiomicsLib.report.plots.files import drawn
from EntropyRadiomicsLib.report.render.results import results_json
from EntropyRadiomicsLib.report.render.scene import sections_page
from EntropyRadiomicsLib.report.render.workbook import sheets
from EntropyRadiomicsLib.report.sections import gallery
from EntropyRadiomicsLib.report.sections.checklist_facts import facts_of
from EntropyRadiomicsLib.report.sections.paper_data import paper_data
from EntropyRadiomicsLib.stats.icc import icc
from Testing.unit.report.studies import COLUMNS, bare_result, feature_table, findings_of, full_result, sections_of
from Testing.unit.report.test_figures import overlapping_text

QUICK = {"classifiers": [{"method": "logistic"}], "explained_rows": 0, "comparisons": ["size", "covariates"]}


def protocol(**analysis):
    return load_protocol({"analysis": QUICK | {"validation": {"folds": 3, "repeats": 1, "held_out": 0.25}} | analysis})


def results(sections):
    return json.loads(results_json(sections))


def statuses(sections, name):
    return {line["item"]: line["status"] for line in results(sections)[f"checklist_{name}"]["items"]}


def pictures(findings, cells):
    overlays = [Overlay(each["patient"], np.eye(3), np.eye(3, dtype=bool), cells=each) for each in cells]
    (section,) = gallery.section(replace(findings, overlays=overlays))
    return next(block.overlays for block in section.blocks if isinstance(block, Gallery))


@pytest.fixture(scope="module")
def tables():
    """The external cohort reuses the study's IDs, is ten years older, and spells its sexes in capitals."""
    frame, external = feature_table(patients=64, rows=128), feature_table(patients=30, seed=1)
    frame.loc[frame["patient"].isin(["P000", "P001", "P002"]), "diagnosis"] = None
    frame.loc[frame["patient"] == "P003", list(COLUMNS)] = np.nan
    frame.loc[5, "diagnosis"] = None  # this patient keeps a row
    external = external.assign(age=external["age"] + 10, sex=external["sex"].str.upper())
    external.loc[0, "diagnosis"] = None
    return frame, external


@pytest.fixture(scope="module")
def study(tables):
    options = {"covariates": "age,sex", "protocol": protocol(), "jobs": 1, "progress": False}
    return er.run_study(tables[0], "diagnosis", external=tables[1], **options)


@pytest.fixture(scope="module")
def sections(study):
    return report_sections(Findings(study.result, study.table, study.protocol))


def test_the_flow_accounts_for_every_patient(study, sections):
    flow = sheets(sections)["Patient flow"]
    own, external = (
        lines.set_index(["step", "group"])["count"].to_dict() for _, lines in flow.groupby("cohort", sort=False)
    )
    assert own == {
        **{("In the source", ""): 64, ("Excluded", ""): 4, ("Included", ""): 60},
        **{("Excluded", "no outcome"): 3, ("Excluded", "no feature value"): 1},
        **{("Training set", ""): 44, ("Training set", "benign"): 22, ("Training set", "malignant"): 22},
        **{("Held-out test set", ""): 16, ("Held-out test set", "benign"): 8, ("Held-out test set", "malignant"): 8},
    }
    assert [external[step, ""] for step in ("In the source", "Excluded", "External test set")] == [30, 1, 29]
    assert list(sheets(sections)["Excluded patients"]["patient"]) == ["P000", "P001", "P002", "P003", "P000"]
    with drawn(figures(sections)["patient-flow"]) as figure:
        assert overlapping_text(figure) == []
        assert {"no outcome", "64", "External test set", "29"} <= {text.get_text() for text in figure.axes[0].texts}


def test_a_patient_is_lost_to_a_failure_only_with_no_other_row_and_a_copy_is_counted_once():
    frame = feature_table()
    data = bare_result(frame).data
    merged = replace(data, patients=data.patients.replace("P003", "P001"), copies=(("P001", "P003"),))
    lost = lost_patients(frame, ["P000", "P099", "P099", ""], merged)
    assert lost == {"P099": "could not be measured", "P003": "entered twice"}


def test_each_test_set_is_compared_with_the_training_set_alone(study, tables, sections):
    table = sheets(sections)["Patients by set"].set_index(["characteristic", "set"]).sort_index()
    patients = tables[0].groupby("patient")[["age", "sex"]].first()
    training = patients.loc[study.predictions["patient"]]
    others = {
        "Held-out test set": patients.loc[study.result.tests["held-out"].predictions["patient"]],
        "External test set": tables[1][1:],
    }
    for name, other in others.items():
        age, sex = (table.loc[[(column, name)]].iloc[0] for column in ("age", "sex"))
        assert age["summary"] == "{:.3g} ({:.3g} to {:.3g})".format(*other["age"].quantile([0.5, 0.25, 0.75]))
        assert (age["p"] < 0.01) == (name == "External test set")
        counts = [each["sex"].str.lower().value_counts().sort_index() for each in (training, other)]
        assert sex["p"] == pytest.approx(stats.fisher_exact(counts).pvalue)
    assert set(table.loc["sex", "level"]) == {"female", "male"}
    assert {"diagnosis", *COLUMNS} < set(table.index.get_level_values(0))


@pytest.mark.parametrize("limit", [None, 0.8])
def test_the_icc_is_of_the_training_patients_and_earns_its_point_only_as_a_filter(limit):
    frame, settings = feature_table(patients=40), protocol(screening={"min_icc": limit})
    data = bare_result(frame).data
    again = data.features + np.random.default_rng(0).normal(size=data.features.shape) * [0.1, 0.1, 3, 0.1]
    result, model = analyse(data, settings, workers=Workers(1), repeats=[again])
    sections = report_sections(Findings(result, FeatureTable(frame, settings), settings))
    table, training = sheets(sections)["Robustness"], data.patients.isin(result.headline.predictions["patient"])
    assert table["icc"].tolist() == pytest.approx(icc(np.array([data.features[training], again[training]])))
    assert set(table["feature"][table["passed"]]) == {each.column for each in model.inputs}
    assert table["passed"].sum() == (3 if limit else 4)
    assert statuses(sections, "metrics")["14"] == ("earned" if limit else "not earned")


def test_the_decision_curve_names_its_references_and_has_the_clinical_model(study, sections):
    for name, rivals in (("", study.result.alternatives), ("-external", study.result.test_alternatives["external"])):
        (panel,) = figures(sections)[f"decision-curve{name}"].drawing
        lines = {series.label: list(series.y) for series in panel.series if series.keyed}
        assert list(lines) == ["The study's model", "Covariates and size", "Treat all", "Treat none"]
        curve = rivals["clinical"].decision_curve
        assert lines["Covariates and size"] == list(curve["net_benefit"][curve["class"] == "malignant"])


def test_a_roc_key_has_the_whole_interval(study, sections):
    with drawn(figures(sections)["roc-external"]) as figure:
        (label,) = figure.legends[0].get_texts()
    value, low, high = study.result.tests["external"].auc
    assert label.get_text() == f"malignant (AUC {value:.2f}, 95% CI {low:.2f}–{high:.2f})"


def test_entropy_leads_only_where_the_classes_differ_in_it():
    frame = feature_table(patients=40)
    noise = dict(zip(COLUMNS[2:], np.random.default_rng(0).normal(size=(2, 40)), strict=True))
    for shift, under in ((0, contents.DATA), (3, "")):
        shifted = frame.assign(
            **{name: cells + shift * (frame["diagnosis"] == "benign") for name, cells in noise.items()}
        )
        found = [each.under for each in sections_of(bare_result(shifted)) if "Entropy by scale" in (each.sheets or {})]
        assert found == [under]


def test_the_gallery_has_the_worst_errors_first_and_keeps_them_in_a_sample(monkeypatch):
    frame = feature_table(patients=40)
    result = bare_result(frame, strength=0.5)
    findings, cells = findings_of(result, FeatureTable(frame)), [{"patient": name} for name in ["X", *frame["patient"]]]
    lines = result.headline.predictions.set_index("patient")
    right = lines["p_benign"].where(lines["label"] == "benign", lines["p_malignant"]).sort_values()
    shown = pictures(findings, cells)
    assert [each.caption for each in shown] == [*right.index, "X"]
    worst = lines.loc[right.index[0]]
    assert shown[0].lines == (f"Class: {worst['label']}", f"Predicted: {worst['predicted']} ({1 - right.iloc[0]:.0%})")
    assert [each.wrong for each in shown] == [*(right < 0.5), False]
    assert shown[-1].lines == ("No prediction",)
    monkeypatch.setattr(gallery, "MOST_OVERLAYS", 10)
    assert [each.caption for each in pictures(findings, cells)][:5] == list(right.index[:5])


def test_each_lesion_of_a_patient_gets_its_own_class_in_the_gallery():
    frame = feature_table(classes=("core", "rim"), patients=30)
    frame = frame.assign(patient=[f"P{row // 2}" for row in range(30)], segment=frame["diagnosis"])
    shown = pictures(
        findings_of(bare_result(frame), FeatureTable(frame)), frame[["patient", "segment"]].to_dict("records")
    )
    assert [each.lines[0] for each in shown] == [f"Class: {each.cells['segment']}" for each in shown]


def test_the_checklists_are_whole_and_reach_every_rendering(sections):
    assert list(statuses(sections, "clear")) == [str(number) for number in range(1, 59)]
    assert list(statuses(sections, "metrics")) == [str(number) for number in range(1, 31)]
    tripod = list(statuses(sections, "tripod"))
    assert (len(tripod), {int(item.rstrip("abcdefg")) for item in tripod}) == (52, set(range(1, 28)))
    assert sum(item["weight"] for item in paper_data("metrics")["items"]) == pytest.approx(1)
    titles, in_slicer = {each.title for each in sections if each.blocks}, sections_page(sections).tables
    for name in ("CLEAR", "METRICS", "TRIPOD+AI"):
        lines = sheets(sections)[name]
        claimed = lines[lines["status"].isin(["in the report", "earned", "partly"])]
        assert set(claimed["where"].str.split("; ").explode()) <= titles
        assert f"{name} checklist" in [table["name"] for table in in_slicer]


def test_every_answer_is_used_and_needs_only_known_facts():
    facts, answers = facts_of(findings_of(bare_result(feature_table()))), paper_data("answers")
    used = {item.get("answer") for name in ("clear", "metrics", "tripod") for item in paper_data(name)["items"]}
    assert used - {None} == set(answers)
    for answer in (each for listed in answers.values() for each in listed):
        (status,) = set(answer) - {"if", "in"}
        assert {name.removeprefix("not ") for name in answer.get("if", ())} <= set(facts)
        assert answer[status].format_map(facts).endswith(".")
        assert "in" in answer or status not in ("done", "partly")


def test_metrics_awards_only_what_ran(sections):
    def earned(sections):
        return {int(item) for item, status in statuses(sections, "metrics").items() if status == "earned"}

    frame = feature_table().drop(columns="age")
    assert earned(sections_of(bare_result(frame))) == {20, 21, 22, 26}
    assert earned(sections) == {20, 21, 22, 24, 25, 26}  # only the author knows where the external cohort is from
    ours = FeatureTable(frame, load_protocol())
    assert earned(sections_of(full_result(frame), ours)) == {13, 18, 20, 21, 22, 23, 24, 25, 26}
    surveyed = FeatureTable(frame, load_protocol().model_copy(update={"choices": ("1 mm, from all scans",)}))
    assert 18 not in earned(sections_of(bare_result(frame), surveyed))
    two = feature_table([f"{name}_original_glcm_Contrast" for name in ("t1", "t2")]).drop(columns="age")
    assert statuses(sections_of(full_result(two), FeatureTable(two, load_protocol())), "metrics")["23"] == "not earned"
    settings = protocol(comparisons=["sequences"])
    compared, _ = analyse(bare_result(two).data, settings, workers=Workers(1))
    assert 23 in earned(sections_of(compared, FeatureTable(two, settings)))
    found = results(sections)["checklist_metrics"]
    assert found["earned"] == pytest.approx((0.0352 + 0.0234 + 0.0176 + 0.0293 + 0.0176 + 0.0375) / 0.98)
    assert found["possible"] == pytest.approx(1)


def test_an_item_is_not_claimed_for_a_section_that_the_report_lacks(monkeypatch):
    kept = [entry for entry in contents.SECTIONS if entry.build.__name__ != "probabilities"]
    monkeypatch.setattr(contents, "SECTIONS", kept)
    assert statuses(sections_of(bare_result(feature_table())), "metrics")["22"] == "not earned"


@pytest.mark.parametrize("kind", ["survival", "value"])
def test_other_outcomes_get_the_flow_the_sets_the_methods_the_gallery_and_the_checklists(kind):
    frame = feature_table(patients=60).drop(columns="diagnosis")
    frame = frame.assign(months=(frame["age"] - 20) / 2, died=(frame.index > 1).astype(int))
    outcome = {"time": "months", "event": "died"} if kind == "survival" else {"value": "months"}
    quick = load_protocol(
        {"analysis": {"explained_rows": 0, "validation": {"folds": 3, "repeats": 1, "held_out": 0.2}}}
    )
    study = er.run_study(frame, **outcome, features="original_*", protocol=quick, jobs=1, progress=False)
    findings = Findings(study.result, study.table, study.protocol)
    found = results(report_sections(findings))
    counts = pd.DataFrame(found["patient_flow"]).groupby("group")["count"].sum().drop("").to_dict()
    thirds = pytest.approx({"low": 20, "middle": 20, "high": 20}, abs=3)
    assert counts == ({"censored": 2, "event": 58} if kind == "survival" else thirds)
    assert {line["characteristic"] for line in found["patients_by_set"]} > set(outcome.values())
    assert ("stratified" in found["methods"]["Validation"]) == (kind == "value")  # too few are censored
    assert not re.search(r"class(es)?\b|indexs|R²s", " ".join(found["methods"].values()))
    assert {line["item"] for line in found["checklist_metrics"]["items"] if line["status"] == "earned"} == {
        *("20", "21", "22", "24", "25", "26")
    }

    shown = pictures(findings, frame[["patient"]].to_dict("records"))
    lines = pd.concat([study.predictions, study.result.tests["held-out"].predictions]).set_index("patient")
    if kind == "value":
        errors = (lines["label"] - lines["predicted"]).abs()
    else:
        pairs = lines[lines["event"] > 0].reset_index().merge(lines.reset_index(), how="cross")
        wrong = pairs.query("time_x < time_y and risk_x < risk_y")
        errors = pd.concat([wrong["patient_x"], wrong["patient_y"]]).value_counts().reindex(lines.index, fill_value=0)
    assert errors[[each.caption for each in shown]].is_monotonic_decreasing
    assert all(f"{frame['months'][int(each.caption[1:])]:g}" in each.lines[0] for each in shown)
