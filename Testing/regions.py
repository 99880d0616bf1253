"""Regions as tests compare them."""

import numpy as np


def expanded(region, shape):
    """The region's mask on the whole grid."""
    full = np.zeros(shape, bool)
    full[region.box] = region.mask
    return full
