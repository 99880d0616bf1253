"""Whether a region holds enough cubic templates for a value that does not follow its volume."""

import numpy as np

from EntropyRadiomicsLib.core.arrays import Mask
from EntropyRadiomicsLib.entropy.conventions import lesion
from EntropyRadiomicsLib.entropy.templates import slide, template_shape
from EntropyRadiomicsLib.protocol.entropy import EntropySettings

FOLLOWS_VOLUME = "the region holds too few cubic templates at this scale, so the value would follow its volume"
_FEWEST_GRIDS = 10  # fine scales have few grids, but their templates overlap more, and PermEn has 840 kinds of pattern


def holds_enough(inside: Mask, name: str, scale: int, settings: EntropySettings) -> bool:
    """Whether one region reaches the settings' `fewest_cubes` for a measure at a scale."""
    if not settings.fewest_cubes:
        return True
    means = slide(inside, template_shape(scale, 3), np.logical_and)
    cube = template_shape(lesion.template_side(name, settings), 3)
    templates = int(np.count_nonzero(slide(means, cube, np.logical_and, scale * settings.lesion.delay)))
    return templates >= settings.fewest_cubes * max(scale**3, _FEWEST_GRIDS)


def volume_warnings(settings: EntropySettings) -> list[str]:
    """Mark 3D values that are kept however few templates they rest on."""
    if settings.dimensions == 2 or settings.fewest_cubes:
        return []
    cause = "in the `entropyhub` convention" if settings.convention == "entropyhub" else "with `fewest_cubes: 0`"
    return [
        f"3D entropies {cause} follow the region's volume, most at coarse scales and for patterns, which are "
        "undersampled. Compare a study of them with its size-only model."
    ]
