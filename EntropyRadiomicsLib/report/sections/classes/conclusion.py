"""What a study found, in plain words. A claim is made only where its 95% interval supports it."""

import math
from collections.abc import Iterator

import pandas as pd

from EntropyRadiomicsLib.core.wording import counted
from EntropyRadiomicsLib.learning.finding import (
    above_chance,
    beats_chance,
    decisive_permutation_p,
    finding,
    is_confounded,
)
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
from EntropyRadiomicsLib.report.sections.classes.verdict import is_wide, unrecognised_classes, verdict
from EntropyRadiomicsLib.report.wording import (
    RESEARCH_ONLY,
    SYNTHETIC,
    acquisition_words,
    interval,
    p_phrase,
    scores,
    unit_name,
)
from EntropyRadiomicsLib.stats.intervals import Estimate

_HOLLOW = " That means little, as the better of the two is not shown to beat chance."


def section(findings: Findings) -> Iterator[Section]:
    """Open the report with the verdict, the main estimates, and the answers to a reader's questions."""
    result, sentences = findings.result, conclusion(findings.result, synthetic=findings.synthetic)
    auc = "AUC within sites" if result.by_site else "AUC"
    blocks: list[Block] = [
        Text([verdict(result)], "verdict"),
        score_cards(result.headline, f"{auc}, mean over classes" if len(result.data.classes) > 2 else auc),
        Answers(answers(result)),
        Text([f"Estimated by {result.headline.design}. {RESEARCH_ONLY}"], "note"),
    ]
    lead = sentences.index(_quality(result)) + 1
    yield Section(
        "Conclusion",
        blocks,
        sheets={"Conclusion": pd.DataFrame({"conclusion": sentences})},
        results={"conclusion": sentences, "confounding": _confounding_results(result)},
        scene=[Summary(sentences[:lead], details=sentences[lead:])],
        style="conclusion shown" if finding(result) == "shown" else "conclusion unshown",
    )


def _confounding_results(result: StudyResult) -> dict[str, object] | None:
    if not (found := result.confounding):
        return None
    return {"columns": list(found.columns), "pooled": found.pooled._asdict(), "within": found.within.auc._asdict()}


def conclusion(result: StudyResult, *, synthetic: bool = False) -> list[str]:
    """List the verdict, then the evidence for it, then the caution.

    Example:
        >>> verdict, *evidence, caution = conclusion(study.result)
        >>> caution
        'For research use only: this model is not for decisions about patients.'
    """
    sentences = [verdict(result), *answers(result).values(), RESEARCH_ONLY]
    return [SYNTHETIC, *sentences] if synthetic else sentences


def answers(result: StudyResult) -> dict[str, str]:
    """Answer a reader's questions. Each answer can stand without its question."""
    no_size = "The model was not compared with lesion size, so size may explain its result."
    found = {
        "How good?": _quality(result),
        "Better than chance?": _chance(result) + _weak_classes(result) + _too_few_shuffles(result),
        "More than the scanner?": _acquisition(result),
        "More than size?": _beyond(result, "size", "lesion size alone") or no_size,
        "More than simple features?": _beyond(result, "firstorder-shape", "first-order and shape features alone"),
        "More than the covariates?": _beyond(result, "covariates", "the clinical covariates alone"),
        "More than covariates and size?": _beyond(result, "clinical", "the covariates with size")
        if result.data.size.shape[1]
        else "",
        "Does entropy add anything?": _entropy(result),
        "Does it hold up?": " ".join(_test(name, test) for name, test in result.tests.items()),
        "In other hospitals?": _hospitals(result),
    }
    return {question: answer for question, answer in found.items() if answer}


def _quality(result: StudyResult) -> str:
    headline, unit = result.headline, unit_name(result.data)
    auc, low, high = scores(*headline.auc)
    cases = counted(headline.predictions["patient"].nunique(), "patient")
    if unit != "patient":
        cases = f"{counted(len(headline.predictions), unit)} of {cases}"
    within = " within sites" if result.by_site else ""
    score = f"the AUC{within} was {auc} (95% interval {low} to {high}), where 0.5 is guessing and 1 is perfect"
    if math.isnan(headline.auc.value):
        score = "there is no AUC, since no site has patients of two classes to compare"
    text = (
        f"In {cases}, {score}. "
        f"The model named the right class for {interval(*headline.accuracy, percent=True)}; always naming the "
        f"commonest class would be right for {commonest_share(headline):.0%}{_by_site_alone(result)}."
        f"{positive_sentence(headline)}"
    )
    if is_wide(headline.auc) and not math.isnan(headline.auc.value):
        text += " The interval is wide: more patients are needed for a firm answer."
    return text


def _by_site_alone(result: StudyResult) -> str:
    """Give the accuracy that recognising the site would earn, since accuracy is not judged within sites."""
    if not result.by_site:
        return ""
    right = sum(each.per_class["count"].max() for each in result.by_site.values())
    return f", and naming each site's commonest for {right / len(result.headline.predictions):.0%}"


def _chance(result: StudyResult) -> str:
    auc, p = result.headline.auc, decisive_permutation_p(result)
    shuffles = "" if p is None else f"{p_phrase(p)} against {counted(len(result.permutation), 'shuffle')} of the labels"
    if beats_chance(result):
        subject = (
            "With acquisition's help, it"
            if is_confounded(result)
            else "In cross-validation, it"
            if result.tests
            else "It"
        )
        text = f"{subject} did better than chance: the whole interval lies above 0.5"
        return f"{text}, and {shuffles}." if shuffles else f"{text}."
    if math.isnan(auc.value):
        return "Chance is not ruled out."
    if auc.low > 0.5:
        return f"Chance is not ruled out: the interval lies above 0.5, but {shuffles}."
    if auc.high < 0.5:
        return "It did worse than chance, which can happen when patients are few and the features say nothing."
    text = "Chance is not ruled out: the interval includes 0.5"
    return f"{text} ({shuffles})." if shuffles else f"{text}."


def _weak_classes(result: StudyResult) -> str:
    weak = unrecognised_classes(result) if beats_chance(result) else ""
    return f" That is a mean over the classes: for {weak}, chance is not ruled out." if weak else ""


def _acquisition(result: StudyResult) -> str:
    if "acquisition" not in result.alternatives:
        return "The table does not say how the images were acquired, so the scanner may explain the result."
    text = f"Acquisition alone gave an AUC of {interval(*result.alternatives['acquisition'].auc)}"
    if not (confounding := result.confounding):
        return (
            f"{text}, and nothing recorded about it went with both the classes and the predictions. What is not "
            "recorded, such as the resolution of a picture that states no pixel size, could not be checked."
        )
    text += f". The classes and the predictions both went with {acquisition_words(confounding.columns)}. "
    text += f"The model's AUC was {interval(*confounding.pooled)} over all patients"
    if math.isnan(confounding.within.auc.value):
        return f"{text}, but no two of different classes were scanned alike, so scan and disease cannot be separated."
    text += f", and {interval(*confounding.within.auc)} among those who were scanned alike"
    holds = above_chance(result, confounding.within.auc)
    return f"{text}, which is still better than chance." if holds else f"{text}, which does not rule out chance."


def _hospitals(result: StudyResult) -> str:
    if not result.left_sites_out or not result.by_site:
        return "" if "external" in result.tests else "The model has not been tested on an external cohort."
    text = "Each site was predicted by a model fitted on the other sites alone"
    aucs = [each.auc.value for each in result.by_site.values() if not math.isnan(each.auc.value)]
    if len(aucs) < 2:
        return f"{text}, so the estimates are for hospitals that it had not seen."
    least, greatest = scores(min(aucs), max(aucs))
    return f"{text}. In those hospitals, which it had not seen, the AUC ranged from {least} to {greatest}."


def _too_few_shuffles(result: StudyResult) -> str:
    if result.permutation and decisive_permutation_p(result) is None:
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


def _counted_auc(result: StudyResult, key: str) -> str:
    auc = result.alternatives[key].auc.value
    return scores(auc)[0] + (" (counted as 0.5)" if auc < 0.5 else "")


def _beyond(result: StudyResult, key: str, rival: str) -> str:
    gain = _difference(result, "headline", key)
    if gain is None or math.isnan(gain.value):
        return ""
    claim = _claim(gain, better="did better than", worse="did worse than", unclear="was not shown to beat")
    auc = _counted_auc(result, key)
    text = f"The model {claim} {rival}, whose AUC was {auc}: the difference is {interval(*gain, signed=True)}."
    return text + _HOLLOW if gain.low > 0 and not beats_chance(result) else text


def _entropy(result: StudyResult) -> str:
    gain = _difference(result, "both", "classic")
    if gain is None or math.isnan(gain.value):
        return ""
    claim = _claim(gain, better="improved on", worse="worsened", unclear="was not shown to add to")
    without, both = (_counted_auc(result, key) for key in ("classic", "both"))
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
