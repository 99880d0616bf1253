"""How a model knows a near-copy of a training case without holding the case.

A row's features are averaged in bundles, and the bundles placed in each of many random, coarse grids. The sketch holds
a digest of every occupied cell, in one sorted list: nothing says which cells were one patient's. A near-copy falls
into many occupied cells, and another patient into hardly any. Covariates and labels play no part.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache
from hashlib import blake2b, shake_256

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.io.tables.values import number_table
from EntropyRadiomicsLib.learning.data import likeness
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers, distinct_counts

FEWEST_FEATURES = 8
FEWEST_VALUES = 10
"""A feature with fewer distinct values may be a category, and is not used."""
CHANCE = 2e-4
"""The chance that a new patient is as near to a training patient as a copy must be."""
NEAREST, FARTHEST = 1e-3, 0.5
# These four belong to the file format. A row at the radius shares a cell in 3% of the grids.
GRIDS, AXES, SHARED_CELLS, CELL_RADII = 192, 24, 6, 5.9


@stored("sketch", "columns", "centre", "spread", "bundles", "whitening", "radius", "cells")
@dataclass(frozen=True)
class Sketch:
    """The cells that the training rows occupy.

    Attributes:
        centre: Each column's mean, and `spread` its SD, both roughly.
        radius: How far from a training row, in SDs of the whitened bundles, a row is taken for a copy.
    """

    columns: tuple[str, ...]
    centre: Floats
    spread: Floats
    bundles: Floats
    whitening: Floats
    radius: float
    cells: Integers

    def __post_init__(self) -> None:
        count, bundles = len(self.columns), len(self.whitening)
        shapes = self.centre.shape, self.spread.shape, self.bundles.shape, self.whitening.shape
        fits = shapes == ((count,), (count,), (count, bundles), (bundles, bundles))
        if not (fits and self.radius > 0 and (self.spread > 0).all()):
            raise ValueError("the parts of a sketch do not fit together")

    def features(self, table: pd.DataFrame) -> pd.DataFrame:
        return number_table(table.reindex(columns=list(self.columns)), self.columns)

    def recognises(self, table: pd.DataFrame) -> Flags:
        """Whether each row is a near-copy of a training row. Missing features count as average."""
        values = self.features(table).to_numpy()
        shared = np.isin(_digests(_cells(self.places(values), self.radius)), self.cells).sum(axis=1)
        return (shared >= SHARED_CELLS) & (np.isnan(values).mean(axis=1) <= 0.5)

    def places(self, values: Floats) -> Floats:
        return np.nan_to_num((values - self.centre) / self.spread).clip(-1e6, 1e6) @ self.bundles @ self.whitening


@lru_cache(maxsize=2)
def _grids(count: int) -> tuple[Integers, Floats, Floats]:
    """The grids come from a hash, so that they are the same in every version."""
    stream = np.frombuffer(shake_256(b"sketch").digest(8 * (count + 2) * GRIDS * AXES), "<i8").reshape(count + 2, -1)
    return stream[0], stream[1] / 2.0**64, stream[2:] / 2.0**64 * np.sqrt(12 / count)


def _cells(places: Floats, radius: float) -> Integers:
    """Number each row's cell in each grid."""
    factors, offsets, axes = _grids(places.shape[1])
    blocks = np.array_split(places, len(places) // 32 + 1)
    steps = (np.floor(block @ axes / (CELL_RADII * radius) + offsets).astype(np.int64) for block in blocks)
    return np.vstack([((each + 1) * factors).reshape(-1, GRIDS, AXES).sum(axis=2) for each in steps])


def _digests(cells: Integers) -> Integers:
    hashes = (blake2b(cell.to_bytes(8, signed=True), digest_size=5).digest() for cell in cells.ravel().tolist())
    return np.fromiter(map(int.from_bytes, hashes), np.int64, cells.size).reshape(cells.shape)


def sketches_of(features: pd.DataFrame, patients: Integers) -> tuple[Sketch, ...]:
    """Sketch the training rows. There is no sketch of features too few to tell patients apart or to hide a value."""
    order, numbers = patients.argsort(kind="stable"), np.unique(patients, return_inverse=True)[1]
    features = features.iloc[order].loc[
        :, distinct_counts(features.groupby(patients).first().to_numpy()) >= FEWEST_VALUES
    ]
    features = features.iloc[:, likeness.telling_columns(features.to_numpy())]
    values = features.to_numpy()
    if values.shape[1] < FEWEST_FEATURES:
        return ()
    centre, spread = likeness.centre_and_spread(values)
    spread = 2 ** (np.round(2 * np.log2(spread)) / 2)
    centre = np.round(2 * centre / spread) * spread / 2
    bundles = likeness.bundles(scores := likeness.z_scores(values))
    whitening = likeness.whitening(np.nan_to_num(scores) @ bundles).round(1) + 0.0
    sketch = Sketch(tuple(features.columns), centre, spread, bundles, whitening, 1.0, np.zeros(0, np.int64))
    places = sketch.places(values)
    radius = _radius(places, numbers[order])
    return (replace(sketch, radius=radius, cells=np.unique(_digests(_cells(places, radius)))),)


def _radius(places: Floats, patients: Integers) -> float:
    """Find a distance within which distinct patients hardly ever come, from how near the training patients do."""
    near = likeness.neighbours(places, patients)
    radius = min(np.median(near.distances[:, 0]) * CHANCE ** np.median(near.spacing(1)), FARTHEST)
    radius = float(f"{max(radius, NEAREST):.2g}")
    while radius > NEAREST and _crowded(_cells(places, radius), patients):
        radius = float(f"{0.85 * radius:.2g}")
    return radius


def _crowded(cells: Integers, patients: Integers) -> bool:
    """Whether the other patients' cells come half way to making a copy of more than one row in a thousand."""
    owners = pd.Series(patients.repeat(GRIDS)).groupby(cells.ravel())
    shared = (owners.transform("min") != owners.transform("max")).to_numpy().reshape(cells.shape).sum(axis=1)
    return bool((shared >= SHARED_CELLS / 2).mean() > 1e-3)
