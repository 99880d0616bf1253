"""Both conventions in plain loops, straight from docs/entropy.md. Arrays are (slice, row, column)."""

import itertools
import math
from collections import Counter, defaultdict
from statistics import NormalDist

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import pdist

STEPS = 2**10


def example(seed, shape, *, sigma=1.0, levels=None, cover=0.8):
    """A texture, as floats or with so many grey levels, and a ragged mask with holes."""
    generator = np.random.default_rng(seed)
    pixels = ndimage.gaussian_filter(generator.normal(size=shape), sigma)
    if levels:
        pixels = np.round((levels - 1) * (pixels - pixels.min()) / np.ptp(pixels))
    field = ndimage.gaussian_filter(generator.normal(size=shape), 3)
    return pixels, field >= np.quantile(field, 1 - cover)


def _box(side, dimensions):
    height, width = (side, side) if isinstance(side, int) else side
    return (height if dimensions == 3 else 1, height, width)


def _means(pixels, mask, scale, dimensions, stride):
    """The mean of each window that is wholly inside the mask, by its first pixel, for every `stride`th place."""
    window, means = _box(scale, dimensions), {}
    for place in itertools.product(*map(range, (0, 0, 0), mask.shape, _box(stride, dimensions))):
        where = tuple(slice(at, at + side) for at, side in zip(place, window, strict=True))
        if mask[where].sum() == math.prod(window):
            means[place] = pixels[where].sum() / math.prod(window)
    return means


def _templates(values, shape, step):
    found = {}
    for z, y, x in values:
        places = [(z + step * a, y + step * b, x + step * c) for a, b, c in np.ndindex(shape)]
        if all(place in values for place in places):
            found[z, y, x] = np.reshape([values[place] for place in places], shape)
    return found


def _groups(templates, scale, dimensions):
    groups = defaultdict(list)
    for (z, y, x), template in templates.items():
        groups[z % scale if dimensions == 3 else z, y % scale, x % scale].append(template)
    return [np.array(group) for group in groups.values() if len(group) > 1]


def _distances(groups, part=(), centred=False):
    found = [np.empty(0)]
    for group in groups:
        rows = group[(slice(None), *part)].reshape(len(group), -1)
        found.append(pdist(rows - rows.mean(axis=1, keepdims=True) if centred else rows, "chebyshev"))
    return np.concatenate(found)


def _shannon(counts):
    shares = np.array([count for count in counts if count > 0], float)
    shares /= shares.sum()
    return -(shares * np.log(shares)).sum()


def _log_ratio(a, b):
    return math.log(a / b) if b else math.nan


def _espinosa(groups, r, share):
    shares = [(abs(group[i] - group[:i]) <= r).mean(axis=(1, 2, 3)) for group in groups for i in range(1, len(group))]
    return _log_ratio(sum(map(len, shares)), sum((found >= share).sum() for found in shares))


def entropyhub(pixels, mask, name, scale, *, dimensions=2, m=2, delay=1):
    (box,) = ndimage.find_objects(mask.astype(int))
    values = _means(pixels[box], mask[box], scale, dimensions, stride=scale)
    grown = name in ("SampEn", "FuzzEn")
    templates = _templates(values, _box(tuple(np.broadcast_to(m, 2) + grown), dimensions), scale * delay)
    groups = _groups(templates, scale, dimensions)
    if not groups:
        return math.nan
    mean, deviation = np.mean(list(values.values())), np.std(list(values.values()))
    corner, r = tuple(map(slice, _box(m, dimensions))), 0.2 * deviation
    if name == "SampEn":
        return _log_ratio(*((_distances(groups, part) < r).sum() for part in (corner, ())))
    if name == "FuzzEn":
        small, large = (np.logaddexp.reduce(-(_distances(groups, part, True) ** 2) / r) for part in (corner, ()))
        return small - large
    if name == "EspEn":
        return _espinosa(groups, 20, 0.7)
    if name == "DistEn":
        distances = _distances(groups)
        bins = math.ceil(math.log2(len(distances)) + 1)
        places = np.round(bins * (distances - distances.min()) / np.ptp(distances), 9)
        return _shannon(Counter(np.minimum(places.astype(int), bins - 1)).values()) / math.log(bins)
    if name == "DispEn":
        classes = np.vectorize(lambda value: min(2, int(3 * NormalDist(mean, deviation).cdf(value))))
        return _shannon(Counter(classes(template).tobytes() for template in templates.values()).values())
    listed = [list(template.ravel("F")) for template in templates.values()]
    orders = Counter(tuple(template.index(value) for value in sorted(template)) for template in listed)
    return _shannon(orders.values()) / math.log(math.factorial(len(listed[0])))


def _jackknife(statistic, places, side, mask, dimensions):
    """The statistic of weights, one for each place, before and after the correction."""
    offsets = (np.array(places) + (side - 1) / 2 - np.argwhere(mask).mean(axis=0))[:, -dimensions:]
    whole = corrected = statistic(np.ones(len(places)))
    for signs in itertools.product((-1, 1), repeat=dimensions):
        weights = 1 - np.heaviside(np.round(offsets * signs, 9), 0.5).prod(axis=1)
        if weights.any():
            corrected += weights.mean() * (whole - statistic(weights))
    return whole, corrected


def _spread(values, side, mask, dimensions):
    """The mean, the standard deviation, and the factor by which the jackknife widens that."""
    numbers = np.array(list(values.values()))

    def log_deviation(weights):
        return math.log(np.average((numbers - np.average(numbers, weights=weights)) ** 2, weights=weights) + 1e-300) / 2

    plain, corrected = _jackknife(log_deviation, list(values), side, mask, dimensions)
    return numbers.mean(), numbers.std(), math.exp(np.clip(corrected - plain, 0, math.log(2)))


def _turned(pattern):
    """A pattern in each of its 8 or 48 orientations."""
    pattern = pattern.squeeze()
    for order in itertools.permutations(range(pattern.ndim)):
        for steps in itertools.product((1, -1), repeat=pattern.ndim):
            yield pattern.transpose(order)[tuple(slice(None, None, step) for step in steps)].tobytes()


def _pattern_entropy(patterns, side, mask, dimensions):
    forms = [list(_turned(pattern)) for pattern in patterns.values()]
    _, numbers = np.unique(np.array(forms), return_inverse=True)

    def entropy(weights):
        return _shannon(np.bincount(numbers.ravel(), np.repeat(weights, len(forms[0]))))

    return _jackknife(entropy, list(patterns), side, mask, dimensions)[1]


def lesion(pixels, mask, name, scale, *, dimensions=2, m=1, delay=1):
    mean, deviation, widening = _spread(_means(pixels, mask, 1, dimensions, stride=1), 1, mask, dimensions)
    values = _means((pixels - mean) / (deviation * widening), mask, scale, dimensions, stride=1)
    if values and name in ("DispEn", "DistEn"):
        mean, deviation, own = _spread(values, scale, mask, dimensions)
        unit = deviation * (own if name == "DistEn" else widening)
        values = {place: (value - mean) / unit for place, value in values.items()}
    if name != "PermEn":
        values = {place: round(value * STEPS) / STEPS for place, value in values.items()}
    templates = _templates(values, _box(m + 1 if name in ("SampEn", "FuzzEn") else 2, dimensions), scale * delay)
    groups = _groups(templates, scale, dimensions)
    if len(templates) < 8 or not groups:
        return math.nan
    corners = [(..., *corner) for corner in itertools.product((slice(-1), slice(1, None)), repeat=dimensions)]
    if name == "SampEn":
        small = np.mean([(_distances(groups, corner) < 0.5).sum() for corner in corners])
        return _log_ratio(small, (_distances(groups) < 0.5).sum())
    if name == "FuzzEn":
        *small, large = (np.exp(-2 * _distances(groups, part, True) ** 2).sum() for part in (*corners, ()))
        return _log_ratio(np.mean(small), large)
    if name == "EspEn":
        return _espinosa(groups, 0.5, 0.7)
    if name == "DistEn":
        return _shannon(Counter(np.minimum(_distances(groups) // 0.25, 4)).values()) / math.log(5)
    if name == "DispEn":
        patterns = {place: np.digitize(template, [-1.25, 1.25]) for place, template in templates.items()}
        return _pattern_entropy(patterns, scale * (1 + delay), mask, dimensions)
    ranks = {place: (t[..., None] - t.ravel() > 1e-5).sum(axis=-1) for place, t in templates.items()}
    return _pattern_entropy(ranks, scale * (1 + delay), mask, dimensions) / math.log(math.factorial(2**dimensions))
