"""A default model's file gives no patient away, and any other says what it holds."""

import json
import re
import warnings
import zipfile

import numpy as np
import pandas as pd
import pytest

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.learning.data.encoding import encode
from EntropyRadiomicsLib.learning.model.domain import domain_of
from EntropyRadiomicsLib.learning.model.spreads import spreads_of
from EntropyRadiomicsLib.report.slicer.prediction import model_sentences, prediction_page
from Testing.shared_data import ROOT
from Testing.unit.learning.cohorts import QUICK, cohort, feature_names, light, quick, run, with_sites
from Testing.workflow.running import command

NAMES = feature_names(24)
NOTICE = "This model holds patient data"


def awkward_cohort(patients, slices, classes, seed):
    """Skewed, sparse and missing features, an outlier, and a patient whose every name is theirs alone."""
    random = np.random.default_rng(seed)
    table = with_sites(cohort(patients, slices, classes, names=NAMES, seed=seed, prefix="Patient"))
    number = table["patient"].factorize()[0]
    table[NAMES[3]] = np.exp(3 * table[NAMES[3]])
    table[NAMES[4]] *= number < 2
    table.loc[number == 1, NAMES[5]] *= 1e6
    table.loc[number % 4 == 0, NAMES[6]] = np.nan
    table["age"] = np.r_[103.7, random.uniform(30, 80, patients - 1)][number]
    table["diagnostics_spacing_x"] = np.where(number == 0, 1.2345, 0.5)
    table["origin"], table["segment"] = np.array(["north", "south"])[number % 2], "tumour"
    table.loc[number == 0, ["origin", "site", "segment", "diagnostics_modality"]] = ["atlantis", "outpost", "doe", "XA"]
    return table


def contents(path):
    """Every number and all the text in a model file, whatever its layout."""
    with zipfile.ZipFile(path) as archive:
        text = archive.read("model.json").decode() + archive.comment.decode() + " ".join(archive.namelist())
        arrays = [np.frombuffer(archive.read(name), "<f8") for name in archive.namelist() if name != "model.json"]
    written = np.array(re.findall(r"-?\d+\.?\d*(?:e[-+]?\d+)?", text), float)
    return np.nan_to_num(np.concatenate([*arrays, written])), text


def found_in(stored, values):
    """The values that some stored number equals."""
    stored = np.sort(stored)
    above = stored.searchsorted(values).clip(1, len(stored) - 1)
    return values[np.isclose(stored[[above - 1, above]], values, rtol=1e-10, atol=0).any(axis=0)]


def own_values(table):
    """The numbers that only one patient has."""
    cells = table.set_index("patient").select_dtypes("number").stack().dropna().reset_index(name="value")
    return cells.drop_duplicates(["patient", "value"]).drop_duplicates("value", keep=False)["value"].to_numpy()


def saved_contents(table, protocol, path):
    study = er.run_study(table, "diagnosis", protocol=protocol, covariates="age,origin", jobs=1, progress=False)
    study.model.trained.save(path)
    prepared = study.model.trained.preparation.apply(encode(table, study.model.trained.inputs), np.full(len(table), ""))
    return study, prepared, *contents(path)


@pytest.mark.filterwarnings("error::EntropyRadiomicsLib.ResultWarning")
@pytest.mark.parametrize(("patients", "slices", "classes"), [(12, 1, 2), (23, 1, 2), (30, 3, 3), (61, 1, 2)])
def test_no_number_or_text_in_a_default_model_file_is_a_patients_own(patients, slices, classes, tmp_path):
    table = awkward_cohort(patients, slices, classes, seed=patients)
    study, prepared, stored, text = saved_contents(table, light("default", comparisons=[]), tmp_path / "m.ermodel")
    assert not found_in(stored, own_values(table)).size
    assert not found_in(stored, own_values(pd.DataFrame(prepared).assign(patient=table["patient"]))).size
    assert not re.search(r'Patient\d|atlantis|outpost|"doe"|"XA"', text)
    assert NOTICE not in text + repr(study) + repr(er.load_model(tmp_path / "m.ermodel"))
    assert any("'origin', fewer than" in warning and "atlantis" in warning for warning in study.result.warnings)


def test_how_far_out_the_most_extreme_patient_lies_changes_no_limit():
    table = cohort(slices=1).assign(age=np.arange(40.0, 70))
    further = table.assign(age=table["age"].replace(69, 104))
    first, second = (run(each, quick(), covariates=["age"])[1] for each in (table, further))
    np.testing.assert_equal(vars(first.domain), vars(second.domain))
    for kept, same in zip(first.preparation.steps[:2], second.preparation.steps, strict=False):
        np.testing.assert_equal(vars(kept), vars(same))


@pytest.mark.filterwarnings(f"ignore:{NOTICE}")
def test_the_search_does_find_the_values_in_a_model_that_holds_them(tmp_path):
    table, protocol = awkward_cohort(23, 1, 2, seed=0), quick(classifiers=[{"method": "svm"}], scaling="normal-scores")
    _, prepared, stored, _ = saved_contents(table, protocol, tmp_path / "m.ermodel")
    assert 103.7 in found_in(stored, own_values(table))
    assert len(found_in(stored, prepared.ravel())) > prepared.size / 2


@pytest.mark.parametrize(
    ("analysis", "held"),
    [
        ({"classifiers": [{"method": "knn"}]}, "kNN's neighbours"),
        ({"classifiers": [{"method": "svm"}]}, "support vectors"),
        ({"classifiers": [{"method": "tree"}]}, "trees"),
        ({"classifiers": [{"method": "forest", "trees": 2}]}, "trees"),
        ({"scaling": "normal-scores"}, "quantiles"),
        ({"imputation": "median"}, "medians"),
        ({"combat": True}, "site with very few patients"),
        ({"classifiers": [{"method": "svm", "kernel": ["linear", "fourier"]}, {"method": "bayes"}]}, ""),
    ],
)
def test_a_model_names_what_it_holds(analysis, held):
    table = cohort(slices=1).assign(site=["small"] * 3 + ["large"] * 27)
    notice = run(table, quick(**analysis))[1].privacy_notice
    assert held in notice if held else not notice


def test_the_notice_is_wherever_the_model_is_saved_loaded_or_shown(tmp_path):
    table, protocol = cohort(slices=1), {"analysis": QUICK | {"classifiers": [{"method": "knn"}]}}
    with pytest.warns(er.ResultWarning, match=NOTICE):
        study = er.run_study(table, "diagnosis", protocol=protocol, output=tmp_path, jobs=1, progress=False)
    with pytest.warns(er.ResultWarning, match=NOTICE):
        model = er.load_model(tmp_path / "model.ermodel")
    with warnings.catch_warnings(action="ignore"):
        page = prediction_page(model.predict(table.head(1), progress=False), model.trained, [], None)
    console = command("predict", tmp_path / "model.ermodel", tmp_path / "features.csv", "-o", tmp_path / "p.csv")
    with zipfile.ZipFile(tmp_path / "model.ermodel") as archive:
        in_file = [archive.comment.decode(), archive.read("model.json").decode()[:60]]
    results = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    shown = [study, model, page.summary, model_sentences(model.trained), results["warnings"], report, *in_file]
    assert [NOTICE in str(each) for each in shown] == [True] * len(shown)
    assert (console.stdout + console.stderr).count(NOTICE) == 1
    assert results["model_holds_patient_data"]


def test_a_released_model_says_what_it_holds():
    with pytest.warns(er.ResultWarning, match="support vectors.*least and greatest values"):
        er.load_model(ROOT / "Testing" / "released" / "models" / "every-estimator.ermodel")


@pytest.mark.parametrize("draw", ["normal", "uniform", "exponential"])
def test_the_limits_hold_about_as_many_new_cases_as_the_true_extremes_do(draw):
    training, new = getattr(np.random.default_rng(0), draw)(size=(2, 60, 200))
    domain = domain_of(training, pd.DataFrame(), np.arange(60))
    assert ((new < domain.least) | (new > domain.greatest)).mean() < 3 / 61
    assert np.mean((domain.greatest - domain.least) / np.ptp(training, axis=0)) < 1.3


def test_a_class_is_described_by_groups_without_its_extremes_and_a_small_one_not_at_all():
    values = {"large": [-1e6, *range(1, 18), 1e6], "sparse": [0] * 16 + [7, 8, 9], "small": range(6), "tiny": range(4)}
    classes = np.repeat(list(values), [len(each) for each in values.values()])
    features = pd.DataFrame({"x": np.concatenate([list(each) for each in values.values()])})
    twice = spreads_of(pd.concat([features] * 2), np.tile(classes, 2), np.tile(np.arange(len(classes)), 2))
    levels = {each.name: (each.low, each.middle, each.high) for each in twice}
    assert levels == {"large": (4, 9, 14), "sparse": (0, 0, 0), "small": (2.5, 2.5, 2.5)}


def test_a_lesion_is_shown_among_the_classes_of_a_saved_model(tmp_path):
    table = cohort(slices=2)
    run(table, quick())[1].save(tmp_path / "m.ermodel")
    model, case = er.load_model(tmp_path / "m.ermodel"), table[table["patient"] == table["patient"][0]]
    scored = model.score(case, progress=False)
    page = prediction_page(scored.predictions, model.trained, [], None, scored.features)
    chart = next(chart for chart in page.charts if chart["name"].startswith("Among the classes"))
    column = model.trained.named_predictors[0]
    assert chart["rows"] == list(model.classes)
    assert chart["series"][-1]["x"] == pytest.approx([case[column].mean()] * 2)
    means = table.groupby(["diagnosis", "patient"])[column].mean()
    for series in chart["series"][:-1]:
        assert series["x"][0] < means[series["name"]].median() < series["x"][-1]
