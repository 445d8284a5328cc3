"""Nearest neighbours of queries in which one feature at a time is replaced by a typical value.

Training rows come as features × rows.
"""

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.kernels.distance import term
from fsbench.kernels.jit import kernel


@kernel
def add_distances(columns: Floats, caps: Floats, squared: bool, queries: Floats, distances: Floats) -> None:
    for first in range(0, len(queries), 8):  # these share each column while it is in the cache
        for f in range(len(columns)):
            for q in range(first, min(first + 8, len(queries))):
                value, cap = queries[q, f], caps[f]
                for row in range(columns.shape[1]):
                    distances[q, row] += term(columns[f, row] - value, squared, cap)


@kernel
def nearest_when_masked(
    columns: Floats,
    caps: Floats,
    squared: bool,
    queries: Floats,
    typical: Floats,
    reach: Floats,
    distances: Floats,
    order: Ints,
    found: Ints,
) -> None:
    """Set `found[q, f]` to query q's nearest rows once its feature f is `typical[f]`. Ties go to the lower row.

    `order[q]` sorts the rows by their unmasked `distances`. Masking brings no row nearer by more than `reach[q, f]`,
    so only the start of that order is read.
    """
    k = found.shape[2]
    gaps = np.empty(k)
    for q in range(len(queries)):
        for f in range(len(columns)):
            gaps[:] = np.inf
            for row in order[q]:
                if distances[q, row] - reach[q, f] > gaps[k - 1]:
                    break
                value, cap = columns[f, row], caps[f]
                change = term(value - typical[f], squared, cap) - term(value - queries[q, f], squared, cap)
                gap, slot = distances[q, row] + change, k
                while slot and (gap < gaps[slot - 1] or (gap == gaps[slot - 1] and row < found[q, f, slot - 1])):
                    slot -= 1
                    if slot + 1 < k:
                        gaps[slot + 1], found[q, f, slot + 1] = gaps[slot], found[q, f, slot]
                if slot < k:
                    gaps[slot], found[q, f, slot] = gap, row
