"""One performance in a value as a table and charts. Studies and validated predictions share these."""

import pandas as pd

from EntropyRadiomicsLib.learning.outcomes.value.performance import ValuePerformance
from EntropyRadiomicsLib.report.charts import Lines, Series, guide
from EntropyRadiomicsLib.report.document import Table
from EntropyRadiomicsLib.report.metrics import amount_interval, amounts
from EntropyRadiomicsLib.report.wording import interval


def measure_table(found: ValuePerformance) -> Table:
    """Tabulate each measure with what it means."""
    guessing = amounts(found.mae_of_guessing)[0]
    rows = [
        ("R²", "The share of the variance that is explained", interval(*found.r2)),
        ("Mean absolute error", f"Always predicting the mean gives {guessing}", amount_interval(*found.mae)),
        ("Root mean squared error", "Large errors count more", amount_interval(*found.rmse)),
        ("Calibration slope", "1 is right; less means too extreme predictions", interval(*found.calibration_slope)),
        ("Mean error", "Measured less predicted; 0 is right", amount_interval(*found.mean_error)),
        ("Within the prediction interval", "95% is right", interval(*found.coverage, percent=True)),
    ]
    frame = pd.DataFrame(rows, columns=["Measure", "Meaning", "Estimate"])
    return Table("Measures", frame, "95% intervals are in brackets. Errors are in the value's own unit.", words=2)


def agreement_chart(found: ValuePerformance, name: str, suffix: str = "") -> Lines:
    """Chart the measured against the predicted values."""
    lines = found.predictions
    least, greatest = lines[["label", "predicted"]].min(axis=None), lines[["label", "predicted"]].max(axis=None)
    ends = (least, greatest if greatest > least else least + 1)
    series = [_points(lines["predicted"], lines["label"]), guide("Perfect", ends, ends)]
    titles = f"Predicted {name}", f"Measured {name}"
    return Lines(*titles, series, name=f"Measured against predicted{suffix}", x_range=ends, y_range=ends, square=True)


def residual_chart(found: ValuePerformance, name: str, suffix: str = "") -> Lines:
    """Chart the errors against the predicted values, between the ends of the prediction intervals."""
    lines = found.predictions.sort_values("predicted")
    predicted = lines["predicted"]
    series = [_points(predicted, lines["label"] - predicted), guide("None", predicted.iloc[[0, -1]], [0.0, 0.0])]
    for end in ("low", "high"):
        reach = (lines[f"predicted_{end}"] - predicted).rolling(len(lines) // 5 + 1, 1, center=True).mean()
        series.append(guide(f"Interval, {end}", predicted, reach, line="dot"))
    titles = f"Predicted {name}", "Measured less predicted"
    return Lines(*titles, series, name=f"Residuals{suffix}", square=True)


def _points(x: pd.Series, y: pd.Series) -> Series:
    return Series("Unseen patients", x, y, line="none", marker="circle", keyed=False)
