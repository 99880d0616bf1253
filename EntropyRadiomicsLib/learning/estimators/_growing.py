"""Growing regression trees on columns that were sorted once.

A tree is one that `DecisionTreeRegressor` of scikit-learn 1.10 grows: the columns are drawn by the same random numbers,
and only round-off decides otherwise between equally good cuts. That class sorts each node's values again for each
column, and checks its arguments for each tree.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.jit import inner, leaf
from EntropyRadiomicsLib.core.lanes import WIDTH, bit_count, bits, load, lowest_bit
from EntropyRadiomicsLib.learning.estimators.tree import Nodes
from EntropyRadiomicsLib.stats.arrays import Floats, Integers

Ranks = NDArray[np.unsignedinteger]
LARGEST_DRAW = 2**31 - 1
_TIED = np.float32(1e-7)


class Sorted(NamedTuple):
    """Columns × ranks of `values`, and columns × rows of `ranks`, which are short since a tree waits for memory."""

    values: NDArray[np.float32]
    ranks: Ranks

    @classmethod
    def of(cls, values: NDArray[np.float32]) -> Self:
        columns = np.ascontiguousarray(values.T)
        ranks = np.empty(columns.shape, np.uint16 if len(values) <= 2**16 else np.uint32)
        np.put_along_axis(ranks, columns.argsort(axis=1), np.arange(len(values), dtype=ranks.dtype), axis=1)
        return cls(np.sort(columns, axis=1), ranks)


class Limits(NamedTuple):
    """`tried` columns compete for a split, each at its best cut or, if `extra`, at a random one."""

    tried: int
    depth: int
    leaf: int
    extra: bool


class Room(NamedTuple):
    """What a growing tree works in.

    Attributes:
        ranks: A node's ranks in one column, in order, and then room to sort them.
        rows: The row at each of those ranks.
        marks: A bit for each rank, all clear between uses.
        sums: The weighted response, summed over a node and left of a cut.
        pool: The columns to draw from. Those that are constant in a node come first.
        constant: Those columns in the order in which they were found.
        waiting: For each node still to grow: its first and last place among the rows, its depth, its number of constant
            columns, and its place among the tree's `children`.
        random: The state of the random numbers.
        gains: The squared error that each column has removed.
    """

    ranks: Ranks
    rows: Ranks
    marks: Integers
    sums: Floats
    pool: Integers
    constant: Integers
    waiting: Integers
    random: Integers
    gains: Floats

    @classmethod
    def of(cls, rows: int, columns: int, outputs: int) -> Self:
        marks, pool, constant, random = (np.zeros(size, np.int64) for size in (rows // 32 + 1, columns, columns, 1))
        (ranks, at_ranks), waiting = np.zeros((2, rows + 2 * WIDTH), np.uint32), np.zeros((rows + 1, 5), np.int64)
        return cls(ranks, at_ranks, marks, np.zeros((2, outputs)), pool, constant, waiting, random, np.zeros(columns))


@leaf
def grow_tree(
    columns: Sorted, response: Floats, weights: Floats, rows: Integers, limits: Limits, room: Room, nodes: Nodes
) -> int:
    """Grow a tree of these rows into `nodes`, depth first, and return how many it has. `room.random` is its seed."""
    for column in range(len(room.pool)):
        room.pool[column], room.gains[column] = column, 0
    waiting, count, last = room.waiting, 0, 0
    _wait(waiting[0], 0, len(rows), 0, 0, -1)
    while last >= 0:
        start, end, depth, constants, link = waiting[last]
        own = rows[start:end]
        if link >= 0:
            nodes.children[link // 2, link % 2] = count
        weight, mixed = _sum_up(response, weights, own, room.sums[0])
        for output in range(response.shape[1]):
            nodes.outputs[count, output] = room.sums[0, output] / weight
        column = -1
        if mixed and depth < limits.depth and len(own) >= 2 * limits.leaf:
            column, threshold, gain, constants = _split(
                columns, response, weights, own, weight, constants, limits, room
            )
        if column < 0:
            nodes.feature[count] = nodes.children[count, 0] = nodes.children[count, 1] = nodes.threshold[count] = -1
            last -= 1
        else:
            nodes.feature[count], nodes.threshold[count] = column, threshold
            room.gains[column] += gain
            middle = start + _partition(own, columns.values[column], columns.ranks[column], threshold)
            _wait(waiting[last], middle, end, depth + 1, constants, 2 * count + 1)
            last += 1
            _wait(waiting[last], start, middle, depth + 1, constants, 2 * count)
        count += 1
    return count


@inner
def _wait(entry: Integers, start: int, end: int, depth: int, constants: int, link: int) -> None:
    entry[0], entry[1], entry[2], entry[3], entry[4] = start, end, depth, constants, link


@inner
def _sum_up(response: Floats, weights: Floats, rows: Integers, sums: Floats) -> tuple[float, bool]:
    """Fill in the sums, and give the rows' weight and whether their responses differ."""
    weight, mixed = 0.0, False
    for row in rows:
        weight += weights[row]
    for output in range(len(sums)):
        total = 0.0
        for row in rows:
            total += weights[row] * response[row, output]
            mixed |= response[row, output] != response[rows[0], output]
        sums[output] = total
    return weight, mixed


@inner
def _split(
    columns: Sorted,
    response: Floats,
    weights: Floats,
    rows: Integers,
    weight: float,
    known: int,
    limits: Limits,
    room: Room,
) -> tuple[int, float, float, int]:
    """Give a node's column or -1, its threshold, the squared error that it removes, and the count of constant columns.

    A constant column uses up a turn, but drawing goes on until one varies. The first `known` were constant above.
    """
    pool, ranks = room.pool, room.ranks[: len(rows)]
    best, chosen, threshold = -1.0, -1, 0.0
    unused, drawn_known, constants, turns = len(pool), 0, known, 0
    while unused > constants and (turns < limits.tried or unused == len(pool)):
        turns += 1
        place = drawn_known + _draw(room.random) % (unused - (constants - known) - drawn_known)
        if place < known:
            pool[place], pool[drawn_known] = pool[drawn_known], pool[place]
            drawn_known += 1
            continue
        place += constants - known
        column = pool[place]
        values = columns.values[column]
        if len(rows) < WIDTH:
            _order_few(rows, columns.ranks[column], room.ranks, room.rows)
        else:
            _order_many(rows, columns.ranks[column], room.marks, room.ranks, room.rows)
        low, high = values[ranks[0]], values[ranks[-1]]
        if high <= low + _TIED:
            pool[place], pool[constants], room.constant[constants] = pool[constants], column, column
            constants += 1
            continue
        unused -= 1
        pool[place], pool[unused] = pool[unused], column
        at = (np.float64(high) - low) * _draw(room.random) / LARGEST_DRAW + low if limits.extra else np.nan
        score, cut = _best_cut(values, room.rows, ranks, response, weights, weight, at, limits.leaf, room.sums, best)
        if score > best:
            best, chosen = score, column
            threshold = at if limits.extra else (np.float64(values[ranks[cut - 1]]) + values[ranks[cut]]) / 2
    for place in range(known):
        pool[place] = room.constant[place]
    for total in room.sums[0]:
        best -= total * total / weight
    return chosen, threshold, best, constants


@inner
def _draw(state: Integers) -> int:
    """Take a step of Marsaglia's xorshift on 32 bits."""
    bits = state[0]
    bits ^= (bits << 13) & 0xFFFFFFFF
    bits ^= bits >> 17
    bits ^= (bits << 5) & 0xFFFFFFFF
    state[0] = bits
    return bits & LARGEST_DRAW


@inner
def _order_few(rows: Integers, ranks: Ranks, ordered: Ranks, at_ranks: Ranks) -> None:
    """Sort the ranks of fewer than `WIDTH` rows: each goes after as many others as are smaller."""
    for place, row in enumerate(rows):
        rank = ordered[np.uint64(WIDTH + place)] = ranks[np.uint64(row)]
        at_ranks[rank] = row
    every, used = load(ordered, (WIDTH,)), (1 << len(rows)) - 1
    for rank in ordered[WIDTH : WIDTH + len(rows)]:
        ordered[np.uint64(bit_count(bits(every < rank) & used))] = rank


@inner
def _order_many(rows: Integers, ranks: Ranks, marks: Integers, ordered: Ranks, at_ranks: Ranks) -> None:
    """Sort the rows' ranks without comparing them: mark each, and read the marks."""
    for row in rows:
        rank = np.int64(ranks[np.uint64(row)])
        at_ranks[np.uint64(rank)] = row
        marks[np.uint64(rank >> 5)] |= 1 << (rank & 31)
    done = 0
    for word in range(len(marks)):
        marked, marks[word] = int(marks[word]), 0
        place, done = done, done + bit_count(marked)
        while True:
            for _ in range(8):  # a fixed count is predictable, and later words overwrite the excess
                ordered[np.uint64(place)] = 32 * word + (lowest_bit(marked) & 31)
                marked &= marked - 1
                place += 1
            if not marked:
                break


@inner
def _best_cut(
    values: NDArray[np.float32],
    rows: Ranks,
    ranks: Ranks,
    response: Floats,
    weights: Floats,
    weight: float,
    at: float,
    fewest: int,
    sums: Floats,
    to_beat: float,
) -> tuple[float, int]:
    """Give the most that a cut explains, if above `to_beat`, and the rows to its left. It is `at`, if not NaN."""
    for output in range(sums.shape[1]):
        sums[1, output] = 0
    best, cut, left = to_beat, 0, 0.0
    first, total = 0.0, sums[0, 0]  # the first output, often the only one, stays in a register
    for count in range(1, len(ranks) - fewest + 1):
        row = rows[ranks[np.uint64(count - 1)]]
        left += weights[row]
        first += weights[row] * response[row, 0]
        before, after, right = first * first, (total - first) * (total - first), weight - left
        for output in range(1, sums.shape[1]):
            part = sums[1, output] + weights[row] * response[row, output]
            sums[1, output] = part
            before += part * part
            after += (sums[0, output] - part) * (sums[0, output] - part)
        score = before / left + after / right
        if score > best and count >= fewest:
            below, above = values[ranks[count - 1]], values[ranks[count]]
            if above > below + _TIED if np.isnan(at) else below <= at < above:
                best, cut = score, count
    return best, cut


@inner
def _partition(rows: Integers, values: NDArray[np.float32], ranks: Ranks, threshold: float) -> int:
    """Move the rows at or below the threshold to the front, and count them."""
    count = 0
    for place in range(len(rows)):
        if values[ranks[rows[place]]] <= threshold:
            rows[place], rows[count] = rows[count], rows[place]
            count += 1
    return count
