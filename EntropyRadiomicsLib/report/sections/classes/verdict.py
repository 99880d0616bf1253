"""The conclusion's first sentence, which puts the study's finding in words."""

from EntropyRadiomicsLib.core.wording import listed
from EntropyRadiomicsLib.learning.finding import above_chance, beats_chance, finding, unconfirmed_by
from EntropyRadiomicsLib.learning.outcomes.classification.performance import ClassPerformance
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.report.wording import acquisition_words
from EntropyRadiomicsLib.stats.intervals import Estimate

_GRADES = (("very well", 0.9, 0.75), ("well", 0.8, 0.6), ("moderately well", 0.7, 0.5), ("only weakly", 0.0, 0.0))
"""Each grade, with the least AUC and the least sensitivity of the weakest class that earn it."""
_MISSES_MOST = 0.5
_WIDE = 0.2


def verdict(result: StudyResult) -> str:
    """Sum up the study in one sentence."""
    classes = result.data.classes
    is_short = len(classes) <= 4 and len("".join(classes)) <= 90
    names = listed(f"“{name}”" for name in classes) if is_short else f"the {len(classes)} classes"
    found = finding(result)
    if found == "confounded" and result.confounding:
        causes = acquisition_words(result.confounding.columns)
        return (
            f"The result is confounded by acquisition: {names} differ in {causes}, and the model is not shown to tell "
            "them apart among patients who were scanned alike."
        )
    if found == "shown":
        return _shown(result, names)
    return f"This study does not show that the model can tell {names} apart{_disagreement(result)}."


def is_wide(auc: Estimate) -> bool:
    return auc.high - auc.low > _WIDE


def unrecognised_classes(result: StudyResult) -> str:
    """List the classes for which chance is not ruled out, which a mean over three or more can hide."""
    judged = [result.headline, *([result.confounding.within] if result.confounding else [])]
    weak = {row["class"] for each in judged for row in each.per_class.to_dict("records") if not row["auc_low"] > 0.5}
    return listed(f"“{name}”" for name in sorted(weak)) if len(result.data.classes) > 2 else ""


def _disagreement(result: StudyResult) -> str:
    if above_chance(result, result.headline.auc):
        failed = unconfirmed_by(result) if beats_chance(result) else ["permutation"]
        return f": cross-validation suggested so, but the {listed(failed)} test did not confirm this"
    if passed := [name for name, test in result.tests.items() if above_chance(result, test.auc)]:
        return f": the {listed(passed)} test suggested so, but cross-validation did not confirm this"
    return ""


def _shown(result: StudyResult, names: str) -> str:
    """Grade the model by its least favourable evidence, and name its weakest class."""
    sensitivity, weakest = _weakest_class(result)
    unrecognised = unrecognised_classes(result)
    doubt = f", and chance is not ruled out for {unrecognised}" if unrecognised else ""
    if sensitivity < _MISSES_MOST:
        return f"The model did better than chance at telling {names} apart, but it found only {weakest}{doubt}."
    evidence: dict[str, ClassPerformance] = {"in patients it had not seen": result.headline}
    if result.confounding:
        evidence["in unseen patients who were scanned alike"] = result.confounding.within
    evidence |= {f"in the {name} test": test for name, test in result.tests.items() if above_chance(result, test.auc)}
    grades = {where: _grade(each.auc.value, sensitivity) for where, each in evidence.items()}
    where = max(grades, key=grades.__getitem__)
    uncertain = ", though the estimate is uncertain" if is_wide(evidence[where].auc) else ""
    return f"The model told {names} apart {_GRADES[grades[where]][0]} {where}{uncertain}; it found {weakest}{doubt}."


def _grade(auc: float, sensitivity: float) -> int:
    return next(place for place, (_, least, found) in enumerate(_GRADES) if auc >= least and sensitivity >= found)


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
