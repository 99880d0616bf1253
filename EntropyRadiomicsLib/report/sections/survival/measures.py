"""One performance in survival as tables and charts. Studies and validated predictions share these."""

import math

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.outcomes.survival.performance import SurvivalPerformance
from EntropyRadiomicsLib.report.charts import Lines, Series
from EntropyRadiomicsLib.report.document import Table
from EntropyRadiomicsLib.report.metrics import amount_interval, amounts
from EntropyRadiomicsLib.report.palette import colours
from EntropyRadiomicsLib.report.wording import interval, p_phrase, p_value
from EntropyRadiomicsLib.stats.intervals import Estimate
from EntropyRadiomicsLib.stats.kaplan_meier import at_risk, kaplan_meier

_REFERENCE = Estimate(1.0, math.nan, math.nan)


def measure_table(found: SurvivalPerformance) -> Table:
    """Tabulate each measure with what it means."""
    at, guessing = f"at time {found.horizon:g}", amounts(found.brier_of_guessing)[0]
    rows = [
        ("Harrell's C", "Of two patients, the one with the higher risk had the event first", interval(*found.c_index)),
        (f"Uno's C to time {found.until:g}", "The same, corrected for censoring", interval(*found.uno_c)),
        (f"AUC {at}", "Those with an event by then had the higher risk", interval(*found.auc_at_horizon)),
        (f"Brier score {at}", f"0 is perfect; one figure for all gives {guessing}", amount_interval(*found.brier)),
        ("Calibration slope", "1 is right; less means too extreme risks", interval(*found.calibration_slope)),
        (f"Observed over expected {at}", "1 is right; more means too low risks", interval(*found.observed_to_expected)),
        ("Hazard ratio for one SD of the risk", "1 is no effect", amount_interval(*found.hazard_ratios[""])),
        ("Proportional hazards, p", "Small if the effect changes with time", p_value(found.proportional_hazards_p)),
    ]
    frame = pd.DataFrame(rows, columns=["Measure", "Meaning", "Estimate"])
    return Table("Measures", frame, "95% intervals are in brackets.", words=2)


def risk_groups(found: SurvivalPerformance) -> pd.DataFrame:
    """Give each group's counts, median time, survival at the horizon and hazard ratio against the lowest."""
    lines = []
    for place, name in enumerate(found.group_names):
        rows = found.group == place
        curve = kaplan_meier(found.times[rows], found.events[rows])
        line = {"group": name, "count": int(rows.sum()), "events": int(found.events[rows].sum())}
        line["median_time"] = curve.median()
        ratio = found.hazard_ratios[name] if place else _REFERENCE
        for key, (value, low, high) in {"survival": curve.at(found.horizon), "hazard_ratio": ratio}.items():
            line |= {key: value, f"{key}_low": low, f"{key}_high": high}
        lines.append(line)
    return pd.DataFrame(lines)


def group_table(found: SurvivalPerformance) -> Table:
    rows = [
        [
            *(row.group, f"{row.count:,}", f"{row.events:,}"),
            "not reached" if math.isnan(row.median_time) and row.count else amounts(row.median_time)[0],
            interval(row.survival, row.survival_low, row.survival_high, percent=True),
            amount_interval(row.hazard_ratio, row.hazard_ratio_low, row.hazard_ratio_high),
        ]
        for row in risk_groups(found).itertuples()
    ]
    header = ["Risk", "Count", "Events", "Median time", f"Survival at time {found.horizon:g}", "Hazard ratio"]
    note = f"{log_rank_note(found)}. The groups' cut-offs come from training patients alone."
    if found.units.groups is not None:
        note += " The test and the ratios compare patients of one site."
    return Table("Risk groups", pd.DataFrame(rows, columns=header), note)


def log_rank_note(found: SurvivalPerformance) -> str:
    return "No log-rank test" if math.isnan(found.log_rank_p) else f"Log-rank {p_phrase(found.log_rank_p)}"


def curves(found: SurvivalPerformance) -> pd.DataFrame:
    """Give each risk `group` a line for each `time`: `survival`, `low`, `high`, `at_risk` and `censored`."""
    parts = []
    for place in np.unique(found.group):
        times, events = found.times[found.group == place], found.events[found.group == place]
        curve = kaplan_meier(times, events)
        low, high = curve.limits()
        steps = pd.DataFrame({"time": curve.times, "survival": curve.survival, "low": low, "high": high})
        steps["at_risk"] = at_risk(times, curve.times)
        steps["censored"] = np.bincount(curve.times.searchsorted(times[~events]), minlength=len(steps))
        start = pd.DataFrame({"time": [0.0], "survival": 1.0, "at_risk": len(times), "censored": 0})
        parts.append(pd.concat([start, steps])[steps.columns].assign(group=found.group_names[place]))
    return pd.concat(parts, ignore_index=True)[["group", *parts[0].columns[:-1]]]


def curve_chart(found: SurvivalPerformance, time_title: str, suffix: str = "") -> Lines:
    """Chart the Kaplan–Meier curves for Slicer."""
    colour, series = colours(found.group_names), []
    for name, rows in curves(found).groupby("group", sort=False):
        x, y = rows["time"].to_numpy().repeat(2)[1:], rows["survival"].to_numpy().repeat(2)[:-1]
        series.append(Series(f"{name} risk", x, y, colour[name], width=1.5, note=f"n = {rows['at_risk'].iloc[0]}"))
    title, x_range = f"{log_rank_note(found)} on unseen patients{suffix}", (0, float(found.times.max()))
    return Lines(time_title, "Survival", series, title, f"Kaplan–Meier curves{suffix}", x_range, (0, 1))
