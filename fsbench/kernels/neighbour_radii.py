"""How far the k-th nearest row would be if each of many candidates joined a subset of features."""

import math

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.kernels.jit import helper, kernel
from fsbench.kernels.simd import WIDTH, below, load, maximum, minimum, spread, store


@helper
def _search(tile: Floats, row: int, others: Ints, so_far: Floats, best: Floats) -> None:
    """Fill `best` (k × WIDTH) with the least squared distances. `others` ascend by their distance `so_far`."""
    for slot in range(len(best)):
        store(best, slot * WIDTH, spread(np.inf))
    own, bound = load(tile, row * WIDTH), spread(np.inf)
    for other in others:
        # A further feature only adds distance, so nothing after this row can be nearer.
        if not below(spread(so_far[other]), bound):
            return
        step = load(tile, other * WIDTH) - own
        gap = spread(so_far[other]) + step * step
        if below(gap, bound):
            for slot in range(len(best)):
                held = load(best, slot * WIDTH)
                bound, gap = minimum(held, gap), maximum(held, gap)
                store(best, slot * WIDTH, bound)


@kernel
def log_radius_ratios(tiles: Floats, y: Ints, k: int, first: int, so_far: Floats, order: Ints, sums: Floats) -> None:
    """Add to `sums[candidate]` the log of (k-th distance to any row / k-th distance within the class).

    `tiles` is `simd.blocks` of the candidates. `so_far` holds the squared distances of the rows from `first` on to
    all rows, and `order` sorts each row of it, with the row itself last.
    """
    n = len(y)
    anyone, same, mates = np.empty((k, WIDTH)), np.empty((k, WIDTH)), np.empty(n, np.int64)
    for i in range(len(so_far)):
        row, others, count = first + i, order[i, : n - 1], 0
        for other in others:
            mates[count] = other
            count += y[other] == y[row]
        for t in range(len(tiles)):
            _search(tiles[t], row, others, so_far[i], anyone)
            _search(tiles[t], row, mates[:count], so_far[i], same)
            for lane in range(WIDTH):
                sums[t * WIDTH + lane] += math.log((anyone[k - 1, lane] + 1e-30) / (same[k - 1, lane] + 1e-30)) / 2
