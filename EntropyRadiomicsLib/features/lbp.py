"""The histogram of a region's local binary patterns, and statistics of it.

Each pixel's pattern says which of eight points on a circle in its slice are at least as bright as it is. Patterns that
are rotations of each other share a code, the smallest of their binary values; there are 36. Slices are pooled.
"""

import math

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Integers, Mask
from EntropyRadiomicsLib.core.measurements import Feature, Measurements
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.features.base import IntensityFamily, plane_axis
from EntropyRadiomicsLib.filters.lbp2d import binary_code, circle, smallest_rotation
from EntropyRadiomicsLib.protocol.features import FeatureSettings

CODES, _BINS = np.unique(smallest_rotation(np.arange(256), 8), return_inverse=True)

_STATISTICS = {
    "10Percentile": "10th percentile of the codes",
    "90Percentile": "90th percentile of the codes",
    "Energy": "Sum of the squared codes; it grows with the region's size",
    "Entropy": "Entropy of the histogram, in bits",
    "Kurtosis": "Fourth central moment of the codes / variance²",
    "Maximum": "Highest code",
    "Mean": "Mean code",
    "MeanAbsoluteDeviation": "Mean distance of the codes from their mean",
    "Median": "Median code",
    "Minimum": "Lowest code",
    "Range": "Highest code − lowest code",
    "RootMeanSquared": "Square root of the mean squared code",
    "Skewness": "Third central moment of the codes / SD³",
    "StandardDeviation": "Standard deviation of the codes",
    "Uniformity": "Sum of the histogram's squared shares",
    "Variance": "Variance of the codes",
}

# The shares sum to 1, so the last says nothing new.
_SHARES = [
    Feature(f"Bin{number:02}", f"Share of pixels whose pattern is {code:08b}, turned any way", optional=code == 255)
    for number, code in enumerate(CODES.tolist(), start=1)
]


def measure(image: Volume, mask: Mask, settings: FeatureSettings) -> Measurements:
    """Measure every feature, from the region's pixels whose whole circle lies inside the image."""
    axis, reach = plane_axis(image, settings), FAMILY.margin(settings)
    counts, spoiled = np.zeros(len(CODES), np.int64), False
    for plane, inside in zip(np.moveaxis(image.array, axis, 0), np.moveaxis(mask, axis, 0), strict=True):
        inside = inside[reach:-reach, reach:-reach]
        if inside.any():
            codes, known = _codes(plane, settings.lbp_radius, reach)
            counts += np.bincount(_BINS[codes[inside & known]], minlength=len(CODES))
            spoiled |= not known[inside].all()

    if spoiled or not counts.any():
        reason = "a pixel beside the region is missing" if spoiled else "the region lies wholly on the image's edge"
        return Measurements.missing(FAMILY.feature_names, reason)
    result = _statistics(CODES[counts > 0], counts[counts > 0])
    result.values.update(zip((share.name for share in _SHARES), (counts / counts.sum()).tolist(), strict=True))
    return result


def _codes(plane: Array, radius: float, reach: int) -> tuple[Integers, Mask]:
    """Give the binary code of each pixel away from the slice's edge, and whether it read only finite pixels."""
    rows, columns = (slice(reach, length - reach) for length in plane.shape)
    centre = plane[rows, columns].astype(np.float64)
    points = np.array(list(circle(plane, rows, columns, radius=radius, samples=8)))
    # A point that equals the centre must not lose to round-off in the interpolation.
    lowest_tie = centre - 1e-12 * np.abs(points).max(axis=0)
    return binary_code(points >= lowest_tie), np.isfinite(lowest_tie)


def _statistics(codes: Integers, counts: Integers) -> Measurements:
    shares = counts / counts.sum()
    mean = shares @ codes
    variance, third, fourth = (shares @ (codes - mean) ** power for power in (2, 3, 4))
    low, median, high = np.percentile(np.repeat(codes.astype(np.int16), counts), (10, 50, 90))
    values = {
        "10Percentile": low,
        "90Percentile": high,
        "Energy": counts @ codes**2,
        "Entropy": shares @ np.log2(1 / shares),
        "Maximum": codes[-1],
        "Mean": mean,
        "MeanAbsoluteDeviation": shares @ np.abs(codes - mean),
        "Median": median,
        "Minimum": codes[0],
        "Range": codes[-1] - codes[0],
        "RootMeanSquared": math.sqrt(shares @ codes**2),
        "StandardDeviation": math.sqrt(variance),
        "Uniformity": shares @ shares,
        "Variance": variance,
    }
    result = Measurements({name: float(value) for name, value in values.items()})
    for name, moment, power in (("Skewness", third, 1.5), ("Kurtosis", fourth, 2)):
        if variance > 0:
            result.values[name] = float(moment / variance**power)
        else:
            result.undefined(name, "every pixel has the same pattern")
    return result


FAMILY = IntensityFamily(
    name="lbp",
    title="Local binary patterns",
    label="LBP",
    source="Ojala, Pietikäinen and Mäenpää, IEEE Trans Pattern Anal Mach Intell 2002",
    features=(*_SHARES, *(Feature(name, formula, optional=True) for name, formula in _STATISTICS.items())),
    measure=measure,
    margin=lambda settings: math.ceil(settings.lbp_radius),
)
