"""Means over a sphere around each voxel of a region. Each row of the sphere is a difference of two running sums."""

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Mask
from EntropyRadiomicsLib.core.jit import leaf
from EntropyRadiomicsLib.core.volume import Region
from EntropyRadiomicsLib.features.layout import flat_positions, with_border
from EntropyRadiomicsLib.preprocess.boxes import grown


def sphere_means(array: Array, mask: Mask, sphere: Array) -> Array:
    """Average the finite voxels of the sphere at each voxel of a mask that is not empty, in storage order.

    Args:
        sphere: Its rows, as (slice, row, half the length) from its centre.
    """
    region = Region.from_mask("", mask)
    assert region is not None
    reach = np.abs(sphere).max(axis=0).tolist()
    box = grown(region.box, reach, mask.shape)
    values = array[box]
    lacking = [
        most - min(side.start - room.start, room.stop - side.stop)
        for most, side, room in zip(reach, region.box, box, strict=True)
    ]
    present = np.isfinite(values)
    inside = mask[box]
    if not any(lacking) and present.all():
        return _sums(values, inside, sphere) / (2 * sphere[:, 2] + 1).sum()
    values = np.where(present, values, 0)
    values, present, inside = (with_border(each, tuple(lacking)) for each in (values, present, inside))
    return _sums(values, inside, sphere) / _sums(present, inside, sphere)


def _sums(values: Array, mask: Mask, sphere: Array) -> Array:
    """Sum the spheres, which all lie inside the array."""
    running = np.zeros((*values.shape[:2], values.shape[2] + 1))
    running[:, :, 1:] = values
    _accumulate(running.reshape(-1, running.shape[2]))
    ends = flat_positions(sphere, running.shape) + 1
    starts = ends - 2 * sphere[:, 2] - 1
    spare = np.zeros(-len(sphere) % 4, np.int64)  # a row that ends where it starts adds nothing
    rows = np.stack([np.append(starts, spare), np.append(ends, spare)], axis=1).reshape(-1, 8)
    out = np.empty(np.count_nonzero(mask))
    _add_rows(
        running.ravel(), np.ascontiguousarray(mask).reshape(-1, mask.shape[2]), rows, np.empty(mask.shape[2]), out
    )
    return out


@leaf
def _accumulate(lines: Array) -> None:
    for line in lines:
        total = 0.0
        for index in range(len(line)):
            total += line[index]
            line[index] = total


@leaf
def _add_rows(running: Array, lines: Mask, rows: Array, totals: Array, out: Array) -> None:
    """Take each line of the mask from its first voxel to its last, with four of the sphere's rows at a time."""
    done, width = 0, lines.shape[1]
    for line in range(len(lines)):
        inside, first, end = lines[line], 0, width
        while first < width and not inside[first]:
            first += 1
        if first == width:
            continue
        while not inside[end - 1]:
            end -= 1
        at = line * (width + 1) + first
        for index in range(end - first):
            totals[index] = 0
        for four in range(len(rows)):
            steps = rows[four]
            pairs = (steps[0], steps[1]), (steps[2], steps[3]), (steps[4], steps[5]), (steps[6], steps[7])
            for index in range(end - first):
                total = totals[index]
                for start, stop in pairs:
                    total += running[np.uint64(at + stop + index)] - running[np.uint64(at + start + index)]
                totals[index] = total
        for index in range(end - first):
            if inside[first + index]:
                out[done] = totals[index]
                done += 1
