"""Which class a study is to find, and that every output follows it."""

import json

import numpy as np
import pandas as pd
import pytest

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.learning.outcomes import Classification
from EntropyRadiomicsLib.learning.outcomes.classification.positive import usual_positive

QUICK = {"analysis": {"classifiers": [{"method": "logistic"}], "selectors": [{"method": "none"}]}}
PAIRS = (
    "1/0,1/-1,10/9,Yes/No,TRUE/FALSE,Y/N,cancer/healthy,glioma/normal,malignant/benign,dead/alive,case/control,+/-,"
    "recurrence/no recurrence,mutant/wild type,IDHmut/IDHwt,methylated/unmethylated,HPV+/HPV-,high grade/low grade,"
    "pCR/non-pCR,responder/nonresponder,progression/pseudoprogression,relapse/relapse-free,N1/N0,unstable/stable,"
    "malignant tumour/benign tumour,unhealthy/healthy,abnormal/normal,non-small cell lung cancer/healthy,"
    "non-Hodgkin lymphoma/control,node-negative cancer/benign,nonunion/healed,low-grade glioma/normal,benign/no tumour,"
    "HPV-positive cancer/HPV-negative cancer,cancer/non-cancer,lung cancer/no lung cancer"
)


def table(labels):
    values = np.random.default_rng(0).normal(size=(len(labels), 6)) + (np.array(labels) == labels[0])[:, None]
    return pd.DataFrame(values).add_prefix("f").assign(patient=[f"P{i}" for i in range(len(labels))], label=labels)


def study(frame, **options):
    return er.run_study(frame, "label", protocol=QUICK, jobs=1, progress=False, **options)


@pytest.mark.parametrize("pair", PAIRS.split(","))
def test_names_decide_whichever_class_is_commoner(pair):
    positive, negative = pair.split("/")
    assert {usual_positive({positive: count, negative: 50}) for count in (10, 50, 90)} == {positive}


def test_other_names_go_by_patients_and_then_by_the_alphabet():
    assert usual_positive({"a": 5, "b": 5}) == "b"
    frame = table(["a"] * 30 + ["b"] * 12)
    frame.loc[:29, "patient"] = [f"A{i % 6}" for i in range(30)]
    assert study(frame).result.headline.positive == "a"


def test_the_outputs_follow_the_positive_class(tmp_path):
    frame = table(["cancer"] * 24 + ["healthy"] * 16)
    usual, other = study(frame, output=tmp_path), study(frame, positive="HEALTHY")
    results = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))
    assert (results["classes"], results["positive"]) == (["cancer", "healthy"], "cancer")
    for name in ("roc", "decision-curve", "calibration", "shap-summary", "label-correlations"):
        assert set(pd.read_csv(next(tmp_path.rglob(f"{name}.csv")))["class"]) == {"cancer"}
    assert "“cancer” as the positive class" in usual.conclusion and "“healthy” as the positive" in other.conclusion
    assert usual.auc == other.auc
    assert usual.result.grid["recall_mean"].tolist() == other.result.grid["specificity_mean"].tolist()
    assert er.load_model(tmp_path / "model.ermodel").trained.outcome.positive_class == "cancer"


def test_a_number_names_a_class():
    assert study(table([0] * 10 + [1] * 10), positive=0).result.headline.positive == "0"


def test_a_model_that_names_no_positive_class_has_the_second():
    assert Classification("label", ("cancer", "healthy")).positive_class == "healthy"


@pytest.mark.parametrize(("labels", "message"), [("ab", "no class 'c'.*a, b"), ("abc", "one of two classes")])
def test_a_positive_class_that_cannot_be_is_refused(labels, message):
    with pytest.raises(er.InputError, match=message):
        study(table(list(labels) * 8), positive="c")
