"""The methods of a paper, written from what ran, with numbered references."""

import re
from collections.abc import Iterator, Mapping

import pandas as pd

from EntropyRadiomicsLib.core.version import VERSION
from EntropyRadiomicsLib.core.wording import counted
from EntropyRadiomicsLib.extraction import methods as measuring
from EntropyRadiomicsLib.learning.methods import PATIENTS
from EntropyRadiomicsLib.learning.outcomes import Classification
from EntropyRadiomicsLib.report.document import Block, Section, Span, Table, Text
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.sections.classes import groups
from EntropyRadiomicsLib.report.sections.paper_data import paper_data

_SETS = (
    "The characteristics of each test set were compared with those of the training set: numbers by Welch's t-test or, "
    "where the Shapiro–Wilk test rejected normality, by the Brunner–Munzel test, and categories by Fisher's exact test."
)


def section(findings: Findings) -> Iterator[Section]:
    """Give a paragraph each to the patients, the features, the model, its validation and the statistics."""
    texts, references = cited(paragraphs(findings))
    blocks: list[Block] = [Text([Span(f"{heading}."), f" {text}"]) for heading, text in texts.items()]
    blocks.append(Text([Span("References")]))
    blocks += [Text([f"{number}. {reference}"], "reference") for number, reference in enumerate(references, 1)]
    lines = [*texts.items(), *((f"[{number}]", reference) for number, reference in enumerate(references, 1))]
    table = pd.DataFrame(lines, columns=["Heading", "Text"])
    yield Section(
        "Methods",
        blocks,
        "written from what ran, with references",
        sheets={"Methods": table},
        results={"methods": texts, "references": references},
        scene=[Table("Methods", table)],
    )


def paragraphs(findings: Findings) -> dict[str, str]:
    """Give each paragraph under its heading, without citations."""
    result = findings.result
    features = (*measuring.sentences(findings.table, result.data.features.columns), *_other_masks(findings))
    statistics = [
        *(groups.statistics(findings) if isinstance(result.data.outcome, Classification) else ()),
        *([_SETS] if result.tests else []),
        f"The analysis was run in EntropyRadiomics {VERSION}, which builds on scikit-learn and SciPy.",
    ]
    parts = {PATIENTS: (), "Features": features} | result.paragraphs | {"Statistics": statistics}
    return {heading: " ".join(sentences) for heading, sentences in parts.items() if sentences}


def _other_masks(findings: Findings) -> Iterator[str]:
    if (robustness := findings.result.robustness).empty:
        return
    masks = "a second reader's masks"
    if not findings.result.second_reader:
        shift = findings.protocol.regions.perturbation
        masks = (
            f"{counted(robustness['masks'].iloc[0] - 1, 'perturbed mask')} each, with the outline moved at random "
            f"(SD in pixels, {shift:g})"
        )
    yield f"To assess robustness, the regions were measured again with {masks}, and each feature's ICC(2,1) was found."


def cited(texts: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """Cite each method where it is first named, and list the references in that order.

    Example:
        >>> cited({"Model": "SMOTE, then LASSO, and SMOTE again."})[0]
        {'Model': 'SMOTE [1], then LASSO [2], and SMOTE again.'}
    """
    known: dict[str, str] = paper_data("references")
    references: list[str] = []

    def cite(match: re.Match[str]) -> str:
        if (reference := known[match[0]]) in references:
            return match[0]
        references.append(reference)
        return f"{match[0]} [{len(references)}]"

    names = re.compile(rf"(?<![\w“])({'|'.join(map(re.escape, sorted(known, key=len, reverse=True)))})(?![\w”])")
    # The paragraph on the patients is mostly the user's own names, which may be those of methods by chance.
    return {title: text if title == PATIENTS else names.sub(cite, text) for title, text in texts.items()}, references
