"""An image in patient space, and a region on its grid."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import SimpleITK as sitk

Vector = tuple[float, float, float]
Box = tuple[slice, slice, slice]


@dataclass(frozen=True, eq=False)
class Volume:
    """A grey image. The array always has three axes (slice, row, column); a picture has one slice.

    Attributes:
        spacing: Millimetres between voxels along each array axis.
        origin: The LPS position of voxel (0, 0, 0).
        axes: The LPS unit vector of each array axis.
        modality: "CT", "MR", "PT" and so on, where the file says.
    """

    array: NDArray[Any]
    spacing: Vector = (1.0, 1.0, 1.0)
    origin: Vector = (0.0, 0.0, 0.0)
    axes: tuple[Vector, Vector, Vector] = ((0.0, 0.0, 1.0), (0.0, 1.0, 0.0), (1.0, 0.0, 0.0))
    modality: str | None = None

    @property
    def is_picture(self) -> bool:
        return self.array.shape[0] == 1

    @property
    def affine(self) -> NDArray[np.float64]:
        """The 4×4 matrix from (slice, row, column, 1) to LPS."""
        matrix = np.eye(4)
        matrix[:3, :3] = np.array(self.axes).T * self.spacing
        matrix[:3, 3] = self.origin
        return matrix

    def with_array(self, array: NDArray[Any]) -> Volume:
        """Other values on the same grid."""
        return replace(self, array=array)

    def crop(self, box: Box) -> Volume:
        """A view of the box, at the same place in the patient."""
        i, j, k = ((side.start or 0) * step for side, step in zip(box, self.spacing, strict=True))
        x, y, z = (at + i * a + j * b + k * c for at, a, b, c in zip(self.origin, *self.axes, strict=True))
        return Volume(self.array[box], self.spacing, (x, y, z), self.axes, self.modality)

    def to_sitk(self) -> sitk.Image:
        import SimpleITK as sitk

        array = self.array.astype(np.uint8) if self.array.dtype == bool else self.array
        image = sitk.GetImageFromArray(array, isVector=False)
        image.SetSpacing(self.spacing[::-1])
        image.SetOrigin(self.origin)
        image.SetDirection(np.array(self.axes[::-1]).T.ravel().tolist())
        return image

    @classmethod
    def from_sitk(cls, image: sitk.Image, modality: str | None = None) -> Volume:
        """Copy a scalar image of two or three dimensions."""
        import SimpleITK as sitk

        if image.GetDimension() == 2:
            image = sitk.JoinSeries(image)
        d = image.GetDirection()
        axes = (d[2::3], d[1::3], d[0::3])
        return cls(sitk.GetArrayFromImage(image), image.GetSpacing()[::-1], image.GetOrigin(), axes, modality)


@dataclass(frozen=True, eq=False)
class Region:
    """A named, non-empty set of voxels on an image's grid, stored as its bounding box and the mask inside that."""

    name: str
    mask: NDArray[np.bool_]
    box: Box

    @classmethod
    def from_mask(cls, name: str, mask: NDArray[np.bool_], offset: tuple[int, ...] = (0, 0, 0)) -> Region | None:
        """The region of a mask whose first voxel lies at `offset` in the image, or None if the mask is empty."""
        slices = mask.any(axis=(1, 2)).nonzero()[0]
        if not slices.size:
            return None
        shadow = mask[slices[0] : slices[-1] + 1].any(axis=0)
        filled = (slices, shadow.any(axis=1).nonzero()[0], shadow.any(axis=0).nonzero()[0])
        inner = tuple(slice(int(index[0]), int(index[-1]) + 1) for index in filled)
        z, y, x = (slice(side.start + at, side.stop + at) for side, at in zip(inner, offset, strict=True))
        # Pillow stores True as 255, which would show in whatever reads the mask's bytes, such as a seed.
        return cls(name, np.not_equal(mask[inner].view(np.uint8), 0, order="C"), (z, y, x))
