"""The mean of the cube, or the square, around each voxel."""

from collections.abc import Iterator
from functools import cache

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.filters.base import Filter, FilterInput, Standard
from EntropyRadiomicsLib.filters.ibsi.boundary import reach_under
from EntropyRadiomicsLib.filters.ibsi.naming import numbers_text, padding_text
from EntropyRadiomicsLib.filters.ibsi.separable import Stencil, pooled, response


@cache
def cube(size: int, axes: tuple[int, ...]) -> Stencil:
    return pooled([((1.0,) * size,)] * len(axes), axes, "none", 1 / size ** len(axes))


def _images(given: FilterInput) -> Iterator[Array]:
    for size in given.settings.mean_sizes:
        yield response(given.array, given.box, cube(size, given.axes), given.settings.mean_boundary)


FILTER = Filter(
    "mean",
    _images,
    lambda given: [f"mean-size-{size}-{len(given.axes)}D" for size in given.settings.mean_sizes],
    describe=lambda settings: (
        f"mean is the mean filter of {numbers_text(settings.mean_sizes)} voxels a side, with "
        f"{padding_text(settings.mean_boundary)}"
    ),
    reach=lambda settings: reach_under(settings.mean_boundary, voxels=max(settings.mean_sizes) // 2),
    standard=Standard("Mean filter", "S60F", "The mean of the cube around each voxel"),
)
