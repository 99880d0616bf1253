"""The conclusion's first sentence, which puts the study's finding in words."""

from EntropyRadiomicsLib.core.wording import listed
from EntropyRadiomicsLib.learning.finding import above_chance, beats_chance, finding, unconfirmed_by
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.report.sections.outcomes import presenter_of


def verdict(result: StudyResult) -> str:
    """Sum up the study in one sentence."""
    presenter, found = presenter_of(result.data.outcome), finding(result)
    if found == "confounded" and result.confounding:
        return presenter.confounded(result.confounding.columns)
    if found == "shown":
        return presenter.shown(result)
    return f"This study does not show that the model can {presenter.goal}{_disagreement(result)}."


def _disagreement(result: StudyResult) -> str:
    if above_chance(result, result.headline.score):
        failed = unconfirmed_by(result) if beats_chance(result) else ["permutation"]
        return f": cross-validation suggested so, but the {listed(failed)} test did not confirm this"
    if passed := [name for name, test in result.tests.items() if above_chance(result, test.score)]:
        return f": the {listed(passed)} test suggested so, but cross-validation did not confirm this"
    return ""
