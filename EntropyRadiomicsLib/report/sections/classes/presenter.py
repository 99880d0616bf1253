"""The words and tables of a classification."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from EntropyRadiomicsLib.core.wording import listed
from EntropyRadiomicsLib.learning.finding import beats_chance
from EntropyRadiomicsLib.learning.outcomes.classification.performance import ClassPerformance
from EntropyRadiomicsLib.learning.results import PublishedScore, StudyResult
from EntropyRadiomicsLib.report.charts import Bars, Chart, Range
from EntropyRadiomicsLib.report.document import Block, Table
from EntropyRadiomicsLib.report.sections.classes import comparisons, measures
from EntropyRadiomicsLib.report.sections.presenter import Answer, JudgedCase, Presenter, chance_marks, unbeaten_rival
from EntropyRadiomicsLib.report.wording import acquisition_words, confounder, interval, likeness, percents, scores

_LEAST_SENSITIVITIES = (0.75, 0.6, 0.5)
"""The sensitivity that the weakest class needs for each grade. Below the last, the model misses most of it."""


class ClassPresenter(Presenter):
    score, a_score, labels, test = "AUC", "an AUC", "classes", "DeLong's p"
    comparable = "patients of two classes"
    purpose = "telling the classes apart"
    least_scores = (0.9, 0.8, 0.7)
    effect, answers = "Odds ratio", "Probabilities"

    @property
    def subject(self) -> str:
        return f"{self.outcome.column} ({', '.join(self.outcome.classes)})"

    @property
    def goal(self) -> str:
        return f"tell {self._names} apart"

    def confounded(self, columns: Sequence[str]) -> str:
        return (
            f"The result is confounded by {confounder(columns)}: {self._names} differ in {acquisition_words(columns)}, "
            f"and the model is not shown to tell them apart among patients who were {likeness(columns)}."
        )

    def shown(self, result: StudyResult) -> str:
        """Grade the model by its least favourable evidence, and name its weakest class."""
        (sensitivity, weakest), names = _weakest_class(result), self._names
        unrecognised = _unrecognised_classes(result)
        doubt = f", and chance is not ruled out for {unrecognised}" if unrecognised else ""
        if sensitivity < _LEAST_SENSITIVITIES[-1]:
            found = f"{'only ' if sensitivity else ''}{weakest}{unbeaten_rival(result)}{doubt}"
            return f"The model did better than chance at telling {names} apart, but it found {found}."
        grade = self.graded(result, at_best=sum(sensitivity < least for least in _LEAST_SENSITIVITIES))
        return f"The model told {names} apart {grade}{unbeaten_rival(result)}; it found {weakest}{doubt}."

    def quality(self, result: StudyResult) -> str:
        headline = result.headline
        return (
            f"The model named the right class for {interval(*headline.accuracy, percent=True)}; always naming the "
            f"commonest class would be right for {measures.commonest_share(headline):.0%}{_by_site_alone(result)}."
            f"{measures.positive_sentence(headline)}"
        )

    def after_chance(self, result: StudyResult) -> str:
        weak = _unrecognised_classes(result) if beats_chance(result) else ""
        return f" That is a mean over the classes: for {weak}, chance is not ruled out." if weak else ""

    def score_title(self, result: StudyResult) -> str:
        title = super().score_title(result)
        return f"{title}, mean over classes" if len(self.outcome.classes) > 2 else title

    def results(self, performance: ClassPerformance) -> dict[str, Any]:
        return measures.performance_results(performance)

    def identity(self, performance: ClassPerformance) -> dict[str, Any]:
        return {"classes": list(performance.confusion.index), "positive": performance.positive}

    def row(self, performance: ClassPerformance, unit: str) -> dict[str, str]:
        return {
            f"{unit.title()}s": ", ".join(map(str, performance.per_class["count"])),
            "AUC": interval(*performance.auc),
            "Accuracy": interval(*performance.accuracy, percent=True),
            "Sensitivity": percents(performance.per_class["sensitivity"]),
        }

    def row_note(self) -> str:
        return f"Counts and sensitivities are given for {', '.join(self.outcome.classes)}, in that order."

    def chance(self, result: StudyResult) -> dict[str, float]:
        accuracy = measures.commonest_share(result.headline)
        return {"auc": 0.5, "accuracy": accuracy, "balanced_accuracy": 1 / len(self.outcome.classes)}

    def each_model(self, result: StudyResult) -> list[Block]:
        return comparisons.each_model(result)

    def grid_note(self, result: StudyResult) -> str:
        positive = result.headline.positive
        which = f"for finding “{positive}”" if positive else "means over the classes"
        return f" Precision, recall, specificity and F1 are {which}."

    def validation_items(self, performance: ClassPerformance) -> tuple[list[Table], Chart]:
        by_class, confusion, roc = measures.scene_items(performance, "patient")
        return [by_class, confusion], roc

    def answer(self, title: str, prediction: Mapping[str, Any]) -> Answer:
        classes, predicted = self.outcome.classes, prediction["predicted"]
        shares = [prediction[f"p_{name}"] for name in classes]
        texts = {name: scores(share, percent=True)[0] for name, share in zip(classes, shares, strict=True)}
        return Answer(
            f"the model predicts {predicted}. Probabilities: {', '.join(map(' '.join, texts.items()))}.",
            {"Predicted": predicted} | {f"Probability of {name}": text for name, text in texts.items()},
            Bars("Probability", classes, shares, f"Probabilities: {title}", reach=1.0),
        )

    def judged(self, predictions: pd.DataFrame) -> list[JudgedCase]:
        """A wrong class comes before a right one, and then the least probability for the true class."""
        cases = []
        for line in predictions.to_dict("records"):
            true, predicted = line["label"], line["predicted"]
            said, wrong = f"Predicted: {predicted} ({line[f'p_{predicted}']:.0%})", true != predicted
            cases.append(JudgedCase(f"Class: {true}", said, wrong + 1 - line[f"p_{true}"], wrong))
        return cases

    def explained(self, prediction: Mapping[str, Any]) -> str:
        return f"the probability of {prediction['predicted']}"

    @property
    def summed(self) -> str:
        positive = self.outcome.positive_class
        return f"the log odds of “{positive}”" if positive else "that class's score"

    def conversion(self, score: PublishedScore) -> str:
        if positive := self.outcome.positive_class:
            return f"The probability of “{positive}” is 1 / (1 + exp(−sum))."
        return "A class's probability is exp(its sum), divided by the total of that over the classes."

    def score_scale(self, score: PublishedScore, span: Range) -> tuple[str, dict[str, float]]:
        sums = chance_marks(lambda share: math.log(share / (1 - share)), span)
        return f"Probability of {self.outcome.positive_class}", sums

    @property
    def _names(self) -> str:
        classes = self.outcome.classes
        is_short = len(classes) <= 4 and len("".join(classes)) <= 90
        return listed(f"“{name}”" for name in classes) if is_short else f"the {len(classes)} classes"


def _by_site_alone(result: StudyResult) -> str:
    """Give the accuracy that recognising the site would earn, since accuracy is not judged within sites."""
    if not result.by_site:
        return ""
    right = sum(each.per_class["count"].max() for each in result.by_site.values())
    return f", and naming each site's commonest for {right / len(result.headline.predictions):.0%}"


def _unrecognised_classes(result: StudyResult) -> str:
    """List the classes for which chance is not ruled out, which a mean over three or more can hide."""
    judged = [result.headline, *([result.confounding.within] if result.confounding else [])]
    weak = {row["class"] for each in judged for row in each.per_class.to_dict("records") if not row["auc_low"] > 0.5}
    return listed(f"“{name}”" for name in sorted(weak)) if len(result.data.classes) > 2 else ""


def _weakest_class(result: StudyResult) -> tuple[float, str]:
    """Find the lowest sensitivity, in the folds or in a test, and put it in words."""
    judged = {"": result.headline} | {f", in the {name} test": test for name, test in result.tests.items()}
    sensitivity, where, name = min(
        (row["sensitivity"], where, row["class"])
        for where, each in judged.items()
        for row in each.per_class.to_dict("records")
        if row["count"]
    )
    if sensitivity == 1:
        return 1.0, "100% of every class"
    return sensitivity, f"{min(sensitivity, 0.99):.0%} of “{name}”, its weakest class{where}"
