"""FuzzEn's membership functions: how similar two templates are at a distance, by EntropyHub's names.

Each gives the logarithm of the similarity, which may be far below the smallest float.
"""

import math
from collections.abc import Callable

import numpy as np

from EntropyRadiomicsLib.core.arrays import Floats, Integers
from EntropyRadiomicsLib.entropy._pairs import totals as pairs
from EntropyRadiomicsLib.entropy._pairs.tiles import alike_together
from EntropyRadiomicsLib.entropy.templates import Pixels, centred

SECOND_IS_A_DISTANCE = ("sigmoid", "modsampen", "trapezoidal2")

_SMALLEST_SUM = 0.01  # a smaller sum has large exponents, which single precision gets wrong in the seventh digit
_NEGLIGIBLE_EXPONENT = 30
# The pixels' range, in widths of the Gaussian, up to which 30 bits are fine enough. Errors average out over templates.
_WIDEST_FOR_ONE_PAIR = 128
_WIDEST = 2**24


def _ramp(d: Floats, top: float, foot: float) -> Floats:
    return np.clip((foot - d) / (foot - top), 0, 1)


def _z_shape(d: Floats, r: float) -> Floats:
    height = _ramp(d, r, 2 * r)
    return np.where(height < 0.5, 2 * height**2, 1 - 2 * (1 - height) ** 2)


def _sigmoid(d: Floats, r: float, r2: float) -> Floats:
    return -np.logaddexp(0, (d - r2) / r)


_LOG_SIMILARITY: dict[str, Callable[[Floats, float, float], Floats]] = {
    "default": lambda d, r, r2: -(d**r2) / r,
    "sigmoid": _sigmoid,
    "modsampen": _sigmoid,
    "gudermannian": lambda d, r, r2: np.log(np.arctan(np.tanh(r / d))),
    "bell": lambda d, r, r2: -np.log1p((d / r) ** (2 * r2)),
    "gaussian": lambda d, r, r2: -(d**2) / (2 * r**2),
    "constgaussian": lambda d, r, r2: -math.log(2) * np.maximum(d / r - 1, 0) ** 2,
    "triangular": lambda d, r, r2: np.log(_ramp(d, 0, r)),
    "trapezoidal1": lambda d, r, r2: np.log(_ramp(d, r, 2 * r)),
    "trapezoidal2": lambda d, r, r2: np.log(_ramp(d, min(r, r2), max(r, r2))),
    "z_shaped": lambda d, r, r2: np.log(_z_shape(d, r)),
}


def log_total_similarity(pixels: Pixels, bounds: Integers, name: str, r: float, r2: float, *, step: float) -> float:
    """The logarithm of the sum of all pairs' similarities, each template less its own mean.

    Args:
        step: The intensity that one unit of the pixels stands for.
    """
    pixels, step, chosen = centred(pixels), step / len(pixels), None
    if name == "gaussian" or (name == "default" and r2 == 2):
        divisor = (2 * r**2 if name == "gaussian" else r) / step**2
        width = np.ptp(pixels) / math.sqrt(divisor)
        total = float(pairs.gaussian_sums(pixels, bounds, divisor, sort=True).sum()) if width < _WIDEST else 0.0
        averaged = math.sqrt(1 + min(total, pixels.shape[1]))
        if total > _SMALLEST_SUM and (pixels.dtype.kind == "i" or width < _WIDEST_FOR_ONE_PAIR * averaged):
            return math.log(total)
        pixels = pixels.take(alike_together(pixels, bounds), axis=1)
        chosen = pairs.closest(pixels, bounds, slack=math.sqrt(_NEGLIGIBLE_EXPONENT * divisor))
    elif name == "gudermannian":  # EntropyHub divides by each template's greatest similarity to a later one
        pixels, bounds = pixels[:, ::-1], bounds[-1] - bounds[::-1]
    total = -math.inf
    for distances, counts in pairs.distances(pixels, bounds, chosen):
        logs = _LOG_SIMILARITY[name](distances * step, r, r2)
        if name == "gudermannian":
            logs -= np.repeat(np.maximum.reduceat(logs, np.cumsum(counts) - counts), counts)
        if (top := logs.max()) > -math.inf:
            total = np.logaddexp(total, top + math.log(np.exp(logs - top).sum()))
    return float(total)
