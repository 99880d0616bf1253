"""A study finds nothing where only acquisition differs, and still finds what is there."""

import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency
from sklearn.metrics import roc_auc_score

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.learning.finding import finding
from EntropyRadiomicsLib.learning.validation.permutation import shuffled_target
from EntropyRadiomicsLib.report.sections.conclusion import answers, verdict
from EntropyRadiomicsLib.report.slicer.prediction import model_sentences
from EntropyRadiomicsLib.stats.association import association_p
from Testing.unit.learning.cohorts import judged, quick, run, validated
from Testing.unit.learning.scanned import by_gain, by_pair, by_scanner, by_site, by_spacing, plain

pytestmark = pytest.mark.filterwarnings("error")
SITES_OUT = {"design": "leave-one-site-out"}


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (partial(by_scanner, agreement=1), "scanner"),
        (partial(by_scanner, agreement=0.9), "scanner"),
        (partial(by_gain, gap=2), "intensity scale"),
        (partial(by_gain, gap=6), "intensity scale"),
        (by_spacing, "spacing"),
        (partial(by_site, shares=(0, 0.2, 0.8, 1)), "site"),
    ],
)
def test_acquisition_alone_is_confounded_and_the_verdict_says_why(make, cause):
    for seed in range(3):
        result = judged(make(seed), quick())
        assert finding(result) == "confounded"
        assert f"differ in {cause}, and" in verdict(result)
        assert result.alternatives["acquisition"].auc.low > 0.6


@pytest.mark.parametrize("make", [plain, by_scanner, by_gain, by_pair, by_site])
def test_a_signal_that_holds_beyond_acquisition_is_shown(make):
    assert finding(judged(make(0, signal=1.5), quick())) == "shown"


@pytest.mark.parametrize("first", ["manufacturer", "site"])
def test_a_confounder_that_shows_only_in_two_columns_together_is_found(first):
    for seed in range(3):
        result = judged(by_pair(seed, agreement=0.9).rename(columns={"manufacturer": first}), quick())
        assert (finding(result), set(result.confounding.columns)) == ("confounded", {first, "field_strength"})
        assert result.alternatives["acquisition"].auc.low > 0.6


@pytest.mark.parametrize(
    ("column", "new", "old", "blank"),
    [
        ("scanner", "new", "old", ""),
        ("site", "new", "old", ""),
        ("site", "new", "old", "Unknown"),
        ("scanner", 1, 2, -1),
        ("site", 1, 2, 99),
        ("slice_thickness", 1.5, 5, 0),
    ],
)
def test_patients_whose_scanner_is_not_recorded_do_not_count_as_scanned_alike(column, new, old, blank):
    for signal, found in ((0, "confounded"), (1.5, "shown")):
        table = by_scanner(0, agreement=0.85, signal=signal)
        table[column] = table.pop("scanner").map({"new": new, "old": old})
        table.loc[np.random.default_rng(0).random(len(table)) < 0.4, column] = blank
        assert finding(judged(table, quick())) == found


def test_acquisition_that_the_model_does_not_use_is_no_confounder():
    table = plain(0).assign(scanner=lambda table: table["diagnosis"])
    assert finding(judged(table, quick())) == "not shown"


@pytest.mark.parametrize("settings", [{}, {"combat": True}, {"validation": SITES_OUT}])
def test_the_headline_gains_nothing_from_differences_between_sites(settings):
    aucs = [judged(by_site(seed, (0.1, 0.3, 0.7, 0.9)), quick(**settings)).headline.auc for seed in range(6)]
    assert np.mean([auc.value for auc in aucs]) < 0.56
    assert not any(auc.low > 0.5 for auc in aucs)


def test_sites_of_one_patient_are_compared_with_each_other():
    table = plain(0, signal=1)
    assert judged(table.assign(site=table["patient"]), quick()).headline.auc == judged(table, quick()).headline.auc


def test_tests_are_judged_within_sites_too():
    table = by_site(0, (0.1, 0.9), patients=240)
    result, model = run(table[:160], quick(validation={"held_out": 0.3}), external=table[160:].assign(site="S1"))
    assert result.tests["held-out"].auc.low < 0.5
    new = by_site(0, (0.1, 0.9), patients=400)[240:].assign(site=lambda rows: rows["diagnosis"])
    assert np.isnan(model.validate(new).auc.value)


def test_labels_are_shuffled_within_sites():
    units = validated(by_site(0), quick())[0].units
    labels = shuffled_target(units, frozenset(range(120)), np.random.default_rng(0))
    assert (labels != units.target).any()
    assert (np.bincount(units.groups, labels) == np.bincount(units.groups, units.target)).all()


def test_leaving_sites_out_is_credited_and_the_methods_say_what_was_not_harmonised():
    result, _ = run(by_site(0, signal=1), quick(combat=True, validation=SITES_OUT))
    assert "hospitals, which it had not seen" in answers(result)["In other hospitals?"]
    assert "each site's commonest for 68%" in answers(result)["How good?"]
    assert any("left-out site was not harmonised" in sentence for sentence in result.methods)
    predictions = result.headline.predictions
    assert predictions.groupby("site")["fold"].unique().map(list).tolist() == [[1], [2], [3], [4]]
    for site, rows in predictions.groupby("site"):
        assert result.by_site[site].auc.value == pytest.approx(roc_auc_score(rows["label"], rows["p_b"]))


def test_a_site_for_each_class_gives_no_auc_and_every_output_says_confounded(tmp_path):
    settings = quick(validation={"permutations": 3})
    study = er.run_study(by_site(0, (0, 1), patients=40), "diagnosis", protocol=settings, output=tmp_path, jobs=1)
    results = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))
    assert (results["outcome"], results["finding"], study.finding) == ("classes", "confounded", "confounded")
    assert results["auc"] == {"value": None, "low": 0, "high": 1}
    assert list(results["by_site"]) == ["S0", "S1"]
    assert results["conclusion"][0].startswith("The result is confounded")
    assert results["conclusion"][0] in (tmp_path / "report.html").read_text(encoding="utf-8")
    model = er.load_model(tmp_path / "model.ermodel")
    assert "confounded" in repr(model)
    assert "confounded" in " ".join(model_sentences(model.trained))


@pytest.mark.parametrize("effect", [0, 0.7])
def test_size_counts_for_what_it_shows_by_itself(effect):
    for seed in range(4):
        table = plain(seed, 40, signal=1)
        labels = table["diagnosis"] == "b"
        size = np.exp(np.random.default_rng([seed, 3]).normal(size=40) + effect * labels)
        result, own = (
            judged(table.assign(diagnostics_size=size), quick(comparisons=["size"])),
            roc_auc_score(labels, size),
        )
        assert result.alternatives["size"].auc.value == pytest.approx(max(own, 1 - own))
        assert result.comparisons["difference"][0] == pytest.approx(result.headline.auc.value - max(own, 1 - own))


def test_the_clinical_comparator_joins_covariates_and_size_and_none_is_below_chance():
    table, noise = plain(0, 200), np.random.default_rng(5).normal(size=(4, 200))
    labels = table["diagnosis"] == "b"
    table = table.assign(age=noise[0] + labels, diagnostics_size=10 + noise[1] + labels, x=noise[2], y=noise[3])
    settings = quick(comparisons=["size", "covariates"])
    aucs = {name: each.auc.value for name, each in judged(table, settings, ["age", "x"]).alternatives.items()}
    assert aucs["clinical"] > max(aucs["size"], aucs["covariates"]) + 0.03
    for start in range(0, 200, 40):
        assert judged(table[start : start + 40], settings, ["x", "y"]).alternatives["covariates"].auc.value >= 0.5


def test_the_test_of_association_in_one_group_is_pearsons_but_for_one_row():
    first, second = np.random.default_rng(0).integers(3, size=(2, 3000))
    found = association_p(np.eye(3)[first], np.eye(3)[second], np.zeros(3000, int))
    assert found == pytest.approx(chi2_contingency(pd.crosstab(first, second)).pvalue, abs=1e-3)
    assert association_p(np.eye(3)[first], np.eye(3)[first], first) == 1
