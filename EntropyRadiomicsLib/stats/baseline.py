"""The table of patient characteristics by class that opens a clinical paper."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from EntropyRadiomicsLib.stats.groups import class_summaries
from EntropyRadiomicsLib.stats.hypotheses import compare_classes
from EntropyRadiomicsLib.stats.intervals import ALPHA
from EntropyRadiomicsLib.stats.samples import Samples

COLUMNS = ["characteristic", "level", "class", "summary", "test", "p"]
RANDOM_TABLES = 10_000
_NO_TEST = pd.Series({"test": "", "normality_p": np.nan, "p": np.nan})


def baseline_table(samples: Samples) -> pd.DataFrame:
    """One row for each characteristic, level and class, with the `COLUMNS`; `summary` is text.

    Numbers are given as mean ± SD if they are normal and as median (quartiles) if not, and are tested like features.
    Text, and numbers with only two values, are given as counts, with Fisher's exact test.
    """
    rows = []
    for column, values in samples.values.items():
        numeric = pd.api.types.is_numeric_dtype(values) and values.nunique() > 2
        rows += (_numbers if numeric else _categories)(samples.only([column]))
        missing = [int(values[samples.labels == name].isna().sum()) for name in samples.classes]
        if any(missing):
            rows += [
                (column, "(missing)", name, str(count), "", np.nan)
                for name, count in zip(samples.classes, missing, strict=True)
            ]
    return pd.DataFrame(rows, columns=COLUMNS)


def against_first(samples: Samples) -> pd.DataFrame:
    """As `baseline_table`, with `set` for `class`. Each set after the first has its own test against the first."""
    table, first = baseline_table(samples).assign(test="", p=np.nan), samples.classes[0]
    for name in samples.classes[1:]:
        pair = replace(samples, values=samples.values[np.isin(samples.labels, [first, name])], classes=(first, name))
        tests = baseline_table(pair).drop_duplicates("characteristic").set_index("characteristic")
        own = table["class"] == name
        for column in ("test", "p"):
            table.loc[own, column] = table["characteristic"][own].map(tests[column])
    return table.rename(columns={"class": "set"})


def _numbers(samples: Samples) -> list[tuple]:
    test = compare_classes(samples).iloc[0] if len(samples.classes) > 1 else _NO_TEST
    normal = test["normality_p"] >= ALPHA
    rows = []
    for summary in class_summaries(samples).to_dict("records"):
        mean, sd, median, lower, upper = (
            _rounded(summary[key]) for key in ("mean", "sd", "median", "lower_quartile", "upper_quartile")
        )
        level, text = ("mean ± SD", f"{mean} ± {sd}")
        if not normal:
            level, text = ("median (quartiles)", f"{median} ({lower} to {upper})")
        rows.append(
            (
                samples.values.columns[0],
                level,
                summary["class"],
                text if summary["patients"] else "",
                test["test"],
                test["p"],
            )
        )
    return rows


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}".replace("nan", "–")


def _categories(samples: Samples) -> list[tuple]:
    values = samples.values.iloc[:, 0]
    counts = pd.crosstab(values.to_numpy(), samples.labels).reindex(columns=list(samples.classes), fill_value=0)
    test, p = ("none: the classes share patients", np.nan) if samples.paired else _fisher(counts.to_numpy())
    return [
        (
            values.name,
            f"{level:.12g}" if isinstance(level, float) else str(level),
            name,
            f"{count} ({count / counts[name].sum():.0%})" if count else "0",
            test,
            p,
        )
        for level, row in counts.iterrows()
        for name, count in row.items()
    ]


def _fisher(counts: np.ndarray) -> tuple[str, float]:
    counts = counts[:, counts.sum(axis=0) > 0]
    if min(counts.shape) < 2:
        return "none: the values do not differ", np.nan
    if counts.shape == (2, 2):
        return "Fisher's exact test", stats.fisher_exact(counts).pvalue
    # In logarithms, for the chance of any one table of many cells underflows.
    tables = stats.random_table(counts.sum(axis=1), counts.sum(axis=0), seed=0)
    limit = tables.logpmf(counts) + 1e-7
    as_rare = sum(int((tables.logpmf(tables.rvs(RANDOM_TABLES // 10)) <= limit).sum()) for _ in range(10))
    return "Fisher's exact test (Monte Carlo)", (as_rare + 1) / (RANDOM_TABLES + 1)
