"""Which regions give rows."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from EntropyRadiomicsLib.protocol.base import Settings

_Width = Annotated[float, Field(ge=0.01, le=100)]


class RegionSettings(Settings):
    """Which regions give rows, and which rings are measured beside each."""

    rows: Literal["lesion", "slice", "largest_slice"] = Field(
        "lesion",
        description="What a volume gives: a row for each segment (`lesion`), for each of its slices in the acquisition "
        "plane (`slice`), or for its largest slice (`largest_slice`). A slice is treated as a picture.",
    )
    segments: tuple[Annotated[str, Field(coerce_numbers_to_str=True)], ...] = Field(
        (), description="The names or label values to measure where a case names none. If empty, every segment."
    )
    align_masks: bool = Field(
        False, description="Accept a mask on another grid than its image's, and resample it in patient space."
    )
    minimum_voxels: int = Field(10, ge=2, description="A region with fewer voxels is refused, and a ring undefined.")
    minimum_dimensions: Literal[1, 2, 3] = Field(
        2, description="A region must be more than one voxel across along this many axes."
    )
    outer_rings: tuple[_Width, ...] = Field(
        (), description="Widths in millimetres, up to 100, of rings around the region. Each adds `outer…mm_` columns."
    )
    inner_rings: tuple[_Width, ...] = Field(
        (), description="Widths in millimetres, up to 100, of rings just inside its edge: `inner…mm_` columns."
    )
    ring_entropy: bool = Field(
        False, description="Measure the entropies in rings too. A thin ring leaves the coarse scales undefined."
    )
    patch_size: int | None = Field(
        None,
        ge=4,
        le=512,
        description="Measure the region's whole bounding box, resized to this many voxels a side. Shape features "
        "still come from the region as drawn.",
    )
    other_patch_sizes: tuple[Annotated[int, Field(ge=4, le=512)], ...] = Field(
        (), max_length=4, description="With `patch_size`, further sizes to measure. Each adds `patch…px_` columns."
    )
    perturbation: float = Field(
        1.0, gt=0, le=10, description="How far a perturbed mask's outline moves, as a standard deviation in pixels."
    )

    @property
    def other_patches(self) -> dict[str, int]:
        """The further patches' sizes, by the names that start their columns."""
        sizes = self.other_patch_sizes if self.patch_size else ()
        return {f"patch{size}px": size for size in sizes if size != self.patch_size}

    @model_validator(mode="after")
    def _rings_fit(self) -> Self:
        if self.patch_size and (self.outer_rings or self.inner_rings):
            raise ValueError("a resized patch has no rings; set outer_rings and inner_rings to [], or drop patch_size")
        if any(len(set(widths)) < len(widths) for widths in (self.outer_rings, self.inner_rings)):
            raise ValueError("a ring's width is listed twice; list each once")
        return self
