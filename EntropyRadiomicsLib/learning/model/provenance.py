"""How a study read its rows. Its model keeps this, so that it reads new cases in the same way."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from EntropyRadiomicsLib.core.segments import TrainedSegments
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
        chosen: Whether the study asked for its segments or had one a patient, rather than taking several as they came.
        site: The column of the sites that the study compared patients within; "" for none.
    """

    patient: str = "patient"
    stamp: str | None = None
    segments: tuple[str, ...] = ()
    chosen: bool = False
    site: str = ""

    def trained_segments(self, label_column: str, *, per_lesion: bool) -> TrainedSegments | None:
        """Tell what chooses among a new patient's segments; None if the study took whichever there were."""
        are_pooled = not per_lesion and label_column != "segment"
        return TrainedSegments(self.segments, are_pooled) if self.segments or self.chosen else None


def shared_segments(table: pd.DataFrame) -> tuple[str, ...]:
    """List the segment names that as many patients have as the smallest class may, since they can be the classes."""
    counts = table["patient"].groupby(segments_of(table)).nunique()
    return tuple(str(name) for name, count in counts.items() if name and count >= MIN_TRAINING_PATIENTS)


def segments_of(table: pd.DataFrame) -> pd.Series:
    """Name each row's segment; "" for none."""
    column = match_column(table.columns, "segment")
    return as_text(table[column]) if column else pd.Series("", index=table.index)
