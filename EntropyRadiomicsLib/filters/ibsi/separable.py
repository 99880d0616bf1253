"""Filters that work along each axis in turn, and their pooling over right-angle rotations."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, permutations, product

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Floats
from EntropyRadiomicsLib.core.threads import cached_property, thread_map
from EntropyRadiomicsLib.core.volume import Box
from EntropyRadiomicsLib.filters.ibsi.boundary import padded, sources
from EntropyRadiomicsLib.protocol.filters import Boundary, Pooling

Taps = tuple[float, ...]
"""The weights of an odd number of voxels in a line, around the one that is filtered."""
Chain = tuple[Taps, ...]
"""Taps that are applied one after another. Each pads the last one's result."""
Term = tuple[tuple[Chain, ...], ...]
"""For each array axis, the chains whose results are summed."""

_UNCHANGED: Chain = ((1.0,),)
_SLAB = 1 << 18  # voxels that are filtered at a time
_WIDEST = 32  # margins beyond this cost more as padding than as matrices


@dataclass(frozen=True)
class Stencil:
    """The sum of its terms, or the largest, times a scale. The scale is apart so that whole taps sum exactly."""

    terms: tuple[Term, ...]
    scale: float = 1.0
    largest: bool = False

    @cached_property
    def margins(self) -> tuple[int, ...]:
        return tuple(max(len(_joined(term[axis])) // 2 for term in self.terms) for axis in range(3))

    @cached_property
    def has_stages(self) -> bool:
        return any(len(chain) > 1 for term in self.terms for chains in term for chain in chains)

    @cached_property
    def packed(self) -> tuple[Array, Array, Array, Array]:
        """The weights, places, counts and signs that the kernel takes. Terms that differ only in sign become one."""
        signed = defaultdict(list)
        for term in self.terms:
            lines = [_joined(chains) for chains in term]
            flips = [np.sign(line[line != 0][0]) if self.largest else 1.0 for line in lines]
            signed[tuple(tuple(line * flip) for line, flip in zip(lines, flips, strict=True))].append(np.prod(flips))
        keys = sorted(signed)
        shape = (len(keys), 3, 2 * max(self.margins) + 5)
        weights, places, counts = np.zeros(shape, np.float32), np.zeros(shape, np.int64), np.zeros(shape[:2], np.int64)
        for (index, key), axis in product(enumerate(keys), range(3)):
            if index == 0 or key[: axis + 1] != keys[index - 1][: axis + 1]:
                used = np.flatnonzero(key[axis])
                counts[index, axis], weights[index, axis, : len(used)] = len(used), np.take(key[axis], used)
                places[index, axis] = np.resize(used, shape[2]) + self.margins[axis] - len(key[axis]) // 2
        return weights, places, counts, np.array([(min(signed[key]), max(signed[key])) for key in keys], np.float32)


def term_of(chains: Sequence[Chain], axes: Sequence[int]) -> Term:
    """Make the term that has these chains along these axes."""
    return tuple((chains[axes.index(axis)] if axis in axes else _UNCHANGED,) for axis in range(3))


def pooled(chains: Sequence[Chain], axes: Sequence[int], pooling: Pooling, scale: float = 1.0) -> Stencil:
    """Make the stencil that pools a filter over its 4 rotations in a plane, or its 24 in a volume."""
    if pooling == "none":
        return Stencil((term_of(chains, axes),), scale)
    terms = sorted({term_of(turned, axes) for turned in _rotations(chains)})  # each of these comes equally often
    if pooling == "max":
        return Stencil(tuple(terms), scale, largest=True)
    return Stencil(tuple(reduce(_merged, range(3), terms)), scale / len(terms))


def response(array: Array, box: Box, stencil: Stencil, boundary: Boundary) -> Array:
    """Filter the image, and give the result on the box. It is NaN wherever it reads a missing voxel."""
    from EntropyRadiomicsLib.filters.ibsi._kernels import separable

    margins = stencil.margins
    if max(margins) > _WIDEST or (stencil.has_stages and boundary != "periodic" and _at_edge(array, box, margins)):
        return _by_matrices(array, box, stencil, boundary)
    slices, rows, columns = box
    result = np.empty((slices.stop - slices.start, rows.stop - rows.start, columns.stop - columns.start), np.float32)
    depth = max(_SLAB // result[0].size, 4 * margins[0], 1)

    def filter_slab(first: int) -> None:
        part, start = result[first : first + depth], slices.start + first
        window = padded(array, (slice(start, start + len(part)), rows, columns), margins, boundary)
        planes = np.empty((4, window[0].size), np.float32)
        separable(window.ravel(), window.shape[2], *stencil.packed, stencil.largest, stencil.scale, planes, part)

    thread_map(filter_slab, range(0, len(result), depth))
    return result


def _rotations(chains: Sequence[Chain]) -> Iterable[list[Chain]]:
    """Yield each order of the axes with each choice of reversed ones, where together they make no mirror image."""
    for order in permutations(range(len(chains))):
        swaps = sum(first > second for first, second in combinations(order, 2))
        for steps in product((1, -1), repeat=len(chains)):
            if (swaps + steps.count(-1)) % 2 == 0:
                yield [tuple(taps[::step] for taps in chains[at]) for at, step in zip(order, steps, strict=True)]


def _merged(terms: list[Term], axis: int) -> list[Term]:
    """Make one term of those that differ only along this axis. That leaves at most three of a wavelet's 24."""
    groups: dict[tuple[Term, Term], list[Chain]] = defaultdict(list)
    for term in terms:
        groups[term[:axis], term[axis + 1 :]] += term[axis]
    return [(*before, tuple(sorted(chains)), *after) for (before, after), chains in groups.items()]


def _joined(chains: tuple[Chain, ...]) -> Floats:
    """The one set of taps that does the chains' work, away from the image's edge."""
    return np.sum([reduce(np.convolve, chain, np.ones(1)) for chain in chains], axis=0)


def _at_edge(array: Array, box: Box, margins: Sequence[int]) -> bool:
    sides = zip(box, margins, array.shape, strict=True)
    return any(side.start < margin or side.stop + margin > length for side, margin, length in sides)


def _by_matrices(array: Array, box: Box, stencil: Stencil, boundary: Boundary) -> Array:
    """Filter with one matrix for each axis, into which every stage's padding is folded."""
    result = None
    for term in stencil.terms:
        matrices = [_matrix(term[axis], box[axis], array.shape[axis], boundary) for axis in range(3)]
        used = [np.flatnonzero(matrix.any(axis=0) | (not matrix.any())) for matrix in matrices]
        read = tuple(slice(index[0], index[-1] + 1) for index in used)
        matrices = [matrix[:, side] for matrix, side in zip(matrices, read, strict=True)]
        window = array[read].astype(np.float64)
        missing = ~np.isfinite(window)
        window[missing] = 0
        values = _transformed(window, matrices)
        if missing.any():
            values[_transformed(missing, [np.abs(matrix) for matrix in matrices]) > 0] = np.nan
        result = values if result is None else (np.maximum if stencil.largest else np.add)(result, values, out=result)
    assert result is not None
    return np.multiply(result, stencil.scale, out=np.empty(result.shape, np.float32))


def _transformed(window: Array, matrices: list[Floats]) -> Floats:
    z, y, x = matrices
    return y @ np.tensordot(z, window, 1) @ x.T


def _matrix(chains: tuple[Chain, ...], side: slice, length: int, boundary: Boundary) -> Floats:
    """The weight of each voxel of an axis in each of the side's results."""
    from scipy.sparse import csr_array

    def stage(taps: Taps) -> csr_array:
        used = np.flatnonzero(taps)
        places = np.arange(length)[:, None] + used - len(taps) // 2
        columns = sources(places, length, boundary)
        weights = np.take(taps, used) * ((columns == places) | (boundary != "zero"))
        return csr_array((weights.ravel(), columns.ravel(), np.arange(length + 1) * len(used)), (length, length))

    rows = np.eye(side.stop - side.start, length, side.start)
    return np.sum([reduce(lambda so_far, taps: so_far @ stage(taps), chain[::-1], rows) for chain in chains], axis=0)
