"""The texture features by their textbook definitions: dense matrices and plain loops. Levels are 0 outside the mask."""

from collections import Counter
from itertools import product

import numpy as np
from scipy import ndimage, stats

from EntropyRadiomicsLib.features.texture import gldm, glrlm, glszm


def features(levels, *, distances=(1,), flat_axis=None, symmetrical=True, tolerance=0, top=None):
    """Every texture feature by its column name. One that is undefined is NaN."""
    voxels = {position: int(level) for position, level in np.ndenumerate(levels) if level}
    around = _offsets(distances, flat_axis)
    neighbours = {p: [voxels[q] for offset in around if (q := _moved(p, offset)) in voxels] for p in voxels}
    dependences = Counter((voxels[p], 1 + sum(abs(n - voxels[p]) <= tolerance for n in neighbours[p])) for p in voxels)
    pairs = [_pairs(voxels, offset, top or levels.max(), symmetrical) for offset in around if offset > (0, 0, 0)]
    runs = [_runs(voxels, offset) for offset in _offsets((1,), flat_axis) if offset > (0, 0, 0)]
    with np.errstate(all="ignore"):
        families = {
            "glcm": _mean([_glcm(matrix / matrix.sum()) for matrix in pairs if matrix.any()]),
            "gldm": _sizes(dependences, gldm.NAMES) | {"DependencePercentage": 1},
            "glrlm": _mean([_sizes(counts, glrlm.NAMES) for counts in runs if counts]),
            "glszm": _sizes(_zones(levels, flat_axis), glszm.NAMES),
            "ngtdm": _ngtdm(voxels, neighbours),
        }
    return {f"{family}_{name}": value for family, values in families.items() for name, value in values.items()}


def first_order(values, levels):
    low, high = np.percentile(values, [10, 90])
    middle = values[(values >= low) & (values <= high)]
    shares = np.unique(levels, return_counts=True)[1] / len(levels)
    found = {
        "10Percentile": low,
        "90Percentile": high,
        "Energy": np.sum(values**2),
        "Entropy": stats.entropy(shares, base=2),
        "InterquartileRange": stats.iqr(values),
        "Kurtosis": stats.kurtosis(values, fisher=False),
        "Maximum": values.max(),
        "Mean": values.mean(),
        "MeanAbsoluteDeviation": np.abs(values - values.mean()).mean(),
        "Median": np.median(values),
        "Minimum": values.min(),
        "Range": np.ptp(values),
        "RobustMeanAbsoluteDeviation": np.abs(middle - middle.mean()).mean(),
        "RootMeanSquared": np.sqrt(np.mean(values**2)),
        "Skewness": stats.skew(values),
        "StandardDeviation": values.std(),
        "Uniformity": np.sum(shares**2),
        "Variance": values.var(),
    }
    return {f"firstorder_{name}": value for name, value in found.items()}


def maximal_correlation(p):
    p = p[p.any(axis=1)][:, p.any(axis=0)]
    if min(p.shape) < 2:
        return np.nan
    return np.linalg.svd(p / np.sqrt(np.outer(p.sum(axis=1), p.sum(axis=0))), compute_uv=False)[1]


def _offsets(distances, flat_axis):
    most = max(distances)
    every = product(range(-most, most + 1), repeat=3)
    return [o for o in every if max(map(abs, o)) in distances and (flat_axis is None or o[flat_axis] == 0)]


def _moved(position, offset, times=1):
    return tuple(index + times * step for index, step in zip(position, offset, strict=True))


def _mean(directions):
    names = directions[0] if directions else ()
    defined = {name: [each[name] for each in directions if np.isfinite(each[name])] for name in names}
    return {name: np.mean(values) if values else np.nan for name, values in defined.items()}


def _pairs(voxels, offset, top, symmetrical):
    matrix = np.zeros((top, top))
    for position, level in voxels.items():
        if other := voxels.get(_moved(position, offset)):
            matrix[level - 1, other - 1] += 1
    return matrix + matrix.T if symmetrical else matrix


def _runs(voxels, offset):
    axis = next(axis for axis in range(3) if offset[axis])
    if len({_moved(position, offset, -position[axis]) for position in voxels}) == len(voxels):
        return None  # no line holds two voxels
    runs = Counter()
    for position, level in voxels.items():
        if voxels.get(_moved(position, offset, -1)) != level:
            length = 1
            while voxels.get(_moved(position, offset, length)) == level:
                length += 1
            runs[level, length] += 1
    return runs


def _zones(levels, flat_axis):
    structure = np.ones((3, 3, 3))
    if flat_axis is not None:
        np.moveaxis(structure, flat_axis, 0)[[0, 2]] = 0
    zones = Counter()
    for level in np.unique(levels[levels > 0]):
        labels, _ = ndimage.label(levels == level, structure)
        zones.update((level, size) for size in np.bincount(labels.ravel())[1:])
    return zones


def _sizes(counts, names):
    i, j = np.array(list(counts.elements()), float).T
    n = len(i)
    by_level, by_size = (np.sum(np.unique(each, return_counts=True)[1] ** 2) for each in (i, j))
    emphases = [j**-2, j**2, i**-2, i**2, (i * j) ** -2, (i / j) ** 2, (j / i) ** 2, (i * j) ** 2]
    uniformities = [by_level / n, by_level / n**2, by_size / n, by_size / n**2]
    rest = [i.var(), j.var(), stats.entropy(list(counts.values()), base=2), n / j.sum()]
    return dict(zip(names, [*map(np.mean, emphases), *uniformities, *rest], strict=True))


def _glcm(p):
    top = len(p)
    i, j = np.indices(p.shape) + 1
    gap = abs(i - j)

    def mean(of):
        return np.sum(p * of)

    def bits(of):
        return stats.entropy(np.bincount(of.ravel(), p.ravel()), base=2)

    x, y = i - mean(i), j - mean(j)
    varies = min(bits(i), bits(j)) > 0
    joint = bits(i * (top + 1) + j)
    shared = round(bits(i) + bits(j) - joint, 13)
    return {
        "Autocorrelation": mean(i * j),
        "ClusterProminence": mean((x + y) ** 4),
        "ClusterShade": mean((x + y) ** 3),
        "ClusterTendency": mean((x + y) ** 2),
        "Contrast": mean(gap**2),
        "Correlation": mean(x * y) / np.sqrt(mean(x**2) * mean(y**2)) if varies else np.nan,
        "DifferenceAverage": mean(gap),
        "DifferenceEntropy": bits(gap),
        "DifferenceVariance": mean((gap - mean(gap)) ** 2),
        "Id": mean(1 / (1 + gap)),
        "Idm": mean(1 / (1 + gap**2)),
        "Idmn": mean(1 / (1 + (gap / top) ** 2)),
        "Idn": mean(1 / (1 + gap / top)),
        "Imc1": -shared / max(bits(i), bits(j)),
        "Imc2": np.sqrt(1 - np.exp(-2 * shared)),
        "InverseVariance": mean(np.where(gap, 1 / gap**2, 0)),
        "JointAverage": mean(i),
        "JointEnergy": mean(p),
        "JointEntropy": joint,
        "MCC": maximal_correlation(p),
        "MaximumProbability": p.max(),
        "SumAverage": mean(i + j),
        "SumEntropy": bits(i + j),
        "SumSquares": mean(x**2),
    }


def _ngtdm(voxels, neighbours):
    i, n = np.unique(list(voxels.values()), return_counts=True)
    s = np.zeros(len(i))
    for position, level in voxels.items():
        if neighbours[position]:
            s[i == level] += abs(level - np.mean(neighbours[position]))
    total, p = n.sum(), n / n.sum()
    gap = abs(np.subtract.outer(i, i))
    found = {
        "Coarseness": 1 / (p @ s),
        "Contrast": (p @ gap**2 @ p) * s.sum() / total / (len(i) * (len(i) - 1)),
        "Busyness": n @ s / abs(np.subtract.outer(i * n, i * n)).sum(),
        "Complexity": np.sum(gap * np.add.outer(p * s, p * s) / np.add.outer(p, p)) / total,
        "Strength": np.sum(np.add.outer(p, p) * gap**2) / s.sum(),
    }
    return {name: value if np.isfinite(value) else np.nan for name, value in found.items()}
