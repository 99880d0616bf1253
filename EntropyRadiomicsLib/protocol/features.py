"""Which classic features are measured, and how."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from EntropyRadiomicsLib.protocol.base import Settings

MOST_LEVELS = 4096
"""The hard limit on grey levels: a co-occurrence matrix grows with their square."""


def _as_names(choice: Any) -> Any:
    if choice is None or choice is False or choice == "none":
        return ()
    if choice is True:
        return ("all",)
    return (choice,) if isinstance(choice, str) else choice


_AS_NAMES = BeforeValidator(_as_names)
FeatureList = Annotated[tuple[str, ...], _AS_NAMES]
"""A family's features: `all`, `none`, or a list of names, in which `all` stands for those that are not optional."""

_HOW = ": `all`, `none`, or a list of names, which may hold `all` beside optional features."


class FeatureSettings(Settings):
    """Which classic features are measured, and how."""

    shape: FeatureList = Field(("all",), description="Shape features of a lesion in a volume" + _HOW)
    shape2D: FeatureList = Field(("all",), description="Shape features of a region in a picture or a slice" + _HOW)
    firstorder: FeatureList = Field(("all",), description="Statistics of the intensities" + _HOW)
    glcm: FeatureList = Field(("all",), description="Grey-level co-occurrence features" + _HOW)
    gldm: FeatureList = Field(("all",), description="Grey-level dependence features" + _HOW)
    glrlm: FeatureList = Field(("all",), description="Grey-level run-length features" + _HOW)
    glszm: FeatureList = Field(("all",), description="Grey-level size-zone features" + _HOW)
    ngtdm: FeatureList = Field(("all",), description="Neighbourhood grey-tone difference features" + _HOW)
    haralick: FeatureList = Field((), description="Haralick's 14 features" + _HOW)
    lbp: FeatureList = Field((), description="Local binary pattern histogram and its statistics" + _HOW)
    sift: FeatureList = Field((), description="Summaries of SIFT descriptors" + _HOW)
    suv: FeatureList = Field((), description="SUVmax and the other measures of a PET in SUV" + _HOW)

    convention: Literal["standard", "pyradiomics", "ibsi"] = Field(
        "standard",
        description="`standard` has PyRadiomics' formulas, but a value that is undefined on a flat region is missing, "
        "round-off never decides a bin, and the shape mesh is closed. `pyradiomics` gives what PyRadiomics gives in "
        "those cases too. `ibsi` is `standard` with IBSI's definitions where the two differ.",
    )
    bin_count: int | None = Field(
        32, ge=2, le=MOST_LEVELS, description="Grey levels between a region's lowest and highest intensity."
    )
    bin_width: float | None = Field(
        None, gt=0, description="Width of a grey level in the image's units, in place of `bin_count`."
    )
    bin_start: float | None = Field(
        None,
        description="With `bin_width`, the intensity at which the first level starts. If empty: the multiple of the "
        "width at or below the region's lowest intensity, or under `ibsi` that intensity itself.",
    )
    force_2d: bool = Field(False, description="Look for neighbours within slices only; the slices' counts are pooled.")
    force_2d_axis: Literal[0, 1, 2] | None = Field(
        None,
        description="With `force_2d`, the array axis across the slices: 0 (z), 1 (y) or 2 (x). If empty, the image's "
        "geometry decides.",
    )
    distances: tuple[Annotated[int, Field(ge=1, le=10)], ...] = Field(
        (1,), min_length=1, description="Distances to neighbours in voxels, from 1 to 10, for GLCM, GLDM and NGTDM."
    )
    weighting: Literal["manhattan", "euclidean", "infinity", "no_weighting"] | None = Field(
        None,
        description="Sum the directions' GLCMs and GLRLMs, weighted by this norm of their length in millimetres. If "
        "empty, each direction is measured apart and the values are averaged.",
    )
    symmetrical_glcm: bool = Field(True, description="Count each pair of neighbours in both orders.")
    gldm_a: int = Field(0, ge=0, description="A neighbour is dependent if its grey level differs by at most this.")
    voxel_shift: float = Field(0, description="Added to intensities for Energy, TotalEnergy and RootMeanSquared.")
    lbp_radius: float = Field(1, ge=1, le=16, description="Radius in pixels of the `lbp` family's 8 neighbours.")
    sift_scale: float = Field(1.6, ge=0.8, le=8, description="Gaussian width in pixels of the SIFT descriptors.")
    sift_points: int = Field(
        16384, ge=16, le=100_000, description="Most SIFT descriptors in a region; a larger region is sampled."
    )

    @model_validator(mode="before")
    @classmethod
    def _width_replaces_count(cls, given: Any) -> Any:
        has_width = isinstance(given, dict) and given.get("bin_width") is not None
        return {"bin_count": None, **given} if has_width else given

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if (self.bin_count is None) == (self.bin_width is None):
            raise ValueError("give either bin_count or bin_width, and set the other to null")
        if self.bin_start is not None and self.bin_width is None:
            raise ValueError("bin_start needs bin_width; with bin_count, set it to null")
        if len(set(self.distances)) < len(self.distances):
            raise ValueError("distances must differ from each other")
        return self


FAMILY_NAMES = tuple(name for name, field in FeatureSettings.model_fields.items() if _AS_NAMES in field.metadata)
"""The classic families: each `FeatureList` setting names one."""
