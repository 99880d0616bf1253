"""The calibration line, and each class's F1 and accuracy."""

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.metrics import f1_score

from EntropyRadiomicsLib.stats.calibration import calibration_line
from EntropyRadiomicsLib.stats.intervals import REFITTED
from Testing.unit.learning.test_metrics import measure, scored


@pytest.mark.parametrize(("count", "stretch", "shift"), [(30, 1, 0), (200, 3, -2), (500, 0.2, 4)])
def test_the_slope_and_the_intercept_are_statsmodels(count, stretch, shift):
    sm = pytest.importorskip("statsmodels.api")
    random = np.random.default_rng(count)
    truth = random.normal(size=count)
    positive, said = random.random(count) < expit(truth), expit(stretch * truth + shift)
    family, outcome = sm.families.Binomial(), positive.astype(float)
    line = sm.GLM(outcome, sm.add_constant(logit(said)), family).fit(tol=1e-12)
    level = sm.GLM(outcome, np.ones(count), family, offset=logit(said)).fit(tol=1e-12)
    expected = [[fit.params[-1], *fit.conf_int()[-1]] for fit in (line, level)]
    np.testing.assert_allclose(calibration_line(positive, said), expected, atol=1e-5)


def test_a_line_that_the_data_do_not_determine_is_undefined():
    positive = np.arange(20) < 5
    assert np.isnan(calibration_line(positive[:5], np.linspace(0.2, 0.8, 5))).all()
    for said in (np.full(20, 0.5), np.linspace(0.9, 0.1, 20), positive.astype(float)):
        slope, intercept = calibration_line(positive, said)
        assert np.isnan(slope).all()
        assert np.isfinite(intercept).all()
    assert calibration_line(positive, np.full(20, 0.5))[1].value == pytest.approx(logit(0.25), abs=1e-6)


def test_certain_and_wrong_votes_give_a_finite_line():
    positive, said = np.arange(40) < 20, (np.arange(40) % 20 < np.repeat([16, 2], 20)).astype(float)
    slope, intercept = calibration_line(positive, said)
    assert 0 < slope.low < slope.high < 0.5
    assert expit(logit(said.clip(1e-6, 1 - 1e-6)) + intercept.value).sum() == pytest.approx(20, abs=1e-3)


def test_each_class_has_its_f1_accuracy_and_a_line_that_allows_for_refitting():
    units, probabilities = scored(3)
    fixed, refitted = (measure(units, probabilities, each).per_class for each in (False, True))
    predicted = probabilities.argmax(axis=1)
    assert fixed["f1"].tolist() == pytest.approx(f1_score(units.target, predicted, average=None))
    assert fixed["accuracy"].tolist() == pytest.approx(
        [np.mean((predicted == n) == (units.target == n)) for n in range(3)]
    )
    assert ((fixed["f1_low"] < fixed["f1"]) & (fixed["f1"] < fixed["f1_high"])).all()
    assert fixed["calibration_slope"][2] == calibration_line(units.target == 2, probabilities[:, 2])[0].value
    widths = [each["calibration_slope_high"] - each["calibration_slope_low"] for each in (refitted, fixed)]
    assert (widths[0] / widths[1]).tolist() == pytest.approx([REFITTED.at_chance**0.5] * 3)
