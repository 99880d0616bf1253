"""Which filtered images are measured."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from EntropyRadiomicsLib.protocol.base import Settings
from EntropyRadiomicsLib.protocol.features import MOST_LEVELS

FilterName = Literal[
    "original",
    "normalize",
    "median",
    "wavelet",
    "log",
    "square",
    "squareroot",
    "logarithm",
    "exponential",
    "gradient",
    "lbp-2D",
    "lbp-3D",
    "mean",
    "laplacian",
    "laws",
    "gabor",
    "swt",
    "simoncelli",
    "riesz",
]
Boundary = Literal["mirror", "nearest", "periodic", "zero"]
Pooling = Literal["none", "mean", "max"]

MOST_REACH = 512
"""The voxels on each side of its centre that an IBSI filter's kernel may have."""
MOST_GABOR_IMAGES = 128

# A whole number stays one, because PyRadiomics names sigma 3 `log-sigma-3-mm-3D` and 3.0 `log-sigma-3-0-mm-3D`.
_Sigma = Annotated[int | float, Field(ge=0.001, le=100)]
_Millimetres = Annotated[float, Field(ge=0.001, le=100)]
_Level = Annotated[int, Field(ge=1, le=6)]
_BEYOND = "What lies beyond the image's edge for `{}`."
_SPELLINGS = {
    "laws_kernels": ("([LES][35]|[WR]5){2,3}", "join two or three of L3, E3, S3, L5, E5, S5, W5 and R5, as in L5E5E5"),
    "swt_bands": ("[LH]{2,3}", "join two or three of L and H, as in LLH"),
    "riesz_orders": ("(?=.{1,4}$)x*y*z*", "give one to four of x, y and z, in that order, as in x, yy or xz"),
}

_BIORTHOGONAL = "1.1 1.3 1.5 2.2 2.4 2.6 2.8 3.1 3.3 3.5 3.7 3.9 4.4 5.5 6.8"
WAVELETS = (
    "haar",
    "dmey",
    *(f"db{order}" for order in range(1, 39)),
    *(f"sym{order}" for order in range(2, 21)),
    *(f"coif{order}" for order in range(1, 18)),
    *(family + order for family in ("bior", "rbio") for order in _BIORTHOGONAL.split()),
)


class FilterSettings(Settings):
    """Which filtered images are measured. Each gives its own set of intensity, texture and entropy columns."""

    types: tuple[FilterName, ...] = Field(
        default=("original",),
        description="The image types to measure, in the order of their columns. `log` is the Laplacian of Gaussian.",
    )
    median_radius: int = Field(
        default=1, ge=1, le=10, description="Voxels on each side of the centre in the median's window."
    )
    wavelet: str = Field(
        default="coif1",
        description="The wavelet: haar, dmey, or one of the db, sym, coif, bior and rbio families, as in `db2`.",
    )
    wavelet_levels: int = Field(default=1, ge=1, le=8, description="How many levels of wavelet bands are measured.")
    wavelet_start_level: int = Field(
        default=0,
        ge=0,
        le=8,
        description="How many times the image is low-pass filtered before the first measured level.",
    )
    log_sigmas: tuple[_Sigma, ...] = Field(
        default=(1.0, 2.0, 3.0, 4.0, 5.0),
        description="The widths of the Laplacian of Gaussian in millimetres, from 0.001 to 100. Each gives one image.",
    )
    gradient_uses_spacing: bool = Field(
        default=True, description="Whether the gradient is per millimetre, or per voxel."
    )
    lbp2d_radius: float = Field(default=1.0, gt=0, le=32, description="The radius of the `lbp-2D` circle, in pixels.")
    lbp2d_samples: int = Field(default=8, ge=1, le=64, description="The number of points on the `lbp-2D` circle.")
    lbp2d_method: Literal["default", "ror", "uniform", "var"] = Field(
        default="uniform",
        description="What `lbp-2D` gives: the plain binary code (`default`), its smallest rotation (`ror`), "
        "the rotation-invariant uniform code (`uniform`), or the variance on the circle (`var`).",
    )
    lbp3d_levels: int = Field(
        default=2, ge=1, le=8, description="How many degrees of spherical harmonics `lbp-3D` gives."
    )
    lbp3d_radius: float = Field(default=1.0, gt=0, le=32, description="The radius of the `lbp-3D` sphere, in voxels.")
    lbp3d_subdivisions: int = Field(
        default=1,
        ge=0,
        le=3,
        description="The points on the `lbp-3D` sphere: 0 gives 12, 1 gives 42, 2 gives 162, 3 gives 642.",
    )
    mean_sizes: tuple[Annotated[int, Field(ge=3, le=63)], ...] = Field(
        default=(5,),
        min_length=1,
        max_length=16,
        description="The sides of the `mean` filter's cube in voxels: odd numbers up to 63. Each gives one image.",
    )
    mean_boundary: Boundary = Field(default="mirror", description=_BEYOND.format("mean"))
    laplacian_sigmas: tuple[_Millimetres, ...] = Field(
        default=(3.0,),
        min_length=1,
        max_length=16,
        description="The widths of IBSI's Laplacian of Gaussian in millimetres, up to 100. Each gives one image.",
    )
    laplacian_cutoff: float = Field(default=4.0, ge=3, le=8, description="Where its kernel ends, in sigmas.")
    laplacian_boundary: Boundary = Field(default="mirror", description=_BEYOND.format("laplacian"))
    laws_kernels: tuple[str, ...] = Field(
        default=("L5E5", "L5E5E5"),
        min_length=1,
        max_length=128,
        description="Laws' kernels along x, y and z. Those of two parts are used in 2D, and those of three in 3D.",
    )
    laws_pooling: Pooling = Field(
        default="max", description="How the responses to a Laws kernel's right-angle rotations are combined."
    )
    laws_energy_distance: int | None = Field(
        default=7,
        ge=0,
        le=31,
        description="The energy image is the mean magnitude of the response within this many voxels. If empty, the "
        "response itself is measured.",
    )
    laws_boundary: Boundary = Field(default="mirror", description=_BEYOND.format("laws"))
    gabor_sigmas: tuple[_Millimetres, ...] = Field(
        default=(5.0,), min_length=1, max_length=8, description="The widths of the Gabor envelope in millimetres."
    )
    gabor_wavelengths: tuple[_Millimetres, ...] = Field(
        default=(8.0,), min_length=1, max_length=8, description="Its wavelengths in millimetres, each with each width."
    )
    gabor_gamma: float = Field(
        default=1.0, ge=0.1, le=10, description="The envelope's width along the wave, over its width across it."
    )
    gabor_angles: tuple[Annotated[float, Field(ge=0, lt=360)], ...] = Field(
        default=tuple(22.5 * step for step in range(8)),
        min_length=1,
        max_length=36,
        description="The directions of the wave, in degrees from x towards y.",
    )
    gabor_pooling: Pooling = Field(
        default="mean", description="How the directions are combined. With `none`, each gives one image."
    )
    gabor_three_planes: bool = Field(
        default=False, description="Whether a volume's Gabor image is the mean over the three orthogonal planes."
    )
    gabor_boundary: Boundary = Field(default="mirror", description=_BEYOND.format("gabor"))
    swt_wavelet: str = Field(
        default="coif1", description="The wavelet of IBSI's stationary wavelet transform, named as for `wavelet`."
    )
    swt_levels: tuple[_Level, ...] = Field(
        default=(1,), min_length=1, description="The levels of that transform that are measured, from 1 to 6."
    )
    swt_bands: tuple[str, ...] = Field(
        default=(),
        description="Its bands along x, y and z. Those of two letters are used in 2D, and those of three in 3D. If "
        "empty, every band that differs after pooling is measured.",
    )
    swt_pooling: Pooling = Field(
        default="mean", description="How the responses to a band's right-angle rotations are combined."
    )
    swt_boundary: Boundary = Field(default="mirror", description=_BEYOND.format("swt"))
    simoncelli_levels: tuple[_Level, ...] = Field(
        default=(1, 2), min_length=1, description="The levels of the Simoncelli wavelet, from 1 to 6."
    )
    simoncelli_boundary: Boundary = Field(default="periodic", description=_BEYOND.format("simoncelli"))
    riesz_orders: tuple[str, ...] = Field(
        default=("x", "y", "z"),
        min_length=1,
        description="The Riesz transforms, with a letter for each order: `yy` is IBSI's (0, 2, 0). Those with z are "
        "left out in 2D.",
    )
    riesz_sigmas: tuple[_Millimetres, ...] = Field(
        default=(3.0,),
        max_length=16,
        description="The widths in millimetres of the Laplacians of Gaussian that are transformed.",
    )
    riesz_levels: tuple[_Level, ...] = Field(
        default=(), description="The levels of the Simoncelli wavelet that are transformed."
    )
    riesz_boundary: Boundary = Field(default="mirror", description=_BEYOND.format("riesz"))
    response_bin_count: int | None = Field(
        default=32,
        ge=2,
        le=MOST_LEVELS,
        description="The grey levels of `laplacian`, `laws`, `gabor`, `swt`, `simoncelli` and `riesz` where `features` "
        "gives a bin width, which is in the image's units and does not suit theirs. They get 1,000 bins in place "
        "of an `ivh_bin_width`. If empty, they take those widths.",
    )

    @field_validator(
        *("types", "log_sigmas", "mean_sizes", "laplacian_sigmas", "gabor_sigmas", "gabor_wavelengths"),
        *("gabor_angles", "swt_levels", "simoncelli_levels", "riesz_sigmas", "riesz_levels", *_SPELLINGS),
    )
    @classmethod
    def _no_repeats(cls, items: tuple[object, ...]) -> tuple[object, ...]:
        if len(set(items)) < len(items):
            raise ValueError("an item is listed twice; list each once")
        return items

    @field_validator(*_SPELLINGS)
    @classmethod
    def _well_spelt(cls, items: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        pattern, advice = _SPELLINGS[str(info.field_name)]
        for item in items:
            if not re.fullmatch(pattern, item):
                raise ValueError(f"there is no {item[:20]!r}; {advice}")
        return items

    @field_validator("mean_sizes")
    @classmethod
    def _odd(cls, sizes: tuple[int, ...]) -> tuple[int, ...]:
        if any(size % 2 == 0 for size in sizes):
            raise ValueError("a cube of even side has no centre; give odd numbers")
        return sizes

    @field_validator("wavelet", "swt_wavelet")
    @classmethod
    def _known_wavelet(cls, name: str) -> str:
        if name not in WAVELETS:
            raise ValueError(
                f"there is no wavelet {name!r}; choose haar, dmey, db1 to db38, sym2 to sym20, coif1 to coif17, "
                f"or bior or rbio followed by one of {_BIORTHOGONAL}"
            )
        return name

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if "log" in self.types and not self.log_sigmas:
            raise ValueError("the image type `log` needs at least one width in log_sigmas")
        if self.lbp2d_method in ("default", "ror") and self.lbp2d_samples > 30:
            raise ValueError("binary codes hold at most 30 lbp2d_samples; use fewer, or the method `uniform`")
        return self

    @model_validator(mode="after")
    def _usable_for_ibsi(self) -> Self:
        if "laws" in self.types and self.laws_pooling == "mean" and re.search("[EW]", "".join(self.laws_kernels)):
            raise ValueError("the rotations of a Laws kernel with E or W cancel in a mean; set laws_pooling to max")
        angles = len(self.gabor_angles) if self.gabor_pooling == "none" else 1
        if (count := len(self.gabor_sigmas) * len(self.gabor_wavelengths) * angles) > MOST_GABOR_IMAGES:
            raise ValueError(f"these settings give {count} Gabor images, and the limit is {MOST_GABOR_IMAGES}")
        if "swt" in self.types and self.swt_reach > MOST_REACH:
            raise ValueError(
                f"level {max(self.swt_levels)} of {self.swt_wavelet} reaches {self.swt_reach} voxels, and the limit is "
                f"{MOST_REACH}; lower swt_levels, or choose a shorter swt_wavelet"
            )
        if "riesz" in self.types and not (self.riesz_sigmas or self.riesz_levels):
            raise ValueError("the image type `riesz` needs a width in riesz_sigmas or a level in riesz_levels")
        return self

    @property
    def swt_reach(self) -> int:
        """The voxels that the highest level of `swt` reads on each side."""
        import pywt

        return int(pywt.Wavelet(self.swt_wavelet).dec_len // 2 * (2 ** max(self.swt_levels) - 1))
