"""How a model knows its training cases again without holding them."""

from __future__ import annotations

from hashlib import blake2b

import numpy as np

from EntropyRadiomicsLib.learning.data.encoding import Input
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers

MIN_MEASURED = 3
"""With fewer values that are not whole numbers, two patients may well agree in all of them."""


def fingerprints(values: Floats, inputs: tuple[Input, ...]) -> Integers:
    """Digest each row's features one way, so that a model knows its training cases without holding their IDs.

    The digest is of single precision, and is 0 where the features are too few to tell cases apart.
    """
    features = values[:, [not each.covariate for each in inputs]]
    telling = (np.nan_to_num(features) % 1 != 0).sum(axis=1) >= MIN_MEASURED
    rounded = (np.nan_to_num(features).clip(-1e38, 1e38) + 0.0).astype("<f4")
    digests = b"".join(blake2b(row.tobytes(), digest_size=8).digest() for row in rounded)
    return np.frombuffer(digests, "<i8") * telling


def recognised(values: Floats, inputs: tuple[Input, ...], known: Integers) -> Flags:
    return np.isin(fingerprints(values, inputs), known[known != 0])
