"""What a study found, in plain words. A claim is made only where its 95% interval supports it."""

import math
from collections.abc import Iterator

import pandas as pd

from EntropyRadiomicsLib.core.wording import counted, listed
from EntropyRadiomicsLib.learning.outcomes.classification.performance import ClassPerformance
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.report.document import Answers, Block, Section, Summary, Text
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.sections.classes.measures import (
    auc_and_accuracy,
    commonest_share,
    positive_sentence,
    score_cards,
)
from EntropyRadiomicsLib.report.wording import RESEARCH_ONLY, SYNTHETIC, interval, p_phrase, scores, unit_name
from EntropyRadiomicsLib.stats.intervals import Estimate

_GRADES = ((0.9, "very well"), (0.8, "well"), (0.7, "moderately well"), (0.0, "only weakly"))
_HOLLOW = " That means little, as the better of the two is not shown to beat chance."
_WIDE = 0.2
_ALPHA = 0.05


def section(findings: Findings) -> Iterator[Section]:
    """Open the report with the verdict, the main estimates, and the answers to a reader's questions."""
    result, sentences = findings.result, conclusion(findings.result, synthetic=findings.synthetic)
    blocks: list[Block] = [
        Text([verdict(result)], "verdict"),
        score_cards(result.headline, "AUC, mean over classes" if len(result.data.classes) > 2 else "AUC"),
        Answers(answers(result)),
        Text([f"Estimated by {result.headline.design}. {RESEARCH_ONLY}"], "note"),
    ]
    lead = sentences.index(_quality(result)) + 1
    yield Section(
        "Conclusion",
        blocks,
        sheets={"Conclusion": pd.DataFrame({"conclusion": sentences})},
        results={"conclusion": sentences},
        scene=[Summary(sentences[:lead], details=sentences[lead:])],
        style="conclusion shown" if beats_chance(result) else "conclusion unshown",
    )


def conclusion(result: StudyResult, *, synthetic: bool = False) -> list[str]:
    """List the verdict, then the evidence for it, then the caution.

    Example:
        >>> verdict, *evidence, caution = conclusion(study.result)
        >>> caution
        'For research use only: this model is not for decisions about patients.'
    """
    sentences = [verdict(result), *answers(result).values(), RESEARCH_ONLY]
    return [SYNTHETIC, *sentences] if synthetic else sentences


def beats_chance(result: StudyResult) -> bool:
    """Tell whether the AUC's interval, and the permutation test if it can, both rule out chance."""
    p = _permutation_p(result)
    return result.headline.auc.low > 0.5 and (p is None or p <= _ALPHA)


def _permutation_p(result: StudyResult) -> float | None:
    """Give the p-value, or None if the model beat every shuffle but they were too few to be significant."""
    p = result.permutation_p
    return None if p is None or (p > _ALPHA and math.isclose(p * (len(result.permutation) + 1), 1)) else p


def verdict(result: StudyResult) -> str:
    """Sum up the study in one sentence, which mentions a wide interval or a test that went less well."""
    classes = result.data.classes
    names = (
        listed(f"“{name}”" for name in classes)
        if len(classes) <= 4 and len("".join(classes)) <= 90
        else f"the {len(classes)} classes"
    )
    if not beats_chance(result):
        return f"This study does not show that the model can tell {names} apart."
    auc = result.headline.auc
    sentence = f"The model told {names} apart {_grade(auc.value)} in patients it had not seen"
    if failed := [name for name, test in result.tests.items() if not test.auc.low > 0.5]:
        return f"{sentence}, but the {listed(failed)} test did not confirm this."
    for name, test in sorted(result.tests.items(), key=lambda item: item[1].auc.value):
        if test.auc.value < auc.value and _grade(test.auc.value) != _grade(auc.value):
            return f"{sentence}, and {_grade(test.auc.value)} in the {name} test."
    return f"{sentence}, though the estimate is uncertain." if _is_wide(auc) else f"{sentence}."


def _grade(auc: float) -> str:
    return next(words for floor, words in _GRADES if auc >= floor)


def answers(result: StudyResult) -> dict[str, str]:
    """Answer a reader's questions. Each answer can stand without its question."""
    no_size = "The model was not compared with lesion size, so size may explain its result."
    no_external = "The model has not been tested on an external cohort."
    found = {
        "How good?": _quality(result),
        "Better than chance?": _chance(result) + _weak_classes(result) + _too_few_shuffles(result),
        "More than size?": _beyond(result, "size", "lesion size alone") or no_size,
        "More than simple features?": _beyond(result, "firstorder-shape", "first-order and shape features alone"),
        "More than the covariates?": _beyond(result, "covariates", "the clinical covariates alone"),
        "Does entropy add anything?": _entropy(result),
        "Does it hold up?": " ".join(_test(name, test) for name, test in result.tests.items()),
        "In other hospitals?": "" if "external" in result.tests else no_external,
    }
    return {question: answer for question, answer in found.items() if answer}


def _is_wide(auc: Estimate) -> bool:
    return auc.high - auc.low > _WIDE


def _quality(result: StudyResult) -> str:
    headline, unit = result.headline, unit_name(result.data)
    auc, low, high = scores(*headline.auc)
    cases = counted(headline.predictions["patient"].nunique(), "patient")
    if unit != "patient":
        cases = f"{counted(len(headline.predictions), unit)} of {cases}"
    text = (
        f"In {cases}, the AUC was {auc} (95% interval {low} to {high}), where 0.5 is guessing and 1 is perfect. "
        f"The model named the right class for {interval(*headline.accuracy, percent=True)}; always naming the "
        f"commonest class would be right for {commonest_share(headline):.0%}.{positive_sentence(headline)}"
    )
    if _is_wide(headline.auc):
        text += " The interval is wide: more patients are needed for a firm answer."
    return text


def _chance(result: StudyResult) -> str:
    auc, p = result.headline.auc, _permutation_p(result)
    shuffles = "" if p is None else f"{p_phrase(p)} against {counted(len(result.permutation), 'shuffle')} of the labels"
    if beats_chance(result):
        text = "It did better than chance: the whole interval lies above 0.5"
        return f"{text}, and {shuffles}." if shuffles else f"{text}."
    if auc.low > 0.5:
        return f"Chance is not ruled out: the interval lies above 0.5, but {shuffles}."
    if auc.high < 0.5:
        return "It did worse than chance, which can happen when patients are few and the features say nothing."
    text = "Chance is not ruled out: the interval includes 0.5"
    return f"{text} ({shuffles})." if shuffles else f"{text}."


def _weak_classes(result: StudyResult) -> str:
    """Name the classes that the model does not recognise, which a mean over the classes can hide."""
    weak = [f"“{row['class']}”" for row in result.headline.per_class.to_dict("records") if not row["auc_low"] > 0.5]
    hidden = weak and len(result.data.classes) > 2 and beats_chance(result)
    return f" That is a mean over the classes: for {listed(weak)}, chance is not ruled out." if hidden else ""


def _too_few_shuffles(result: StudyResult) -> str:
    if result.permutation and _permutation_p(result) is None:
        return f" Its {len(result.permutation)} shuffles of the labels are too few for a permutation test."
    return ""


def _difference(result: StudyResult, first: str, second: str) -> Estimate | None:
    """Find the first model's AUC less the second's, in whichever order they were compared."""
    for row in result.comparisons.itertuples():
        if (row.first, row.second) == (first, second):
            return Estimate(row.difference, row.low, row.high)
        if (row.first, row.second) == (second, first):
            return Estimate(-row.difference, -row.high, -row.low)
    return None


def _claim(gain: Estimate, *, better: str, worse: str, unclear: str) -> str:
    if gain.low > 0:
        return better
    return worse if gain.high < 0 else unclear


def _beyond(result: StudyResult, key: str, rival: str) -> str:
    gain = _difference(result, "headline", key)
    if gain is None or math.isnan(gain.value):
        return ""
    claim = _claim(gain, better="did better than", worse="did worse than", unclear="was not shown to beat")
    (auc,) = scores(result.alternatives[key].auc.value)
    text = f"The model {claim} {rival}, whose AUC was {auc}: the difference is {interval(*gain, signed=True)}."
    return text + _HOLLOW if gain.low > 0 and not beats_chance(result) else text


def _entropy(result: StudyResult) -> str:
    gain = _difference(result, "both", "classic")
    if gain is None or math.isnan(gain.value):
        return ""
    claim = _claim(gain, better="improved on", worse="worsened", unclear="was not shown to add to")
    without, both = scores(*(result.alternatives[key].auc.value for key in ("classic", "both")))
    text = (
        f"Entropy {claim} the classic features: the AUC was {without} without it and {both} with it, "
        f"a change of {interval(*gain, signed=True)}."
    )
    if gain.low > 0 and not result.alternatives["both"].auc.low > 0.5:
        text += _HOLLOW
    if alone := result.alternatives.get("entropy"):
        text += f" Entropy alone reached {interval(*alone.auc)}."
    return text


def _test(name: str, test: ClassPerformance) -> str:
    patients = counted(test.predictions["patient"].nunique(), f"{name} patient")
    if math.isnan(test.auc.value):
        return f"In {patients}, the accuracy was {interval(*test.accuracy, percent=True)}; they do not give an AUC."
    text = f"In {patients}, {auc_and_accuracy(test.auc, test.accuracy)}"
    return f"{text}." if test.auc.low > 0.5 else f"{text}, which does not rule out chance."
