"""The formulas of the grey-level co-occurrence matrix of one direction."""

import math
from typing import Any

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.jit import inner
from EntropyRadiomicsLib.features.texture.kernels import mcc
from EntropyRadiomicsLib.features.texture.kernels.mcc import maximal_correlation
from EntropyRadiomicsLib.features.texture.kernels.sparse_matrix import count_log, entropy, store

_MARGINALS = 4


def work_space(top: int) -> Array:
    """The zeroed rows that `glcm_features` needs for levels up to `top`."""
    return np.zeros((_MARGINALS + mcc.WORK_ROWS, max(2 * top + 1, mcc.WORK_COLUMNS)))


@inner
def glcm_features(cells: Array, top: int, with_mcc: bool, stand_ins: bool, work: Array, out: Array) -> None:
    """Write the GLCM's features. What a constant level leaves undefined is NaN, or with `stand_ins` PyRadiomics'."""
    rows, columns, sums, differences = work[0], work[1], work[2], work[3]
    low: Any = top
    high: Any = np.int64(0)  # with a literal, numba would compile each kernel that gets it twice
    total = products = squares = logs = most = 0.0
    for cell in cells:
        i, j, count = np.int64(cell["row"]), np.int64(cell["column"]), cell["count"]
        rows[i] += count
        columns[j] += count
        sums[i + j] += count
        differences[abs(i - j)] += count
        low, high, most = min(low, min(i, j)), max(high, max(i, j)), max(most, count)
        total += count
        products += count * (i * j)
        squares += count * count
        logs += count_log(count)
    x_mean, x_variance, _, _, x_bits = _distribution(rows, low, high, total)
    y_mean, y_variance, _, _, y_bits = _distribution(columns, low, high, total)
    sum_mean, tendency, shade, prominence, sum_bits = _distribution(sums, 2 * low, 2 * high, total)
    gap_mean, gap_variance, _, _, gap_bits = _distribution(differences, np.int64(0), high - low, total)
    inverse, plain, normal, moment, normal_moment = _inverse_differences(differences, high - low, top, total)
    bits = entropy(total, logs)
    covariance = 0.0
    for cell in cells:
        covariance += cell["count"] * (cell["row"] - x_mean) * (cell["column"] - y_mean)

    one, zero = (1.0, 0.0) if stand_ins else (math.nan, math.nan)
    varies = x_variance > 0 and y_variance > 0
    correlation = covariance / total / math.sqrt(x_variance * y_variance) if varies else one
    shared = x_bits + y_bits - bits
    shared = shared if varies and shared > 1e-14 else 0.0
    imc1 = 0.0 - shared / max(x_bits, y_bits) if x_variance + y_variance > 0 else zero
    maximal = zero
    if varies and with_mcc:
        maximal = maximal_correlation(cells, rows, columns, low, high, work[_MARGINALS:])
    store((x_mean, sum_mean, x_variance, products / total, most / total, squares / (total * total)), out)
    store((bits, sum_bits, tendency, shade, prominence, correlation), out[6:])
    store((gap_variance + gap_mean * gap_mean, gap_mean, gap_variance, gap_bits, inverse, plain), out[12:])
    store((normal, moment, normal_moment, imc1, math.sqrt(-math.expm1(-2 * shared)), maximal), out[18:])
    for level in range(low, high + 1):
        rows[level] = columns[level] = differences[level - low] = sums[2 * level] = sums[2 * level - 1] = 0


@inner
def _distribution(counts: Array, low: int, high: int, total: float) -> tuple[float, float, float, float, float]:
    """The mean, the second to fourth central moments and the entropy of the values from `low` to `high`."""
    mean = logs = 0.0
    filled = last = 0
    for value in range(low, high + 1):
        if counts[value]:
            mean += counts[value] * value
            logs += count_log(counts[value])
            filled, last = filled + 1, value
    if filled == 1:
        return float(last), 0.0, 0.0, 0.0, 0.0
    mean /= total
    second = third = fourth = 0.0
    for value in range(low, high + 1):
        deviation = value - mean
        weighted = counts[value] * deviation * deviation
        second += weighted
        third += weighted * deviation
        fourth += weighted * deviation * deviation
    return mean, second / total, third / total, fourth / total, entropy(total, logs)


@inner
def _inverse_differences(counts: Array, most: int, top: int, total: float) -> tuple[float, float, float, float, float]:
    """InverseVariance, Id, Idn, Idm and Idmn, from the counts of each difference in level."""
    inverse = 0.0
    plain = normal = moment = normal_moment = counts[0]
    for gap in range(1, most + 1):
        count = counts[gap]
        if count:
            inverse += count / (gap * gap)
            plain += count / (1 + gap)
            normal += count * top / (top + gap)
            moment += count / (1 + gap * gap)
            normal_moment += count * (top * top) / (top * top + gap * gap)
    return inverse / total, plain / total, normal / total, moment / total, normal_moment / total
