"""Filtered images: PyRadiomics' image types, SimpleITK's Normalize and Median, and the filters of IBSI 2."""

from collections.abc import Iterator, Sequence

from EntropyRadiomicsLib.core.arrays import Mask
from EntropyRadiomicsLib.core.volume import Box, Volume
from EntropyRadiomicsLib.filters import gradient, laplacian, lbp2d, lbp3d, median, pointwise, wavelet
from EntropyRadiomicsLib.filters.base import Filter, FilterInput, Reach
from EntropyRadiomicsLib.filters.ibsi import exact_laplacian, gabor, laws, mean, riesz, simoncelli, swt
from EntropyRadiomicsLib.protocol.features import FeatureSettings
from EntropyRadiomicsLib.protocol.filters import FilterSettings
from EntropyRadiomicsLib.protocol.overrides import Override

FILTERS = (
    pointwise.ORIGINAL,
    pointwise.NORMALIZE,
    wavelet.FILTER,
    median.FILTER,
    laplacian.FILTER,
    *pointwise.CURVES,
    gradient.FILTER,
    lbp2d.FILTER,
    lbp3d.FILTER,
    mean.FILTER,
    exact_laplacian.FILTER,
    laws.FILTER,
    gabor.FILTER,
    swt.FILTER,
    simoncelli.FILTER,
    riesz.FILTER,
)
BY_NAME = {entry.name: entry for entry in FILTERS}
STANDARDISED = {entry.name: entry.standard for entry in FILTERS if entry.standard}
"""The catalogue's entries for the filters of IBSI 2."""
_RESPONSE_IVH_BINS = 1000  # IBSI's advice for arbitrary units


def filtered_images(
    image: Volume,
    box: Box,
    settings: FilterSettings,
    *,
    mask: Mask | None = None,
    flat_axis: int | None = None,
) -> Iterator[tuple[str, Volume]]:
    """Yield each filtered image's name and its values on the box. `FilterInput` explains the arguments.

    Example:
        >>> dict(filtered_images(image, region.box, FilterSettings(types=["log"], log_sigmas=[2])))["log-sigma-2-mm-3D"]
    """
    given = _input(image, box, settings, flat_axis, mask)
    cropped = image.crop(given.box)
    for kind in settings.types:
        if names := _names(BY_NAME[kind], given):
            for name, array in zip(names, BY_NAME[kind].apply(given), strict=True):
                yield name, cropped.with_array(array)


def image_names(image: Volume, settings: FilterSettings, *, flat_axis: int | None = None) -> list[str]:
    """List the names that `filtered_images` yields, without filtering."""
    given = _input(image, (slice(None), slice(None), slice(None)), settings, flat_axis, None)
    return [name for kind in settings.types for name in _names(BY_NAME[kind], given)]


def reach(settings: FilterSettings) -> Reach:
    """Give the room around a region that these filters need, beyond the protocol's own margin."""
    reaches = [Reach(), *(own(settings) for kind in settings.types if (own := BY_NAME[kind].reach))]
    return Reach(max(each.voxels for each in reaches), max(each.millimetres for each in reaches))


def all_overrides(settings: FilterSettings, features: FeatureSettings, written: Sequence[Override]) -> list[Override]:
    """Add bin counts for each IBSI filter whose response would otherwise get widths in the image's units."""
    added = []
    for kind in settings.types:
        if kind not in STANDARDISED or kind == "mean" or settings.response_bin_count is None:
            continue
        own = [each for each in written if each.image_type == kind]
        if features.bin_width and not any(each.bin_count or each.bin_width for each in own):
            added.append(Override(image_type=kind, bin_count=settings.response_bin_count))
        if features.ivh and features.ivh_bin_width and not any(one.ivh_bin_count or one.ivh_bin_width for one in own):
            added.append(Override(image_type=kind, ivh_bin_count=_RESPONSE_IVH_BINS))
    return [*added, *written]


def missing_reason(name: str) -> str:
    """Say why the filtered image of this name can hold NaN inside a region."""
    causes = [cause for entry in FILTERS for start, cause in entry.undefined_where.items() if name.startswith(start)]
    causes.append("a voxel within the filter's reach of the region is missing (NaN or infinite)")
    return f"the {name} image has no value in part of the region: {', or '.join(causes)}"


def _input(image: Volume, box: Box, settings: FilterSettings, flat_axis: int | None, mask: Mask | None) -> FilterInput:
    """Give the box explicit ends. An image that is one voxel thick along any axis is filtered in its plane."""
    shape = image.array.shape
    z, y, x = (slice(*side.indices(length)[:2]) for side, length in zip(box, shape, strict=True))
    if 1 in shape and not image.is_picture:
        flat_axis = shape.index(1)
    return FilterInput(image, (z, y, x), settings, flat_axis, mask)


def _names(entry: Filter, given: FilterInput) -> list[str]:
    return entry.images(given) if entry.images else [entry.name]
