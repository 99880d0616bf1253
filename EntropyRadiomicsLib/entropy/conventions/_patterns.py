"""The entropy of the patterns that templates make, for PermEn and DispEn."""

import itertools
from functools import cache

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.arrays import Array, Floats, Integers
from EntropyRadiomicsLib.core.jit import leaf
from EntropyRadiomicsLib.entropy._pieces import in_pieces
from EntropyRadiomicsLib.entropy.templates import Pixels, Templates

_LOOKED_UP = 1 << 17
_TABULATED = 3**8


def ranks(pixels: Pixels) -> NDArray[np.int16]:
    """Count, by position and template, how many of the template's pixels are lower."""
    lower = np.zeros(pixels.shape, np.int16)
    for position in pixels:
        lower += pixels > position
    return lower


def shannon(counts: Array) -> Floats:
    """The entropy, in nats, of the counts along the last axis."""
    shares = counts / counts.sum(axis=-1, keepdims=True)
    return 0.0 - (shares * _log(shares)).sum(axis=-1)


def pattern_entropy(symbols: Array) -> float:
    """The entropy of the columns, which hold small whole numbers."""
    base, codes, limit = int(symbols.max()) + 1, np.zeros(symbols.shape[1], np.int64), 1
    for position in symbols:
        if limit * base >= 2**62:
            distinct, codes = _numbered(codes, limit)
            limit = len(distinct)
        codes *= base
        codes += position
        limit *= base
    return float(shannon(np.bincount(codes if limit <= _LOOKED_UP else _numbered(codes, limit)[1])))


def order_codes(values: Floats, offsets: Integers, tolerance: float) -> Array:
    """For a template at each flat index where it ends within the array: its `ranks`, as the digits of one number.

    A pixel is lower than another only by more than the tolerance.
    """
    flat, steps = values.ravel(), tuple(offsets.ravel().tolist())
    codes = np.empty(len(flat) - max(steps), np.min_scalar_type(len(steps) ** len(steps) - 1))
    in_pieces(lambda piece: _write_orders(flat[piece.start :], steps, tolerance, codes[piece]), len(codes))
    return codes


@leaf
def _write_orders(flat: Floats, offsets: tuple[int, ...], tolerance: float, codes: Array) -> None:
    for i in range(len(codes)):
        code = 0
        for k in range(len(offsets) - 1, -1, -1):
            pixel = flat[np.uint64(i + offsets[k])]
            code *= len(offsets)
            for j in range(len(offsets)):
                if j != k:
                    code += pixel > flat[np.uint64(i + offsets[j])] + tolerance
        codes[i] = code


def class_codes(symbols: Array, offsets: Integers, base: int) -> Array:
    """The same for a template's classes. The first position is the lowest digit."""
    flat = symbols.ravel()
    codes = np.zeros(len(flat) - offsets.max(), np.min_scalar_type(base**offsets.size - 1))
    for offset in offsets.ravel()[::-1]:
        codes *= base
        codes += flat[offset : offset + len(codes)]
    return codes


def symmetric_entropy(
    codes: Array, base: int, templates: Templates, cells: Array, kept: Floats
) -> tuple[Floats, Floats]:
    """The entropy of 2×2 or 2×2×2 patterns, each counted in all its rotations and reflections.

    Args:
        codes, cells: At a template's anchor, its pattern as digits below `base`, and the cell that it lies in.
        kept: By cell and subset, the weight of that cell in the subset.

    Returns:
        The entropy and the number of templates, each by region and subset.
    """
    positions, regions = templates.offsets.size, templates.sizes.sum(axis=1)
    if len(regions) == 1 and base**positions * len(kept) < min(regions[0], _LOOKED_UP):
        tally = _tally(codes, cells.ravel(), templates.anchors, (base**positions, len(kept)))
        codes, cells = tally.nonzero()
        copies, regions = tally[codes, cells], np.array([len(codes)])
    else:
        codes, cells, copies = codes.take(templates.anchors).astype(np.int64), cells.take(templates.anchors), None
    if base**positions <= _TABULATED:
        orbit, orbit_sizes = _all_orbits(base, positions)
    else:
        distinct, codes = _numbered(codes, base**positions)
        orbit, orbit_sizes = _orbits(distinct, base, positions)
    orbits = len(orbit_sizes)
    seen, entry = _numbered(np.repeat(np.arange(len(regions)) * orbits, regions) + orbit[codes], len(regions) * orbits)
    counts = np.bincount(entry * len(kept) + cells, copies, len(seen) * len(kept)).reshape(-1, len(kept)) @ kept
    present = regions > 0
    starts = np.searchsorted(seen, np.flatnonzero(present) * orbits)
    numbers, sums = np.zeros((2, len(regions), kept.shape[1]))
    numbers[present] = np.add.reduceat(counts, starts)
    sums[present] = np.add.reduceat(counts * _log(counts / orbit_sizes[seen % orbits, None]), starts)
    return _log(numbers) - sums / numbers, numbers


def _tally(codes: Array, cells: Array, anchors: Integers, shape: tuple[int, int]) -> Integers:
    """The number of templates by code and cell."""

    def tallied(piece: slice) -> Integers:
        tally = np.zeros(shape, np.int64)
        _count(codes, cells, anchors[piece], tally)
        return tally

    return np.sum(in_pieces(tallied, len(anchors)), axis=0)


@leaf
def _count(codes: Array, cells: Array, anchors: Integers, tally: Integers) -> None:
    for i in range(len(anchors)):
        anchor = np.uint64(anchors[i])
        tally[codes[anchor], np.uint64(cells[anchor])] += 1


def _log(values: Floats) -> Floats:
    """Take logarithms, with 0 for that of 0."""
    return np.log(np.where(values > 0, values, 1))


def _numbered(codes: Integers, limit: int) -> tuple[Integers, Integers]:
    """The distinct codes in order, and each code's place among them."""
    if limit > _LOOKED_UP:
        return np.unique(codes, return_inverse=True)
    present = np.bincount(codes) > 0
    return np.flatnonzero(present), (np.cumsum(present) - 1)[codes]


def _orbits(codes: Integers, base: int, positions: int) -> tuple[Integers, Floats]:
    """For each pattern, a number that all its turned forms share; and for each number, how many forms there are."""
    weights = float(base) ** _symmetries(positions).T
    least, forms = np.empty(len(codes), np.int64), np.empty(len(codes))
    for start in range(0, len(codes), _LOOKED_UP):
        piece = slice(start, start + _LOOKED_UP)
        turned = (codes[piece, None] // base ** np.arange(positions) % base) @ weights
        least[piece] = turned.min(axis=1)
        forms[piece] = weights.shape[1] / (turned == codes[piece, None]).sum(axis=1)
    distinct, orbit = _numbered(least, base**positions)
    sizes = np.empty(len(distinct))
    sizes[orbit] = forms
    return orbit, sizes


@cache
def _all_orbits(base: int, positions: int) -> tuple[Integers, Floats]:
    return _orbits(np.arange(base**positions), base, positions)


@cache
def _symmetries(positions: int) -> Integers:
    """Where each corner goes under the 8 symmetries of a square, or the 48 of a cube."""
    axes = range(positions.bit_length() - 1)
    corners = np.arange(positions).reshape([2 for _ in axes])
    flips = [flipped for count in range(len(axes) + 1) for flipped in itertools.combinations(axes, count)]
    turns = [corners.transpose(order) for order in itertools.permutations(axes)]
    return np.array([np.flip(turn, flipped).ravel() for turn in turns for flipped in flips])
