"""Altered copies of the training patients' images."""

from pydantic import Field

from EntropyRadiomicsLib.protocol.base import Settings


class AugmentationSettings(Settings):
    """Altered copies of the training patients' images. Each copy draws every amount uniformly up to its limit."""

    copies: int = Field(default=39, ge=1, le=1000, description="Copies of each region.")
    seed: int = Field(default=0, ge=0, description="Another seed gives other copies.")
    rotation: float = Field(default=15, ge=0, le=180, description="Largest rotation within the slices, in degrees.")
    flip: bool = Field(default=True, description="Mirror the columns in half of the copies.")
    scale: float = Field(default=0.1, ge=0, le=0.5, description="Largest change of size, as a fraction.")
    shear: float = Field(default=0.1, ge=0, le=0.5, description="Largest shear, as a slope.")
    elastic: float = Field(
        default=0.05,
        ge=0,
        le=0.2,
        description="Largest typical shift of a smooth deformation, over the region's radius.",
    )
    blur: float = Field(default=0.7, ge=0, le=5, description="Largest width of a Gaussian blur, in pixels.")
    noise: float = Field(
        default=0.1,
        ge=0,
        le=2,
        description="Largest Gaussian noise, in standard deviations of the region's intensities.",
    )
    contrast: float = Field(default=0.1, ge=0, le=0.9, description="Largest change of contrast, as a fraction.")
    brightness: float = Field(
        default=0.2,
        ge=0,
        le=5,
        description="Largest shift of intensity, in standard deviations of the region's intensities.",
    )
