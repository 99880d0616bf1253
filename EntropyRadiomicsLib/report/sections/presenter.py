"""What each outcome tells the sections that all outcomes share, and Slicer's page of a prediction."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import pandas as pd

from EntropyRadiomicsLib.learning.finding import above_chance
from EntropyRadiomicsLib.learning.outcomes import Units
from EntropyRadiomicsLib.learning.results import PublishedScore, StudyResult
from EntropyRadiomicsLib.report.charts import Chart, Range
from EntropyRadiomicsLib.report.document import Block, Table
from EntropyRadiomicsLib.report.metrics import METRICS, written
from EntropyRadiomicsLib.report.wording import acquisition_words, confounder, likeness, model_title
from EntropyRadiomicsLib.stats.arrays import Floats
from EntropyRadiomicsLib.stats.intervals import Estimate

GRADES = ("very well", "well", "moderately well", "only weakly")
FEWEST_MARKS = 5


class Answer(NamedTuple):
    """One prediction, as a sentence without its subject, as a table's `cells`, and as a chart if it has one."""

    sentence: str
    cells: dict[str, str]
    chart: Chart | None = None


class JudgedCase(NamedTuple):
    """What was known and what was predicted, in words; the size of the error; and whether a class was wrong."""

    known: str
    predicted: str
    error: float
    wrong: bool = False


class Presenter(ABC):
    """An outcome's words and tables. A `performance` is of that outcome's kind.

    Attributes:
        score: The score's name, and `a_score` that with its article.
        labels: What the labels are called in a sentence.
        comparable: The patients that a score needs in one group.
        purpose: What a predictor is used in.
        response: What `Outcome.response` is, where it is one column.
        answers: The title of Slicer's table of predictions.
        test: What differences in score are tested by.
        least_scores: The score that earns each of the first `GRADES`.
        effect: What a linear model's coefficient is given as, and `is_ratio` whether that is its exponential.
        wide: The width from which an interval is too wide for a firm answer.
    """

    score: ClassVar[str]
    a_score: ClassVar[str]
    labels: ClassVar[str]
    comparable: ClassVar[str]
    purpose: ClassVar[str]
    response: ClassVar[str] = ""
    answers: ClassVar[str] = "Prediction"
    test: ClassVar[str] = "p"
    least_scores: ClassVar[tuple[float, float, float]]
    effect: ClassVar[str]
    is_ratio: ClassVar[bool] = True
    wide: ClassVar[float] = 0.2

    def __init__(self, outcome: Any) -> None:
        self.outcome = outcome

    @property
    @abstractmethod
    def subject(self) -> str:
        """What a model predicts, such as "diagnosis (benign, malignant)"."""

    @property
    @abstractmethod
    def goal(self) -> str:
        """What a model should be able to do, such as "predict “age”"."""

    def confounded(self, columns: Sequence[str]) -> str:
        """Say how the labels go with acquisition, and what is then not shown."""
        return (
            f"The result is confounded by {confounder(columns)}: the {self.labels} go with "
            f"{acquisition_words(columns)}, and the model is not shown to {self.goal} among patients who were "
            f"{likeness(columns)}."
        )

    @abstractmethod
    def shown(self, result: StudyResult) -> str:
        """Grade a model that is shown to predict, in one sentence."""

    @abstractmethod
    def quality(self, result: StudyResult) -> str:
        """Say how good the nested predictions are, apart from their score."""

    def after_chance(self, result: StudyResult) -> str:
        """Qualify the answer on chance, after a space."""
        return ""

    def misfit(self, performance: Any) -> str:
        """Say how a test's labels are out of line with the predictions as a whole, which a score may hide; or ""."""
        return ""

    def may_be_in_another_unit(self, performance: Any) -> bool:
        """Whether a test's labels are so far out of line that they may be in another unit."""
        return False

    def doubt(self, performance: Any) -> str:
        """Give the `misfit` of a cohort other than the study's, with its likeliest cause."""
        if (text := self.misfit(performance)) and self.may_be_in_another_unit(performance):
            return f"{text} Check that “{self.outcome.column}” is in the study's unit."
        return text

    def score_title(self, result: StudyResult) -> str:
        return f"{self.score} within sites" if result.by_site else self.score

    @abstractmethod
    def results(self, performance: Any) -> dict[str, Any]:
        """Give the keys that results.json has for each model and test."""

    def identity(self, performance: Any) -> dict[str, Any]:
        """Give the keys that say what is predicted, in results.json and in a validation's file."""
        return {}

    def row(self, performance: Any, unit: str) -> dict[str, str]:
        """Sum up a performance, such as that at a site, as a table's row."""
        counts = f"{len(performance.predictions):,}"
        return {f"{unit.title()}s": counts, **self.measures(performance)}

    def row_note(self) -> str:
        """Explain the columns of `row`."""
        return ""

    def measures(self, performance: Any) -> dict[str, str]:
        return {METRICS[key].title: written(key, estimate) for key, estimate in performance.estimates.items()}

    def chance(self, result: StudyResult) -> dict[str, float]:
        """Give what guessing reaches, for each measure that models are compared by in a figure."""
        return {next(iter(result.headline.estimates)): self.outcome.chance}

    def each_model(self, result: StudyResult) -> list[Block]:
        """Set the study's model and its alternatives side by side."""
        rows = [{"Model": title, **self.measures(model)} for title, model in titled_models(result).items()]
        return [Table("Each model", pd.DataFrame(rows), "95% intervals are in brackets.")]

    def grid_note(self, result: StudyResult) -> str:
        """Explain the measures in the table of configurations, after a space."""
        return ""

    @abstractmethod
    def validation_items(self, performance: Any) -> tuple[list[Table], Chart]:
        """Give Slicer's tables and chart of a saved model's validation."""

    @abstractmethod
    def answer(self, title: str, prediction: Mapping[str, Any]) -> Answer:
        """Put a row of predictions in words."""

    @abstractmethod
    def judged(self, predictions: pd.DataFrame) -> list[JudgedCase]:
        """Judge each row of a performance's predictions, for the gallery."""

    @abstractmethod
    def explained(self, prediction: Mapping[str, Any]) -> str:
        """Name the output that a prediction's contributions move."""

    @property
    @abstractmethod
    def summed(self) -> str:
        """What the published score's sum is."""

    @abstractmethod
    def conversion(self, score: PublishedScore) -> str:
        """Say how that sum becomes a prediction."""

    @abstractmethod
    def score_scale(self, score: PublishedScore, span: Range) -> tuple[str, dict[str, float]]:
        """Give the title of a nomogram's last scale, and the sum at each of its marks, for sums within `span`."""

    def effect_checks(self, units: Units, columns: Floats, coefficients: Floats) -> dict[str, Floats]:
        """Test the assumptions of `Outcome.effects`, with a p-value for each column. A name ends in `_p`."""
        return {}

    def is_wide(self, score: Estimate) -> bool:
        return score.high - score.low > self.wide

    def grade(self, score: float) -> int:
        return sum(score < least for least in self.least_scores)

    def graded(self, result: StudyResult, *, at_best: int = 0) -> str:
        """Grade the least favourable evidence, as "well in patients it had not seen"."""
        evidence = {"in patients it had not seen": result.headline.score}
        if alike := result.confounding:
            evidence[f"in unseen patients who were {likeness(alike.columns)}"] = alike.within.score
        tests = {f"in the {name} test": test.score for name, test in result.tests.items()}
        evidence |= {where: score for where, score in tests.items() if above_chance(result, score)}
        if alike := result.external_confounding:
            evidence[f"in external patients who were {likeness(alike.columns)}"] = alike.within.score
        grades = {where: max(self.grade(score.value), at_best) for where, score in evidence.items()}
        where = max(grades, key=grades.__getitem__)
        uncertain = ", though the estimate is uncertain" if self.is_wide(evidence[where]) else ""
        return f"{GRADES[grades[where]]} {where}{uncertain}"


def chance_marks(sum_at: Callable[[float], float], span: Range) -> dict[str, float]:
    """Mark a nomogram's scale of probability, as finely as it takes to have several marks within the span of sums."""
    for step in (10, 5, 2, 1):
        sums = {f"{percent}%": sum_at(percent / 100) for percent in sorted({1, 5, *range(step, 100, step), 95, 99})}
        if sum(span[0] <= each <= span[1] for each in sums.values()) >= FEWEST_MARKS:
            break
    return sums


def titled_models(result: StudyResult) -> dict[str, Any]:
    """Give the performance of the study's model and of each alternative, by title."""
    return {model_title(key): model for key, model in ({"headline": result.headline} | result.alternatives).items()}


def difference(result: StudyResult, first: str, second: str) -> Estimate | None:
    """Find the first model's score less the second's, in whichever order they were compared."""
    for row in result.comparisons.itertuples():
        if (row.first, row.second) == (first, second):
            return Estimate(row.difference, row.low, row.high)
        if (row.first, row.second) == (second, first):
            return Estimate(-row.difference, -row.high, -row.low)
    return None


def unbeaten_rival(result: StudyResult) -> str:
    """Name, as the end of a verdict, a plain model that beats chance and is not shown to be worse. "" for none."""
    rivals = {"size": "lesion size alone", "covariates": "the covariates alone", "clinical": "the covariates with size"}
    for key, rival in rivals.items():
        gain = difference(result, "headline", key)
        if gain and not gain.low > 0 and above_chance(result, result.alternatives[key].score):
            return f", and was not shown to beat {rival}"
    return ""
