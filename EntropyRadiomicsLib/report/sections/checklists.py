"""CLEAR, METRICS and TRIPOD+AI, filled in from what ran and from what the report's other sections show."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from EntropyRadiomicsLib.report.document import Block, Bullets, Figure, Section, Table
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.sections.checklist_facts import facts_of
from EntropyRadiomicsLib.report.sections.paper_data import paper_data

CHECKLISTS = ("clear", "metrics", "tripod")
AUTHOR, NOT_APPLICABLE, EARNED = "for the author", "not applicable", "earned"
_COMMON = {"author": AUTHOR, "not applicable": NOT_APPLICABLE}
_REPORTED = {"done": "in the report", "partly": "partly", "not done": "not done"} | _COMMON
_SCORED = {"done": EARNED, "partly": AUTHOR, "not done": "not earned"} | _COMMON


def sections(findings: Findings, report: Sequence[Section]) -> Iterator[Section]:
    """Fill in each checklist. An item is answered only by what `report` holds."""
    facts, places = facts_of(findings), _places(report)
    for name in CHECKLISTS:
        checklist = paper_data(name)
        yield _section(name, checklist, pd.DataFrame(_line(item, facts, places) for item in checklist["items"]))


def _section(name: str, checklist: Mapping[str, Any], lines: pd.DataFrame) -> Section:
    title, counts = checklist["title"], lines["status"].value_counts()
    results: dict[str, Any] = {"source": checklist["source"], "items": lines.to_dict("records")}
    hint = f"{checklist['purpose']}: {counts.get(_REPORTED['done'], 0)} of {len(lines)} entries are in the report"
    blocks: list[Block] = ["The items are paraphrased: check them against the original, and submit its own form."]
    shown = lines.rename(columns=str.capitalize).rename(columns={"Ran": "What ran"})
    if "weight" in lines:
        earned, possible = _score(lines)
        results |= {"earned": earned, "possible": possible, "conditions": checklist["conditions"]}
        least, most = (f"{math.floor(1000 * round(share, 9)) / 10:.1f}%" for share in (earned, possible))
        hint = f"{checklist['purpose']}: {least} earned by the analysis alone"
        blocks += [
            f"The analysis alone earns {least} of the weight of the items that apply. That is not yet the study's "
            f"score: if the author can meet every item that is left to them, it reaches {most}.",
            Bullets(checklist["conditions"], "Conditions"),
        ]
        shown["Weight"] = shown["Weight"].map("{:.4f}".format)
    table = Table(f"{title} checklist", shown, f"Source: {checklist['source']}", words=5)
    return Section(
        title,
        [*blocks, table],
        hint,
        sheets={title: lines},
        results={f"checklist_{name}": results},
        scene=[table],
        style="checklist",
    )


def _score(lines: pd.DataFrame) -> tuple[float, float]:
    """Give the share of the applicable weight that is earned, and that with the author's items too."""
    weights = lines.groupby("status")["weight"].sum().drop(NOT_APPLICABLE, errors="ignore")
    shares = weights / weights.sum()
    return float(shares.get(EARNED, 0)), float(shares.get(EARNED, 0) + shares.get(AUTHOR, 0))


def _line(item: Mapping[str, Any], facts: Mapping[str, Any], places: Mapping[str, str]) -> dict[str, Any]:
    answers = paper_data("answers")[item["answer"]] if "answer" in item else []
    answer = next((each for each in answers if _holds(each, facts, places)), {"author": ""})
    statuses, weight = (_SCORED, {"weight": item["weight"]}) if "weight" in item else (_REPORTED, {})
    (status,) = statuses.keys() & answer.keys()
    return {
        "item": item["item"],
        "asks": item["asks"],
        "status": statuses[status],
        "ran": answer[status].format_map(facts),
        "where": "; ".join(dict.fromkeys(places[name] for name in answer.get("in", ()) if name in places)),
    } | weight


def _holds(answer: Mapping[str, Any], facts: Mapping[str, Any], places: Mapping[str, str]) -> bool:
    met = all(bool(facts[name.removeprefix("not ")]) != name.startswith("not ") for name in answer.get("if", ()))
    return met and ("in" not in answer or answer["in"][0] in places)


def _places(report: Sequence[Section]) -> dict[str, str]:
    """Give the title of the section that shows each figure, sheet and title. The first in the page counts."""
    places: dict[str, str] = {}
    for section in (section for section in report if section.blocks):
        figures = [block.name.strip() for block in section.walk() if isinstance(block, Figure)]
        sheets = [name for name, frame in (section.sheets or {}).items() if not frame.empty]
        places = dict.fromkeys([section.title, *figures, *sheets], section.title) | places
    return places
