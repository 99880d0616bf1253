"""The frame of the performance sections of survival and of a value: what the page, the workbook and Slicer get."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from EntropyRadiomicsLib.core.wording import counted
from EntropyRadiomicsLib.learning.outcomes import Performance
from EntropyRadiomicsLib.report.charts import Chart
from EntropyRadiomicsLib.report.document import Block, Scores, Section, Table
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.metrics import METRICS, parts
from EntropyRadiomicsLib.report.sections.presenter import Presenter, titled_models
from EntropyRadiomicsLib.report.wording import unit_name


class Shown(NamedTuple):
    """An outcome's own view of one performance."""

    blocks: Sequence[Block]
    sheets: Mapping[str, pd.DataFrame]
    scene: Sequence[Table | Chart]


def cards(performance: Performance, score_title: str = "") -> Scores:
    """Set the main estimates in large type."""
    titles = [METRICS[key].title for key in performance.estimates]
    texts = (parts(key, estimate) for key, estimate in performance.estimates.items())
    return Scores(dict(zip([score_title or titles[0], *titles[1:]], texts, strict=True)))


def performance_sheet(models: Mapping[str, Performance]) -> pd.DataFrame:
    lines = [
        (name, model.design, metric, *estimate)
        for name, model in models.items()
        for metric, estimate in model.estimates.items()
    ]
    return pd.DataFrame(lines, columns=["model", "design", "metric", "value", "low", "high"])


def measured_sections(
    findings: Findings, presenter: Presenter, show: Callable[[Any, Mapping[str, Any], str], Shown]
) -> Iterator[Section]:
    """Yield the nested estimate's section, then each test's. `show` takes a performance, its rivals and its test."""
    result, unit = findings.result, unit_name(findings.result.data)
    nested, (blocks, sheets, scene) = result.headline, show(result.headline, result.alternatives, "")
    metrics = [{"Model": title, **presenter.measures(each)} for title, each in titled_models(result).items()]
    every = performance_sheet({"headline": nested} | result.tests | result.alternatives)
    yield Section(
        "How well it predicts",
        [f"Each {unit} was predicted by a model that was chosen and fitted without that patient.", *blocks],
        sheets={"Performance": every, "Predictions": nested.predictions, **sheets},
        results={
            **presenter.identity(nested),
            **presenter.results(nested),
            "tests": {name: presenter.results(test) for name, test in result.tests.items()},
        },
        scene=[Table("Metrics", pd.DataFrame(metrics)), *scene, Table("Predictions", nested.predictions)],
    )
    for name, test in result.tests.items():
        blocks, sheets, scene = show(test, result.test_alternatives.get(name, {}), name)
        sheets = {f"{title}, {name}": frame for title, frame in {"Predictions": test.predictions, **sheets}.items()}
        blocks = [tested_once(test, unit), cards(test), *blocks]
        yield Section(f"{name.capitalize()} test", blocks, sheets=sheets, results={}, scene=scene)


def tested_once(test: Performance, unit: str) -> str:
    return f"The final model was tested once on {counted(len(test.predictions), unit)}, kept apart from the start."
