"""The settings that a protocol leaves to the cohort, chosen from a survey of its scans."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import counted, listed
from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.extraction.survey import survey
from EntropyRadiomicsLib.extraction.units import SUV, settled_units
from EntropyRadiomicsLib.protocol import Protocol, load_protocol

TOLERANCE = 0.02
"""Spacings within this share of each other count as one."""
SMOOTHING = 1.0
"""In new voxels. With less, a scan that was interpolated can still be told from one that was not."""
FEWEST_SLICES = 3
"""Smoothing across slices averages a lesion that spans fewer with the tissue around it."""
_NEAR = 1.25  # an outlier that is coarser than the rest by no more than this factor still sets the grid

_Choice = tuple[dict[str, Any] | None, list[str]]
"""A section's settings, and the sentences that explain them."""


class _Axis(NamedTuple):
    """The common spacing along an axis, where 0 keeps each scan's own, and the smoothing that goes with it."""

    spacing: float
    smoothing: float
    sentences: list[str]


def fitted_protocol(
    protocol: Protocol,
    cases: Case | Sequence[Case],
    *,
    workers: Workers,
    cache: Path | None = None,
    all_sequences: bool = True,
) -> Protocol:
    """Resolve a protocol's `auto` settings for these cases. The result is an ordinary protocol, with its `choices`.

    What a sequence's own item sets is kept. Without `all_sequences`, the cases may lack some that have items.
    """
    every = [cases] if isinstance(cases, Case) else cases
    names = list(dict.fromkeys(name for case in every for name in case.images))
    if all_sequences:
        _check_sequences(protocol, names)
    if not protocol.auto:
        return protocol
    scans = survey(cases, protocol, workers=workers, cache=cache)
    sequences = {own.name: own.model_dump(mode="json", exclude_unset=True) for own in protocol.sequences}
    changes: dict[str, Any] = {"auto": [], "choices": []}
    for name in sorted(set(scans["sequence"]), key=names.index):
        own = sequences.get(name, {"name": name})
        chosen, sentences = _choices(scans[scans["sequence"] == name], protocol, own)
        changes["choices"] += [f"{name}: {sentence}" if len(names) > 1 else sentence for sentence in sentences]
        if len(names) == 1 and not sequences:
            changes |= chosen
        else:
            sequences[name] = own | {section: (own.get(section) or {}) | chosen[section] for section in chosen}
    return load_protocol(protocol, changes | {"sequences": [sequences[name] for name in sorted(sequences)]})


def _check_sequences(protocol: Protocol, names: list[str]) -> None:
    """Refuse a misspelt sequence, which would be measured with settings that were not meant for it."""
    described = [own.name for own in protocol.sequences]
    if (absent := [name for name in described if name not in names]) and not set(names) <= set(described):
        found = f"The sequences are {listed(names)}" if any(names) else "The images have no sequence names"
        raise InputError(
            f"The protocol {protocol.name} has settings for {listed(absent)}, but there is no such sequence. {found}. "
            "Name them alike, or change the protocol's `sequences`."
        )


def _choices(scans: pd.DataFrame, protocol: Protocol, own: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """A sequence's settings by section, and the reasons for them. `own` is its item under `sequences`."""
    settings, given = protocol.for_sequence(own["name"]), own.get("preprocess") or {}
    unit, normalisation = _normalisation(scans)
    preprocess: dict[str, Any] = {}
    sentences = []
    for key, (value, said) in {"resample": _grid(scans, settings), "normalize": normalisation}.items():
        if key in protocol.auto and key not in given:
            preprocess[key] = value
        sentences += said if key in preprocess else [f"`{key}` is as the protocol sets it."]
    if unit and settings.preprocess.bias_correction and "bias_correction" not in given:
        preprocess["bias_correction"] = None
        sentences.append(f"N4 is not applied, because it would change the {unit}.")
    if unit != SUV or "suv" not in protocol.auto or "suv" in (own.get("features") or {}):
        return {"preprocess": preprocess}, sentences
    sentences.append("The SUV features are measured too, on the scan's own voxels.")
    return {"preprocess": preprocess, "features": {"suv": "all"}}, sentences


def _outliers(patients: int) -> int:
    """How many patients may differ from the rest without deciding for them: one in twenty, or one of ten."""
    return max(patients // 20, int(patients >= 10))


def _patients(scans: pd.DataFrame) -> int:
    return int(scans["patient"].nunique())


def _normalisation(scans: pd.DataFrame) -> tuple[str, _Choice]:
    """The physical unit that the scans share, or "", and the normalisation that follows."""
    units = settled_units(scans["unit"])
    unit = units.mode().iloc[0]
    others = _patients(scans[units != unit])
    if unit and others <= _outliers(_patients(scans)):
        doubt = [f"Check the units of {counted(others, 'patient')} whose scans do not seem to be."] if others else []
        return unit, (None, [" ".join([f"Intensities are kept as they are, because they are in {unit}.", *doubt])])
    if known := sorted(set(units) - {""}):
        why = f"the scans do not share one unit: only some are in {listed(known)}"
    else:
        why = "nothing shows that their units are physical (HU, SUV or ADC)"
    sentence = (
        "Intensities are z-scored over each image's tissue outside the lesion, which removes a scanner's gain and "
        f"offset, because {why}."
    )
    return "", ({"method": "zscore", "over": "other_tissue", "scale": 100}, [sentence])


def _grid(scans: pd.DataFrame, protocol: Protocol) -> _Choice:
    unsized = _patients(scans[~scans["is_sized"]])
    if unsized == _patients(scans):
        return None, [
            "Nothing is resampled, because the files state no pixel size. Pictures that were saved at different "
            "resolutions differ in texture, so a study checks their sizes in pixels."
        ]
    if unsized > _outliers(_patients(scans)):
        return None, [
            f"Nothing is resampled, because the files of {counted(unsized, 'patient')} state no pixel size. Texture "
            "may follow the scanner: save those in a format that states it."
        ]
    scans = scans[scans["is_sized"]]
    volumes = scans[scans["slice"] > 0]
    if protocol.entropy and protocol.entropy.dimensions == 3 and not volumes.empty:
        sides = scans.assign(finest=volumes[["finest_pixel", "slice"]].min(axis=1))
        sides["coarsest"] = scans[["pixel", "slice"]].max(axis=1)
        plane = across = _common(sides.dropna(), "finest", "coarsest", "Voxel sides, which 3D entropy needs equal,")
        sentences = plane.sentences
    else:
        plane, across = _common(scans, "finest_pixel", "pixel", "Pixels"), _slices(volumes)
        sentences = plane.sentences + across.sentences
    if unsized:
        sentences.append(f"The files of {counted(unsized, 'patient')} state no pixel size, and count as having 1 mm.")
    settings = {
        "spacing": [plane.spacing, plane.spacing, across.spacing],
        "smoothing": [plane.smoothing, plane.smoothing, across.smoothing],
        "grid": "region",
        "tolerance": TOLERANCE,
    }
    return settings, sentences


def _slices(volumes: pd.DataFrame) -> _Axis:
    if volumes.empty:
        return _Axis(0, 0, [])
    common = _common(volumes, "slice", "slice", "Slice spacings")
    least = common.spacing * (FEWEST_SLICES if common.smoothing else 1)
    thin = _patients(volumes[volumes["depth"] < (1 - TOLERANCE) * least])
    if thin <= _outliers(_patients(volumes)):
        return common
    sentence = (
        f"Slices are kept although their spacing varies, because the lesions of {counted(thin, 'patient')} are "
        f"thinner than {least:g} mm, and the coarser scans' slices are {common.spacing:g} mm apart. Texture may follow "
        "the slice thickness."
    )
    return _Axis(0, 0, [sentence])


def _common(scans: pd.DataFrame, finest: str, coarsest: str, subject: str) -> _Axis:
    """Choose the spacing of the coarser scans. Each patient counts once, however many scans they have."""
    by_patient = scans.groupby("patient")
    lows, highs = sorted(by_patient[finest].min()), sorted(by_patient[coarsest].max())
    skipped = _outliers(len(highs))
    low, high = lows[skipped], highs[-1 - skipped]
    if low >= (1 - TOLERANCE) * high:
        spacing = float(f"{high:.4g}")
        alike = lows[0] >= (1 - TOLERANCE) * high and highs[-1] <= (1 + TOLERANCE) * high
        sentence = (
            f"{subject} are {spacing:g} mm in {'every' if alike else 'nearly every'} scan, and are kept. A scan with "
            "others is resampled to that."
        )
        return _Axis(spacing, 0, [sentence])
    spacing = _rounded_up(max(value for value in highs if value <= _NEAR * high))
    sentences = [
        f"{subject} vary from about {low:.2g} to {high:.2g} mm, so every scan is resampled to {spacing:g} mm, as in "
        "the coarser ones, and smoothed to one sharpness."
    ]
    if coarser := sum(value > _NEAR * high for value in highs):
        sentences.append(
            f"The much coarser scans of {counted(coarser, 'patient')} do not set that; consider leaving them out."
        )
    return _Axis(spacing, SMOOTHING, sentences)


def _rounded_up(spacing: float) -> float:
    """Round up to two digits, past a header's round-off."""
    step = 10.0 ** (math.floor(math.log10(spacing)) - 1)
    return float(f"{math.ceil(spacing / step - 1e-3) * step:.2g}")
