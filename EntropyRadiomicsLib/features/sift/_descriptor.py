"""Lowe's orientation and descriptor at given pixels, from a slice's gradients. Directions are in turns."""

import math

import numpy as np

from EntropyRadiomicsLib.core.arrays import Floats, Integers
from EntropyRadiomicsLib.core.jit import leaf

_DIRECTIONS = 36
_LARGEST_ELEMENT = 0.2


def dominant_direction(size: Floats, direction: Floats, places: Integers, scale: float) -> Floats:
    """The peak of a smoothed 36-bin histogram of the gradients under a Gaussian of 1.5 scales, fitted by a parabola."""
    bins = np.rint(direction * _DIRECTIONS).astype(np.int64) % _DIRECTIONS
    counts = np.zeros((len(places), _DIRECTIONS))
    _count_directions(size, bins, places, _gaussian(1.5 * scale, round(4.5 * scale)), counts)
    for _ in range(2):
        counts = np.roll(counts, 1, axis=1) + 2 * counts + np.roll(counts, -1, axis=1)
    peaks = np.argmax(counts >= (1 - 1e-9) * counts.max(axis=1, keepdims=True), axis=1)  # round-off breaks no tie
    before, peak, after = (counts[np.arange(len(places)), (peaks + step) % _DIRECTIONS] for step in (-1, 0, 1))
    bend = before - 2 * peak + after
    shifts = np.divide(before - after, 2 * bend, out=np.zeros(len(places)), where=bend < -1e-9 * peak)
    return np.where(np.isnan(counts).any(axis=1), np.nan, (peaks + shifts) / _DIRECTIONS)


def describe(
    size: Floats,
    direction: Floats,
    places: Integers,
    turns: Floats,
    scale: float,
) -> Floats:
    """Histograms of 8 directions in 4×4 cells of 3 scales, scaled to length 1, capped at 0.2 and scaled again."""
    cell = 3 * scale
    weights = _gaussian(2 * cell, math.ceil(2.5 * math.sqrt(2) * cell))
    counts = np.zeros((len(places), 6, 6, 8))  # a ring of spare cells takes what is shared beyond the edge
    _count_cells(size, direction, places, np.nan_to_num(turns), cell, weights, counts)
    found = _unit(np.minimum(_unit(counts[:, 1:-1, 1:-1].reshape(-1, 128)), _LARGEST_ELEMENT))
    found[np.isnan(turns)] = np.nan
    return found


def _gaussian(width: float, reach: int) -> Floats:
    return np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)


def _unit(rows: Floats) -> Floats:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths == 0, 1, lengths)


@leaf
def _count_directions(
    size: Floats,
    bins: Integers,
    places: Integers,
    weights: Floats,
    counts: Floats,
) -> None:
    reach = len(weights) // 2
    for point in range(len(places)):
        top, left = places[point, 0] - reach, places[point, 1] - reach
        for y in range(max(top, 0), min(top + len(weights), size.shape[0])):
            for x in range(max(left, 0), min(left + len(weights), size.shape[1])):
                counts[point, bins[y, x]] += size[y, x] * weights[y - top] * weights[x - left]


@leaf
def _count_cells(
    size: Floats,
    direction: Floats,
    places: Integers,
    turns: Floats,
    cell: float,
    weights: Floats,
    counts: Floats,
) -> None:
    """Share each gradient linearly between the two nearest rows, columns and directions."""
    reach = len(weights) // 2
    for point in range(len(places)):
        cos, sin = math.cos(2 * math.pi * turns[point]) / cell, math.sin(2 * math.pi * turns[point]) / cell
        top, left = places[point, 0] - reach, places[point, 1] - reach
        for y in range(max(top, 0), min(top + len(weights), size.shape[0])):
            for x in range(max(left, 0), min(left + len(weights), size.shape[1])):
                down, right = y - top - reach, x - left - reach
                row, column = down * cos - right * sin + 2.5, down * sin + right * cos + 2.5
                if not (0 < row < 5 and 0 < column < 5):
                    continue
                angle = 8 * (direction[y, x] - turns[point] + 2)
                weight = size[y, x] * weights[y - top] * weights[x - left]
                r, c, a = int(row), int(column), int(angle)
                for i in range(2):
                    for j in range(2):
                        share = weight * abs(1 - i - row + r) * abs(1 - j - column + c)
                        counts[point, r + i, c + j, a & 7] += share * (a + 1 - angle)
                        counts[point, r + i, c + j, a + 1 & 7] += share * (angle - a)
