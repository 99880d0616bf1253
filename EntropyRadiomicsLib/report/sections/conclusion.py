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
from EntropyRadiomicsLib.learning.outcomes import Performance
from EntropyRadiomicsLib.learning.results import Confounding, StudyResult
from EntropyRadiomicsLib.report.document import Answers, Block, Section, Summary, Text
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.metrics import two_measures
from EntropyRadiomicsLib.report.sections.measured import cards
from EntropyRadiomicsLib.report.sections.outcomes import presenter_of
from EntropyRadiomicsLib.report.sections.presenter import Presenter, difference
from EntropyRadiomicsLib.report.sections.verdict import verdict
from EntropyRadiomicsLib.report.wording import (
    RESEARCH_ONLY,
    SYNTHETIC,
    acquisition_words,
    confounder,
    interval,
    likeness,
    p_phrase,
    scores,
    unit_name,
)
from EntropyRadiomicsLib.stats.intervals import Estimate

_HOLLOW = " That means little, as the better of the two is not shown to beat chance."


def section(findings: Findings) -> Iterator[Section]:
    """Open the report with the verdict, the main estimates, and the answers to a reader's questions."""
    result, sentences = findings.result, conclusion(findings.result, synthetic=findings.synthetic)
    blocks: list[Block] = [
        Text([verdict(result)], "verdict"),
        cards(result.headline, _words(result).score_title(result)),
        Answers(answers(result)),
        Text([f"Estimated by {result.headline.design}. {RESEARCH_ONLY}"], "note"),
    ]
    lead = sentences.index(_quality(result)) + 1
    yield Section(
        "Conclusion",
        blocks,
        sheets={"Conclusion": pd.DataFrame({"conclusion": sentences})},
        results={
            "conclusion": sentences,
            "confounding": _confounding_results(result.confounding),
            "external_confounding": _confounding_results(result.external_confounding),
        },
        scene=[Summary(sentences[:lead], details=sentences[lead:])],
        style="conclusion shown" if finding(result) == "shown" else "conclusion unshown",
    )


def _confounding_results(found: Confounding | None) -> dict[str, object] | None:
    if not found:
        return None
    return {"columns": list(found.columns), "pooled": found.pooled._asdict(), "within": found.within.score._asdict()}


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
        "Better than chance?": _chance(result) + _words(result).after_chance(result) + _too_few_shuffles(result),
        "More than the scanner?": _acquisition(result),
        "More than size?": _beyond(result, "size", "lesion size alone") or no_size,
        "More than simple features?": _beyond(result, "firstorder-shape", "first-order and shape features alone"),
        "More than the covariates?": _beyond(result, "covariates", "the clinical covariates alone"),
        "More than covariates and size?": _beyond(result, "clinical", "the covariates with size"),
        "Does entropy add anything?": _entropy(result),
        "Would a simple formula do?": _formula(result),
        "Does it hold up?": " ".join(_test(result, name, test) for name, test in result.tests.items()),
        "In other hospitals?": _hospitals(result),
    }
    return {question: answer for question, answer in found.items() if answer}


def _words(result: StudyResult) -> Presenter:
    return presenter_of(result.data.outcome)


def _quality(result: StudyResult) -> str:
    headline, unit, words = result.headline, unit_name(result.data), _words(result)
    value, low, high = scores(*headline.score)
    cases = counted(headline.predictions["patient"].nunique(), "patient")
    if unit != "patient":
        cases = f"{counted(len(headline.predictions), unit)} of {cases}"
    within = " within sites" if result.by_site else ""
    score = (
        f"the {words.score}{within} was {value} (95% interval {low} to {high}), where {words.outcome.chance:g} is "
        "guessing and 1 is perfect"
    )
    if math.isnan(headline.score.value):
        score = f"there is no {words.score}, since no site has {words.comparable} to compare"
    text = f"In {cases}, {score}. {words.quality(result)}"
    if words.is_wide(headline.score) and not math.isnan(headline.score.value):
        text += " The interval is wide: more patients are needed for a firm answer."
    return text


def _chance(result: StudyResult) -> str:
    score, p, chance = result.headline.score, decisive_permutation_p(result), result.data.outcome.chance
    shuffles = "" if p is None else f"{p_phrase(p)} against {counted(len(result.permutation), 'shuffle')} of the labels"
    if beats_chance(result):
        subject = (
            f"With the help of {confounder(result.confounding.columns)}, it"
            if result.confounding and is_confounded(result)
            else "In cross-validation, it"
            if result.tests
            else "It"
        )
        text = f"{subject} did better than chance: the whole interval lies above {chance:g}"
        return f"{text}, and {shuffles}." if shuffles else f"{text}."
    if math.isnan(score.value):
        return "Chance is not ruled out."
    if score.low > chance:
        return f"Chance is not ruled out: the interval lies above {chance:g}, but {shuffles}."
    if score.high < chance:
        return "It did worse than chance, which can happen when patients are few and the features say nothing."
    text = f"Chance is not ruled out: the interval includes {chance:g}"
    return f"{text} ({shuffles})." if shuffles else f"{text}."


def _acquisition(result: StudyResult) -> str:
    if "acquisition" not in result.alternatives:
        text = "The table does not say how the images were acquired, so the scanner may explain the result."
        return f"{text} {_scanned_alike(result, result.confounding)}" if result.confounding else text
    words = _words(result)
    text = f"Acquisition alone gave {words.a_score} of {interval(*result.alternatives['acquisition'].score)}"
    if not (confounding := result.confounding):
        return (
            f"{text}, and nothing recorded about it went with both the {words.labels} and the predictions. What is not "
            "recorded, such as a reconstruction kernel that no column names, could not be checked."
        )
    return f"{text}. {_scanned_alike(result, confounding)}"


def _scanned_alike(result: StudyResult, confounding: Confounding) -> str:
    words, alike = _words(result), likeness(confounding.columns)
    text = f"The {words.labels} and the predictions both went with {acquisition_words(confounding.columns)}. "
    text += f"The model's {words.score} was {interval(*confounding.pooled)} over all patients"
    if math.isnan(confounding.within.score.value):
        cause = confounder(confounding.columns)
        return f"{text}, but no group {alike} has {words.comparable}, so the disease cannot be separated from {cause}."
    text += f", and {interval(*confounding.within.score)} among those who were {alike}"
    holds = above_chance(result, confounding.within.score)
    return f"{text}, which is still better than chance." if holds else f"{text}, which does not rule out chance."


def _hospitals(result: StudyResult) -> str:
    if not result.left_sites_out or not result.by_site:
        return "" if "external" in result.tests else "The model has not been tested on an external cohort."
    text = "Each site was predicted by a model fitted on the other sites alone"
    values = [each.score.value for each in result.by_site.values() if not math.isnan(each.score.value)]
    if len(values) < 2:
        return f"{text}, so the estimates are for hospitals that it had not seen."
    (least, greatest), score = scores(min(values), max(values)), _words(result).score
    return f"{text}. In those hospitals, which it had not seen, the {score} ranged from {least} to {greatest}."


def _too_few_shuffles(result: StudyResult) -> str:
    if result.permutation and decisive_permutation_p(result) is None:
        return f" Its {len(result.permutation)} shuffles of the labels are too few for a permutation test."
    return ""


def _claim(gain: Estimate, *, better: str, worse: str, unclear: str) -> str:
    if gain.low > 0:
        return better
    return worse if gain.high < 0 else unclear


def _counted(result: StudyResult, key: str) -> str:
    score, chance = result.alternatives[key].score.value, result.data.outcome.chance
    return scores(score)[0] + (f" (counted as {chance:g})" if score < chance else "")


def _beyond(result: StudyResult, key: str, rival: str) -> str:
    gain = difference(result, "headline", key)
    if gain is None or math.isnan(gain.value):
        return ""
    claim = _claim(gain, better="did better than", worse="did worse than", unclear="was not shown to beat")
    score = f"{_words(result).score} was {_counted(result, key)}"
    text = f"The model {claim} {rival}, whose {score}: the difference is {interval(*gain, signed=True)}."
    return text + _HOLLOW if gain.low > 0 and not beats_chance(result) else text


def _entropy(result: StudyResult) -> str:
    gain = difference(result, "both", "classic")
    if gain is None or math.isnan(gain.value):
        return ""
    claim = _claim(gain, better="improved on", worse="worsened", unclear="was not shown to add to")
    without, both = (_counted(result, key) for key in ("classic", "both"))
    text = (
        f"Entropy {claim} the classic features: the {_words(result).score} was {without} without it and {both} with "
        f"it, a change of {interval(*gain, signed=True)}."
    )
    if gain.low > 0 and not above_chance(result, result.alternatives["both"].score):
        text += _HOLLOW
    if alone := result.alternatives.get("entropy"):
        text += f" Entropy alone reached {interval(*alone.score)}."
    return text


def _formula(result: StudyResult) -> str:
    gain = difference(result, "headline", "score")
    if gain is None or math.isnan(gain.value):
        return ""
    claim = _claim(gain, better="did better", worse="did worse", unclear="was not shown to do better")
    return (
        f"The score, a short linear formula, reached {_words(result).a_score} of "
        f"{interval(*result.alternatives['score'].score)} in the same folds; the study's model {claim}."
    )


def _test(result: StudyResult, name: str, test: Performance) -> str:
    patients = counted(test.predictions["patient"].nunique(), f"{name} patient")
    text, words = f"In {patients}, {two_measures(test.estimates)}", _words(result)
    if math.isnan(test.score.value):
        text += f"; they do not give {words.a_score}"
    elif not above_chance(result, test.score):
        text += ", which does not rule out chance"
    if name != "external":
        return f"{text}. {words.misfit(test)}".rstrip()
    scanned = _scanned_alike(result, result.external_confounding) if result.external_confounding else ""
    return " ".join(filter(None, [f"{text}.", scanned, words.doubt(test)]))
