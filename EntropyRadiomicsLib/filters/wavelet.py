"""The undecimated wavelet bands, as PyRadiomics takes them from PyWavelets.

The image is periodic, and an axis of odd length first gets a copy of its first voxel at the end. Every level applies
the same two filters to the last one's low-pass band; they are not dilated. Sums run in PyWavelets' order and precision,
because a band of an integer image has many values on bin edges.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Integers
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.filters.base import Filter, FilterInput
from EntropyRadiomicsLib.filters.window import nan_for_infinity


def _axes(given: FilterInput) -> list[int]:
    """List the axes to filter, x first. As in PyRadiomics, a flat axis within a picture's plane leaves only lines."""
    return [axis for axis in (2, 1, 0) if axis not in (given.flat_axis, given.plane_axis)]


def _names(given: FilterInput) -> list[str]:
    low, *details = ("".join(letters) for letters in product("LH", repeat=len(_axes(given))))
    stems = ["wavelet", *(f"wavelet{level}" for level in range(2, given.settings.wavelet_levels + 1))]
    return [f"{stem}-{band}" for stem in stems for band in details] + [f"{stems[-1]}-{low}"]


def _bands(given: FilterInput) -> Iterator[Array]:
    """Yield each level's detail bands, from LLH to HHH, then the last level's LLL. The first letter is for x."""
    array, settings, axes = given.array, given.settings, _axes(given)
    if any(array.shape[axis] == 1 for axis in axes):
        raise InputError("The image is one line of pixels, which has no wavelet bands. Leave out the type `wavelet`.")
    filters = _filters(settings.wavelet, "float32" if array.dtype == np.float32 else "float64")
    half = filters.shape[1] // 2
    periods = [length + length % 2 for length in array.shape]
    sides = [range(side.start, side.stop) for side in given.box]
    levels = settings.wavelet_start_level + settings.wavelet_levels

    def widened(spans: list[range], times: int) -> list[range]:
        return [
            range(span.start - times * (half - 1), span.stop + times * half) if axis in axes else span
            for axis, span in enumerate(spans)
        ]

    low, held = array, [range(length) for length in array.shape]
    for level in range(levels):
        # What the later levels will read of this one, but never more than one period.
        spans = [span[:period] for span, period in zip(widened(sides, levels - level - 1), periods, strict=True)]
        window = nan_for_infinity(_periodic(low, held, widened(spans, 1), periods), filters.dtype)
        to_ends = {axis: periods[axis] - np.array(spans[axis]) % periods[axis] for axis in axes}
        level_bands = _split(window, filters, axes, to_ends)
        low, held = next(level_bands), spans
        if level >= settings.wavelet_start_level:
            yield from (_periodic(band, held, sides, periods) for band in level_bands)
    yield low


@cache
def _filters(name: str, precision: str) -> Array:
    """The low-pass and high-pass taps, read from an impulse: PyWavelets has its own single-precision ones."""
    import pywt

    length = pywt.Wavelet(name).dec_len
    impulse = np.zeros(2 * length, precision)
    impulse[length // 2] = 1
    return np.array(pywt.swt(impulse, name, level=1)[0])[:, :length].copy()


def _periodic(array: Array, held: list[range], wanted: list[range], periods: list[int]) -> Array:
    """The wanted positions of a periodic image, of which the array has the `held` ones."""
    wrapped = []
    for axis, (have, want) in enumerate(zip(held, wanted, strict=True)):
        if have.start <= want.start and want.stop <= have.stop:
            array = array[(slice(None),) * axis + (slice(want.start - have.start, want.stop - have.start),)]
        else:
            wrapped.append(axis)
    for axis in wrapped:
        # The second modulo turns the position after an odd axis' end into its first voxel.
        index = (np.array(wanted[axis]) - held[axis].start) % periods[axis] % len(held[axis])
        array = array[(slice(None),) * axis + (index,)]
    return array


def _split(window: Array, filters: Array, axes: list[int], to_ends: dict[int, Integers]) -> Iterator[Array]:
    """Yield a band for every choice of filter along each axis. `to_ends` is each output's distance to the wrap."""
    from EntropyRadiomicsLib.filters._kernels import convolve

    if not axes:
        yield window
        return
    axis, shape = axes[0], list(window.shape)
    shape[axis] -= filters.shape[1] - 1
    lines, stride = int(np.prod(shape[:axis])), int(np.prod(shape[axis + 1 :]))
    for taps in filters:
        band = np.empty(shape, window.dtype)
        convolve(window.reshape(lines, -1), taps, stride, band.reshape(lines, -1))
        _redo_near_the_end(window.swapaxes(0, axis), taps, to_ends[axis], band.swapaxes(0, axis))
        yield from _split(band, filters, axes[1:], to_ends)


def _redo_near_the_end(window: Array, taps: Array, to_end: Integers, band: Array) -> None:
    """Sum again, in reverse as PyWavelets does, the taps past an axis' end. From three on, that changes round-off."""
    past = len(taps) // 2 + 1 - to_end
    for place in np.flatnonzero(past > 2):
        order = [*reversed(range(past[place])), *range(past[place], len(taps))]
        band[place] = sum(taps[tap] * window[place + len(taps) - 1 - tap] for tap in order)


FILTER = Filter("wavelet", _bands, _names, describe=lambda settings: f"wavelet {settings.wavelet}")
