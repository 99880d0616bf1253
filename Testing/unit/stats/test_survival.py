"""Cox regression against statsmodels, and the measures of survival against naive twins."""

from itertools import permutations

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import softmax
from statsmodels.duration.survfunc import SurvfuncRight, survdiff

from EntropyRadiomicsLib.stats import cox
from EntropyRadiomicsLib.stats.concordance import auc_at, harrell_c, uno_c, variance_at_chance
from EntropyRadiomicsLib.stats.delong import variance
from EntropyRadiomicsLib.stats.effects import cox_effects, linear_effects, logistic_effects
from EntropyRadiomicsLib.stats.intervals import FIXED, concordance_estimate
from EntropyRadiomicsLib.stats.kaplan_meier import at_risk, kaplan_meier, log_rank, uncensored_before
from EntropyRadiomicsLib.stats.newton import MOST_FOR_NEWTON


def followed(count=120, *, ties, seed=0, columns=3):
    random = np.random.default_rng(seed)
    values = random.normal(size=(count, columns))
    until, censored = (
        random.exponential(10 * np.exp(0.4 * values[:, 1] - 0.7 * values[:, 0])),
        random.exponential(20, count),
    )
    times = np.minimum(until, censored)
    return values, np.ceil(times) if ties else times, until <= censored, random.integers(3, size=count)


def followed_up(times, events, moment):
    """The chance of not being censored before a moment. At one time, events come first."""
    steps = [
        1 - ((times == time) & ~events).sum() / ((times > time) | ((times == time) & ~events)).sum()
        for time in np.unique(times[~events & (times < moment)])
    ]
    return np.prod(steps)


def share_of_pairs(weights, risks):
    return (weights * (1 + np.sign(risks[:, None] - risks)) / 2).sum() / weights.sum()


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("stratified", [False, True])
def test_cox_coefficients_and_intervals_are_those_of_statsmodels(ties, stratified):
    values, times, events, sites = followed(ties=ties)
    sites = sites if stratified else None
    values = values * [1, 1e3, 1e-3] + [0, 5e4, 1]
    expected = sm.PHReg(times, values - values.mean(axis=0), events, strata=sites, ties="efron").fit()
    found = np.array(cox_effects(values, times, events, sites))
    np.testing.assert_allclose(found, np.c_[expected.params, expected.conf_int()], rtol=1e-6)


@pytest.mark.parametrize("columns", [5, MOST_FOR_NEWTON + 12])
def test_a_penalised_fit_is_where_the_gradient_of_statsmodels_meets_the_penalty(columns):
    values, times, events, _ = followed(ties=True, columns=columns)
    penalties = np.linspace(1, 50, columns)
    found = cox.fit_cox(values, cox.stratified(times, events, None), penalties)
    model = sm.PHReg(times, values, events, ties="efron")
    step = np.linalg.solve(np.diag(penalties) - model.hessian(found), model.score(found) - penalties * found)
    assert np.abs(step).max() < 1e-6


@pytest.mark.parametrize("columns", [5, MOST_FOR_NEWTON + 12])
def test_a_tiny_penalty_is_met_where_the_columns_put_the_events_in_order(columns):
    values = np.random.default_rng(0).normal(size=(150, columns))
    times, events = np.exp(-values[:, :3].sum(axis=1)), np.arange(150) % 3 > 0
    found = cox.fit_cox(values, cox.stratified(times, events, None), np.full(columns, 1e-4))
    shares = softmax(np.where(times >= times[events, None], values @ found, -np.inf), axis=1)
    assert np.ptp(values @ found) > 2 * cox.WIDEST_SPAN
    np.testing.assert_allclose((values[events] - shares @ values).sum(axis=0) / 1e-4, found, atol=0.01)


def test_a_far_outlier_who_fits_the_effect_leaves_the_hazard_ratio_alone():
    values, times, events, _ = followed(ties=False)
    (expected,) = cox_effects(values[:, :1], times, events)
    far = np.r_[values[:, :1], [[600 / expected.value]]]
    np.testing.assert_allclose(cox_effects(far, np.r_[times, 0], np.r_[events, True])[0], expected, rtol=1e-3)


def test_a_weight_of_two_counts_as_a_second_row_in_the_risk_sets():
    values, times, events, _ = followed(ties=False)
    twice = np.r_[np.arange(len(times)), np.flatnonzero(~events)]
    weighted = cox.fit_cox(values, [cox.RiskSets(times, events, 2.0 - events)], np.ones(3))
    np.testing.assert_allclose(
        weighted, cox.fit_cox(values[twice], [cox.RiskSets(times[twice], events[twice])], np.ones(3))
    )


def test_the_baseline_hazard_of_no_model_is_nelson_and_aalens():
    hazards = cox.RiskSets(np.arange(1.0, 5), np.array([True, False, True, True])).baseline_hazard(
        np.zeros(4), np.arange(5.0)
    )
    np.testing.assert_allclose(hazards, [0, 1 / 4, 1 / 4, 3 / 4, 7 / 4])


def test_the_check_of_proportional_hazards_finds_crossing_curves_and_keeps_its_level():
    def p(seed, shape):
        random = np.random.default_rng(seed)
        group = np.arange(200) % 2
        strata = cox.stratified(random.weibull(np.where(group, shape, 1)), random.random(200) < 0.8, None)
        values = group[:, None] - 0.5
        return cox.proportional_hazards(values, strata, cox.fit_cox(values, strata, np.full(1, 1e-6))).item()

    assert p(0, 3) < 1e-4
    assert 3 <= sum(p(seed, 1) < 0.05 for seed in range(200)) <= 17


@pytest.mark.parametrize("seed", range(6))
def test_each_concordance_is_its_sum_over_pairs(seed):
    values, times, events, sites = followed(60, ties=seed % 2, seed=seed)
    risks, horizon = values[:, 0].round(seed % 3), 6.0
    weights = np.array([1 / followed_up(times, events, time) for time in times])
    np.testing.assert_allclose(1 / uncensored_before(times, events, times), weights)
    later = (times > times[:, None]) | ((times == times[:, None]) & ~events)
    early, late = events & (times <= horizon), (times > horizon) | ((times == horizon) & ~events)
    for groups in (None, sites):
        within = 1 if groups is None else (groups[:, None] == groups) / np.bincount(groups)[groups]
        for found, pairs in [
            (harrell_c(times, events, risks, groups), events[:, None] * later),
            (uno_c(times, events, risks, horizon, groups), (early * weights**2)[:, None] * later),
            (auc_at(times, events, risks, horizon, groups), (early * weights)[:, None] * late),
        ]:
            assert found.value == pytest.approx(share_of_pairs(pairs * within, risks), abs=1e-11)
            assert found.influence.sum() == pytest.approx(0, abs=1e-11)


def test_the_variance_of_harrells_c_is_the_jackknifes():
    values, times, events, _ = followed(ties=True)
    rows, risks = np.arange(len(times)), values[:, 0]
    without = [harrell_c(times[rows != row], events[rows != row], risks[rows != row]).value for row in rows]
    jackknife = (len(rows) - 1) * np.var(without)
    assert variance(harrell_c(times, events, risks).influence, rows) == pytest.approx(jackknife, rel=0.05)


def test_without_an_event_there_is_no_concordance():
    assert np.isnan(harrell_c(np.arange(4.0), np.zeros(4, bool), np.arange(4.0)).value)


@pytest.mark.parametrize("ties", [False, True])
def test_kaplan_meier_and_the_log_rank_test_are_those_of_statsmodels(ties):
    values, times, events, sites = followed(ties=ties)
    curve, expected = kaplan_meier(times, events), SurvfuncRight(times, events)
    places = curve.times.searchsorted(expected.surv_times)[:-1]
    np.testing.assert_allclose(curve.survival[places], expected.surv_prob[:-1])
    np.testing.assert_allclose(
        (curve.survival**2 * curve.variance.clip(max=9))[places], expected.surv_prob_se[:-1] ** 2
    )
    np.testing.assert_array_equal(at_risk(times, expected.surv_times), expected.n_risk)
    assert curve.median() == expected.quantile(0.5)
    arms = np.digitize(values[:, 0], [-0.4, 0.4])
    for strata in (None, sites):
        assert log_rank(times, events, arms, strata) == pytest.approx(
            (survdiff(times, events, arms, strata=strata)[0], 2)
        )


def test_a_curve_is_not_read_past_its_last_patient():
    assert np.isnan(kaplan_meier(np.array([1.0, 2]), np.array([True, False])).at(3).value)
    assert kaplan_meier(np.array([1.0, 2]), np.array([True, True])).at(3).value == 0


def test_logistic_and_linear_effects_are_those_of_statsmodels():
    values, times, events, sites = followed(ties=False)
    design = np.c_[values, np.eye(3)[sites]]
    for found, expected in [
        (logistic_effects(values, events, sites), sm.Logit(events, design).fit(disp=0)),
        (linear_effects(values, times, sites), sm.OLS(times, design).fit(cov_type="HC3", use_t=True)),
    ]:
        np.testing.assert_allclose(found, np.c_[expected.params, expected.conf_int()][:3], rtol=1e-6)


def test_an_effect_that_the_rows_do_not_determine_is_undefined():
    values, times, events, _ = followed(ties=False)
    columns = np.c_[values[:, 0], np.ones(len(times)), events]
    for found in (cox_effects(columns, times, events), logistic_effects(columns[:, 1:], events)):
        assert np.isnan(found[-2:]).all()
    assert np.isnan(linear_effects(values[:, [0, 0, 1]], times)).any(axis=1).tolist() == [True, True, False]


@pytest.mark.parametrize("groups", [None, np.array([0, 1, 0, 1, 0])])
def test_the_variance_at_chance_is_that_over_every_order_of_the_risks(groups):
    times, events = np.array([1.0, 2, 2, 2, 5]), np.array([True, True, True, False, False])
    found = [harrell_c(times, events, np.array(order), groups).value for order in permutations(range(5))]
    assert variance_at_chance(times, events, groups) == pytest.approx(np.var(found))


def test_two_events_that_guessing_would_often_rank_as_well_do_not_rule_out_chance():
    times, events, risks = np.arange(40.0), np.arange(40) < 2, np.r_[33.5, 32.5, np.arange(38)]
    score = harrell_c(times, events, risks)
    found = concordance_estimate(score, 2, variance_at_chance(times, events), np.arange(40), FIXED)
    assert found.value > 0.88 and found.low < 0.5
