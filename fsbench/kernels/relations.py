"""The joint entropy of two similarity relations between rows, without their n × n matrices.

A variable with a positive `radius` relates two rows fully if they are that close, and otherwise not at all.
One with a radius of 0 relates them by exp(-distance).
"""

import math
from typing import Any

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.kernels.jit import helper, kernel
from fsbench.kernels.simd import WIDTH, load, magnitude, maximum, minimum, spread, store


@helper
def _similarity(values: Any, inverses: Any, value: float, inverse: float, radius: float) -> Any:
    if radius > 0:
        step = (spread(radius) - magnitude(values - spread(value))) * spread(1e100)
        return minimum(maximum(step, spread(0.0)), spread(1.0))
    return minimum(values * spread(inverse), inverses * spread(value))


@kernel
def joint_entropies(
    ranks: Ints,
    starts: Ints,
    values: Floats,
    radii: Floats,
    features: Ints,
    lines: Ints,
    rows: Ints,
    groups: Ints,
    pivot: Floats,
    radius: float,
    table: Floats,
    first_value: int,
    found: Floats,
) -> None:
    """Add to `found[k]` n times the entropy of the least of two relations: the pivot's, and that of `features[k]`.

    That feature f has the value `values[starts[f] + ranks[lines[k], i]]` in row i; if its radius is 0, that is
    exp(value). The pivot has its g-th value, `pivot[g]`, in `rows[groups[g]:groups[g + 1]]`. If `table` is not empty,
    it relates some of the pivot's values, from `first_value` on, to all of them, and only their rows are summed.
    Rows that agree on both variables are one cell, and are counted once.
    """
    n = len(rows)
    span = (n // WIDTH + 1) * WIDTH
    # For each cell: the feature's value and its inverse, the same of the pivot, its size, and a row of the table.
    cells, sums = np.zeros((6, span)), np.empty(WIDTH)
    group_of, cell_of = np.empty(n, np.int64), np.empty(n, np.int64)
    for k in range(len(features)):
        f, used = features[k], 0
        for slot in range(starts[f + 1] - starts[f]):
            cell_of[slot] = -1
        for g in range(len(groups) - 1):
            first = used
            for i in range(groups[g], groups[g + 1]):
                rank = np.uint64(ranks[lines[k], np.uint64(rows[np.uint64(i)])])
                if cell_of[rank] < first:
                    value = values[starts[f] + np.int64(rank)]
                    cells[0, used], cells[1, used] = value, 1 / value
                    cells[2, used], cells[3, used], cells[4, used] = pivot[g], 1 / pivot[g], 0.0
                    cell_of[rank], group_of[used] = used, g
                    used += 1
                cells[4, np.uint64(cell_of[rank])] += 1
        for c in range(used, (used // WIDTH + 1) * WIDTH):
            cells[0, c] = cells[1, c] = cells[2, c] = cells[3, c] = 1.0
            cells[4, c] = 0.0
        entropy = found[k]
        for c in range(used):
            if len(table) and not 0 <= group_of[c] - first_value < len(table):
                continue
            if len(table) and (c == 0 or group_of[c] != group_of[c - 1]):
                for other in range(used):
                    cells[5, other] = table[group_of[c] - first_value, np.uint64(group_of[other])]
            total, x, over_x, p, over_p = spread(0.0), cells[0, c], cells[1, c], cells[2, c], cells[3, c]
            for at in range(0, used, WIDTH):
                own = _similarity(load(cells, at), load(cells, span + at), x, over_x, radii[f])
                if len(table):
                    theirs = load(cells, 5 * span + at)
                else:
                    theirs = _similarity(load(cells, 2 * span + at), load(cells, 3 * span + at), p, over_p, radius)
                total = total + minimum(own, theirs) * load(cells, 4 * span + at)
            store(sums, 0, total)
            mass = 0.0
            for lane in range(WIDTH):
                mass += sums[lane]
            entropy -= cells[4, c] * math.log(mass / n)
        found[k] = entropy
