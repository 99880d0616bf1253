"""Survival and a measured value in the Study and Predict panels."""

import json

import numpy as np
import pytest

from Testing.host import mrml
from Testing.slicer.support import columns, load_mask, read_rows, write_rows
from Testing.slicer.test_study import open_cohort, quick_protocol

KINDS = {
    "Survival": ({"StudyTime": "months", "StudyEvent": "status"}, "c_index", "Kaplan–Meier curves", "Risk group"),
    "A measured value": ({"StudyValue": "months"}, "r2", "Measured against predicted", "95% prediction interval"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_study_by_clicks_then_a_prediction(user, cohort, tmp_path, kind):
    choices, score, chart, column = KINDS[kind]
    rows = read_rows(cohort)
    patients = list(dict.fromkeys(row["patient"] for row in rows))
    months = dict(zip(patients, np.random.default_rng(0).permutation(len(patients)) + 1, strict=True))
    follow_up = [
        {"months": months[row["patient"]], "status": "dead" if months[row["patient"]] % 4 else "alive"} for row in rows
    ]
    open_cohort(user, write_rows(cohort, [row | more for row, more in zip(rows, follow_up, strict=True)]))
    user.choose("StudyLabel", "diagnosis")
    user.choose("StudyOutcome", kind)
    user.run("StudyRun")
    assert user.read("StudyError").startswith("Choose the")

    for name, choice in choices.items():
        user.choose(name, choice)
    user.unfold("StudyAdvanced")
    user.type("StudyJobs", "1")
    (tmp_path / "quick.json").write_text(json.dumps(quick_protocol()))
    user.choose("StudyProtocol", "From a file…")
    user.click("StudyProtocolFileFile", path=tmp_path / "quick.json")
    user.run("StudyRun")
    assert not user.read("StudyError")
    results = json.loads((tmp_path / "cohort-study-1/results.json").read_text())
    assert results["conclusion"][0] in user.read("StudySummary") and score in results
    assert chart in user.choices("StudyChart") and {"Metrics", "Measures", "Formula"} <= set(user.choices("StudyTable"))

    load_mask(rows[0]["mask"], mrml.load_volume(rows[0]["image"]))
    user.open_tab("Predict")
    user.wait()
    assert "months" in user.read("PredictModelSummary")
    user.run("PredictRun")
    assert column in columns(user.window.shown_table()) and "the model predicts" in user.read("PredictSummary")
    assert any(name.startswith("Survival curve") for name in user.choices("PredictChart")) == (kind == "Survival")
