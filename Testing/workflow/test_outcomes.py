"""Studies of survival and of a value, from the command line to a prediction."""

import json

import numpy as np
import pandas as pd
import pytest
import yaml

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.workflows.study_folder import StudyFolder
from Testing.unit.learning.outcomes import patients_with
from Testing.workflow.running import command, read

SMALL = {"analysis": {"validation": {"repeats": 1, "folds": 3}, "explained_rows": 10}}
OPTIONS = {"survival": ("--time", "months", "--event", "status", "--horizon", "18"), "value": ("--value", "ki67")}


def table_of(count, **options):
    table = patients_with(count, (1.2, -0.8), **options).drop(columns="truth")
    return table.assign(status=np.where(table.pop("died"), "Dead", "Alive"), age=np.arange(count) % 40 + 40.5)


@pytest.mark.parametrize("kind", OPTIONS)
def test_a_study_its_files_and_its_predictions(kind, tmp_path):
    table_of(90).assign(site=["A", "B"] * 45).to_csv(tmp_path / "own.csv", index=False, sep=";", decimal=",")
    table_of(40, seed=1, prefix="X").to_csv(tmp_path / "new.csv", index=False)
    (tmp_path / "small.yaml").write_text(yaml.safe_dump(SMALL))
    options = ("--covariates", "age", "--external", "new.csv", "--protocol", "small.yaml", "--jobs", "1", "-o", "out")
    said = command("study", "own.csv", *OPTIONS[kind], *options, cwd=tmp_path).stdout
    out, key = tmp_path / "out", "c_index" if kind == "survival" else "r2"
    results = json.loads((out / "results.json").read_bytes())
    assert (results["outcome"], results["finding"]) == (kind, "shown") and results["conclusion"][0] in " ".join(
        said.split()
    )
    assert set(results[key]) == {"value", "low", "high"} and set(results["by_site"]) == {"A", "B"}
    assert {"clinical", "acquisition", "score"} <= set(results["alternatives"])
    assert list(read(out / "score.csv")) == ["predictor", "coefficient"]
    figures = set(read(out / "figures/legends.csv")["figure"])
    own = {"kaplan-meier", "decision-curve"} if kind == "survival" else {"residuals"}
    assert {*own, *(f"{name}-external" for name in own), "calibration", "nomogram", "shap-summary"} <= figures
    columns = ["risk", "risk_group", "survival_at_18"] if kind == "survival" else ["predicted"]
    assert {"patient", *columns, "site", "fold"} <= set(read(out / "predictions.csv"))
    StudyFolder(out).guard()  # each file is known for ours, so a second run may replace it

    for _ in range(2):
        said = command("predict", "out/model.ermodel", "new.csv", "-o", "new-predictions.csv", cwd=tmp_path).stdout
    validation = json.loads((tmp_path / "new-predictions.validation.json").read_bytes())
    assert validation[key] == results["tests"]["external"][key] and f"{validation[key]['value']:.2f}" in said
    formula, new = read(out / "score.csv").set_index("predictor")["coefficient"], read(tmp_path / "new.csv")
    by_hand = new.assign(**{"(intercept)": 1})[formula.index] @ formula
    np.testing.assert_allclose(read(tmp_path / "new-predictions.csv")["score"], by_hand, atol=1e-9)


def test_new_patients_may_name_their_follow_up_otherwise():
    model = er.run_study(table_of(60), time="months", event="status", protocol=SMALL, jobs=1, progress=False).model
    new = table_of(40, seed=1, prefix="X")
    renamed = new.rename(columns={"months": "OS", "status": "death"})
    assert model.score(renamed).validation is None
    assert model.score(renamed, label="OS", event="death").validation.c_index == model.score(new).validation.c_index
    assert "C-index" in repr(model)
    assert "is in the study's unit" in " ".join(model.score(new.assign(months=30 * new["months"])).warnings)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Name one thing to predict"),
        ({"label": "status", "value": "ki67"}, "Name one thing to predict"),
        ({"time": "months"}, "needs both --time"),
        ({"label": "status", "horizon": 12}, "--horizon .* goes with --time"),
        ({"value": "ki67", "positive": "Dead"}, "--positive .* goes with --label"),
        ({"time": "months", "event": "status", "horizon": "2y"}, "The horizon is '2y'"),
        ({"time": "status", "event": "months"}, "'status' should hold numbers"),
    ],
)
def test_options_that_name_no_single_outcome_are_refused(options, message):
    with pytest.raises(er.InputError, match=message):
        er.run_study(table_of(40), **options)


def test_a_cohort_with_too_few_events_is_refused_before_it_is_measured(own_cohort):
    pd.read_csv(own_cohort).assign(died=np.arange(20) < 3, image="absent.nrrd").to_csv(own_cohort, index=False)
    with pytest.raises(er.InputError, match="Too few events"):
        er.run_study(own_cohort, time="months", event="died")


def test_on_lung1_the_model_reaches_ridge_coxs_c_and_does_not_beat_size(data):
    changes = {"analysis": {"explained_rows": 0, "score_sizes": []}}
    source = data / "lung1_survival/features.csv.gz"
    study = er.run_study(source, time="time", event="event", protocol=changes, jobs=1, progress=False)
    assert study.c_index.value == pytest.approx(0.58, abs=0.015)
    assert "was not shown to beat lesion size alone" in study.conclusion.splitlines()[0]
