"""FuzzEn's membership functions: how similar two templates are at a distance, by EntropyHub's names.

Each gives the logarithm of the similarity, which may be far below the smallest float.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from EntropyRadiomicsLib.entropy.templates import Floats

SECOND_IS_A_DISTANCE = ("sigmoid", "modsampen", "trapezoidal2")


def _ramp(d: Floats, top: float, foot: float) -> Floats:
    return np.clip((foot - d) / (foot - top), 0, 1)


def _z_shape(d: Floats, r: float) -> Floats:
    height = _ramp(d, r, 2 * r)
    return np.where(height < 0.5, 2 * height**2, 1 - 2 * (1 - height) ** 2)


def _sigmoid(d: Floats, r: float, r2: float) -> Floats:
    return -np.logaddexp(0, (d - r2) / r)


LOG_SIMILARITY: dict[str, Callable[[Floats, float, float], Floats]] = {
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


def gaussian_divisor(membership: str, r: float, r2: float) -> float | None:
    """c, if the function is exp(−d² / c)."""
    if membership == "gaussian":
        return 2 * r**2
    return r if membership == "default" and r2 == 2 else None
