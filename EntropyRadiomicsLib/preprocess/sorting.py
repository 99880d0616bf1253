"""Sorting intensities."""

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Floats


def sorted_doubles(values: Array) -> Floats:
    """Flatten and sort the values, and give them in double precision.

    numpy sorts 32-bit numbers twice as fast as wider ones, and on most processors far faster than narrower ones.
    """
    exact = next((kind for kind in (np.int32, np.float32) if np.can_cast(values.dtype, kind)), np.float64)
    ordered = values.astype(exact, "C").ravel()
    ordered.sort()
    return ordered.astype(np.float64, copy=False)
