"""Arrays and exact tables, in the forms in which they go to Slicer."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.extraction.table_files import companions
from EntropyRadiomicsLib.io.outputs import guard_outputs
from EntropyRadiomicsLib.io.tables.write import write_table
from EntropyRadiomicsLib.report.palette import colour, rgb
from EntropyRadiomicsLib.workflows.check import check_output
from EntropyRadiomicsLib.workflows.collect import OpenCase

_FEATURES = "features.csv"
_FRAME = "frame.json"


def pack_volume(volume: Volume, path: Path) -> dict[str, Any]:
    np.save(path, volume.array)
    return {"file": path} | {name: getattr(volume, name) for name in ("spacing", "origin", "axes", "modality")}


def pack_case(case: OpenCase, folder: Path) -> dict[str, Any]:
    sequences = []
    for number, (name, image) in enumerate(case.images.items()):
        regions = []
        for index, region in enumerate(case.regions.get(name, ())):
            path, start = folder / f"region{number}-{index}.npy", [side.start for side in region.box]
            np.save(path, region.mask)
            regions.append({"name": region.name, "file": path, "start": start, "colour": rgb(colour(index))})
        sequences.append(
            {"name": name, "volume": pack_volume(image, folder / f"image{number}.npy"), "regions": regions}
        )
    return {"patient": case.patient, "sequences": sequences, "warnings": case.warnings}


def pack_features(table: FeatureTable, folder: Path) -> dict[str, str]:
    """The text of the table's files by name, which a scene can keep without rounding."""
    path = folder / _FEATURES
    table.write(path)
    return {file.name: file.read_bytes().decode() for file in (path, *companions(path))}


def pack_frame(frame: pd.DataFrame) -> dict[str, str]:
    return {_FRAME: json.dumps(frame.to_dict("list"))}


def export(files: dict[str, str], folder: Path, path: Path, *, overwrite: bool) -> None:
    """Write what `pack_features` or `pack_frame` kept, in the format that the path ends in."""
    if _FRAME in files:
        from EntropyRadiomicsLib.workflows.prediction_files import predictions_output

        frame = pd.DataFrame(json.loads(files[_FRAME]), dtype=object)
        guard_outputs([predictions_output(path) if "predicted" in frame else check_output(path)], overwrite=overwrite)
        write_table(frame, path)
        return
    kept = folder / _FEATURES
    for file in (kept, *companions(kept)):
        file.write_bytes(files[file.name].encode())
    FeatureTable.load(kept).save(path, overwrite=overwrite)
