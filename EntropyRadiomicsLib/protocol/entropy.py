"""Which entropies are measured, and how."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from EntropyRadiomicsLib.protocol.base import Settings
from EntropyRadiomicsLib.protocol.stamp import FORMAT_1

Convention = Literal["lesion", "entropyhub"]
Measure = Literal["SampEn", "FuzzEn", "PermEn", "DispEn", "DistEn", "EspEn"]
Membership = Literal[
    "default",
    "sigmoid",
    "modsampen",
    "gudermannian",
    "bell",
    "gaussian",
    "constgaussian",
    "triangular",
    "trapezoidal1",
    "trapezoidal2",
    "z_shaped",
]
ClassMapping = Literal["ncdf", "linear", "equal", "kmeans"]
BinRule = Literal["sturges", "sqrt", "rice", "doanes"]
Unit = Literal["sd", "intensity"]

PARAMETER_PREFIXES = {
    "SampEn": "sample",
    "FuzzEn": "fuzzy",
    "PermEn": "permutation",
    "DispEn": "dispersion",
    "DistEn": "distribution",
    "EspEn": "espinosa",
}

Side = Annotated[int, Field(ge=1, le=32)]
Size = Side | tuple[Side, Side]
Base = Annotated[float, Field(gt=1)]
Delay = Annotated[int, Field(ge=1, le=32, description="The step between a template's pixels, in coarse pixels.")]
Classes = Annotated[int, Field(ge=2, le=16, description="DispEn: the number of intensity classes.")]
Share = Annotated[float, Field(gt=0, le=1, description="EspEn: the share of pixels that must match in a pair.")]

_SIZE = "the template's side in pixels, or its height and width."
_UNIT = "the unit of r: the standard deviation of each scale's image, or the image's own intensity unit."


class LesionParameters(Settings):
    """The parameters of the `lesion` convention. Tolerances are in standard deviations (SD) of the region."""

    delay: Delay = 1
    sample_m: int = Field(default=1, ge=1, le=3, description="SampEn: the side of the smaller template, in pixels.")
    sample_r: float = Field(default=0.5, ge=0.05, le=10, description="SampEn: pixels closer than this many SD match.")
    fuzzy_m: int = Field(default=1, ge=1, le=3, description="FuzzEn: the side of the smaller template, in pixels.")
    fuzzy_r: float = Field(
        default=0.5, ge=0.05, le=10, description="FuzzEn: the width of the Gaussian membership, in SD."
    )
    dispersion_classes: Classes = 3
    dispersion_width: float = Field(
        default=2.5, ge=0.05, le=10, description="DispEn: the width of a class, in SD; the outer two are open-ended."
    )
    distribution_m: int = Field(default=2, ge=1, le=4, description="DistEn: the template's side in pixels.")
    distribution_bins: int = Field(
        default=5, ge=2, le=100, description="DistEn: the number of bins; the last is open-ended."
    )
    distribution_width: float = Field(default=0.25, ge=0.05, le=10, description="DistEn: the width of a bin, in SD.")
    espinosa_m: int = Field(default=2, ge=1, le=4, description="EspEn: the template's side in pixels.")
    espinosa_r: float = Field(default=0.5, ge=0.05, le=10, description="EspEn: pixels within this many SD match.")
    espinosa_share: Share = 0.7
    fewest_cubes: int = Field(
        default=100,
        ge=0,
        description="In 3D, a value is missing unless a scale's grids hold this many templates on average, and "
        "10 times as many in all. With fewer it follows the region's volume. 0 keeps every value.",
    )


class EntropyHubParameters(Settings):
    """The parameters of the `entropyhub` convention. The defaults are EntropyHub's own, with m = 2."""

    delay: Delay = 1
    log_base: Base | None = Field(
        default=None, description="The logarithm's base. If empty: 2 for DistEn, e for the rest."
    )
    sample_m: Size = Field(default=2, description=f"SampEn: {_SIZE}")
    sample_r: float = Field(default=0.2, gt=0, description="SampEn: pixels closer than this match.")
    sample_r_unit: Unit = Field(default="sd", description=f"SampEn: {_UNIT}")
    fuzzy_m: Size = Field(default=2, description=f"FuzzEn: {_SIZE}")
    fuzzy_membership: Membership = Field(
        default="default", description="FuzzEn: the function from distance to similarity."
    )
    fuzzy_r: float = Field(default=0.2, gt=0, description="FuzzEn: the membership function's first parameter.")
    fuzzy_r2: float = Field(
        default=2.0,
        gt=0,
        description="FuzzEn: the second parameter. An exponent for `default` and `bell`; a distance in the unit of r "
        "for `sigmoid`, `modsampen` and `trapezoidal2`; the other functions have none.",
    )
    fuzzy_r_unit: Unit = Field(default="sd", description=f"FuzzEn: {_UNIT}")
    permutation_m: Size = Field(default=2, description=f"PermEn: {_SIZE}")
    permutation_normalised: bool = Field(
        default=True, description="PermEn: divide by the log of the number of orderings."
    )
    dispersion_m: Size = Field(default=2, description=f"DispEn: {_SIZE}")
    dispersion_classes: Classes = 3
    dispersion_mapping: ClassMapping = Field(
        default="ncdf", description="DispEn: how intensities are put into classes."
    )
    dispersion_normalised: bool = Field(
        default=False, description="DispEn: divide by the log of the number of patterns."
    )
    distribution_m: Size = Field(default=2, description=f"DistEn: {_SIZE}")
    distribution_bins: BinRule | Annotated[int, Field(ge=2, le=1_000_000)] = Field(
        default="sturges", description="DistEn: the number of bins, or a rule that gives it."
    )
    distribution_normalised: bool = Field(default=True, description="DistEn: divide by the log of the number of bins.")
    espinosa_m: Size = Field(default=2, description=f"EspEn: {_SIZE}")
    espinosa_r: float = Field(default=20.0, gt=0, description="EspEn: pixels within this distance match.")
    espinosa_r_unit: Unit = Field(default="intensity", description=f"EspEn: {_UNIT}")
    espinosa_share: Share = 0.7

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name in ("permutation_m", "dispersion_m"):
            if getattr(self, name) in (1, (1, 1)):
                raise ValueError(f"{name}: a pattern needs at least two pixels")
        if self.fuzzy_membership == "trapezoidal2" and self.fuzzy_r == self.fuzzy_r2:
            raise ValueError("trapezoidal2 needs two different corners, fuzzy_r and fuzzy_r2")
        return self


class EntropySettings(Settings):
    """Which entropies are measured, and how."""

    convention: Convention = Field(
        default="lesion",
        description="`lesion` is made for irregular regions of any size; `entropyhub` follows the literature.",
    )
    dimensions: Literal[2, 3] = Field(
        default=2,
        description="2: square templates in each slice, for any image. 3: cubic templates, for isotropic volumes.",
    )
    plane: Literal["acquisition", "axial", "coronal", "sagittal"] = Field(
        default="acquisition",
        description="The plane of square templates in a volume. `acquisition` is the plane with square pixels, and "
        "axial where voxels are cubes.",
    )
    scales: int = Field(
        default=5, ge=1, le=64, description="Measure at scales 1 to this; scale s averages s pixels a side."
    )
    measures: tuple[Measure, ...] = Field(
        default=("SampEn", "FuzzEn", "PermEn", "DispEn", "DistEn"),
        min_length=1,
        description="The entropies to measure.",
    )
    summaries: bool = Field(
        default=False, description="Add each measure's complexity index and its slope over the scales."
    )
    exact: bool = Field(
        default=False, description="Compare every pair of templates even in a large region; never estimate."
    )
    lesion: LesionParameters = Field(
        default=LesionParameters(), description="The parameters of the `lesion` convention."
    )
    entropyhub: EntropyHubParameters = Field(
        default=EntropyHubParameters(), description="The parameters of the `entropyhub` convention."
    )

    @property
    def family(self) -> str:
        """The family's part of a column name."""
        return "entropy" if self.convention == "lesion" else "entropyhub"

    @property
    def fewest_cubes(self) -> int:
        """The templates that a scale's grids must hold on average, or 0 where no such limit applies."""
        return self.lesion.fewest_cubes if (self.convention, self.dimensions) == ("lesion", 3) else 0

    @model_validator(mode="before")
    @classmethod
    def _as_stored(cls, given: Any) -> Any:
        """Settings that were stored in full before `fewest_cubes` existed keep every 3D value, as they did then."""
        if not isinstance(given, dict) or (given.get("convention"), given.get("dimensions")) != ("lesion", 3):
            return given
        lesion = given.get("lesion")
        if isinstance(lesion, dict) and lesion.keys() == set(FORMAT_1["entropy.lesion"].split()):
            return given | {"lesion": lesion | {"fewest_cubes": 0}}
        return given

    @model_validator(mode="after")
    def _check(self) -> Self:
        unused = "entropyhub" if self.convention == "lesion" else "lesion"
        if getattr(self, unused) != type(self).model_fields[unused].default:
            raise ValueError(f"the `{unused}` parameters are changed, but the convention is `{self.convention}`")
        if len(set(self.measures)) < len(self.measures):
            raise ValueError("a measure is listed twice")
        if self.summaries and self.scales < 2:
            raise ValueError("summaries over scales need at least two scales")
        if self.dimensions == 3 and any(isinstance(value, tuple) for _, value in self.entropyhub):
            raise ValueError("3D templates are cubes: give each m as one number")
        return self
