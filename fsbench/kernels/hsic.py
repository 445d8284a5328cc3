"""Sums over pairs of rows, for HSIC under kernels that depend on a distance which adds up over features.

`z` is features × rows, with each feature's least value at 0 and the rows filled up to a multiple of WIDTH. A gap is
the difference of two values, at most the feature's `cap`, and squared if `squared`.

Equal values add nothing, so a pair need only be visited from its greater value. A `thin` feature, which is mostly
0, is done that way and skips its zeros. Any other visits the pairs below the diagonal.
"""

import numpy as np

from fsbench.kernels.jit import helper, kernel
from fsbench.kernels.simd import WIDTH, load, magnitude, maximum, minimum, spread, store

_TILE = 16
"""Features that stay in the cache while the rows go by."""


@helper
def _gaps(z, f, i, j, cap, squared, both_ways):  # type: ignore[no-untyped-def]
    gap = spread(z[f, i]) - load(z, f * z.shape[1] + j)
    gap = minimum(magnitude(gap) if both_ways else maximum(gap, spread(0.0)), spread(cap))
    return gap * gap if squared else gap


@helper
def _reach(z, thin, f, i):  # type: ignore[no-untyped-def]
    """Row i's gaps to the rows before the first bound count both ways; those up to the second, only downward."""
    if thin[f]:
        return 0, z.shape[1] if z[f, i] else 0
    return i - i % WIDTH, i - i % WIDTH + WIDTH


@helper
def _similarity(distance, rate):  # type: ignore[no-untyped-def]
    """exp(-rate * distance) to within 1e-13, as the 64th power of a series, since `exp` is not vectorised.

    A rate of 0 stands for the linear kernel, which after centring is minus half the squared distance.
    """
    if rate == 0:
        return distance * spread(-0.5)
    x = maximum(distance * spread(-rate / 64), spread(-0.625))
    value = spread(1 / 5040)
    for coefficient in (1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        value = value * x + spread(coefficient)
    for _ in range(6):
        value = value * value
    return value


@kernel
def add_gaps(z, caps, thin, squared, half):  # type: ignore[no-untyped-def]
    """Add each pair's gaps to one of its two cells of `half`; the distances are `half + half.T`."""
    n = z.shape[1]
    for first in range(0, len(z), _TILE):
        for i in range(n):
            for f in range(first, min(first + _TILE, len(z))):
                mirrored, stop = _reach(z, thin, f, i)
                for j in range(0, stop, WIDTH):
                    gap = _gaps(z, f, i, j, caps[f], squared, j < mirrored)
                    store(half, i * n + j, load(half, i * n + j) + gap)


@kernel
def similarities(distances, rate, out):  # type: ignore[no-untyped-def]
    for at in range(0, distances.size, WIDTH):
        store(out, at, _similarity(load(distances, at), rate))


@kernel
def changes(z, caps, thin, squared, sign, rate, distances, before, weights):  # type: ignore[no-untyped-def]
    """For each feature, how the sum of weights × kernel changes when `sign` times its gaps join the distances."""
    n, totals = z.shape[1], np.zeros((len(z), WIDTH))
    for first in range(0, len(z), _TILE):
        for i in range(n):
            for f in range(first, min(first + _TILE, len(z))):
                mirrored, stop = _reach(z, thin, f, i)
                total = load(totals, f * WIDTH)
                for j in range(0, stop, WIDTH):
                    gap, at = _gaps(z, f, i, j, caps[f], squared, j < mirrored), i * n + j
                    after = _similarity(load(distances, at) + spread(sign) * gap, rate)
                    total = total + load(weights, at) * (after - load(before, at))
                store(totals, f * WIDTH, total)
    return totals
