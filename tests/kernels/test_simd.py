"""The vector primitives, each against NumPy, with the values at which vector code and scalar code tend to differ."""

import numpy as np
import pytest
from numba import njit

from fsbench.kernels import simd
from fsbench.kernels.simd import WIDTH, load, store

SPECIAL = [np.nan, np.inf, -np.inf, 0.0, -0.0, 0.5, 1.5, 2.5, 5e-324]


def numbers(seed):
    rng = np.random.default_rng(seed)
    return rng.permutation(np.append(rng.choice(SPECIAL, 16), rng.normal(size=WIDTH - 16)))


@njit(error_model="numpy")
def arithmetic(a, b, out):
    x, y = load(a, 0), load(b, 0)
    results = x + y, x - y, x * y, x / y, simd.minimum(x, y), simd.maximum(x, y), simd.fill_nan(x, y)
    for row, result in enumerate((*results, simd.magnitude(x), simd.rounded(x), simd.spread(b[3]))):
        store(out, row * WIDTH, result)
    return simd.below(x, y), simd.at_most(x, y)


@pytest.mark.parametrize("seed", range(5))
@np.errstate(all="ignore")
def test_each_lane_gives_what_scalar_code_gives(seed):
    a, b, out = numbers(seed), numbers(seed + 10), np.empty((10, WIDTH))
    below, at_most = arithmetic(a, b, out)
    chosen = np.where(a > b, b, a), np.where(a < b, b, a), np.where(np.isnan(a), b, a)
    np.testing.assert_array_equal(out, [a + b, a - b, a * b, a / b, *chosen, np.abs(a), np.rint(a), [b[3]] * WIDTH])
    assert [below, at_most] == [(1 << np.arange(WIDTH)) @ flags for flags in (a < b, a <= b)]


def test_words_are_counted_and_masked():
    @njit
    def count(words, a, b, out):
        store(out, 0, simd.count_ones(load(words, 1) & simd.spread_word(-256)))
        store(out, WIDTH, load(words, 1) - simd.all_ones_if_at_most(load(a, 0), load(b, 0)))
        return simd.lowest_bit(words[0])

    words = np.append(40, np.random.default_rng(0).integers(-(2**62), 2**62, WIDTH))  # loads need no alignment
    a, b, out = numbers(0), numbers(1), np.empty((2, WIDTH), np.int64)
    assert count(words, a, b, out) == 3
    np.testing.assert_array_equal(out, [np.bitwise_count((words[1:] & -256).view(np.uint64)), words[1:] + (a <= b)])


def test_single_precision_products():
    @njit
    def add(total, factor, values, out):
        store(out, 0, simd.widened(simd.add_product(simd.narrowed(load(total, 0)), factor, load(values, 0))))

    total, values, out = np.arange(WIDTH) + 2.0**-40, np.arange(WIDTH, dtype=np.float32) / 4, np.empty(WIDTH)
    add(total, np.float32(3), values, out)
    np.testing.assert_array_equal(out, total.astype(np.float32) + 3 * values)


@pytest.mark.parametrize("n", [1, WIDTH, WIDTH + 5])
def test_blocks_hold_each_row_in_one_lane_and_nan_after_the_last(n):
    X = np.random.default_rng(0).normal(size=(n, 3))
    rows = simd.blocks(X).transpose(0, 2, 1).reshape(-1, 3)
    np.testing.assert_array_equal(rows[:n], X)
    assert np.isnan(rows[n:]).all() and len(rows) == -(-n // WIDTH) * WIDTH
