"""Calibration and cut-offs."""

import json

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_curve

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.learning.estimators import ESTIMATORS
from EntropyRadiomicsLib.learning.outcomes.classification.cutoffs import youden_cutoffs
from EntropyRadiomicsLib.learning.outcomes.classification.decision import decide
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.report.slicer.prediction import model_sentences, prediction_page
from EntropyRadiomicsLib.stats.arrays import softmax
from Testing.unit.learning.cohorts import QUICK, cohort, quick, run, validated


def one_in_six(classes=2):
    """Each class but `a` has a sixth of the patients."""
    table = cohort(patients=150, slices=1, classes=6, effect=1.2)
    return table.assign(diagnosis=table["diagnosis"].where(table["diagnosis"].isin(list("abc"[:classes])), "a"))


@pytest.mark.parametrize("method", [name for name in ESTIMATORS if name not in ("cox", "ridge")])
@pytest.mark.parametrize(
    ("smote", "calibrate", "classes"), [(True, True, 2), (True, False, 2), (True, True, 3), (False, True, 2)]
)
def test_mean_probabilities_match_the_prevalence(method, smote, calibrate, classes):
    classifier = {"method": method} | ({"trees": 10} if method in ("forest", "extra-trees") else {})
    protocol = quick(classifiers=[classifier], smote=smote, calibrate=calibrate, validation={"folds": 4})
    validation, search = validated(one_in_six(classes), protocol)
    np.testing.assert_allclose(validation.predict(search)[0].values.mean(axis=0)[1:], 1 / 6, atol=0.04)


def test_a_class_that_is_hard_to_tell_takes_no_case_from_one_that_is_found_without_fail():
    """Against the rest, the classes' cut-offs would be about 0.5, 0.1 and 0.1, and the second would take the case."""
    labels = np.repeat([0, 1, 2], 10)
    second = np.r_[np.full(10, 0.01), np.linspace(0.15, 0.9, 10), np.linspace(0.05, 0.8, 10)]
    first = np.where(labels == 0, 0.98, 0.02)
    settings = AnalysisSettings(threshold="youden", calibrate=False)
    decision = decide(labels, np.c_[first, second, 1 - first - second], np.full(3, 1 / 3), settings)
    assert decision.predict(np.array([[0.62, 0.37, 0.01]])).details.argmax() == 0


def test_two_classes_get_youdens_cutoff_and_separated_ones_get_none():
    labels = (np.arange(400) % 8 == 0).astype(int)
    second = 1 / (1 + np.exp(3 - 1.5 * labels - np.random.default_rng(0).normal(size=400)))
    false, true, thresholds = roc_curve(labels, second)
    cutoff = youden_cutoffs(np.c_[1 - second, second], labels)[1]
    np.testing.assert_array_equal(second > cutoff, second >= thresholds[(true - false).argmax()])
    separated = np.where(labels, 0.99, 0.4)
    np.testing.assert_array_equal(youden_cutoffs(np.c_[1 - separated, separated], labels), 0.5)


@pytest.mark.parametrize("seed", range(5))
def test_joint_cutoffs_recover_classes_that_the_probabilities_slight(seed):
    labels = np.arange(300) % 3
    scores = 2 * np.eye(3)[labels] + np.random.default_rng(seed).normal(size=(300, 3))
    slighted = softmax(scores + np.array([2, 0, -1]))
    predicted = (slighted / youden_cutoffs(slighted, labels)).argmax(axis=1)
    assert balanced_accuracy_score(labels, predicted) > balanced_accuracy_score(labels, scores.argmax(axis=1)) - 0.03


@pytest.mark.filterwarnings("ignore::EntropyRadiomicsLib.ResultWarning")
def test_cutoffs_are_shown_wherever_predictions_are(tmp_path):
    table, protocol = one_in_six(), {"analysis": QUICK | {"smote": True}}
    model = er.run_study(table, "diagnosis", protocol=protocol, output=tmp_path, jobs=1, progress=False).model
    predictions = model.predict(table, progress=False)
    assert ((predictions["predicted"] == "b") == (predictions["p_b"] > 1 / 6)).all()
    page = prediction_page(predictions.head(1), model.trained, [], None)
    for shown in (model, page.summary, model_sentences(model.trained), (tmp_path / "report.html").read_text("utf-8")):
        assert "predicts b when its probability is above the cut-off of 16.7%" in str(shown)
    cutoffs = json.loads((tmp_path / "results.json").read_text("utf-8"))["cutoffs"]
    assert {each["class"]: each["cutoff"] for each in cutoffs} == pytest.approx({"a": 5 / 6, "b": 1 / 6})


def test_the_most_probable_class_needs_no_cutoffs():
    result, model = run(one_in_six(), quick())
    assert result.cutoffs.empty
    assert not model.decision_rule
