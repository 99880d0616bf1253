"""The maximal correlation coefficient of a co-occurrence matrix, without forming Haralick's matrix Q.

Q averages a function of the grey level over a pixel's neighbours and back. Its largest eigenvalue is 1, for constant
functions. Lanczos iteration on functions of mean zero finds the next one in a few passes over the non-zero cells.
"""

import math

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.jit import inner, summing
from EntropyRadiomicsLib.core.lanes import WIDTH, fused, load, store, zeros

WORK_ROWS = 8
_RESIDUAL = 1e-7  # relative to the eigenvalue, whose error is about the square of this
_ROUND_OFF = 1e-15
_MOST_STEPS = 1000
_CHECKED = 3  # steps between checks of the residual, which cost more than a step
_SHORT = 1e-4  # a shorter Lanczos vector may be the last, and is always checked
WORK_COLUMNS = max(_MOST_STEPS + 1, WIDTH * WIDTH)
_DENSE = 4  # cells in a row, from which whole rows are multiplied more quickly than single cells


@inner
def maximal_correlation(cells: Array, rows: Array, columns: Array, low: int, high: int, work: Array) -> float:
    """Compute the maximal correlation coefficient.

    `rows` and `columns` are the sums of the matrix, which has levels from `low` to `high`.
    """
    before, current, following, diagonal, beside = work[0], work[1], work[2], work[4], work[5]
    weights = rows[low : high + 1]
    for level in range(low, high + 1):
        before[level] = current[level] = 0.0
        following[level] = math.sin(float(level * level))  # an arbitrary start, with some of every eigenvector
    length = _centred_length(following[low : high + 1], weights)
    dense = high - low < WIDTH and len(cells) > _DENSE * (high - low)
    if dense:
        _write_out(cells, low, high, work[6], work[7])
    largest = 0.0
    for step in range(_MOST_STEPS):
        beside[step] = length if step else 0.0
        for level in range(low, high + 1):
            before[level], current[level] = current[level], following[level] / length
        _average_and_back(cells, columns, low, high, dense, work)
        along = 0.0
        for level in range(low, high + 1):
            along += following[level] * current[level]
        for level in range(low, high + 1):
            averaged = following[level] / rows[level] if rows[level] else 0.0
            following[level] = averaged - along * current[level] - beside[step] * before[level]
        diagonal[step] = along
        length = _centred_length(following[low : high + 1], weights)
        largest = max(largest, along) + beside[step]  # a bound, until the next check
        if step % _CHECKED != _CHECKED - 1 and length > _SHORT:
            continue
        largest = _largest_eigenvalue(diagonal, beside, step + 1, largest)
        if length * _last_component(diagonal, beside, step + 1, largest) <= _RESIDUAL * largest + _ROUND_OFF:
            return math.sqrt(min(largest, 1.0)) if largest > _ROUND_OFF else 0.0
    return math.nan


@inner
def _average_and_back(cells: Array, columns: Array, low: int, high: int, dense: bool, work: Array) -> None:
    """Average the current function over each column's cells, and sum that over each row's into the following one."""
    current, following, halfway = work[1], work[2], work[3]
    for level in range(low, high + 1):
        following[level] = halfway[level] = 0.0
    if dense:
        _multiply(work[6], current[low : high + 1], halfway[low:])
    else:
        for cell in cells:
            halfway[cell["column"]] += cell["count"] * current[cell["row"]]
    for level in range(low, high + 1):
        halfway[level] = halfway[level] / columns[level] if columns[level] else 0.0
    if dense:
        _multiply(work[7], halfway[low : high + 1], following[low:])
    else:
        for cell in cells:
            following[cell["row"]] += cell["count"] * halfway[cell["column"]]


@inner
def _write_out(cells: Array, low: int, high: int, matrix: Array, transposed: Array) -> None:
    """Write the matrix and its transpose in full, from `low` on, in rows of `WIDTH`."""
    for index in range((high - low + 1) * WIDTH):
        matrix[index] = transposed[index] = 0.0
    for cell in cells:
        i, j = np.int64(cell["row"]) - low, np.int64(cell["column"]) - low
        matrix[np.uint64(i * WIDTH + j)] = transposed[np.uint64(j * WIDTH + i)] = cell["count"]


@inner
def _multiply(matrix: Array, factors: Array, out: Array) -> None:
    """Sum the matrix's rows, each times its factor."""
    total = zeros(np.float64)
    for row in range(len(factors)):
        total = fused(load(matrix, (row * WIDTH,)), factors[row], total)
    store(total, out, (0,))


@summing
def _centred_length(function: Array, weights: Array) -> float:
    """Take the weighted mean out of the function, and return the weighted norm of what is left."""
    total = weighted = square = 0.0
    for index in range(len(weights)):
        total += weights[index]
        weighted += weights[index] * function[index]
    mean = weighted / total
    for index in range(len(weights)):
        function[index] -= mean
        square += weights[index] * function[index] * function[index]
    return math.sqrt(square)


@inner
def _largest_eigenvalue(diagonal: Array, beside: Array, size: int, bound: float) -> float:
    """Find the largest eigenvalue of a symmetric tridiagonal matrix.

    Laguerre's iteration descends to it from any upper bound.
    """
    x = bound
    while True:
        pivot, slope, bend = 1.0, 0.0, 0.0  # a factor of the determinant, and its derivatives over itself
        first = second = 0.0
        for index in range(size):
            carried = beside[index] * beside[index] / pivot
            pivot = x - diagonal[index] - carried
            if pivot <= 0:
                return x
            slope, bend = (1 + carried * slope) / pivot, carried * (bend - 2 * slope * slope) / pivot
            first += slope
            second += slope * slope - bend
        step = size / (first + math.sqrt(max((size - 1) * (size * second - first * first), 0.0)))
        if not step > 1e-14 * x:
            return x
        x -= step


@inner
def _last_component(diagonal: Array, beside: Array, size: int, eigenvalue: float) -> float:
    """Find the last component of the unit eigenvector.

    Times the length of the next Lanczos vector, it is the residual.
    """
    component, later, square = 1.0, 0.0, 1.0
    for index in range(size - 1, 0, -1):
        earlier = ((eigenvalue - diagonal[index]) * component - later) / beside[index]
        component, later = earlier, beside[index] * component
        square += component * component
    return 1 / math.sqrt(square)
