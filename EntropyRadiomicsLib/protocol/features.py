"""Which classic features are measured, and how."""

import math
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
"""A family's features: `none`, or names, of which `all` stands for those that are not optional and `ibsi` for those
that IBSI standardised."""

_HOW = ": `all`, `none`, or a list of names, which may hold `all` beside optional features."


class FeatureSettings(Settings):
    """Which classic features are measured, and how. Among a family's names, `ibsi` stands for IBSI's features."""

    shape: FeatureList = Field(("all",), description="Shape features of a lesion in a volume" + _HOW)
    shape2D: FeatureList = Field(("all",), description="Shape features of a region in a picture or a slice" + _HOW)
    firstorder: FeatureList = Field(("all",), description="Statistics of the intensities" + _HOW)
    glcm: FeatureList = Field(("all",), description="Grey-level co-occurrence features" + _HOW)
    gldm: FeatureList = Field(("all",), description="Grey-level dependence features" + _HOW)
    glrlm: FeatureList = Field(("all",), description="Grey-level run-length features" + _HOW)
    glszm: FeatureList = Field(("all",), description="Grey-level size-zone features" + _HOW)
    ngtdm: FeatureList = Field(("all",), description="Neighbourhood grey-tone difference features" + _HOW)
    haralick: FeatureList = Field((), description="Haralick's 14 features" + _HOW)
    gldzm: FeatureList = Field((), description="Grey-level distance-zone features" + _HOW)
    histogram: FeatureList = Field((), description="Statistics of the grey levels" + _HOW)
    ivh: FeatureList = Field((), description="Intensity-volume histogram features" + _HOW)
    spatial: FeatureList = Field(
        (), description="Centre of mass shift, integrated intensity, Moran's I and Geary's C" + _HOW
    )
    localintensity: FeatureList = Field((), description="Local and global intensity peaks" + _HOW)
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
    bins_from_limit: bool = Field(
        False,
        description="With `bin_width` and no `bin_start`, start the first level of the unfiltered lesion at the lower "
        "limit of `preprocess.resegment.absolute`, if there is one, as IBSI recommends.",
    )
    force_2d: bool = Field(False, description="Look for neighbours within slices only; the slices' counts are pooled.")
    force_2d_axis: Literal[0, 1, 2] | None = Field(
        None,
        description="With `force_2d`, the array axis across the slices: 0 (z), 1 (y) or 2 (x). If empty, the image's "
        "geometry decides.",
    )
    average_slices: bool = Field(
        False,
        description="With `force_2d`, give each slice its own matrices and average the values: IBSI's 2D, not 2.5D.",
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
    glrlm_every_direction: bool = Field(
        False,
        description="Count runs also along a direction in which no two voxels of the region lie, such as out of a "
        "lesion's only slice, as IBSI does. `average_slices` always does.",
    )
    ivh_bin_count: int | None = Field(
        None, ge=2, le=1_000_000, description="Bins of the intensity-volume histogram; IBSI advises 1,000 for MRI."
    )
    ivh_bin_width: float | None = Field(
        None,
        ge=1e-12,
        description="Their width in the image's units, in place of `ivh_bin_count`. With neither, intensities are not "
        "binned, which is IBSI's way for CT.",
    )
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
        if self.average_slices and not self.force_2d:
            raise ValueError("average_slices needs force_2d; for 3D, set it to false")
        if self.ivh_bin_count and self.ivh_bin_width:
            raise ValueError("give either ivh_bin_count or ivh_bin_width, and set the other to null")
        return self

    def limited_by(self, lowest: float | None) -> Self:
        """Apply `bins_from_limit`, given the lower limit of resegmentation."""
        applies = self.bins_from_limit and self.bin_width is not None and self.bin_start is None
        return self.model_copy(update={"bin_start": lowest}) if applies and lowest not in (None, -math.inf) else self


FAMILY_NAMES = tuple(name for name, field in FeatureSettings.model_fields.items() if _AS_NAMES in field.metadata)
"""The classic families: each `FeatureList` setting names one."""
