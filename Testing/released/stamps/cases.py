"""The images that the tables in this folder were measured on. They come from a formula, so they never change."""

import numpy as np

CUSTOM = {"features": {"bin_count": 8, "gldm": "none", "glrlm": "none", "glszm": "none"}, "entropy": {"scales": 2}}


def picture(number):
    """A textured picture and a disc in it. Odd numbers have the finer texture."""
    y, x = np.mgrid[:56, :56]
    grain = (x * x * 7 + y * y * 13 + x * y * (number + 3)) % 31
    pixels = 100 + 40 * np.sin(x / (2 if number % 2 else 5) + number) + grain
    return np.rint(pixels).astype(np.int16), np.hypot(y - 28, x - 28) < 14 + number % 3
