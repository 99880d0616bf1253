"""From an image and its mask to a feature map."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from EntropyRadiomicsLib.core.case import Case, Source
from EntropyRadiomicsLib.core.errors import InputError, ResultWarning
from EntropyRadiomicsLib.core.threads import thread_limit
from EntropyRadiomicsLib.core.typed import as_meant
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.core.workers import Progress, Workers
from EntropyRadiomicsLib.extraction.auto import fitted_protocol
from EntropyRadiomicsLib.extraction.maps import map_regions, resolve, sequence_of
from EntropyRadiomicsLib.extraction.pictures import picture_protocol
from EntropyRadiomicsLib.extraction.whole_image import read_sequence
from EntropyRadiomicsLib.io.outputs import Output, guard_outputs
from EntropyRadiomicsLib.io.write_image import check_volume_path, is_described_as, write_volume
from EntropyRadiomicsLib.protocol import ProtocolSource, load_protocol
from EntropyRadiomicsLib.workflows.progress import shown
from EntropyRadiomicsLib.workflows.sources import Segments, segment_names

if TYPE_CHECKING:
    import SimpleITK as sitk

_DESCRIPTION = "entropy-radiomics feature map"


def feature_map(
    image: Source,
    mask: Source | None = None,
    *,
    feature: str,
    radius: int | None = None,
    protocol: ProtocolSource = "default",
    segment: Segments = None,
    output: str | Path | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    progress: Progress | bool | None = True,
) -> sitk.Image:
    """A first-order, texture or entropy feature of the window around each voxel of the mask.

    Args:
        feature: A column's name, such as `original_glcm_Contrast`; `glcm_Contrast` and `SampEn` will do.
            One that starts with a sequence, as `pet_original_glcm_Contrast` does, has that sequence's settings.
        radius: How many voxels a window reaches from its centre. By default, the protocol's `maps` section says.
        output: A NRRD, NIfTI or MHA file to write as well.
        overwrite: Also replace a file that is not an earlier map.

    Returns:
        A float32 image on the input's grid. It is NaN outside the mask and where the feature is undefined.

    Example:
        >>> feature_map("t1.nii.gz", "tumour.seg.nrrd", feature="FuzzEn2D_s1", output="map.nrrd")
    """
    image, mask, output = as_meant(image), as_meant(mask), as_meant(output)
    given = load_protocol(protocol)
    sequence = sequence_of(feature, given)
    lesion = Case("", {sequence: image}, {} if mask is None else {"": mask}, tuple(segment_names(segment)))
    fitted = fitted_protocol(given, lesion, workers=Workers(jobs), all_sequences=False)
    mapped = resolve(feature, radius, fitted.for_sequence(sequence))
    if output is not None:
        check_volume_path(output)
        written = Output(Path(output), "a feature map", lambda path: is_described_as(path, _DESCRIPTION))
        guard_outputs([written], [image, mask, protocol], overwrite=overwrite)
    segments = lesion.segments or (() if mask is None else fitted.regions.segments)
    case, own = read_sequence(image, mask, fitted, sequence, segments)
    settings = mapped.protocol.model_copy(update={"preprocess": own.preprocess})
    (volume, regions), doubts, problems = case.together(), case.warnings, case.problems
    if given.sequences and sequence not in (own.name for own in given.sequences):
        doubts = [*doubts, f"The protocol has no settings of its own for {sequence}, so its general ones are used."]
    if volume.is_picture:
        settings, changes = picture_protocol(settings, case.raster)
        doubts = doubts + changes
    mapped = mapped._replace(protocol=settings)
    with shown(progress) as callback, thread_limit(jobs):
        found = map_regions(volume, regions, mapped, Workers(jobs, progress=callback))
    for problem in (*doubts, *problems, *_gaps(found, regions, feature, mapped.radius)):
        warnings.warn(problem, ResultWarning, stacklevel=2)
    if output is not None:
        write_volume(found, output, description=_DESCRIPTION)
    return found.to_sitk()


def _gaps(found: Volume, regions: list[Region], feature: str, radius: int) -> list[str]:
    """A warning if the map is undefined in a part of the mask. One that is undefined in all of it is refused."""
    voxels = sum(np.count_nonzero(region.mask) for region in regions)
    undefined = sum(np.count_nonzero(np.isnan(found.array[region.box]) & region.mask) for region in regions)
    cause = "A window that is flat, or has too few voxels of the mask, has no value; a larger radius gives more."
    if undefined == voxels:
        raise InputError(f"{feature} is undefined in every window of radius {radius}. {cause}")
    return [f"The map is NaN at {undefined:,} of the mask's {voxels:,} voxels. {cause}"] if undefined else []
