"""One pass over a matrix for what most methods ask of its columns."""

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.kernels.jit import kernel
from fsbench.kernels.simd import WIDTH, load, magnitude, maximum, minimum, rounded, spread, store


@kernel
def _update(values: Floats, found: Floats) -> None:
    """Fold rows of values into the four rows of `found`. Both have at least WIDTH columns."""
    n, d = values.shape
    for top in range(0, n, 16):
        for start in range(0, d, WIDTH):
            f = min(start, d - WIDTH)  # the last vector overlaps the one before, which does no harm
            rows = range(top, min(top + 16, n))  # a loop for each result, which then stays in registers
            gap = load(found, 2 * d + f)
            for i in rows:
                x = load(values, i * d + f)
                gap = maximum(gap, magnitude(x - rounded(x)))
            store(found, 2 * d + f, gap)
            low = load(found, f)
            for i in rows:
                low = minimum(low, load(values, i * d + f))
            store(found, f, low)
            high = load(found, d + f)
            for i in rows:
                high = maximum(high, load(values, i * d + f))
            store(found, d + f, high)
            nan = load(found, 3 * d + f)
            for i in rows:
                nan = nan + load(values, i * d + f) * spread(0.0)
            store(found, 3 * d + f, nan)


@kernel
def _update_sparse(values: Floats, columns: Ints, n: int, found: Floats) -> None:
    stored, low, high = np.zeros(found.shape[1], np.int64), found[0], found[1]
    for i in range(len(values)):
        x, f = values[i], np.uint64(np.uint32(columns[i]))
        stored[f] += 1
        low[f], high[f] = x if x < low[f] else low[f], x if x > high[f] else high[f]
        if x != np.rint(x):
            found[2 + np.isnan(x), f] = x
    for j in range(len(stored)):
        if stored[j] < n:
            low[j], high[j] = min(low[j], 0.0), max(high[j], 0.0)


def column_stats(matrix: Matrix) -> Floats:
    """Four rows: least and greatest known value (NaN if none); not 0 if any is fractional; NaN if any is missing."""
    n, d = matrix.shape
    found = np.repeat([[np.inf], [-np.inf], [0], [0]], max(d, WIDTH), axis=1)
    if sparse.issparse(matrix):
        _update_sparse(matrix.data, matrix.indices, n, found)
    elif d < WIDTH:
        padded = np.zeros((n, WIDTH))
        padded[:, :d] = matrix
        _update(padded, found)
    else:
        _update(np.require(matrix, float, ["C", "W"]), found)
    found[:2, found[0] > found[1]] = np.nan
    return found[:, :d]
