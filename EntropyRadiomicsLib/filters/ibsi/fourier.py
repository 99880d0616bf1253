"""Filters that IBSI defines on the spectrum of the whole image. Only the box is transformed back."""

import math
from collections.abc import Sequence

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.threads import thread_map
from EntropyRadiomicsLib.filters.base import FilterInput
from EntropyRadiomicsLib.filters.ibsi.boundary import padded
from EntropyRadiomicsLib.protocol.filters import Boundary

MOST_VOXELS = 400_000_000
"""The limit on an image with its padding. Its spectrum and a filter's gains then take about 3 GB."""
MISSING_ANYWHERE = "a voxel is missing anywhere in the image, or in 2D in its slice"
_CHUNK = 1 << 17


class Spectrum:
    """The transform of the padded image, or of each of the box's slices.

    Attributes:
        shape: The padded size along z, y and x. In 2D, z is 1.
    """

    def __init__(self, given: FilterInput, margin: Sequence[int], boundary: Boundary) -> None:
        """`margin` is the least padding along x, y and z."""
        across = given.plane_axis
        self._order = (0, 1, 2) if across is None else (across, *given.axes[::-1])
        self._array, self._box = given.array.transpose(self._order), [given.box[axis] for axis in self._order]
        self._boundary, self._is_3d = boundary, across is None
        wanted = [0 if boundary == "periodic" else each for each in [*margin, 0][2::-1]]
        self._pads = [_fast_padding(*pair) for pair in zip(self._array.shape, wanted, strict=True)]
        z, y, x = (length + 2 * pad for length, pad in zip(self._array.shape, self._pads, strict=True))
        self.shape = (z if self._is_3d else 1, y, x)
        if math.prod(self.shape) > MOST_VOXELS:
            raise InputError(
                f"the simoncelli and riesz filters transform the whole image, which with its padding has "
                f"{math.prod(self.shape):,} voxels, and the limit is {MOST_VOXELS:,}. Resample it to larger voxels"
            )
        self._values: Array | None = None

    def filtered(self, gains: Array) -> Array:
        """Give the image on the box, under gains on the frequencies of `rfftn`. They may stop early along x."""
        from scipy.fft import ifft, irfft

        if self._values is None:
            self._values = self._transformed()
        values, kept = self._values, gains.shape[2]
        z, y, x = (slice(side.start + pad, side.stop + pad) for side, pad in zip(self._box, self._pads, strict=True))
        result = np.empty([side.stop - side.start for side in self._box], np.float32)
        planes = np.empty((len(result), self.shape[1], kept), np.complex64)

        def along_z(rows: slice) -> None:
            passed = values[:, rows, :kept] * gains[:, rows]
            planes[:, rows] = ifft(passed, axis=0, overwrite_x=True)[z] if self._is_3d else passed

        def in_planes(slices: slice) -> None:
            lines = ifft(planes[slices], axis=1, overwrite_x=True)[:, y]
            result[slices] = irfft(lines, self.shape[2], axis=2)[..., x]

        thread_map(along_z, _chunks(self.shape[1], len(values) * kept))
        thread_map(in_planes, _chunks(len(result), self.shape[1] * kept))
        return result.transpose(np.argsort(self._order))

    def _transformed(self) -> Array:
        from scipy.fft import fft, rfft2

        depth, height, width = self._array.shape
        slices = slice(0, depth) if self._is_3d else self._box[0]
        window = self._array[slices]
        if any(self._pads):
            window = padded(self._array, (slices, slice(0, height), slice(0, width)), self._pads, self._boundary)
        values = np.empty((len(window), self.shape[1], self.shape[2] // 2 + 1), np.complex64)

        def in_planes(part: slice) -> None:
            # No filter here passes a constant. Taking one off keeps digits, and makes a flat image give zero.
            level = window[:1, :1, :1] if self._is_3d else window[part, :1, :1]
            with np.errstate(invalid="ignore"):
                plain = np.subtract(window[part], level, dtype=np.float32, order="C")
            values[part] = rfft2(plain)

        def along_z(rows: slice) -> None:
            values[:, rows] = fft(values[:, rows], axis=0)

        thread_map(in_planes, _chunks(len(values), values[0].size))
        if self._is_3d:
            thread_map(along_z, _chunks(self.shape[1], values[:, 0].size))
        values[~np.isfinite(values[:, 0, 0])] = np.nan  # infinity too
        return values


def _fast_padding(length: int, least: int) -> int:
    """Widen the padding, equally at both ends, to a length with small factors."""
    from scipy.fft import next_fast_len

    pad = least
    while pad and next_fast_len(length + 2 * pad) != length + 2 * pad:
        pad += 1
    return pad


def _chunks(count: int, each: int) -> list[slice]:
    step = max(1, _CHUNK // each)
    return [slice(start, start + step) for start in range(0, count, step)]
