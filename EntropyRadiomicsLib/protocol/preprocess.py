"""What happens to an image before filtering."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from EntropyRadiomicsLib.protocol.base import Settings

Interpolator = Literal[
    "nearest", "linear", "bspline", "gaussian", "label_gaussian", "hamming", "cosine", "welch", "lanczos", "blackman"
]
Limits = tuple[float | None, float | None]
_Width = Annotated[float, Field(ge=0, le=5)]


class BiasCorrectionSettings(Settings):
    """N4 correction of the smooth shading that an MRI coil gives (Tustison et al., IEEE Trans Med Imaging 2010).

    `bias_correction: true` takes these defaults.
    """

    levels: int = Field(
        3, ge=1, le=5, description="Fitting levels. Each halves the field's mesh, and lets it follow more anatomy."
    )
    iterations: int = Field(20, ge=1, le=200, description="The most iterations at each level.")
    samples: int = Field(
        32, ge=8, le=128, description="The field is fitted to about this many voxels along the tissue's longest side."
    )


class NormalizeSettings(Settings):
    """A linear change of intensity units, for images whose units are arbitrary."""

    method: Literal["zscore", "range", "mean"] = Field(
        "zscore",
        description="`zscore` gives mean 0 and standard deviation 1; `range` gives values from 0 to 1; `mean` divides "
        "by the mean.",
    )
    over: Literal["image", "other_tissue", "tissue", "region", "segment", "body"] = Field(
        "image",
        description="Whose voxels give those statistics: the whole image's, the body's without air, padding and "
        "the region (`other_tissue`), the region's, or a reference segment's. For stored protocols, `tissue` counts "
        "the region too, and `body` is a plain threshold that moves with the amount of air.",
    )
    segment: str | None = Field(
        None,
        min_length=1,
        coerce_numbers_to_str=True,
        description="With `over: segment`, the name or label value of the reference tissue in each case's mask.",
    )
    clip: float | None = Field(
        None, gt=0, description="Values beyond plus or minus this are set to it, before `scale`."
    )
    scale: float = Field(1, gt=0, description="The normalised values are multiplied by this.")

    @model_validator(mode="after")
    def _names_its_segment(self) -> Self:
        if (self.over == "segment") != (self.segment is not None):
            raise ValueError("a reference segment needs both keys, as in {over: segment, segment: muscle}")
        return self


class ResampleSettings(Settings):
    """Interpolation of the image and the mask to another voxel size."""

    spacing: tuple[Annotated[float, Field(ge=0)], ...] = Field(
        min_length=2,
        max_length=3,
        description="The new spacing in millimetres between columns, rows and slices. 0 keeps an axis as it is, and "
        "two numbers keep the slices.",
    )
    interpolator: Interpolator = Field(
        "bspline", description="How intensities are interpolated. `bspline` is cubic; the last five are windowed sincs."
    )
    mask_interpolator: Literal["linear", "nearest"] = Field(
        "linear", description="`linear` keeps the voxels that are at least half inside, as IBSI does."
    )
    grid: Literal["centre", "corner", "region"] = Field(
        "centre",
        description="The new grid shares the image's centre (IBSI), the mask's first corner (PyRadiomics), or the "
        "first corner of the region's bounding box, which does not move with the field of view.",
    )
    rounding: Literal["none", "nearest", "truncate"] = Field(
        "none",
        description="`nearest` rounds interpolated values to whole numbers, as IBSI does for CT. `truncate` casts "
        "them back to the file's pixel type, as PyRadiomics does.",
    )
    margin: int = Field(16, ge=0, le=500, description="New voxels around the region that are kept for the filters.")
    smoothing: tuple[_Width, _Width, _Width] | None = Field(
        None,
        description="Bring every image to one sharpness first: that of the new voxels, blurred by a Gaussian of this "
        "many of them between columns, rows and slices. If empty, nothing is smoothed.",
    )
    tolerance: float = Field(
        0, ge=0, le=0.5, description="An axis keeps its spacing if that is within this share of the new one."
    )


class ResegmentSettings(Settings):
    """Limits on the intensities that count as the region. They apply in this order; an end may be null."""

    absolute: Limits | None = Field(None, description="The lowest and highest intensity kept.")
    relative: Limits | None = Field(None, description="The same, as fractions of the region's highest intensity.")
    sigma: Limits | None = Field(None, description="The same, in standard deviations from the region's mean.")
    shape: bool = Field(False, description="Measure shape on the voxels that are kept, not on the region as drawn.")

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        for low, high in filter(None, (self.absolute, self.relative, self.sigma)):
            if low is not None and high is not None and low > high:
                raise ValueError(f"give the lower limit first: [{high:g}, {low:g}]")
        return self


class PreprocessSettings(Settings):
    """What happens to an image before filtering, in this order."""

    orientation: Literal["patient", "stored"] = Field(
        "patient",
        description="`patient` turns and flips the array to one order that its geometry decides, so that no value "
        "depends on how a file was saved. `stored` leaves it, as PyRadiomics does.",
    )
    bias_correction: BiasCorrectionSettings | None = Field(None, description="Correct an MRI's shading with N4.")
    normalize: NormalizeSettings | None = Field(None, description="Normalise the intensities.")
    resample: ResampleSettings | None = Field(None, description="Resample to another voxel size.")
    crop_margin: int | None = Field(
        None,
        ge=0,
        description="Without resampling, let the filters see only this many voxels around the region. If empty, they "
        "see the whole image.",
    )
    resegment: ResegmentSettings | None = Field(None, description="Leave out voxels by their intensity.")

    @field_validator("bias_correction", mode="before")
    @classmethod
    def _as_a_switch(cls, given: object) -> object:
        return {} if given is True else None if given is False else given
