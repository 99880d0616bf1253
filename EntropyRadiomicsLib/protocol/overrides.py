"""Feature settings that differ for one image type."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from EntropyRadiomicsLib.protocol.base import Settings
from EntropyRadiomicsLib.protocol.features import MOST_LEVELS, FeatureSettings
from EntropyRadiomicsLib.protocol.filters import FilterName


class Override(Settings):
    """Feature settings for one image type. One that is left empty keeps its value under `features`."""

    image_type: FilterName = Field(description="The image type, as under `filters.types`.")
    bin_count: int | None = Field(None, ge=2, le=MOST_LEVELS, description="Its number of grey levels.")
    bin_width: float | None = Field(None, gt=0, description="Its width of a grey level.")
    force_2d: bool | None = Field(None, description="Whether it is filtered and measured within slices only.")
    force_2d_axis: Literal[0, 1, 2] | None = Field(None, description="Its array axis across the slices.")
    distances: tuple[Annotated[int, Field(ge=1, le=10)], ...] | None = Field(
        None, min_length=1, description="Its distances to neighbours."
    )
    weighting: Literal["manhattan", "euclidean", "infinity", "no_weighting"] | None = Field(
        None, description="Its weighting of directions."
    )
    symmetrical_glcm: bool | None = Field(None, description="Whether its pairs count in both orders.")
    gldm_a: int | None = Field(None, ge=0, description="Its tolerance for dependent neighbours.")
    voxel_shift: float | None = Field(None, description="Its shift for Energy, TotalEnergy and RootMeanSquared.")
    ivh_bin_count: int | None = Field(None, ge=2, le=1_000_000, description="Its intensity-volume histogram's bins.")
    ivh_bin_width: float | None = Field(None, ge=1e-12, description="Their width.")

    @model_validator(mode="after")
    def _has_one_binning(self) -> Self:
        if self.bin_count and self.bin_width:
            raise ValueError("give either bin_count or bin_width")
        if self.ivh_bin_count and self.ivh_bin_width:
            raise ValueError("give either ivh_bin_count or ivh_bin_width")
        return self

    def applied_to(self, features: FeatureSettings) -> FeatureSettings:
        changes = self.model_dump(exclude={"image_type"}, exclude_none=True)
        if self.bin_count or self.bin_width:
            changes = {"bin_count": None, "bin_width": None, "bin_start": None} | changes
        if self.ivh_bin_count or self.ivh_bin_width:
            changes = {"ivh_bin_count": None, "ivh_bin_width": None} | changes
        if self.force_2d is False:
            changes["average_slices"] = False
        return FeatureSettings.model_validate(features.model_dump() | changes)
