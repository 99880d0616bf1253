"""The presenter of each outcome."""

from EntropyRadiomicsLib.learning.outcomes import Classification, Outcome, Performance, Survival, Value
from EntropyRadiomicsLib.report.render.results import as_json
from EntropyRadiomicsLib.report.sections.classes.presenter import ClassPresenter
from EntropyRadiomicsLib.report.sections.presenter import Presenter
from EntropyRadiomicsLib.report.sections.survival.presenter import SurvivalPresenter
from EntropyRadiomicsLib.report.sections.value.presenter import ValuePresenter

PRESENTERS: dict[type[Outcome], type[Presenter]] = {
    Classification: ClassPresenter,
    Survival: SurvivalPresenter,
    Value: ValuePresenter,
}


def presenter_of(outcome: Outcome) -> Presenter:
    if type(outcome) not in PRESENTERS:
        raise NotImplementedError(f"PRESENTERS lists none for the outcome {type(outcome).__name__}")
    return PRESENTERS[type(outcome)](outcome)


def performance_json(outcome: Outcome, performance: Performance) -> str:
    """Write one test of a model as JSON, with the keys that results.json has for it."""
    presenter = presenter_of(outcome)
    return as_json(presenter.identity(performance) | presenter.results(performance))
