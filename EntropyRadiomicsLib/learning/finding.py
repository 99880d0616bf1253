"""A study's finding: the one word that its conclusion, its results.json and its model all give."""

from __future__ import annotations

import math
from typing import Literal, TypeAlias

from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.stats.intervals import ALPHA, Estimate

Finding: TypeAlias = Literal["shown", "not shown", "confounded"]


def finding(result: StudyResult) -> Finding:
    """Say whether the model is shown to predict its labels, by every check that ran."""
    if is_confounded(result):
        return "confounded"
    return "shown" if beats_chance(result) and not unconfirmed_by(result) else "not shown"


def above_chance(result: StudyResult, score: Estimate) -> bool:
    """Tell whether a score's whole interval lies above that of guessing."""
    return score.low > result.data.outcome.chance


def beats_chance(result: StudyResult) -> bool:
    """Tell whether the headline's interval, and the permutation test if it can, both rule out chance."""
    p = decisive_permutation_p(result)
    return above_chance(result, result.headline.score) and (p is None or p <= ALPHA)


def is_confounded(result: StudyResult) -> bool:
    """Tell whether the model seems to beat chance, but does not among patients who were scanned alike."""
    if result.confounding is None:
        return False
    seems_to = any(above_chance(result, score) for score in (result.headline.score, result.confounding.pooled))
    return seems_to and not above_chance(result, result.confounding.within.score)


def unconfirmed_by(result: StudyResult) -> list[str]:
    """Name the tests that do not rule out chance. One that can give no score, as with one class, has no say.

    An external test must do so among patients who were scanned alike, too.
    """
    scores = {name: test.score for name, test in result.tests.items() if not math.isnan(test.score.low)}
    failed = {name for name, score in scores.items() if not above_chance(result, score)}
    if result.external_confounding and not above_chance(result, result.external_confounding.within.score):
        failed.add("external")
    return [name for name in result.tests if name in failed]


def decisive_permutation_p(result: StudyResult) -> float | None:
    """Give the p-value, or None if the model beat every shuffle but they were too few to be significant."""
    p = result.permutation_p
    return None if p is None or (p > ALPHA and math.isclose(p * (len(result.permutation) + 1), 1)) else p
