"""From the user's options to what a study predicts."""

import math

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.tables.values import text_of
from EntropyRadiomicsLib.learning.outcomes import Classification, Outcome, Survival, Value

_CHOICES = "--label for classes, --time with --event for survival, or --value for a measured value"


def chosen_outcome(
    *,
    label: str | None,
    positive: str | int | None,
    time: str | None,
    event: str | None,
    horizon: float | None,
    value: str | None,
) -> Outcome:
    """Take the one outcome that the options name, and refuse an option of another."""
    if sum(map(bool, (label, time or event, value))) != 1:
        raise InputError(f"Name one thing to predict: {_CHOICES}.")
    if text_of(positive) and not label:
        raise InputError("--positive chooses one of two classes, so it goes with --label.")
    if horizon is not None and not (time or event):
        raise InputError("--horizon is a time of follow-up, so it goes with --time and --event.")
    if label:
        return Classification(label, positive=text_of(positive))
    if value:
        return Value(value)
    if not (time and event):
        raise InputError("Survival needs both --time, the length of follow-up, and --event, whether it ended in one.")
    return Survival(time, event, None if horizon is None else _time(horizon))


def _time(horizon: float) -> float:
    try:
        time = float(horizon)
    except ValueError:
        time = math.nan
    if not 0 < time < math.inf:
        raise InputError(f"The horizon is '{horizon}'. Give a number above zero, in the unit of the times.")
    return time
