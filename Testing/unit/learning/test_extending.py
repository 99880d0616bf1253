"""An outcome, an estimator and a fold step, added by the steps in docs/architecture.md, run through a whole study."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.tables.values import number_table
from EntropyRadiomicsLib.learning.estimators import ESTIMATORS
from EntropyRadiomicsLib.learning.estimators.base import Estimator, Fitted
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.learning.outcomes.base import Outcome
from EntropyRadiomicsLib.learning.outcomes.predictions import Decision, Performance, Prediction
from EntropyRadiomicsLib.learning.outcomes.wording import Wording
from EntropyRadiomicsLib.learning.steps import STEPS
from EntropyRadiomicsLib.learning.steps.base import Transform
from EntropyRadiomicsLib.learning.steps.selection import SELECTORS
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.protocol.estimators import EstimatorSettings
from EntropyRadiomicsLib.stats.arrays import Floats
from EntropyRadiomicsLib.stats.delong import Score, variance
from EntropyRadiomicsLib.stats.effects import linear_effects
from EntropyRadiomicsLib.stats.intervals import UNDEFINED, Estimate
from Testing.unit.learning.cohorts import cohort, feature_names, protocol, quick, run, with_sites

NAMES = feature_names(8)


class RidgeSettings(EstimatorSettings):
    method: str = "toy"
    alpha: tuple[float, ...] = (1.0, 1000.0)


@stored("toy-ridge", "coefficients", "intercept")
@dataclass(frozen=True)
class FittedRidge(Fitted):
    coefficients: Floats
    intercept: Floats

    def predict(self, values):
        return values @ self.coefficients + self.intercept


def fit_ridge(given, *, alpha):
    rows = given.rows
    model = Ridge(alpha).fit(np.c_[rows.values, np.ones(len(rows.values))], rows.response, rows.weights)
    return FittedRidge(model.coef_.reshape(-1, 1)[:-1], np.atleast_1d(model.intercept_))


@stored("toy-shift", "shift")
@dataclass(frozen=True)
class Shift(Decision):
    shift: float

    def predict(self, raw):
        return Prediction(raw + self.shift, raw[:, :0])


@dataclass(frozen=True)
class ValuePerformance(Performance):
    r2: Estimate
    mae: Estimate = UNDEFINED

    @property
    def estimates(self):
        return {"r2": self.r2, "mae": self.mae}


@stored("toy-value", "column")
@dataclass(frozen=True)
class Value(Outcome):
    kind, chance = "value", 0.0
    stratum_names = ("negative", "positive")

    def read(self, table):
        return number_table(table, [self.column])[self.column]

    def check(self, patients, labels, settings):
        if labels.nunique() < 2:
            raise InputError("The value is constant.")

    def target(self, labels):
        return labels.to_numpy(float)

    def strata(self, target):
        return (target > 0).astype(int)

    def response(self, target):
        return target[:, None]

    def estimators(self, settings):
        return [RidgeSettings()]

    def plain_estimator(self):
        return RidgeSettings()

    def score(self, target, values):
        errors = np.square(values[:, 0] - target) / target.var()
        return Score(1 - errors.mean(), (errors.mean() - errors) / len(errors))

    def decide(self, target, raw, shares, settings):
        return Shift(float((target - raw[:, 0]).mean()))

    def fold_scores(self, target, raw):
        return {"r2": self.score(target, raw).value}

    def evaluate(self, design, units, prediction, *, refitted):
        value, influence = self.score(units.target, prediction.values)
        reach = 2 * variance(influence, units.patients) ** 0.5
        predictions = pd.DataFrame(units.identity() | {"label": units.target} | self.prediction_columns(prediction))
        return ValuePerformance(design, predictions, Estimate(value, value - reach, value + reach))

    def prediction_columns(self, prediction):
        return {"predicted": prediction.values[:, 0]}

    def effects(self, units, columns, widening):
        return {"": linear_effects(columns, self.response(units.target)[:, 0])}

    def counts(self, target):
        return ""

    def wording(self, settings):
        return Wording("sign", "signs", "values", "regressions", "R2", "R2", "a z-test", "variance removed", ["Toy."])


class PairedValue(Value):
    """Labels of two columns and a target of two, as a time and an event have."""

    @property
    def columns(self):
        return (self.column, "flag")

    def read(self, table):
        return pd.Series(list(zip(table[self.column], table["flag"], strict=True)), table.index)

    def target(self, labels):
        return np.array(labels.tolist())

    def strata(self, target):
        return target[:, 1].astype(int)

    def response(self, target):
        return target[:, :1]

    def score(self, target, values):
        return super().score(target.reshape(len(target), -1)[:, 0], values)

    def decide(self, target, raw, shares, settings):
        return Shift(0.0)

    def evaluate(self, design, units, prediction, *, refitted):
        return super().evaluate(design, replace(units, target=units.target[:, 0]), prediction, refitted=refitted)


@pytest.fixture(autouse=True)
def _ridge(monkeypatch):
    monkeypatch.setitem(ESTIMATORS, "toy", Estimator("ridge regression", fit_ridge))


def measured(signal=1.0, seed=0, prefix="P", names=NAMES):
    """A value that follows the first feature, with noise."""
    table = with_sites(cohort(60, 2, effect=0, seed=seed, prefix=prefix, names=names), shift=0).drop(
        columns="diagnosis"
    )
    noise = np.random.default_rng([seed, 1]).normal(0, 0.5, 60).repeat(2)
    return table.assign(y=3 * signal * table.groupby("patient")[names[0]].transform("mean") + noise)


def test_a_numeric_outcome_runs_through_every_part_of_a_study_and_its_model_file(tmp_path):
    settings = quick(
        classifiers=protocol().analysis.model_dump(mode="json")["classifiers"],  # others would be warned of as unused
        selectors=[{"method": each, "size": [1, 2, 3], "trees": 10} for each in SELECTORS],
        validation={"folds": 3, "held_out": 0.2},
        comparisons=["size", "entropy"],
        choice="best",
        combat=True,
        explained_rows=10,
    )
    new = measured(seed=1, prefix="X")
    result, model = run(measured(), settings, label=Value("y"), external=new)
    predictions = result.headline.predictions
    assert result.headline.r2.value == pytest.approx(r2_score(predictions["label"], predictions["predicted"]))
    assert min(result.headline.r2.value, *(result.tests[name].r2.value for name in ("held-out", "external"))) > 0.8
    assert result.grid.query("parameters == 'alpha=1'")["r2_mean"].min() > 0.7  # under each selector
    assert (result.comparisons["low"] > 0).tolist() == [True] * 3  # size, acquisition and entropy
    assert result.importance["feature"][0] == result.stability["feature"][0] == NAMES[0]
    assert result.explanation.values.shape[::2] == (10, 1)
    methods = " ".join([*result.methods, *result.warnings])
    assert "The regressions were ridge regression (alpha = 1 or 1000)" in methods
    assert not re.search("class|probabilit|AUC|Gini", methods)

    model.save(tmp_path / "model.ermodel")
    loaded = TrainedModel.load(tmp_path / "model.ermodel")
    lines = loaded.predict_table(new)
    np.testing.assert_allclose(lines["overall_predicted"][::2], result.tests["external"].predictions["predicted"])
    assert lines["contributions"].str.startswith(NAMES[0]).mean() > 0.8
    assert loaded.validate(new).r2._asdict() == loaded.summary["tests"]["external"]["r2"]


def test_a_numeric_outcome_finds_nothing_where_there_is_nothing():
    settings = quick(selectors=[{"method": "univariate", "size": 3}])
    scores = [run(measured(0, seed), settings, label=Value("y"))[0].headline.r2.value for seed in range(5)]
    assert np.mean(scores) < 0


def test_an_outcome_of_two_columns_is_permuted_whole_and_neither_column_predicts():
    table = measured(names=list("abcd")).assign(flag=lambda table: (table["y"] > 1).astype(float))
    result, _ = run(table, quick(validation={"folds": 3, "permutations": 9}), label=PairedValue("y"))
    assert list(result.data.features) == list("abcd")
    assert result.headline.r2.value > 0.8 > 0.2 > max(result.permutation)


@stored("toy-ceiling", "ceiling")
@dataclass(frozen=True)
class Ceiling(Transform):
    ceiling: Floats

    @classmethod
    def fit(cls, fold):
        return cls(np.quantile(fold.rows.values, 0.9, axis=0))

    def transform(self, values, sites, missing):
        return np.minimum(values, self.ceiling)

    def sentence(self, dataset, settings):
        return "Values were capped."


def test_a_listed_step_is_fitted_in_the_folds_described_and_stored(tmp_path):
    table, settings = cohort(), quick(scaling="standard", selectors=[{"method": "univariate", "size": 3}])
    plain, _ = run(table, settings)
    STEPS.insert(1, Ceiling)
    try:
        result, model = run(table, settings)
    finally:
        STEPS.remove(Ceiling)
    assert "Values were capped." in result.methods
    assert not result.headline.predictions.equals(plain.headline.predictions)
    model.save(tmp_path / "model.ermodel")
    loaded = TrainedModel.load(tmp_path / "model.ermodel")
    high, higher = (loaded.predict_table(table.assign(**{NAMES[0]: value}))["p_a"] for value in (5, 50))
    pd.testing.assert_series_equal(high, higher)


def test_a_kind_cannot_be_stored_under_a_name_that_is_taken():
    with pytest.raises(ValueError, match="'bayes' is taken"):
        stored("bayes")(dataclass(type("Other", (), {})))
