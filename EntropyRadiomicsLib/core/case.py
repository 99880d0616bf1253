"""What goes into the extraction of one case, and what comes out."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from EntropyRadiomicsLib.core.measurements import Measurements
from EntropyRadiomicsLib.core.segments import TrainedSegments

if TYPE_CHECKING:
    import SimpleITK as sitk
    from numpy.typing import NDArray

    from EntropyRadiomicsLib.core.volume import Volume

Source: TypeAlias = "str | Path | sitk.Image | NDArray[Any] | Volume"
Engine = Literal["native", "reference"]


@dataclass(frozen=True)
class Case:
    """One row of a cohort.

    Attributes:
        images: By sequence name, which is "" where a cohort has one image a case. None is a missing sequence.
        masks: By sequence name. The mask under "" serves each sequence that has none of its own. A case with no
            mask at all is measured whole.
        segments: The segments to measure, by name; all of them if empty.
        cells: The cohort's other cells as text, in its column order, paths as typed. They go into the feature table.
        trained_segments: Those of the model that the case is measured for. They choose if no segment is named.
    """

    patient: str
    images: dict[str, Source | None]
    masks: dict[str, Source] = field(default_factory=dict)
    segments: tuple[str, ...] = ()
    cells: dict[str, str] = field(default_factory=dict)
    trained_segments: TrainedSegments | None = None

    @property
    def sources(self) -> list[Source]:
        return [source for source in (*self.images.values(), *self.masks.values()) if source is not None]

    @property
    def title(self) -> str:
        """The patient and the first image's file name, which tell a user which case a message is about."""
        files = [Path(source).name for source in self.images.values() if isinstance(source, str | Path)]
        return f"{self.patient} ({files[0]})" if files else self.patient


@dataclass(frozen=True)
class Variant:
    """A seeded alteration of a case: an augmented copy for training, or a perturbed mask for a robustness test."""

    kind: Literal["augmented", "perturbed"]
    number: int


@dataclass
class Row:
    """One region's line in a feature table.

    Attributes:
        identity: `segment`, and `slice` where a protocol gives a row for each slice of a volume.
        diagnostics: For each sequence, `diagnostics_[<sequence>_]` followed by `voxels`, `size` (mm³, or mm² for a
            slice), `spacing_x`, `spacing_y`, `spacing_z`, `levels` (occupied grey levels), `modality`,
            `unit` (if the intensities have a physical one), `intensity_scale`, `intensity_offset` and `picture_size`.
    """

    identity: dict[str, str]
    diagnostics: dict[str, float | str]
    measurements: Measurements


@dataclass
class CaseResult:
    """The rows of a case, and a message for each part of it that gave none."""

    rows: list[Row] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
