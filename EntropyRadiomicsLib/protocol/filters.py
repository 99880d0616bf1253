"""Which filtered images are measured."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from EntropyRadiomicsLib.protocol.base import Settings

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
]

# A whole number stays one, because PyRadiomics names sigma 3 `log-sigma-3-mm-3D` and 3.0 `log-sigma-3-0-mm-3D`.
_Sigma = Annotated[int | float, Field(ge=0.001, le=100)]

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

    @field_validator("types", "log_sigmas")
    @classmethod
    def _no_repeats(cls, items: tuple[object, ...]) -> tuple[object, ...]:
        if len(set(items)) < len(items):
            raise ValueError("an item is listed twice; list each once")
        return items

    @field_validator("wavelet")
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
