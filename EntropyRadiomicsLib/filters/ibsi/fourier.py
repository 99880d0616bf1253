"""Filters that IBSI defines on the spectrum of the whole image. Only the box is transformed back."""

import math
from collections.abc import Sequence

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.threads import cached_property, thread_map
from EntropyRadiomicsLib.filters.base import FilterInput
from EntropyRadiomicsLib.filters.ibsi.boundary import padded, sources
from EntropyRadiomicsLib.protocol.filters import Boundary

MOST_VOXELS = 250_000_000
"""The limit on an image with its padding. Its spectrum and a filter's gains then take about 3 GB."""
MISSING_ANYWHERE = "a voxel is missing anywhere in the image, or in 2D in its slice"
_CHUNK = 1 << 17
_Place = tuple[slice, slice, slice]


class Gains:
    """A filter's gain at each frequency, kept in blocks that leave out what it does not pass.

    Args:
        values: Real gains on the frequencies of `rfftn`. They may stop early along x.
        phase: A factor of them all.
    """

    def __init__(self, values: Array, phase: complex = 1) -> None:
        self.width, self.phase, passes = values.shape[2], phase, values.any(axis=0)
        self.blocks: list[tuple[_Place, Array]] = []
        self.stopped: list[_Place] = []
        height = values.shape[1]
        heights = np.minimum(np.arange(height), height - np.arange(height))  # low frequencies are at both ends
        for columns in _chunks(self.width, values[..., 0].size):
            top = heights[passes[:, columns].any(axis=1)].max(initial=0)
            stopped = slice(top + 1, height - top)
            ends = [slice(height)] if 2 * top > 0.9 * height else [slice(stopped.start), slice(stopped.stop, height)]
            self.blocks += [(np.s_[:, columns, rows], values[:, rows, columns].swapaxes(1, 2).copy()) for rows in ends]
            self.stopped += [np.s_[:, columns, stopped]] * (len(ends) - 1)


class Spectrum:
    """The transform of the padded image, or of each of the box's slices.

    Attributes:
        shape: The padded size along z, y and x. In 2D, z is 1.
    """

    def __init__(self, given: FilterInput, margin: Sequence[int], boundary: Boundary) -> None:
        """`margin` is the least padding along x, y and z."""
        self._given, across = given, given.plane_axis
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

    def filtered(self, gains: Gains | None, *, last: bool) -> Array:
        """Give the filtered image on the box. Without gains it has no value. The `last` overwrites the spectrum."""
        from scipy.fft import fft, ifft, irfft

        if gains is None:
            return self._given.undefined()
        planes = self._planes
        z, y, x = (slice(side.start + pad, side.stop + pad) for side, pad in zip(self._box, self._pads, strict=True))
        result = np.empty([side.stop - side.start for side in self._box], np.float32)
        passed = planes[: len(result), : gains.width]
        passed = passed if last else np.empty_like(passed)

        def along_z(block: tuple[_Place, Array]) -> None:
            place, factors = block
            if self._is_3d:
                values = fft(planes[place], axis=0)
                values *= factors
                passed[place] = ifft(values, axis=0, overwrite_x=True)[z]
            else:
                np.multiply(planes[place], factors, out=passed[place])

        def in_planes(slices: slice) -> None:
            lines = ifft(passed[slices], overwrite_x=True)[..., y].swapaxes(1, 2)
            result[slices] = irfft(lines if gains.phase == 1 else lines * gains.phase, self.shape[2])[..., x]

        thread_map(along_z, gains.blocks)
        for place in gains.stopped:
            passed[place] = 0
        thread_map(in_planes, _chunks(len(result), passed[0].size))
        return result.transpose(np.argsort(self._order))

    @cached_property
    def _planes(self) -> Array:
        """Each slice's spectrum, with y last, where complex transforms are quickest. A missing voxel makes it NaN."""
        from scipy.fft import fft, rfft

        (depth, height, width), (pad, *pads) = self._array.shape, self._pads
        array = self._array if self._is_3d else self._array[self._box[0]]
        planes = np.empty((len(array) + 2 * pad, self.shape[2] // 2 + 1, self.shape[1]), np.complex64)
        known = planes[pad : pad + len(array)]

        def transform(part: slice) -> None:
            window = padded(array, (part, slice(0, height), slice(0, width)), (0, *pads), self._boundary)
            if self._boundary != "zero":
                # No filter here passes a constant. Taking one off keeps digits, and makes a flat image give zero.
                with np.errstate(invalid="ignore"):
                    window -= array[slice(1) if self._is_3d else part, :1, :1].astype(np.float32)
            known[part] = fft(rfft(window).swapaxes(1, 2))

        thread_map(transform, _chunks(len(known), known[0].size))
        known[~np.isfinite(known[:, 0, 0])] = np.nan
        for place in (*range(-pad, 0), *range(depth, depth + pad)):
            planes[place + pad] = (
                0 if self._boundary == "zero" else known[sources(np.array(place), depth, self._boundary)]
            )
        return planes


def _fast_padding(length: int, least: int) -> int:
    """Widen the padding, equally at both ends, to a length with small factors."""
    from scipy.fft import next_fast_len

    pad = least
    while pad and next_fast_len(length + 2 * pad) != length + 2 * pad:
        pad += 1
    return pad


def _chunks(count: int, each: int) -> list[slice]:
    step = max(1, _CHUNK // each)
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]
