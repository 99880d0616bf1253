"""Studies of survival and of a value where the truth is known: python -m Testing.benchmarks.outcome_quality [RUNS]"""

import sys

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.validation.training import fitting
from Testing.unit.learning.cohorts import protocol
from Testing.unit.learning.outcomes import SURVIVAL, VALUE, nested, patients_with

COHORTS = {
    "no signal, 60 patients": {"count": 60, "features": 50},
    "no signal, 150 patients, correlated": {"count": 150, "features": 50, "correlation": 0.7},
    "3 of 50 features, 300 patients": {"count": 300, "features": 50, "effects": (0.7, -0.5, 0.4)},
    "3 of 200 correlated, 200 patients": {
        "count": 200,
        "features": 200,
        "effects": (0.7, -0.5, 0.4),
        "correlation": 0.5,
    },
    "1 of 20 features, 120 patients": {"count": 120, "features": 20, "effects": (1.0,)},
}


def figures(outcome, cohort, runs):
    """The true model's score is that in 50,000 patients."""
    many = patients_with(**cohort | {"count": 50_000}, seed=10**6)
    truth = outcome.score(outcome.target(outcome.read(many)), 20 + many[["truth"]].to_numpy()).value
    found = [nested(patients_with(**cohort, seed=seed), outcome, protocol()) for seed in range(runs)]
    values, lows, highs = np.transpose([each.score for each in found])
    line = {"truth": truth, "mean": values.mean(), "covered": ((lows <= truth) & (truth <= highs)).mean()}
    line |= {"shown": (lows > outcome.chance).mean(), "slope": np.median([each.calibration_slope[0] for each in found])}
    if outcome is SURVIVAL:
        return line | {"log-rank p < 0.05": np.mean([each.log_rank_p < 0.05 for each in found])}
    return line | {"in prediction interval": np.mean([each.coverage.value for each in found])}


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 100
    with fitting():
        for outcome in (SURVIVAL, VALUE):
            lines = {name: figures(outcome, cohort, runs) for name, cohort in COHORTS.items()}
            print(outcome.kind, pd.DataFrame(lines).T.round(3).to_string(), sep="\n", flush=True)
