"""Relief's differences between rows, summed over features or over pairs, to the last bit as Weka sums them.

Numeric values are scaled to [0, 1], nominal ones are codes, and missing ones are NaN.
`unknown` is, for a nominal feature, its difference when a value is missing, and NaN for a numeric one.
`plain` says that every difference is just |a - b|.
Dense rows come as `z[chunk, row, lane]`: WIDTH features of all rows lie together, and so stay in the cache.
Sparse rows come as CSR arrays, and `absent` is what each feature's zero was scaled to.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fsbench.arrays import Floats, Ints
from fsbench.kernels.jit import helper, kernel
from fsbench.kernels.simd import AVX512, WIDTH, fill_nan, load, magnitude, maximum, minimum, spread, store


def _multiply_add(name: str) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(args[0].type, [args[0].type] * 3)
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f64"), args)

    return intrinsic(lambda _, a, b, c: (a(a, b, c), emit))


# Both are a * b + c. The first always rounds once, and the second where that is quicker.
_fused, _scaled_sum = _multiply_add("fma"), _multiply_add("fmuladd")


@intrinsic
def _prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to bring WIDTH values into the cache."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data, word = context.make_array(array)(context, builder, args[0]).data, ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0i8")
        for line in range(0, WIDTH, 8):
            address = builder.gep(data, [builder.add(args[1], args[1].type(line))])
            builder.call(prefetch, [builder.bitcast(address, cgutils.voidptr_t), word(0), word(3), word(1)])

    return types.void(array, types.intp), emit


def aligned(*shape: int) -> Floats:
    """An empty array with a last axis of WIDTH that starts on a cache line: a load across two costs double."""
    spare = np.empty(math.prod(shape) * WIDTH + 8)
    start = -spare.ctypes.data % 64 // 8
    return spare[start : start - 8].reshape(*shape, WIDTH)


@lru_cache(8)
def reciprocals(largest: int) -> Floats:
    """Row m holds 1/m and its rounding error.

    With both, two multiplications give a/m to about 104 bits. No quotient by a whole number lies that near the
    middle between two floats, so it rounds as the far slower division does, unless it underflows.
    """
    m = np.maximum(np.arange(largest + 1), 1)
    high = 1 / m
    head = high.astype(np.float32).astype(float)  # short enough for its product with m to be exact
    return np.column_stack([high, (1 - m * head - m * (high - head)) / m])


@helper
def _difference(a: Any, b: Any, unknown: Any, squared: bool) -> Any:
    one = spread(1.0)
    farthest = fill_nan(maximum(a, one - a), fill_nan(maximum(b, one - b), one))
    gap = fill_nan(minimum(magnitude(a - b), one), fill_nan(unknown, farthest))
    return gap * gap if squared else gap


@kernel
def scale(X: Floats, low: Floats, span: Floats, z: Floats) -> None:
    n, d = X.shape
    for top in range(0, n, 8):
        for chunk in range(len(z)):
            shift, unit = load(low, chunk * WIDTH), load(span, chunk * WIDTH)
            for i in range(top, min(top + 8, n)):
                store(z, (chunk * n + i) * WIDTH, (load(X, i * d + chunk * WIDTH) - shift) / unit)


@kernel
def dense_distances(
    z: Floats,
    panel: Floats,
    plain: bool,
    unknown: Floats,
    squared: bool,
    weights: Floats,
    block: Ints,
    others: Ints,
    out: Floats,
) -> None:
    """Set `out[j, lane]` to the distance from `others[j]` to `block[lane]`. `panel` is WIDTH × WIDTH of scratch."""
    last = len(others) - 1
    for chunk in range(len(z)):
        begin, count = np.uint64(chunk * WIDTH), np.uint64(min(WIDTH, len(weights) - chunk * WIDTH))
        for lane in range(len(block)):
            row = np.uint64(block[lane])
            for f in range(WIDTH):
                panel[f, lane] = z[chunk, row, f]
        for j in range(0, len(others), 1 + AVX512):  # two rows share each load, and hide each other's latency
            k = min(j + 1, last) if AVX512 else j  # LLVM then drops the second sum
            a, b = np.uint64(others[j]), np.uint64(others[k])
            # A class's rows lie too far apart to be foreseen.
            for ahead in range(j + 8, min(j + 9 + AVX512, len(others))):
                _prefetch(z, (chunk * z.shape[1] + others[ahead]) * WIDTH)
            to_a = load(out, j * WIDTH) if chunk else spread(0.0)
            to_b = load(out, k * WIDTH) if chunk else spread(0.0)
            if plain and squared:
                for f in range(count):
                    values, weight = load(panel, f * WIDTH), spread(weights[begin + f])
                    from_a, from_b = values - spread(z[chunk, a, f]), values - spread(z[chunk, b, f])
                    to_a, to_b = _scaled_sum(from_a * from_a, weight, to_a), _scaled_sum(from_b * from_b, weight, to_b)
            elif plain:
                for f in range(count):
                    values, weight = load(panel, f * WIDTH), spread(weights[begin + f])
                    to_a = _scaled_sum(magnitude(values - spread(z[chunk, a, f])), weight, to_a)
                    to_b = _scaled_sum(magnitude(values - spread(z[chunk, b, f])), weight, to_b)
            else:
                for f in range(count):
                    values, weight = load(panel, f * WIDTH), spread(weights[begin + f])
                    fill = spread(unknown[begin + f])
                    to_a = _scaled_sum(_difference(values, spread(z[chunk, a, f]), fill, squared), weight, to_a)
                    to_b = _scaled_sum(_difference(values, spread(z[chunk, b, f]), fill, squared), weight, to_b)
            store(out, j * WIDTH, to_a)
            store(out, k * WIDTH, to_b)


@kernel
def row_distances(z: Floats, plain: bool, unknown: Floats, weights: Floats, row: int, out: Floats) -> None:
    """Set `out[j]` to parts of the distance from row j to `row`. With one row to measure, the lanes hold features."""
    n = z.shape[1]
    for chunk in range(len(z)):
        a = load(z, (chunk * n + row) * WIDTH)
        fill, weight = load(unknown, chunk * WIDTH), load(weights, chunk * WIDTH)
        for j in range(n):
            b = load(z, (chunk * n + j) * WIDTH)
            gap = magnitude(a - b) if plain else _difference(a, b, fill, False)
            store(out, j * WIDTH, _scaled_sum(gap, weight, load(out, j * WIDTH) if chunk else spread(0.0)))


@kernel
def dense_sums(
    z: Floats,
    plain: bool,
    unknown: Floats,
    squared: bool,
    first: Ints,
    second: Ints,
    coefficients: Floats,
    totals: Floats,
) -> None:
    """Add to `totals` each pair's coefficient times its differences."""
    n = z.shape[1]
    for chunk in range(len(z)):
        total, fill = load(totals, chunk * WIDTH), load(unknown, chunk * WIDTH)
        for p in range(len(first)):
            a, b = load(z, (chunk * n + first[p]) * WIDTH), load(z, (chunk * n + second[p]) * WIDTH)
            gap = magnitude(a - b) if plain and not squared else _difference(a, b, fill, squared)
            total = _scaled_sum(spread(coefficients[p]), gap, total)
        store(totals, chunk * WIDTH, total)


@kernel
def dense_means(
    z: Floats,
    plain: bool,
    unknown: Floats,
    rows: Ints,
    others: Ints,
    coefficients: Floats,
    sizes: Ints,
    inverse: Floats,
    totals: Floats,
) -> None:
    """Add to `totals` each row's coefficient times its mean differences to the next `sizes` of `others`."""
    n = z.shape[1]
    for chunk in range(len(z)):
        total, fill, end = load(totals, chunk * WIDTH), load(unknown, chunk * WIDTH), 0
        for r in range(len(rows)):
            a, factor = load(z, (chunk * n + rows[r]) * WIDTH), spread(coefficients[r])
            high, low = spread(inverse[sizes[r], 0]), spread(inverse[sizes[r], 1])
            begin, end = np.uint64(end), end + sizes[r]
            if plain and abs(coefficients[r]) == 1:  # the product is exact, so it can be fused with the sum
                for p in range(begin, np.uint64(end)):
                    gap = magnitude(a - load(z, (chunk * n + others[p]) * WIDTH))
                    total = _scaled_sum(factor, _fused(gap, high, gap * low), total)
                continue
            for p in range(begin, np.uint64(end)):
                b = load(z, (chunk * n + others[p]) * WIDTH)
                gap = magnitude(a - b) if plain else _difference(a, b, fill, False)
                total = total + factor * _fused(gap, high, gap * low)
        store(totals, chunk * WIDTH, total)


@kernel
def sparse_distances(
    starts: Ints,
    columns: Ints,
    values: Floats,
    absent: Floats,
    unknown: Floats,
    squared: bool,
    weights: Floats,
    used: Ints,
    panel: Floats,
    others: Ints,
    out: Floats,
) -> None:
    """As `dense_distances`. `panel` holds the block's values of the features `used`, the only ones that it stores.

    A feature that neither side stores would add an exact 0, so the sums are the dense ones.
    """
    alone, count = np.empty(panel.size), len(used)
    for u in range(count):
        f = used[u]
        gap = _difference(load(panel, u * WIDTH), spread(absent[f]), spread(unknown[f]), squared)
        store(alone, u * WIDTH, gap * spread(weights[f]))
    for j in range(len(others)):
        total, u = spread(0.0), 0
        for p in range(starts[others[j]], starts[others[j] + 1]):
            f = columns[p]
            while u < count and used[u] < f:
                total = total + load(alone, u * WIDTH)
                u += 1
            both = u < count and used[u] == f
            theirs = load(panel, u * WIDTH) if both else spread(absent[f])
            total = total + _difference(theirs, spread(values[p]), spread(unknown[f]), squared) * spread(weights[f])
            u += both
        for rest in range(u, count):
            total = total + load(alone, rest * WIDTH)
        store(out, j * WIDTH, total)


@kernel
def sparse_sums(
    starts: Ints,
    columns: Ints,
    values: Floats,
    absent: Floats,
    unknown: Floats,
    squared: bool,
    first: Ints,
    second: Ints,
    coefficients: Floats,
    divisors: Ints,
    totals: Floats,
) -> None:
    """As `dense_sums`, over the features that either row stores. Each difference is divided by any `divisors`."""
    width, gaps = len(absent), np.empty(WIDTH)
    for p in range(len(first)):
        i, i_end, j, j_end = starts[first[p]], starts[first[p] + 1], starts[second[p]], starts[second[p] + 1]
        while i < i_end or j < j_end:
            mine, theirs = columns[i] if i < i_end else width, columns[j] if j < j_end else width
            f = min(mine, theirs)
            a, b = values[i] if mine == f else absent[f], values[j] if theirs == f else absent[f]
            gap = abs(a - b)
            if squared or not gap <= 1:  # a missing value, or codes further apart than 1
                store(gaps, 0, _difference(spread(a), spread(b), spread(unknown[f]), squared))
                gap = gaps[0]
            totals[f] += coefficients[p] * (gap / divisors[p] if len(divisors) else gap)
            i += mine == f
            j += theirs == f
