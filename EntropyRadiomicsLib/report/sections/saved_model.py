"""How the saved model turns probabilities into a class, and whether its file holds patient data."""

from collections.abc import Iterator

from EntropyRadiomicsLib.report.document import Section, Summary, Table
from EntropyRadiomicsLib.report.findings import Findings


def cutoffs(findings: Findings) -> Iterator[Section]:
    """Show the cut-offs, if any prediction was made with some."""
    result = findings.result
    results = {"cutoffs": result.cutoffs.to_dict("records")}
    if result.cutoffs.empty:
        yield Section("Cut-offs", [], sheets={}, results=results, scene=[])
        return
    rule = result.decision_rule or "The final model predicts the most probable class."
    folds = "In the validation, each fold predicted with cut-offs from its own training patients."
    titles = ["Class", "Final model", "Least in the folds", "Greatest in the folds"]
    table = Table("Cut-offs", result.cutoffs.set_axis(titles, axis=1), "Equal cut-offs give the most probable class.")
    yield Section(
        "Cut-offs",
        [f"{rule} {folds}", Table("", table.frame, table.note)],
        sheets={"Cut-offs": result.cutoffs},
        results=results,
        scene=[Summary(details=[rule, folds]), table],
    )


def privacy(findings: Findings) -> Iterator[Section]:
    """Say whether the model's file can be shared. The cautions also have the notice of one that cannot."""
    notice = findings.result.privacy_notice
    text = notice or (
        "The file model.ermodel holds no patient's row, and its numbers describe groups of patients. The other files "
        "of this folder do hold patient data."
    )
    yield Section("Sharing the model", [text], sheets={}, results={"model_holds_patient_data": bool(notice)}, scene=[])
