"""What the filtered images are called in column names."""

from __future__ import annotations

from itertools import product

from EntropyRadiomicsLib.protocol.filters import FilterName, FilterSettings

_NEAR_MISSING = "a voxel within the filter's reach of the region is missing (NaN or infinite)"
_OTHER_CAUSES = {
    "normalize": "the image is flat",
    "lbp-3D-k": "a voxel's neighbourhood is flat and so has no kurtosis",
    "log-sigma": "sigma is wider than the image",
}


def image_type_names(settings: FilterSettings, dimensions: int, *, flat_axis: int | None = None) -> list[str]:
    """The names that `filtered_images` yields, in order, for a picture (2 dimensions) or a volume (3)."""
    return [name for kind in settings.types for name in names_of(kind, settings, dimensions, flat_axis)]


def names_of(kind: FilterName, settings: FilterSettings, dimensions: int, flat_axis: int | None) -> list[str]:
    """The names of one image type's images."""
    if kind == "wavelet":
        loses_one = flat_axis is not None if dimensions == 3 else bool(flat_axis)  # a picture's axis 0 is gone already
        return _wavelet_names(settings.wavelet_levels, dimensions - loses_one)
    if kind == "log":
        return [f"log-sigma-{str(sigma).replace('.', '-')}-mm-3D" for sigma in settings.log_sigmas]
    if kind == "lbp-3D":
        parts = [*(f"m{level + 1}" for level in range(settings.lbp3d_levels)), "k"]
        return [f"lbp-3D-{part}" for part in parts] if dimensions == 3 else []
    return [kind]


def missing_reason(name: str) -> str:
    """Why the filtered image of this name can hold NaN inside a region."""
    causes = [cause for start, cause in _OTHER_CAUSES.items() if name.startswith(start)]
    return f"the {name} image has no value in part of the region: " + ", or ".join([*causes, _NEAR_MISSING])


def _wavelet_names(levels: int, axes: int) -> list[str]:
    low, *details = ("".join(letters) for letters in product("LH", repeat=axes))
    stems = ["wavelet", *(f"wavelet{level}" for level in range(2, levels + 1))]
    return [f"{stem}-{band}" for stem in stems for band in details] + [f"{stems[-1]}-{low}"]
