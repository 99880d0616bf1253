"""Survival: its labels, its horizon, its measures and its model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.learning.data.dataset import units_of
from EntropyRadiomicsLib.learning.data.roles import study_data
from EntropyRadiomicsLib.learning.finding import finding
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.learning.outcomes import Prediction, Survival
from EntropyRadiomicsLib.learning.outcomes.survival.labels import read_labels
from EntropyRadiomicsLib.learning.outcomes.survival.times import curve_times, horizon_of
from EntropyRadiomicsLib.report.plots.survival import kaplan_meier
from EntropyRadiomicsLib.report.sections.conclusion import answers
from Testing.unit.learning.cohorts import quick, run, with_sites
from Testing.unit.learning.outcomes import SURVIVAL, nested, patients_with

ONE_MODEL = {"survival_models": [{"method": "cox"}]}


def events_of(cells, name="status", times=None):
    times = pd.Series(range(1, len(cells) + 1) if times is None else times, name="days")
    return [label[1] if label == label else None for label in read_labels(times, pd.Series(cells, name=name))]


def data_of(table, outcome=SURVIVAL, **settings):
    return study_data(table, outcome, settings=quick(**settings).analysis)


@pytest.mark.parametrize(
    "cells",
    [
        [1, 0, None],
        ["1.0", "0.0", ""],
        [True, False, None],
        ["Dead", " ALIVE ", "NA"],
        ["yes", "No", "?"],
        ["1:DECEASED", "0:LIVING", ""],
        ["1:Recurred/Progressed", "0:DiseaseFree", ""],
        ["event", "lost to follow-up", "n/a"],
    ],
)
def test_the_usual_ways_to_write_an_event_read_alike(cells):
    assert events_of(cells) == [1, 0, None]


@pytest.mark.parametrize(
    ("cells", "name", "message"),
    [
        ([1, 2, 1], "status", "does not say whether the event happened: it has 2"),
        ([0, 1, 2], "status", "it has 2"),
        ([-1, 1, 1], "status", "it has -1"),
        (["dead", "alive", "unknown"], "status", "it has unknown"),
        (["dead", "alive", "relapse"], "status", "several kinds of event"),
        ([1, None, 1], "died", "empty for some patients and alike for all others"),
        *(([1, 0, 1], name, "may mean that the event did not") for name in ("OS_censor", "alive", "Survived")),
        *(([1, 0, 1], name, "may mean that the event did not") for name in ("Vital status", "no_recurrence", "NED")),
        *(([1, 0, 1], f"status ({key})", "may mean that") for key in ("0=dead", "death: 0", "1 = no event", "1=no")),
        (["yes", "no", "no"], "disease_free", "may mean that the event did not"),
    ],
)
def test_an_event_that_could_be_read_two_ways_is_refused(cells, name, message):
    with pytest.raises(InputError, match=message):
        events_of(cells, name)


@pytest.mark.parametrize(
    "name", ["OS (0=alive, 1=dead)", "Vital status [dead = 1; alive = 0]", "censor (1: event)", "Died (1=yes)", "nodal"]
)
def test_a_heading_may_say_that_one_is_the_event(name):
    assert events_of([1, 0], name) == [1, 0]


def test_the_default_horizon_is_no_patients_time_when_the_events_come_late():
    times = np.linspace(1.37, 61.37, 61)
    assert horizon_of(times, times > 45, "months", None) == 54


def test_words_are_not_ambiguous_whatever_the_heading():
    assert events_of(["dead", "alive"], "alive") == events_of([1, 0], "progression_free_event") == [1, 0]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        ([3, -1, 4, 5], "has the time -1"),
        (["3", "12+", "4", "5"], r"should hold numbers, but has '12\+'"),
        ([43_000, 43_100, 44_000, 44_100], "seems to hold dates"),
        ([20190131, 20190201, 20200101, 20200301], "seems to hold dates"),
        ([3, None, 4, None], "empty for 2 of the 2 censored patients"),
    ],
)
def test_times_that_are_no_follow_up_are_refused(times, message):
    with pytest.raises(InputError, match=message):
        events_of([1, 0, 1, 0], times=times)


def test_too_few_events_and_settings_for_classes_are_refused():
    table = patients_with(60)
    with pytest.raises(InputError, match="Too few events: column 'died' marks an event for 9 patients"):
        data_of(table.assign(died=np.arange(60) < 9))
    with pytest.raises(InputError, match="of whom 8 are not held out"):
        data_of(table.assign(died=np.arange(60) < 11), validation={"held_out": 0.3})
    with pytest.raises(InputError, match="SMOTE balances classes"):
        data_of(table, smote=True)
    with pytest.raises(InputError, match="both name column 'died'"):
        data_of(table, Survival("Died", "died"))
    with pytest.raises(InputError, match=r"0 patients outlast it.*unit of column 'months'"):
        data_of(table, replace(SURVIVAL, horizon=365))


@pytest.mark.parametrize(("heading", "scale", "horizon"), [("OS_days", 30, 730), ("months", 1, 24), ("time", 30, 700)])
def test_the_default_horizon_and_the_curves_times_are_round(heading, scale, horizon):
    times = scale * np.linspace(0.3, 46, 101)
    assert horizon_of(times, np.arange(101) % 2 == 0, heading, None) == horizon
    steps = curve_times(times, heading, horizon)
    assert horizon in steps and 3 <= len(steps) <= 13 and steps[-1] <= np.sort(times)[-5]
    assert all(time % 1 == 0 for time in steps)


def test_no_form_of_the_time_or_the_event_becomes_a_predictor():
    table = patients_with(60).drop(columns=["truth", "ki67", "diagnostics_size"]).rename(columns=lambda c: c[-6:])
    table = table.assign(
        patient=table.pop("atient"), q1=np.log(table["months"]), q2=1 - table["died"], TTP=np.arange(60) % 7 + 0.5
    )
    assert list(data_of(table).features) == [name for name in table if "_F" in name]


def test_the_measures_of_a_fixed_model_are_those_of_their_definitions():
    table = patients_with(300, (1.0,))
    data = data_of(table, replace(SURVIVAL, horizon=18.5))
    units, _ = units_of(data.outcome, data.patients, data.labels, data.units, pd.Series("", table.index))
    times, events, risks = table["months"].to_numpy(), table["died"].to_numpy() > 0, table["truth"].to_numpy()
    curves = np.exp(-((np.array(data.outcome.times) / 24) ** 1.2) * np.exp(risks)[:, None])
    found = data.outcome.evaluate("", units, Prediction(risks[:, None], np.c_[curves, risks]), refitted=False)

    cox = sm.PHReg(times, risks[:, None], events, ties="efron").fit()
    np.testing.assert_allclose(found.calibration_slope, [cox.params[0], *cox.conf_int()[0]], rtol=1e-6)
    groups = sm.PHReg(times, (risks > 0)[:, None] * 1.0, events, ties="efron").fit()
    assert found.hazard_ratios["high"].value == pytest.approx(np.exp(groups.params[0]))
    assert found.log_rank_p == pytest.approx(sm.duration.survdiff(times, events, risks > 0)[1], abs=1e-12)
    for estimate in (found.calibration_slope, found.observed_to_expected):
        assert estimate.low < 1 < estimate.high
    assert found.brier.low < (found.survival * (1 - found.survival)).mean() < found.brier.high < found.brier_of_guessing
    assert ((found.calibration["low"] < found.calibration["predicted"]).mean()) >= 0.75


def test_without_censoring_the_brier_score_and_the_net_benefit_are_those_of_two_classes():
    found = nested(patients_with(80, (1.0,)).assign(died=1), SURVIVAL, quick(**ONE_MODEL))
    early, chance = found.times <= found.horizon, 1 - found.survival
    assert found.units.outcome.stratum_names == ("all",)
    assert found.brier.value == pytest.approx(np.square(early - chance).mean())
    for line in found.decision_curve.itertuples():
        gains = np.where(early, 1, -line.threshold / (1 - line.threshold))
        assert (line.net_benefit, line.treat_all) == pytest.approx(
            ((gains * (chance >= line.threshold)).mean(), gains.mean())
        )


def test_known_signal_is_found_with_nearly_the_true_models_c():
    gaps = []
    for seed in range(3):
        table = patients_with(250, (0.7, -0.5, 0.4), features=30, seed=seed)
        found = nested(table, SURVIVAL, quick())
        gaps.append(found.units.score(table[["truth"]].to_numpy()).value - found.c_index.value)
        assert found.c_index.low > 0.5 and found.log_rank_p < 0.001
    assert np.mean(gaps) < 0.03


def test_sites_that_differ_only_in_offset_and_survival_show_nothing():
    table = with_sites(patients_with(120), shift=3)
    table["months"] *= np.where(table["site"] == "S0", 4, 1)
    result, _ = run(table, quick(**ONE_MODEL), label=SURVIVAL)
    assert result.confounding.pooled.low > 0.5 > result.headline.c_index.low
    assert finding(result) == "confounded" and result.headline.log_rank_p > 0.05


def test_a_saved_model_gives_a_new_patient_a_risk_and_a_curve(tmp_path):
    table, new = patients_with(90, (1.2,), slices=2), patients_with(40, (1.2,), seed=1, prefix="X")
    result, model = run(table, quick(risk_groups=3, score_sizes=[1]), label=SURVIVAL, external=new)
    model.save(tmp_path / "model.ermodel")
    loaded = TrainedModel.load(tmp_path / "model.ermodel")
    lines, tested = loaded.predict_table(new), result.tests["external"]
    columns = ["risk", "risk_group", f"survival_at_{loaded.outcome.horizon:g}"]
    pd.testing.assert_frame_equal(lines[columns], tested.predictions[columns], check_dtype=False)
    assert loaded.validate(new).c_index == tested.c_index and not loaded.privacy_notice

    curves = lines.sort_values("risk").filter(like="curve_at_").to_numpy()
    assert (np.diff(curves, axis=0) <= 0).all() and (np.diff(curves, axis=1) <= 0).all() and curves.max() < 1
    ranges = lines.groupby("risk_group")["risk"].agg(["min", "max"]).loc[["low", "middle", "high"]]
    assert (np.diff(ranges.to_numpy().ravel()) > 0).all()


def test_survival_at_a_landmark_becomes_no_predictor():
    table = patients_with(60, (1.0,)).drop(columns=["truth", "ki67", "diagnostics_size"])
    table = table.rename(columns=lambda name: name.removeprefix("original_firstorder_"))
    late, died = table["months"] > 15, table["died"] == 1
    table = table.assign(
        q1=1 * (died & ~late), q2=(1 * late).where(late | died), q3=table["months"] * died, sign=1 * (table["F0"] > 0)
    )
    assert [name for name in data_of(table).features if name[0] != "F"] == ["sign"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda new: new, ""),
        (lambda new: new.assign(months=30 * new["months"]), "does not hold for them: by time 12, 0% had an event"),
        (lambda new: new.assign(months=new["months"] / 12), "100% had an event"),
        (
            lambda new: new.assign(months=new["months"] / 12, died=0),
            "could not be tested. Check that “months” is in the",
        ),
    ],
)
def test_an_external_cohort_in_another_unit_of_time_is_pointed_out(change, words):
    new = change(patients_with(60, (1.0,), seed=1, prefix="X"))
    result, _ = run(patients_with(80, (1.0,)), quick(**ONE_MODEL), label=replace(SURVIVAL, horizon=12), external=new)
    answer = answers(result)["Does it hold up?"]
    assert words in answer and ("study's unit" in answer) == bool(words)
    assert result.tests["external"].until <= new["months"].max()


def test_sites_are_warned_of_for_their_survival_and_not_for_their_follow_up():
    def warned(table):
        return any("learned the site" in note for note in run(table, quick(**ONE_MODEL), label=SURVIVAL)[0].warnings)

    table = with_sites(patients_with(120))
    cut = (table["site"] == "S0") & (table["months"] > 6)
    assert not warned(table.assign(months=table["months"].mask(cut, 6), died=table["died"].mask(cut, 0)))
    assert warned(table.assign(months=table["months"] * np.where(table["site"] == "S0", 4, 1), died=1))


def test_a_study_without_size_claims_no_model_of_the_covariates_with_size():
    table = patients_with(50, (1.0,)).drop(columns="diagnostics_size")
    settings = quick(**ONE_MODEL, comparisons=["size", "covariates"])
    result, _ = run(table, settings, label=SURVIVAL, covariates=["ki67"])
    assert list(result.alternatives) == ["covariates"] and "with size" not in " ".join(result.methods)


def test_the_numbers_at_risk_are_given_at_enough_times():
    times = np.arange(119)
    steps = pd.DataFrame({"group": "low", "time": times, "at_risk": 119 - times, "censored": 0})
    figure = kaplan_meier(steps.assign(survival=1, low=1, high=1), groups=["low"], time_title="months", note="")
    assert [text.get_text() for text in figure.axes[1].texts[:-1]] == ["119", "99", "79", "59", "39", "19"]


def test_the_band_reaches_the_last_event():
    steps = pd.DataFrame({"time": [1, 2, 9], "survival": [0.6, 0.3, 0], "low": [0.2, 0.1, np.nan], "censored": 0})
    steps = steps.assign(group="low", high=2 * steps["low"], at_risk=[3, 2, 1])
    (band,) = kaplan_meier(steps, groups=["low"], time_title="months", note="").axes[0].collections
    assert band.get_paths()[0].vertices[:, 0].max() == 9
