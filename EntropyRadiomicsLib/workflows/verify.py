"""Our values and times beside PyRadiomics' and EntropyHub's, on a user's own cases."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.ndimage import distance_transform_cdt

from EntropyRadiomicsLib import entropy
from EntropyRadiomicsLib.core.case import Case, Engine
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.threads import thread_limit
from EntropyRadiomicsLib.core.typed import as_meant
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.core.workers import Progress, Workers
from EntropyRadiomicsLib.extraction.auto import fitted_protocol
from EntropyRadiomicsLib.extraction.case import extract_case
from EntropyRadiomicsLib.extraction.locations import ImageRegion, read_locations
from EntropyRadiomicsLib.io.outputs import guard_outputs, table_output
from EntropyRadiomicsLib.io.tables.write import write_table
from EntropyRadiomicsLib.protocol import Protocol, ProtocolSource, load_protocol
from EntropyRadiomicsLib.protocol.entropy import EntropySettings
from EntropyRadiomicsLib.protocol.features import FeatureSettings
from EntropyRadiomicsLib.reference import entropyhub
from EntropyRadiomicsLib.reference.pyradiomics import nearest_settings
from EntropyRadiomicsLib.workflows.extract import usable_protocol
from EntropyRadiomicsLib.workflows.progress import shown
from EntropyRadiomicsLib.workflows.sources import (
    Images,
    Segments,
    Subject,
    as_cohort,
    input_files,
    read_cases,
    spread,
)

TOLERANCE = 1e-6
BIN_EDGE_TOLERANCE = 5e-3  # EntropyHub's round-off decides the bin of a distance that lies on an edge
_LEAST_SIDE, _MOST_SIDE = 11, 63  # EntropyHub refuses smaller images, and takes minutes on larger ones
_COLUMNS = ["case", "peer", "feature", "native", "reference", "difference", "agrees"]
_PEERS = {"PyRadiomics": "radiomics", "EntropyHub": "EntropyHub"}

_Values = Callable[[Engine], dict[str, float]]


@dataclass(repr=False)
class Verification:
    """`print` it for a summary.

    Attributes:
        values: Every value: `case`, `peer`, `feature`, `native`, `reference`, `difference`, `agrees`. The difference is
            absolute for entropies and relative for the rest.
        times: Each comparison: `case`, `peer`, `region`, `native_seconds`, `reference_seconds`.
        notes: What was not compared, and why.
    """

    values: pd.DataFrame
    times: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    @property
    def agrees(self) -> bool:
        return bool(self.values["agrees"].all())

    def __repr__(self) -> str:
        counts = self.values.groupby(["case", "peer"]).agg(values=("agrees", "size"), worst=("difference", "max"))
        table = self.times.join(counts, on=["case", "peer"]).rename(columns={"worst": "largest_difference"})
        table["speed_up"] = table["reference_seconds"] / table["native_seconds"]
        differing = self.values[~self.values["agrees"]].drop(columns="agrees")
        verdict = (
            f"All {len(self.values):,} values agree."
            if self.agrees
            else f"{len(differing):,} of {len(self.values):,} values differ:\n{differing[:20].to_string(index=False)}"
        )
        return "\n".join([table.to_string(index=False, float_format="{:.3g}".format), *self.notes, verdict])


def verify(
    source: Subject,
    mask: Images | None = None,
    *,
    protocol: ProtocolSource = "default",
    segment: Segments = None,
    patient: str = "patient",
    cases: int = 5,
    output: str | Path | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    progress: Progress | bool | None = True,
) -> Verification:
    """Measure up to `cases` cases with both engines. This needs the extra `[reference]`.

    Classic features are compared under the `pyradiomics` convention, on the protocol's filtered images. EntropyHub
    takes no mask, so entropies are compared under the `entropyhub` convention, on a square inside the lesion.

    Example:
        >>> print(verify("t1.nii.gz", "tumour.seg.nrrd"))
    """
    _require_peers()
    source, mask, output = as_meant(source), as_meant(mask), as_meant(output)
    settings = usable_protocol(protocol, "native")
    cohort = as_cohort(read_cases(source, mask, segment=segment, patient=patient))
    if output is not None:
        written = table_output(output, "a comparison with the peers", lambda columns: columns == _COLUMNS)
        guard_outputs([written], [source, protocol, *input_files(cohort)], overwrite=overwrite)
    chosen, values, times, failures = spread(cohort.cases, cases), [], [], []
    notes: list[str] = []
    with shown(progress) as callback, thread_limit(jobs):
        workers = Workers(progress=callback)
        settings = fitted_protocol(settings, cohort.cases, workers=Workers(jobs, progress=callback))
        for done, case in enumerate(chosen):
            workers.report("Comparing", done, len(chosen))
            try:
                for peer, region, compute in _comparisons(case, settings, notes):
                    compared, seconds = _compare(compute, absolute=peer == "EntropyHub")
                    values.append(compared.assign(case=case.title, peer=peer))
                    times.append({"case": case.title, "peer": peer, "region": region, **seconds})
            except InputError as error:
                failures.append(f"{case.title}: {error}")
        workers.report("Comparing", len(chosen), len(chosen))
    if not values:
        raise InputError("\n".join(["Nothing could be compared.", *failures, *notes]))
    table = pd.concat(values, ignore_index=True)[_COLUMNS]
    if output is not None:
        write_table(table, output)
    return Verification(table, pd.DataFrame(times), notes, failures)


def _require_peers() -> None:
    from importlib.util import find_spec

    if absent := [name for name, module in _PEERS.items() if find_spec(module) is None]:
        raise InputError(f"verify needs {' and '.join(absent)}. Install entropy-radiomics with the extra [reference].")


def _comparisons(case: Case, protocol: Protocol, notes: list[str]) -> Iterator[tuple[str, str, _Values]]:
    features = nearest_settings(protocol.features)
    sequences = [
        own.model_copy(update={"entropy": None, "features": own.features and _as_peer(protocol, own.name)})
        for own in protocol.sequences
    ]
    classic = load_protocol(protocol, {"entropy": None, "features": features, "sequences": sequences})
    yield "PyRadiomics", "as segmented", partial(_classic, case, classic)
    if protocol.entropy is None:
        return
    square = _inner_square(case, protocol)
    side = square.array.shape[1]
    if side < _LEAST_SIDE:
        notes.append(f"{case.title}: no square of {_LEAST_SIDE} pixels fits in the lesion, as EntropyHub needs.")
        return
    scales = min(protocol.entropy.scales, side // _LEAST_SIDE)
    kept = {"measures": protocol.entropy.measures, "entropyhub": protocol.entropy.entropyhub}
    settings = EntropySettings.model_validate({"convention": "entropyhub", "scales": scales, **kept})
    yield "EntropyHub", f"{side}×{side} square, scales 1–{scales}", partial(_entropies, square, settings)


def _as_peer(protocol: Protocol, sequence: str) -> FeatureSettings:
    own = protocol.for_sequence(sequence)
    return load_protocol(own, {"features": nearest_settings(own.features)}).features


def _classic(case: Case, protocol: Protocol, engine: Engine) -> dict[str, float]:
    rows = extract_case(case, protocol, engine=engine)[0].rows
    starts = ["/".join(row.identity.values()) + ": " if len(rows) > 1 else "" for row in rows]
    return {
        start + name: value
        for start, row in zip(starts, rows, strict=True)
        for name, value in row.measurements.values.items()
    }


def _entropies(square: Volume, settings: EntropySettings, engine: Engine) -> dict[str, float]:
    measure = entropy.measure if engine == "native" else entropyhub.measure
    return measure(square, np.ones(square.array.shape, bool), settings).values


def _inner_square(case: Case, protocol: Protocol) -> Volume:
    """The largest square in the largest slice of the case's first region."""
    locations, _ = read_locations(case, load_protocol(protocol, {"regions": {"rows": "largest_slice"}}))
    image, region = next(
        lesion for location in locations for lesion in location.lesions.values() if isinstance(lesion, ImageRegion)
    )
    depth = distance_transform_cdt(np.pad(region.mask[0], 1))[1:-1, 1:-1]
    row, column = np.unravel_index(depth.argmax(), depth.shape)
    reach = min(int(depth.max()) - 1, _MOST_SIDE // 2)
    return Volume(image.array[region.box][:, row - reach : row + reach + 1, column - reach : column + reach + 1])


def _compare(compute: _Values, *, absolute: bool) -> tuple[pd.DataFrame, dict[str, float]]:
    found: dict[str, Any] = {}
    seconds = {}
    for engine in ("native", "reference"):
        if engine == "native" or not absolute:
            compute(engine)  # loads kernels and modules, which is not what is timed
        start = time.perf_counter()
        found[engine] = compute(engine)
        seconds[f"{engine}_seconds"] = time.perf_counter() - start
    table = pd.DataFrame(found).rename_axis("feature").reset_index()
    scale = 1 if absolute else table["reference"].abs().clip(lower=TOLERANCE)
    table["difference"] = (table["native"] - table["reference"]).abs() / scale
    allowed = np.where(table["feature"].str.contains("DistEn"), BIN_EDGE_TOLERANCE, TOLERANCE)
    table["agrees"] = (table["difference"] <= allowed) | table[["native", "reference"]].isna().all(axis=1)
    return table, seconds
