"""Sums of squares and of products down the columns of a matrix, each added up row after row."""

import numpy as np

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.kernels.jit import kernel


@kernel
def group_sums(X: Floats, rows: Ints, groups: Ints, weights: Floats, means: Floats, within: Floats) -> None:
    """Fill zeroed groups × columns arrays with weighted means and the sums of squares around them.

    Row `rows[i]` counts in `groups[i]` with `weights[i]`. Measuring from each group's first row makes one pass
    accurate, and exact for a constant column or whole numbers.
    """
    first, total = np.empty(len(means), np.int64), np.zeros(len(means))
    for i in range(len(rows)):
        g, weight = groups[i], weights[i]
        if total[g] == 0:
            first[g] = rows[i]
        total[g] += weight
        row, origin = rows[i], first[g]
        for f in range(X.shape[1]):
            gap = X[row, f] - X[origin, f]
            means[g, f] += weight * gap
            within[g, f] += weight * gap * gap
    for g in range(len(means)):
        size, origin = total[g], first[g]
        if size > 0:
            for f in range(X.shape[1]):
                within[g, f] = max(size * within[g, f] - means[g, f] * means[g, f], 0.0) / size
                means[g, f] = (size * X[origin, f] + means[g, f]) / size


def csr_arrays(X: Matrix) -> tuple[Floats, Ints, Ints]:
    """The values, their columns and each row's start, in the one set of types that the kernels are compiled for."""
    return X.data, X.indices.astype(np.int32, copy=False).view(np.uint32), X.indptr.astype(np.int64, copy=False)


@kernel
def add_rows(values: Floats, columns: Ints, starts: Ints, rows: Ints, groups: Ints, sums: Floats) -> None:
    """Add row `rows[i]` of a CSR matrix to row `groups[i]` of `sums`."""
    for i in range(len(rows)):
        own = sums[groups[i]]
        for at in range(np.uint64(starts[rows[i]]), np.uint64(starts[rows[i] + 1])):
            own[columns[at]] += values[at]


@kernel
def sparse_group_sums(
    values: Floats,
    columns: Ints,
    starts: Ints,
    rows: Ints,
    groups: Ints,
    weights: Floats,
    means: Floats,
    within: Floats,
) -> None:
    """As `group_sums`, for the three arrays of a CSR matrix, measuring from 0."""
    total = np.zeros(len(means))
    for i in range(len(rows)):
        g, weight = groups[i], weights[i]
        total[g] += weight
        sums, squares = means[g], within[g]
        for at in range(np.uint64(starts[rows[i]]), np.uint64(starts[rows[i] + 1])):
            f, x = columns[at], values[at]
            sums[f] += weight * x
            squares[f] += weight * x * x
    for g in range(len(means)):
        size = total[g]
        if size > 0:
            for f in range(means.shape[1]):
                within[g, f] = max(size * within[g, f] - means[g, f] * means[g, f], 0.0) / size
                means[g, f] /= size


@kernel
def column_products(values: Floats, columns: Ints, starts: Ints, places: Ints, products: Floats) -> None:
    """Add up the products of the columns of a CSR matrix that have a place, which is -1 for the others."""
    held, own = np.empty(len(products) + 1, np.uint64), np.empty(len(products) + 1)
    for row in range(len(starts) - 1):
        count = 0
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            held[count], own[count] = places[columns[at]], values[at]
            count += places[columns[at]] >= 0
        for i in range(count):
            for j in range(count):
                products[held[i], held[j]] += own[i] * own[j]


@kernel
def pair_sums(X: Floats, pairs: Ints, weights: Floats, total: Floats) -> None:
    """Add to `total` each pair of rows' weighted squared differences."""
    for i in range(len(pairs)):
        a, b, weight = pairs[i, 0], pairs[i, 1], weights[i]
        for f in range(X.shape[1]):
            gap = X[a, f] - X[b, f]
            total[f] += weight * gap * gap


@kernel
def centred_products(X: Floats, y: Ints, shares: Floats, squares: Floats, products: Floats, own: Floats) -> None:
    """Add up the centred columns' `squares`, their `products` with each centred class indicator, and its `own`."""
    n, d = X.shape
    mean, centred = np.zeros(d), np.zeros(d)
    for i in range(n):
        for f in range(d):
            mean[f] += X[i, f]
    for f in range(d):
        mean[f] /= n
    for i in range(n):
        for f in range(d):
            gap = X[i, f] - mean[f]
            centred[f] = gap
            squares[f] += gap * gap
        for c in range(len(shares)):
            member = (y[i] == c) - shares[c]
            own[c] += member * member
            for f in range(d):
                products[c, f] += centred[f] * member
