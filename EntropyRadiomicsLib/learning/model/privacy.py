"""Whether a model holds data of single patients, and the sentence that says so."""

from EntropyRadiomicsLib.learning.model.domain import Domain
from EntropyRadiomicsLib.learning.model.ensemble import Ensemble, Preparation
from EntropyRadiomicsLib.learning.steps.combat import ComBat
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings


def privacy_notice(settings: AnalysisSettings, preparation: Preparation, ensemble: Ensemble, domain: Domain) -> str:
    """Say what the parts of a model hold of single patients, or return "" if they hold nothing."""
    held = [part for part in dict.fromkeys(member.fitted.patient_data for member in ensemble.members) if part]
    values = {
        "quantiles": settings.scaling == "normal-scores",
        "medians": settings.imputation == "median",
        "least and greatest values": not domain.grouped,
    }
    if kinds := [kind for kind, is_held in values.items() if is_held]:
        held.append(f"single patients' values, as each predictor's {', '.join(kinds)}")
    if any(isinstance(step, ComBat) and step.has_small_site for step in preparation.steps):
        held.append("the name and ComBat's values of a site with very few patients")
    if not held:
        return ""
    return f"This model holds patient data: {'; '.join(held)}. Share its file only as you would the feature table."
