"""The facts of a study that decide a checklist's answers, and fill in their words."""

from typing import Any

import pandas as pd

from EntropyRadiomicsLib.core.wording import counted, listed
from EntropyRadiomicsLib.extraction.catalogue import families
from EntropyRadiomicsLib.learning.finding import is_confounded
from EntropyRadiomicsLib.learning.methods import COMPARATORS
from EntropyRadiomicsLib.learning.outcomes import Classification
from EntropyRadiomicsLib.learning.validation.configurations import SEQUENCE
from EntropyRadiomicsLib.protocol.names import parse
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.sections.importance import final_importance


def facts_of(findings: Findings) -> dict[str, Any]:
    """Give each fact as a flag, or as words that are empty where it does not hold."""
    return _data(findings) | _measurement(findings) | _analysis(findings)


def _data(findings: Findings) -> dict[str, Any]:
    result, data = findings.result, findings.result.data
    missing = pd.concat([data.features, data.covariates], axis=1).isna().to_numpy()
    external = 0 if result.external is None else result.external.patients.nunique()
    return {
        "patients": counted(data.patients.nunique() + external, "patient"),
        "training": counted(result.headline.predictions["patient"].nunique(), "training patient"),
        "outcome": listed(f"“{column}”" for column in data.outcome.columns),
        "classes": isinstance(data.outcome, Classification),
        "features": counted(data.features.shape[1], "feature"),
        "covariates": listed(data.covariates.columns),
        "missing": counted(missing.sum(), "value") if missing.any() else "",
        "sites": counted(len(result.by_site), "site") if result.by_site else "",
    }


def _measurement(findings: Findings) -> dict[str, Any]:
    protocol, result = findings.table.protocol, findings.result
    names = [name for column in result.data.features if (name := parse(column))]
    sequences = list(dict.fromkeys(name.sequence for name in names if name.sequence))
    textures = {family.name for family in families() if family.is_texture}
    settings = [protocol.for_sequence(sequence).preprocess for sequence in sequences or [""]] if protocol else []
    return {
        # Another tool's columns, joined to a table of ours, were not measured by its protocol.
        "protocol": protocol is not None and len(names) == result.data.features.shape[1],
        "surveyed": bool(protocol and protocol.choices),
        "resampled": any(each.resample for each in settings),
        "texture": protocol is not None and any(name.family in textures for name in names),
        "sequences": listed(sequences) if len(sequences) > 1 else "",
        "sequences_compared": all(SEQUENCE + sequence in _rivals(findings) for sequence in sequences),
        "masks": "" if result.robustness.empty else counted(result.robustness["masks"].iloc[0], "mask"),
    }


def _analysis(findings: Findings) -> dict[str, Any]:
    result, settings, words, rivals = findings.result, findings.protocol.analysis, findings.words, _rivals(findings)
    selects = result.grid["selector"] != "none" if len(result.grid) else pd.Series([False])
    filtered = settings.screening.max_correlation is not None or settings.screening.min_variance > 0
    used = final_importance(result)["feature"]
    return {
        "score": words.score,
        "test": words.test,
        "outputs": words.outputs,
        "design": result.headline.design,
        "tests": f"{listed(result.tests)} test{'s' * (len(result.tests) > 1)}" if result.tests else "",
        "held_out": "held-out" in result.tests,
        "external": "external" in result.tests,
        "left_sites_out": result.left_sites_out,
        "subgroups": listed(result.by_subgroup),
        "smote": settings.smote,
        "icc_limit": settings.screening.min_icc,
        "reduction": (filtered or selects.all()) and not result.data.features.columns.isin(used).all(),
        "part_selects": selects.any() and not selects.all(),
        "some_reduction": filtered or selects.any(),
        "compared": bool(rivals),
        "clinical": listed(COMPARATORS[name] for name in ("size", "covariates") if name in rivals),
        "confounders": listed(COMPARATORS[name] for name in ("size", "covariates", "acquisition") if name in rivals),
        "confounded": is_confounded(result),
        "permuted": result.permutation_p is not None,
    }


def _rivals(findings: Findings) -> set[str]:
    """Name the models that the study's was tested against."""
    lines = findings.result.comparisons.to_dict("records")
    return {line["second"] for line in lines if line["first"] == "headline" and pd.notna(line["p"])}
