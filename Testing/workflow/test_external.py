"""An external cohort or site teaches a study nothing, and is scored as `predict` scores it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import EntropyRadiomicsLib as er
from Testing.unit.learning.cohorts import cohort, feature_names, quick, with_sites
from Testing.workflow.test_auto import write_cohort

pytestmark = pytest.mark.filterwarnings("ignore::EntropyRadiomicsLib.ResultWarning")
NAMES = feature_names(8, sequences=("t1", "t2"))
T2, ENTROPIES = ([name for name in NAMES if part in name] for part in ("t2_", "_entropy_"))


def study(table, **options):
    protocol = quick(validation={"folds": 3}, **options.pop("analysis", {}))
    return er.run_study(table, "diagnosis", protocol=protocol, jobs=1, progress=False, **options)


def patients(seed, prefix):
    table = cohort(30, slices=1, names=NAMES, seed=seed, prefix=prefix)
    return table.assign(ward=["01", "01", "02"] * 10, age=np.random.default_rng(seed).normal(60, 9, 30))


def changed(columns, value):
    table = patients(1, "E")
    table.loc[:2, columns] = value
    return table


def entered_twice():
    table = patients(1, "E")
    return pd.concat([table, table[:1].assign(patient="Z")], ignore_index=True)


@pytest.mark.parametrize(
    ("external", "options", "count"),
    [
        pytest.param(changed(T2, np.nan), {}, 27, id="a sequence is missing"),
        pytest.param(changed(NAMES, np.nan), {}, 27, id="nothing was measured"),
        pytest.param(changed(ENTROPIES, np.nan), {"features": "*_entropy_*"}, 30, id="no chosen feature is defined"),
        pytest.param(changed("diagnostics_modality", "CT"), {}, 27, id="another modality"),
        pytest.param(changed("diagnosis", ""), {}, 27, id="no label"),
        pytest.param(entered_twice(), {}, 30, id="entered twice"),
        pytest.param(patients(1, "E"), {"site": "ward"}, 30, id="a site column of another name"),
        pytest.param(patients(1, "E"), {"site": "ward", "analysis": {"combat": True}}, 30, id="ComBat"),
        pytest.param(patients(1, "E").rename(columns={"age": "Age"}), {"covariates": "age"}, 30, id="a heading's case"),
    ],
)
def test_a_study_and_predict_score_the_same_patients_alike(external, options, count, tmp_path):
    external.to_csv(path := tmp_path / "external.csv", index=False)
    done = study(patients(0, "P"), external=path, **options)
    done.model.trained.save(tmp_path / "model.ermodel")
    tested, scored = done.result.tests["external"], er.load_model(tmp_path / "model.ermodel").score(path)
    assert len(tested.predictions) == done.result.external.patients.nunique() == count
    assert count + len(done.result.external.lost) == len(external)
    pd.testing.assert_frame_equal(tested.predictions, scored.validation.predictions)
    assert tested.estimates == scored.validation.estimates
    assert any("E000, E001, E002" in text for text in done.result.warnings) == bool(scored.failures)


def test_a_held_out_site_is_an_external_cohort_that_changes_nothing_in_the_model(tmp_path):
    table = with_sites(cohort(45, slices=2), sites=3)
    own, apart = table[table["site"] != "S2"], table[table["site"] == "S2"]
    options = {"analysis": {"combat": True}}
    held, given, alone = (
        study(source, **options | more)
        for source, more in ((table, {"external_site": "s2"}), (own, {"external": apart}), (own, {}))
    )
    for name, done in {"held": held, "alone": alone}.items():
        replace(done.model.trained, summary={}).save(tmp_path / name)
    assert (tmp_path / "held").read_bytes() == (tmp_path / "alone").read_bytes()
    pd.testing.assert_frame_equal(held.predictions, alone.predictions)
    pd.testing.assert_frame_equal(*(done.result.tests["external"].predictions for done in (held, given)))
    assert (held.result.external_site, list(held.result.by_site), len(held.table.frame)) == ("S2", ["S0", "S1"], 90)
    assert not held.result.data.lost
    assert any("site “S2”" in sentence for sentence in held.result.methods)


SITES = with_sites(cohort(30, slices=2), sites=3)
AGAIN = SITES[SITES["patient"] == "P000"].assign(patient="Z", site="S2")


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (SITES, {"external_site": "S9"}, "no site 'S9' in column 'site'. Choose from: S0, S1, S2"),
        (SITES.drop(columns="site"), {"external_site": "S2"}, "needs each patient's site"),
        (SITES.assign(site="S2"), {"external_site": "S2"}, "none would be left"),
        (SITES.assign(site=["S2", *SITES["site"][1:]]), {"external_site": "S2"}, "that they trained: P000"),
        (SITES, {"external_site": "S2", "external": SITES}, "either --external or --external-site"),
        (pd.concat([SITES, AGAIN]), {"external_site": "S2"}, "repeats patients of the study: Z"),
    ],
)
def test_a_site_that_cannot_be_held_out_is_refused(table, options, message):
    with pytest.raises(er.InputError, match=message):
        study(table, **options)


def test_auto_is_fitted_without_the_scans_of_the_external_site(tmp_path):
    path = write_cohort(tmp_path / "scans", [1] * 8 + [3] * 4)
    pd.read_csv(path).assign(hospital=["A"] * 8 + ["B"] * 4).to_csv(path, index=False)
    protocol = {"extends": "auto", "entropy": None, "analysis": quick().analysis.model_dump()}
    done = er.run_study(path, "diagnosis", protocol=protocol, external_site="B", jobs=1, progress=False)
    assert done.protocol.for_sequence("t1").preprocess.resample.spacing[:2] == (0.5, 0.5)
    assert len(done.result.tests["external"].predictions) == 4
    again = er.run_study(done.table.frame, "diagnosis", protocol=done.protocol, external_site="B", progress=False)
    assert any("`auto` fitted" in text for text in again.result.warnings)


def test_a_site_is_the_same_in_any_letter_case():
    table = with_sites(cohort(45, slices=1), sites=3)
    typed = table.assign(site=table["site"].mask(table.index % 4 == 0, table["site"].str.lower()))
    clean, done = (study(each, external_site="S2", analysis={"combat": True}) for each in (table, typed))
    assert (list(done.result.by_site), done.result.external_site) == (["S0", "S1"], "S2")
    pd.testing.assert_frame_equal(done.predictions, clean.predictions)
    assert done.result.tests["external"].estimates == clean.result.tests["external"].estimates
    lower = table.replace({"site": {"S0": "s0", "S1": "s1"}})
    pd.testing.assert_frame_equal(*(done.model.trained.predict_table(each) for each in (table, lower)))


@pytest.mark.parametrize(
    ("sex", "said"),
    [(["1", "2"], "knows f, m, but not 1, 2"), (["F", ""], "for 15 of 30 external"), (["f", "M"], None)],
)
def test_a_covariate_that_the_external_cohort_codes_otherwise_is_not_filled_in_silently(sex, said):
    own, other = patients(0, "P").assign(sex=["F", "F", "M"] * 10), patients(1, "E").assign(sex=sex * 15)
    found = [text for text in study(own, external=other, covariates="sex").result.warnings if "'sex'" in text]
    assert [said in text for text in found] == [True] * bool(said)


@pytest.mark.parametrize(("prefix", "listed", "own_labels"), [("E", 30, 27), ("P", 30, 27), ("E", 60, 30)])
def test_an_external_cohort_takes_labels_only_from_a_table_that_lists_it(prefix, listed, own_labels, tmp_path):
    own, other = patients(0, "P"), patients(1, prefix)
    pd.concat([own, other])[["patient", "diagnosis"]][:listed].to_csv(labels := tmp_path / "labels.csv", index=False)
    other.loc[:2, "diagnosis"] = ""
    done = study(own.drop(columns="diagnosis"), external=other, labels=labels)
    assert len(done.result.tests["external"].predictions) == own_labels


def test_an_external_table_is_read_once(tmp_path, monkeypatch):
    own, other, loaded, load = patients(0, "P"), patients(1, "E"), [], er.FeatureTable.load
    pd.concat([own, other])[["patient", "diagnosis"]].to_csv(labels := tmp_path / "labels.csv", index=False)
    monkeypatch.setattr(er.FeatureTable, "load", lambda source, **how: loaded.append(source) or load(source, **how))
    study(own, external=other, labels=labels)
    assert sum(source is other for source in loaded) == 1


def test_a_fault_of_the_external_site_is_said_to_be_there():
    table = with_sites(cohort(45, slices=1), sites=3)
    with pytest.raises(er.InputError, match="In the external site 'S2': No row has a label"):
        study(table.assign(diagnosis=table["diagnosis"].mask(table["site"] == "S2", "")), external_site="S2")


@pytest.mark.parametrize("lacking", ["diagnosis", "age"])
@pytest.mark.parametrize("prefix", ["P", "p-"])
def test_an_external_patient_never_takes_the_labels_of_a_namesake_in_the_study(prefix, lacking, tmp_path):
    own, other = patients(0, "P"), patients(1, prefix).drop(columns=lacking)
    own[["patient", lacking]].to_csv(labels := tmp_path / "labels.csv", index=False)
    with pytest.raises(er.InputError, match=f"Both cohorts have the IDs {prefix}000"):
        study(own.drop(columns=lacking), external=other, labels=labels, covariates="age")


def test_one_table_of_labels_lists_as_unmatched_only_those_of_neither_cohort(tmp_path):
    own, other = patients(0, "P"), patients(1, "E")
    listed = pd.concat([own, other, own[:1].assign(patient="stray")])
    listed[["patient", "diagnosis"]].to_csv(labels := tmp_path / "labels.csv", index=False)
    done = study(own.drop(columns="diagnosis"), external=other.drop(columns="diagnosis"), labels=labels)
    assert {text.rpartition(" (")[2] for text in done.table.warnings if "match no patient" in text} == {"1): stray."}
