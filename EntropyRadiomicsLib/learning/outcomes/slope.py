"""The factor by which inner folds stretch or shrink a model's outputs."""

LEAST_SLOPE = 0.05
"""A model that seems to run backwards is noise. Turning it round would fit the inner folds' luck."""


def trusted_slope(slope: float, precision: float) -> float:
    """Draw a fitted slope towards one, as far as it is uncertain. `precision` is one over its variance."""
    return max((slope * precision + 1) / (precision + 1), LEAST_SLOPE)
