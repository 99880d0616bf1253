"""How a study read its rows. Its model keeps this, so that it reads new cases in the same way."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.tables.columns import match_column
from EntropyRadiomicsLib.io.tables.values import as_text
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.protocol.analysis import MIN_TRAINING_PATIENTS


@stored("provenance", "patient", "stamp", "segments", "chosen", "site")
@dataclass(frozen=True)
class Provenance:
    """Where a model's training rows came from. The defaults say that nothing is known.

    Attributes:
        patient: The column that held the IDs.
        stamp: That of the protocol that measured the features, even where its settings are unknown.
        segments: The segment names that several patients shared. One patient's own may hold an ID, so is not kept.
        chosen: Whether the study asked for those segments, rather than taking all that there were.
        site: The column of the sites that the study compared patients within; "" for none.
    """

    patient: str = "patient"
    stamp: str | None = None
    segments: tuple[str, ...] = ()
    chosen: bool = False
    site: str = ""

    def rows_to_score(self, table: pd.DataFrame) -> tuple[pd.Series, list[str]]:
        """Keep, of a patient's several segments, those that the study chose, and warn of any that it never saw."""
        names, patients = _segments(table), table["patient"]
        known = names.isin(self.segments)
        strange = ~known & (names.groupby(patients).transform("nunique") > 1) & bool(self.segments)
        dropped = strange & known.groupby(patients).transform("any") & self.chosen
        return ~dropped, [
            f"The model was trained on the segment {listing(self.segments)}, {deed} {listing(names[rows].unique())}. "
            "Name the segment to choose what is scored."
            for rows, deed in ((dropped, "so it left out"), (strange & ~dropped, "but also scored"))
            if rows.any()
        ]


def shared_segments(table: pd.DataFrame) -> tuple[str, ...]:
    """List the segment names that as many patients have as the smallest class may, since they can be the classes."""
    counts = table["patient"].groupby(_segments(table)).nunique()
    return tuple(str(name) for name, count in counts.items() if name and count >= MIN_TRAINING_PATIENTS)


def _segments(table: pd.DataFrame) -> pd.Series:
    column = match_column(table.columns, "segment")
    return as_text(table[column]) if column else pd.Series("", index=table.index)
