"""Pictures of a cohort's masks on their images, for a reader to check by eye."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.workers import Died, Workers
from EntropyRadiomicsLib.extraction.locations import ImageRegion, read_locations
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.preprocess.boxes import grown, mask_on
from EntropyRadiomicsLib.preprocess.orientation import slices_first
from EntropyRadiomicsLib.protocol import Protocol, load_protocol
from EntropyRadiomicsLib.report.overlays import Overlay
from EntropyRadiomicsLib.report.sections.gallery import judged_cases, worst_and_sample

MOST_CASES = 240


def mask_overlays(cases: Sequence[Case], result: StudyResult, protocol: Protocol, workers: Workers) -> list[Overlay]:
    """Draw each segment's largest slice in each sequence.

    A large cohort shows one case a patient: of those with the worst errors, and of a sample of the others.
    """
    if len(cases) > MOST_CASES:
        by_patient: dict[str, list[Case]] = {patient: [] for patient in judged_cases(result)["patient"]}
        for case in cases:
            by_patient.setdefault(case.patient, []).append(case)
        cases = worst_and_sample([own[len(own) // 2] for own in by_patient.values() if own], MOST_CASES)
    task = partial(_overlays, protocol=load_protocol(protocol, {"regions": {"rows": "lesion"}}))
    drawn = dict(workers.isolate(task, cases, stage="Drawing the masks"))
    return [overlay for _, found in sorted(drawn.items()) if not isinstance(found, Died) for overlay in found]


def _overlays(case: Case, *, protocol: Protocol) -> list[Overlay]:
    locations, _ = read_locations(case, protocol)  # the report lists a case's problems already
    return [
        _overlay(
            " · ".join(
                filter(None, (case.patient, location.identity["segment"] if len(locations) > 1 else "", sequence))
            ),
            lesion,
            case.cells | location.identity | {"patient": case.patient},
        )
        for location in locations
        for sequence, lesion in location.lesions.items()
        if isinstance(lesion, ImageRegion)
    ]


def _overlay(caption: str, lesion: ImageRegion, cells: dict[str, str]) -> Overlay:
    turn = slices_first(lesion.image)
    image, region = turn.image(lesion.image), turn.region(lesion.region, lesion.image.array.shape)
    box = grown(region.box, (0, *[max(region.mask.shape[1:])] * 2), image.array.shape)
    largest = region.mask.sum(axis=(1, 2)).argmax()
    pixels, mask = image.array[box][largest], mask_on(region, box)[largest]
    rows = slice(None, None, -1 if image.axes[1][2] > 0.7 else 1)  # the head is at the top
    return Overlay(caption, np.array(pixels[rows]), np.array(mask[rows]), image.spacing[1] / image.spacing[2], cells)
