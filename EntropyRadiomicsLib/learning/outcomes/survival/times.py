"""The times at which survival is predicted. They are round numbers, and so no patient's."""

import math

import numpy as np

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.stats.arrays import Flags, Floats
from EntropyRadiomicsLib.stats.concordance import outlasts

FEWEST_EITHER_SIDE = 5
"""The events that a horizon needs before it, and the patients who must outlast it."""
MOST_STEPS = 12
_PER_YEAR = {"day": 365, "week": 52, "month": 12}


def horizon_of(times: Floats, events: Flags, heading: str, asked: float | None) -> float:
    """Check the horizon that the user asked for, or choose a round time near the median follow-up."""
    if asked is None:
        median = float(np.median(times))
        for step in _steps(median, heading):
            if _suits(times, events, rounded := _tidy(max(round(median / step), 1) * step)):
                return rounded
        usable = [time for time in np.unique(times) if _suits(times, events, time)]
        if not usable:
            raise InputError(
                f"At no time in column '{heading}' have {FEWEST_EITHER_SIDE} events happened with as many patients "
                "still followed up. Check that it holds the follow-up times."
            )
        return _roundest(usable[0], usable[-1], heading)
    if not _suits(times, events, asked):
        raise InputError(
            f"By the horizon {asked:g} there are {(events & (times <= asked)).sum():,} events, and "
            f"{outlasts(times, events, asked).sum():,} patients outlast it; it needs {FEWEST_EITHER_SIDE} of each. "
            f"Give it in the unit of column '{heading}', whose times run from {times.min():g} to {times.max():g}."
        )
    return float(asked)


def curve_times(times: Floats, heading: str, horizon: float) -> tuple[float, ...]:
    """Step evenly for as long as a group of patients is still followed up, and add the horizon."""
    last = max(float(np.sort(times)[-FEWEST_EITHER_SIDE]), horizon)
    step = min(step for step in _steps(last, heading) if last / step < MOST_STEPS + 1)
    return tuple(sorted({horizon, *(_tidy(step * count) for count in range(1, int(last / step) + 1))}))


def _roundest(first: float, last: float, heading: str) -> float:
    """Find the roundest time in a range, and of those the earliest."""
    for step in [*_steps(last, heading), *_steps(last / 100, "")]:
        if first <= (rounded := _tidy(math.ceil(first / step) * step)) <= last:
            return rounded
    return float(first)


def _suits(times: Floats, events: Flags, horizon: float) -> bool:
    counts = (events & (times <= horizon)).sum(), outlasts(times, events, horizon).sum()
    return bool(horizon > 0 and min(counts) >= FEWEST_EITHER_SIDE)


def _steps(span: float, heading: str) -> list[float]:
    """List round steps for a span, the longest first: parts of a year where the heading names its unit."""
    year = next((count for unit, count in _PER_YEAR.items() if unit in heading.casefold()), 0)
    if year and year / 2 <= span <= 50 * year:
        steps = [year * part for part in (5, 2, 1, 0.5, 0.25)]
        return [step for step in steps if step <= span and step % 1 == 0] or _steps(span, "")
    power = 10 ** math.floor(math.log10(span or 1))
    return [power * part for part in (1, 0.5, 0.2, 0.1, 0.05)]


def _tidy(time: float) -> float:
    return float(f"{time:.6g}")
