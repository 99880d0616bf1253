"""How well other masks reproduce each feature."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.report.charts import Lines, Series
from EntropyRadiomicsLib.report.document import Figure, Section, Table
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.palette import HIGHLIGHT
from EntropyRadiomicsLib.report.sections.importance import final_importance
from EntropyRadiomicsLib.report.wording import feature_labels, first_of, scores

MOST_ROWS = 20
TITLE = "Robustness of the features"


def section(findings: Findings) -> Iterator[Section]:
    """Show each feature's ICC, where features were measured with several masks."""
    if (table := findings.result.robustness).empty:
        return
    limit, values = findings.protocol.analysis.screening.min_icc, table["icc"].dropna()
    table = table.assign(passed=True if limit is None else table["icc"] >= limit)
    text = (
        f"Each training patient's regions were measured with {table['masks'].iloc[0]} masks. The intraclass "
        "correlation, ICC(2,1), is 1 where a feature does not depend on the mask."
    )
    if len(values):
        lower, median, upper = scores(*values.quantile([0.25, 0.5, 0.75]))
        text += f" Its median was {median} (quartiles {lower} to {upper})."
    if undefined := len(table) - len(values):
        text += f" It is undefined for {undefined:,} of the features, which are constant or have too few values."
    hint = "no feature was dropped for it"
    if limit is not None:
        hint = f"{table['passed'].sum():,} of {len(table):,} features reached an ICC of {limit:g}"
        text += f" For the final model, {hint} and were kept; each fold applied that limit to its own patients."
    yield Section(
        TITLE,
        [text, *([_figure(values, limit)] if len(values) else []), _leading(findings, table)],
        hint,
        sheets={"Robustness": table},
        results={"robustness": table.to_dict("records")},
        scene=[Table("Robustness", table.set_axis(["Feature", "ICC", "Masks", "Regions", "Passed"], axis=1))],
    )


def _figure(values: pd.Series, limit: float | None) -> Figure:
    counts, edges = np.histogram(values.clip(0, 1), np.linspace(0, 1, 21))
    series = [Series("Features", edges.repeat(2), np.pad(counts.repeat(2), 1), filled=True, keyed=False)]
    if limit is not None:
        series.append(Series(f"Limit, {limit:g}", [limit, limit], [0, int(counts.max())], HIGHLIGHT, "dash"))
    chart = Lines("ICC(2,1)", "Features", series, x_range=(0, 1), y_range=(0, 1.05 * counts.max()))
    numbers = pd.DataFrame({"from": edges[:-1], "to": edges[1:], "features": counts})
    return Figure("robustness", "Agreement between masks", "A negative ICC is in the first bar.", numbers, [chart])


def _leading(findings: Findings, table: pd.DataFrame) -> Table:
    """List the features in the order of their importance, and then of their ICC."""
    rank = {name: place for place, name in enumerate(final_importance(findings.result)["feature"])}
    rows = table.assign(rank=table["feature"].map(rank)).sort_values(["rank", "icc"], ascending=[True, False])
    rows = rows[:MOST_ROWS]
    iccs = [scores(value)[0] for value in rows["icc"]]
    shown = pd.DataFrame({"Feature": feature_labels(rows["feature"]), "ICC": iccs, "Regions": list(rows["regions"])})
    note = "The final model's features come first, by importance." + first_of(MOST_ROWS, len(table), "Robustness")
    return Table("ICC of each feature", shown, note)
