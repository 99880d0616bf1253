"""The masks on their images, each with its outcome and its prediction. The worst errors come first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.io.tables.values import text_of
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.report.document import Block, Gallery, Section
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.overlays import Overlay
from EntropyRadiomicsLib.report.sections.outcomes import presenter_of

MOST_OVERLAYS = 240


def section(findings: Findings) -> Iterator[Section]:
    """Show every mask or, of too many, the worst errors and an even sample of the others."""
    if not (overlays := findings.overlays):
        return
    cases = judged_cases(findings.result)
    found = cases.reindex(_units(findings, overlays)).reset_index(drop=True)
    order = worst_and_sample(list(found.sort_values("error", ascending=False, kind="stable").index), MOST_OVERLAYS)
    shown = [_captioned(overlays[place], found.loc[place]) for place in order]
    text = "These are parts of the study's images: bear that in mind before you share this file."
    if len(shown) < len(overlays):
        text = f"{len(shown)} of {len(overlays):,} pictures are shown. {text}"
    if found["error"].notna().any():
        text = (
            "The worst errors come first: check their masks and their outcomes. Each prediction is by a model that had "
            f"not seen the patient, and rests on all of their images. {text}"
        )
    blocks: list[Block] = [text, Gallery(shown)]
    hint = "was the right tissue measured, and where did the model go wrong?"
    yield Section("Masks on their images", blocks, hint, sheets={}, results={}, scene=[])


def worst_and_sample(items: Sequence[Any], most: int) -> list[Any]:
    """Keep the first items, and fill the other half of the places with an even sample of the rest."""
    if len(items) <= most:
        return list(items)
    rest = np.linspace(most // 2, len(items) - 1, most - most // 2).round().astype(int)
    return [*items[: most // 2], *(items[place] for place in rest)]


def judged_cases(result: StudyResult) -> pd.DataFrame:
    """Give each training or held-out unit's `patient` and the fields of its `JudgedCase`, the worst first."""
    unseen = [result.headline, *([result.tests["held-out"]] if "held-out" in result.tests else [])]
    lines = pd.concat([each.predictions for each in unseen], ignore_index=True)
    units = lines["patient"] + "/" + lines["lesion"] if "lesion" in lines else lines["patient"]
    cases = pd.DataFrame(presenter_of(result.data.outcome).judged(lines), units.to_numpy())
    cases["patient"] = lines["patient"].to_numpy()
    return cases.sort_values("error", ascending=False, kind="stable")


def _units(findings: Findings, overlays: Sequence[Overlay]) -> list[str | None]:
    """Name each picture's unit, from the table's rows of the same patient, lesion, segment and files."""
    frame, units = findings.table.frame, findings.result.data.units
    keys = [
        name
        for name in frame.columns
        if name.casefold().split("_")[0] in ("patient", "lesion", "segment", "image", "mask")
        and all(name in overlay.cells for overlay in overlays)
    ]
    of_key: dict[tuple[str, ...], set[str]] = {}
    for cells, unit in zip(frame.loc[units.index, keys].to_numpy(object), units, strict=True):
        of_key.setdefault(tuple(map(text_of, cells)), set()).add(unit)
    found = (of_key.get(tuple(text_of(overlay.cells[name]) for name in keys), set()) for overlay in overlays)
    return [min(own) if len(own) == 1 else None for own in found]


def _captioned(overlay: Overlay, case: pd.Series) -> Overlay:
    if pd.isna(case["error"]):
        return replace(overlay, lines=("No prediction",))
    return replace(overlay, lines=(case["known"], case["predicted"]), wrong=bool(case["wrong"]))
