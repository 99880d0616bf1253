"""How predicted risks and survival compare with what happened."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.outcomes.base import Units
from EntropyRadiomicsLib.learning.outcomes.predictions import DECISION_THRESHOLDS, Performance
from EntropyRadiomicsLib.stats import delong
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers
from EntropyRadiomicsLib.stats.concordance import auc_at, outlasts, uno_c, variance_at_chance
from EntropyRadiomicsLib.stats.cox import proportional_hazards, stratified
from EntropyRadiomicsLib.stats.effects import cox_effects
from EntropyRadiomicsLib.stats.intervals import (
    FIXED,
    REFITTED,
    UNDEFINED,
    Estimate,
    auc_estimate,
    concordance_estimate,
    design_effect,
    mean_estimate,
)
from EntropyRadiomicsLib.stats.kaplan_meier import kaplan_meier, log_rank, uncensored_before

FEWEST_IN_A_BIN = 25


@dataclass(frozen=True)
class SurvivalPerformance(Performance):
    """The measures of survival, each computed when first asked for. Those of ranking keep within the units' groups.

    `predictions` has `time`, `event`, `risk`, `risk_group` and `survival_at_<horizon>`.

    Attributes:
        until: The end of the follow-up that Uno's C covers.
        survival: Each unit's predicted survival at the horizon.
        group_names: The risk groups, from the lowest, and `group` each unit's place among them.
    """

    units: Units
    refitted: bool
    horizon: float
    until: float
    risks: Floats
    survival: Floats
    group: Integers
    group_names: tuple[str, ...]

    @property
    def estimates(self) -> dict[str, Estimate]:
        return {"c_index": self.c_index, "uno_c": self.uno_c, "auc_at_horizon": self.auc_at_horizon}

    @property
    def times(self) -> Floats:
        return self.units.target[:, 0]

    @property
    def events(self) -> Flags:
        return self.units.target[:, 1] > 0

    @cached_property
    def c_index(self) -> Estimate:
        """Harrell's C. It is NaN, between 0 and 1, where there are events but no group has a pair to compare."""
        score = self.units.score(self.risks[:, None])
        if math.isnan(score.value) and self.events.any() and self.units.groups is not None:
            return Estimate(math.nan, 0.0, 1.0)
        return self._concordance(score)

    @cached_property
    def uno_c(self) -> Estimate:
        return self._concordance(uno_c(self.times, self.events, self.risks, self.until, self.units.groups))

    @cached_property
    def auc_at_horizon(self) -> Estimate:
        groups, known = self.units.groups, self._early | self._late
        value, influence = auc_at(self.times, self.events, self.risks, self.horizon, groups)
        score, groups = delong.Score(value, influence[known]), None if groups is None else groups[known]
        inflation = REFITTED if self.refitted else FIXED
        return auc_estimate(score, [self._early[known]], groups, self.units.patients[known], inflation)

    @cached_property
    def observed_survival(self) -> Estimate:
        """The Kaplan–Meier estimate at the horizon."""
        return kaplan_meier(self.times, self.events).at(self.horizon)

    @cached_property
    def brier(self) -> Estimate:
        """Graf's Brier score at the horizon, with the units of known state weighted to stand for the censored."""
        if math.isnan(self.observed_survival.value):
            return UNDEFINED
        followed = uncensored_before(self.times, self.events, np.minimum(self.times, self.horizon))
        errors = (self._early | self._late) * np.square(self._late - self.survival) / followed
        return mean_estimate(errors, self.units.patients, self._widening)

    @property
    def brier_of_guessing(self) -> float:
        """The Brier score of giving everyone the observed survival."""
        return self.observed_survival.value * (1 - self.observed_survival.value)

    @cached_property
    def calibration_slope(self) -> Estimate:
        """The Cox coefficient of the risk: 1 if its spread is right, and less if it is too wide."""
        return self._effects(self.risks[:, None])[0]

    @cached_property
    def observed_to_expected(self) -> Estimate:
        """The share with an event by the horizon over the mean predicted share: calibration in the large."""
        (value, low, high), expected = self.observed_survival, float(1 - self.survival.mean())
        return Estimate(*((1 - share) / expected for share in (value, high, low))) if expected else UNDEFINED

    @property
    def is_off_in_the_large(self) -> bool:
        """Whether the share with an event by the horizon rules out the mean predicted one."""
        (value, low, high), predicted = self.observed_survival, float(self.survival.mean())
        if value in (0, 1):  # Kaplan–Meier has no interval there
            known = len(np.unique(self.units.patients[self._early | self._late]))
            return (1 - abs(value - predicted)) ** known < 0.025
        return predicted < low or predicted > high

    @cached_property
    def hazard_ratios(self) -> dict[str, Estimate]:
        """The ratio for one SD of the risk, under "", and that of each risk group against the lowest."""
        spread, groups = self.risks.std(), np.eye(len(self.group_names))[self.group]
        found = {"": Estimate(*(spread * each for each in self.calibration_slope))}
        effects = self._effects(groups[:, 1:]) if groups[:, 0].any() else [UNDEFINED] * (groups.shape[1] - 1)
        found |= dict(zip(self.group_names[1:], effects, strict=True))
        return {name: Estimate(*map(math.exp, effect)) for name, effect in found.items()}

    @cached_property
    def log_rank_p(self) -> float:
        """Test the risk groups for a difference, allowing for refitting and for a patient's several lesions."""
        from scipy.special import chdtrc

        statistic, freedom = log_rank(self.times, self.events, self.group, self.units.groups)
        return float(chdtrc(freedom, statistic / self._widening / self._clustering)) if freedom else math.nan

    @cached_property
    def proportional_hazards_p(self) -> float:
        """Test whether the risk's effect drifts with time."""
        if math.isnan(slope := self.calibration_slope.value):
            return math.nan
        strata = stratified(self.times, self.events, self.units.groups)
        return proportional_hazards(self.risks[:, None], strata, np.array([slope])).item()

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """Bins of about equal count: the `predicted` and `observed` share with an event, `low`, `high` and `count`."""
        edges = np.quantile(self.risks, np.linspace(0, 1, np.clip(len(self.risks) // FEWEST_IN_A_BIN, 2, 8) + 1)[1:-1])
        bins, lines = edges.searchsorted(self.risks), []
        for rows in (bins == each for each in np.unique(bins)):
            value, low, high = kaplan_meier(self.times[rows], self.events[rows]).at(self.horizon)
            lines.append((1 - self.survival[rows].mean(), 1 - value, 1 - high, 1 - low, int(rows.sum())))
        return pd.DataFrame(lines, columns=["predicted", "observed", "low", "high", "count"]).dropna(subset="observed")

    @cached_property
    def decision_curve(self) -> pd.DataFrame:
        """`threshold`, `net_benefit` and `treat_all`, with each share of events from Kaplan–Meier."""

        def benefit(treated: Flags, threshold: float | Floats) -> float | Floats:
            survival = kaplan_meier(self.times[treated], self.events[treated]).at(self.horizon).value
            return treated.mean() * (1 - survival - survival * threshold / (1 - threshold)) if treated.any() else 0.0

        benefits = [benefit(1 - self.survival >= threshold, threshold) for threshold in DECISION_THRESHOLDS]
        everyone = benefit(np.ones(len(self.risks), bool), DECISION_THRESHOLDS)
        return pd.DataFrame({"threshold": DECISION_THRESHOLDS, "net_benefit": benefits, "treat_all": everyone})

    @property
    def _early(self) -> Flags:
        return self.events & (self.times <= self.horizon)

    @property
    def _late(self) -> Flags:
        return outlasts(self.times, self.events, self.horizon)

    @property
    def _widening(self) -> float:
        return REFITTED.at_chance if self.refitted else 1.0

    @property
    def _clustering(self) -> float:
        return design_effect(self.units.patients)

    def _concordance(self, score: delong.Score) -> Estimate:
        inflation = REFITTED if self.refitted else FIXED
        at_chance = variance_at_chance(self.times, self.events, self.units.groups)
        return concordance_estimate(score, int(self.events.sum()), at_chance, self.units.patients, inflation)

    def _effects(self, columns: Floats) -> list[Estimate]:
        return cox_effects(columns, self.times, self.events, self.units.groups, self._widening * self._clustering)
