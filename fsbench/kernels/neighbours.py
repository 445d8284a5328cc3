"""Exact nearest neighbours: by a scan over nested subsets of features, or from approximate inner products."""

from typing import NamedTuple

import numpy as np

from fsbench.arrays import Bools, Floats, Ints
from fsbench.kernels.distance import term, terms
from fsbench.kernels.jit import helper, kernel
from fsbench.kernels.simd import (
    AVX512,
    WIDTH,
    add_product,
    at_most,
    below,
    load,
    lowest_bit,
    narrowed,
    spread,
    store,
    widened,
)
from fsbench.kernels.tied_votes import EVERY_LANE, Voters, share_votes, shared_vote


class Rows(NamedTuple):
    """A matrix in CSR form with ascending features. A dense one lists no features."""

    values: Floats
    features: Ints
    starts: Ints


@helper
def _farthest(gaps: Floats, rows: Ints, q: int) -> int:
    """The slot of query q's farthest neighbour; of equally far ones, the highest row's."""
    largest = 0.0
    for slot in range(gaps.shape[1]):
        largest = max(largest, gaps[q, slot])
    best = -1
    for slot in range(gaps.shape[1]):
        best = max(best, (rows[q, slot] << 32 | slot) if gaps[q, slot] == largest else -1)
    return best & 0xFFFFFFFF


@kernel
def nearest(
    train: Floats,
    caps: Floats,
    squared: bool,
    queries: Floats,
    own: Ints,
    sizes: Ints,
    voters: Voters,
    far: Floats,
    found: Ints,
    tied: Bools,
    shared: Floats,
) -> None:
    """Set `found[s, q]` to the training rows nearest to query q over the first `sizes[s]` features, in no order.

    `far` gets their distances: sums of squared or absolute differences, each limited to its feature's cap.
    `train` comes from `simd.blocks`. Equal distances go to the lower row. Row `own[q]` is left out (-1: none).
    A size only adds its new terms to the distances, and the last size's neighbours bound its search.
    If the `voters` share places, and a row that was left out is as near as the farthest one found, then `tied[s, q]`
    is set and `shared[s, q]` gets the votes.
    """
    n_blocks, d, _ = train.shape
    m, k, n = len(queries), found.shape[2], n_blocks * WIDTH
    # Queries share each block while it is in the cache, which pays when a size adds many features.
    tile = min(64, max(1, sizes[-1] // len(sizes)))
    totals, skip = np.empty((tile, n)), np.zeros((tile, n_blocks), np.int64)
    gaps, rows, last = np.empty((tile, k)), np.empty((tile, k), np.int64), np.empty(tile, np.int64)
    runner_up = np.empty(tile)  # the least distance left out; below any distance if ties are of no interest
    everyone, counts = np.full(n_blocks, EVERY_LANE), np.empty(2 * voters.bits.shape[1], np.int64)
    for first in range(0, m, tile):
        count, begin = min(tile, m - first), 0
        for s in range(len(sizes)):
            end = sizes[s]
            for q in range(count):
                for slot in range(k):
                    if s == 0:
                        gaps[q, slot], rows[q, slot] = np.inf, n
                        continue
                    block, lane = rows[q, slot] // WIDTH, rows[q, slot] % WIDTH
                    skip[q, block] |= 1 << lane
                    for f in range(begin, end):
                        gap = train[block, f, lane] - queries[first + q, f]
                        gaps[q, slot] += term(gap, squared, caps[f])
                if own[first + q] >= 0:
                    skip[q, own[first + q] // WIDTH] |= 1 << own[first + q] % WIDTH
                last[q], runner_up[q] = _farthest(gaps, rows, q), np.inf if voters.share else -1.0
            for block in range(n_blocks):
                start = block * WIDTH
                for q in range(count):
                    total = load(totals, q * n + start) if s else spread(0.0)
                    for f in range(begin, end):
                        step = load(train, (block * d + f) * WIDTH) - spread(queries[first + q, f])
                        total = total + terms(step, squared, spread(caps[f]))
                    store(totals, q * n + start, total)
                    slot = last[q]
                    bound = spread(gaps[q, slot])
                    equals_count = start < rows[q, slot] or runner_up[q] > gaps[q, slot]
                    nearer = at_most(total, bound) if equals_count else below(total, bound)
                    nearer &= ~skip[q, block]
                    skip[q, block] = 0
                    while nearer:
                        row = start + lowest_bit(nearer)
                        nearer &= nearer - 1
                        gap = totals[q, row]
                        runner_up[q] = min(runner_up[q], max(gap, gaps[q, slot]))
                        if gap < gaps[q, slot] or (gap == gaps[q, slot] and row < rows[q, slot]):
                            gaps[q, slot], rows[q, slot] = gap, row
                            slot = last[q] = _farthest(gaps, rows, q)
            for q in range(count):
                for slot in range(k):
                    found[s, first + q, slot], far[s, first + q, slot] = rows[q, slot], gaps[q, slot]
                if runner_up[q] == gaps[q, last[q]] < np.inf:
                    if own[first + q] >= 0:
                        totals[q, own[first + q]] = np.nan
                    tied[s, first + q] = True
                    share_votes(totals[q], everyone, runner_up[q], k, voters.bits, counts, shared[s, first + q])
            begin = end


@helper
def _distance(train: Rows, row: int, queries: Rows, q: int, caps: Floats, squared: bool) -> float:
    """The sum that `nearest` makes, to the last bit: a feature that is 0 in both rows adds exactly nothing."""
    i, i_end, j, j_end = train.starts[row], train.starts[row + 1], queries.starts[q], queries.starts[q + 1]
    total, d = 0.0, len(caps)
    if len(train.features) < len(train.values):
        for f in range(d):
            total += term(train.values[np.uint64(i + f)] - queries.values[np.uint64(j + f)], squared, caps[f])
        return total
    while i < i_end or j < j_end:
        f, g = train.features[i] if i < i_end else d, queries.features[j] if j < j_end else d
        gap = (train.values[i] if f <= g else 0.0) - (queries.values[j] if g <= f else 0.0)
        total += term(gap, squared, caps[min(f, g)])
        i, j = i + (f <= g), j + (g <= f)
    return total


@helper
def _table(lines: int) -> Floats:
    """Room for so many vectors of float32, placed so that no load straddles cache lines."""
    room = np.empty((lines + 1) * WIDTH, np.float32)
    return room[-np.int64(room.ctypes.data) % 64 // 4 :]


@kernel
def dense_products(train: Floats, queries: Floats, out: Floats) -> None:
    """Set `out[i, j]` to the inner product of training row i and query j."""
    (n, d), stride = train.shape, out.shape[1]
    table = _table(d)
    for group in range(0, len(queries), WIDTH):
        for f in range(d):
            for lane in range(WIDTH):
                table[f * WIDTH + lane] = queries[min(group + lane, len(queries) - 1), f]
        for i0 in range(0, n, 4 if AVX512 else 2):  # as many sums as the registers hold; LLVM drops those that repeat
            i1 = min(i0 + 1, n - 1)
            i2, i3 = (min(i0 + 2, n - 1), min(i0 + 3, n - 1)) if AVX512 else (i0, i1)
            sum0 = sum1 = sum2 = sum3 = narrowed(spread(0.0))
            for f in range(d):
                theirs = load(table, f * WIDTH)
                sum0, sum1 = add_product(sum0, train[i0, f], theirs), add_product(sum1, train[i1, f], theirs)
                sum2, sum3 = add_product(sum2, train[i2, f], theirs), add_product(sum3, train[i3, f], theirs)
            store(out, i0 * stride + group, sum0)
            store(out, i1 * stride + group, sum1)
            store(out, i2 * stride + group, sum2)
            store(out, i3 * stride + group, sum3)


@kernel
def sparse_products(
    train: Rows, top: int, queries: Rows, first: int, count: int, caps: Floats, squared: bool, plain: bool, out: Floats
) -> None:
    """Set `out[i, j]` to the inner product of training row `top + i` and query `first + j`.

    Unless the distance is `plain` Euclidean, a feature adds (t(x) + t(q) - t(x - q)) / 2 for the distance's term t.
    """
    place = np.zeros(len(caps), np.uint32)  # each feature's line in `table`; line 0 holds zeros
    zeros = narrowed(spread(0.0))
    table = _table(1 + min(len(caps), queries.starts[first + count] - queries.starts[first]))
    store(table, 0, zeros)
    for group in range(0, count, WIDTH):
        begin, end = first + group, first + min(group + WIDTH, count)
        used = 0
        for q in range(begin, end):
            for j in range(queries.starts[q], queries.starts[q + 1]):
                f = queries.features[j]
                if place[f] == 0:
                    used += WIDTH
                    place[f] = used
                    store(table, used, zeros)
                table[place[f] + q - begin] = queries.values[j]
        for i in range(len(out)):
            start, stop = np.uint64(train.starts[top + i]), np.uint64(train.starts[top + i + 1])
            if plain:
                product = other = zeros  # two sums in turn, so that neither waits for its last addition
                for j in range(start, stop):
                    line = place[np.uint32(train.features[j])]
                    product, other = other, add_product(product, np.float32(train.values[j]), load(table, line))
                product = add_product(product, np.float32(1), other)
            else:
                total = spread(0.0)
                for j in range(start, stop):
                    x, g = train.values[j], np.uint32(train.features[j])
                    theirs, cap = widened(load(table, place[g])), spread(caps[g])
                    step = spread(x) - theirs
                    alone = terms(theirs, squared, cap)
                    joint = terms(step, squared, cap)
                    total = total + (alone + spread(term(x, squared, caps[g])) - joint)
                product = narrowed(total * spread(0.5))
            store(out, i * out.shape[1] + group, product)
        for j in range(queries.starts[begin], queries.starts[end]):
            place[queries.features[j]] = 0


@kernel
def admit(
    products: Floats,
    train: Rows,
    train_norms: Floats,
    top: int,
    queries: Rows,
    query_norms: Floats,
    first: int,
    own: Ints,
    caps: Floats,
    squared: bool,
    error: float,
    measured: bool,
    rows: Ints,
    low: Floats,
    high: Floats,
    runner_up: Floats,
) -> int:
    """Offer the training rows from `top` on to the queries from `first` on, and return how many distances it summed.

    Query `first + j` keeps its neighbours in `rows[j]`, their distances between `low[j]` and `high[j]`, and a last
    slot for the row on offer. A distance is the two norms less twice the product, within `error` times the norms.
    It is summed only when those limits leave a choice open, or if it is to be `measured`. So each row takes the slot
    that it takes in `nearest`, and what is later added up over the slots comes out the same.
    `runner_up[j]` gets the least distance that was left out although it might equal the k-th. Where it still might
    after the last training row, that query's distances are summed too.
    """
    count, k, summed = len(rows), rows.shape[1] - 1, 0
    floor = 1e-30 if error else 0.0  # for what underflows in float32
    bounds = np.empty(products.shape[1])
    for j in range(len(bounds)):
        bounds[j] = np.inf if j < count else np.nan
    for i in range(len(products)):
        row = top + i
        least = spread((1 - error) * train_norms[row])
        for group in range(0, count, WIDTH):
            product = widened(load(products, i * products.shape[1] + group))
            near = at_most(least - (product + product), load(bounds, group))
            while near:
                j = group + lowest_bit(near)
                near &= near - 1
                q = first + j
                held = row == own[q]
                for slot in range(k):
                    held |= row == rows[j, slot]
                if held:
                    continue
                norms = train_norms[row] + query_norms[q]
                guess, doubt = norms - 2.0 * products[i, j], error * norms + floor
                rows[j, k], low[j, k], high[j, k] = row, guess - doubt, guess + doubt
                while True:
                    out, largest, second = 0, 0.0, 0.0
                    for slot in range(k + 1):
                        out = slot if high[j, slot] > largest else out
                        largest, second = max(largest, high[j, slot]), max(second, min(largest, high[j, slot]))
                    if second == largest:
                        out = _farthest(high, rows, j)
                    if second < low[j, out] or low[j, out] == high[j, out]:
                        break
                    low[j, out] = high[j, out] = _distance(train, rows[j, out], queries, q, caps, squared)
                    summed += 1
                if second >= low[j, out]:
                    runner_up[j] = min(runner_up[j], high[j, out])
                rows[j, out], low[j, out], high[j, out] = row, low[j, k], high[j, k]
                bounds[j] = second + floor - (1 - error) * query_norms[q]
    for j in range(count if top + len(products) == len(train_norms) else 0):
        in_doubt = False
        for slot in range(k):
            in_doubt |= 0 <= runner_up[j] <= high[j, slot]
        for slot in range(k if measured or in_doubt else 0):
            if low[j, slot] < high[j, slot]:
                high[j, slot] = _distance(train, rows[j, slot], queries, first + j, caps, squared)
    return summed


@kernel
def count_within(
    products: Floats,
    train: Rows,
    train_norms: Floats,
    top: int,
    queries: Rows,
    query_norms: Floats,
    first: int,
    own: Ints,
    caps: Floats,
    squared: bool,
    error: float,
    radii: Floats,
    voters: Voters,
    counts: Ints,
    shared: Floats,
    k: int,
) -> None:
    """A second pass after `admit`, for the queries whose k-th distance `radii[j]` is tied. The others have NaN there.

    It adds to `counts[j, 0]` the labels of the rows that are nearer, and to `counts[j, 1]` those of the rows at that
    distance. After the last training row, it sets `shared[j]` to the votes.
    """
    floor, last = 1e-30 if error else 0.0, voters.n_labels
    bounds = np.empty(products.shape[1])
    for j in range(len(bounds)):
        bounds[j] = radii[j] + floor - (1 - error) * query_norms[first + j] if j < len(radii) else np.nan
    for i in range(len(products)):
        row = top + i
        least = spread((1 - error) * train_norms[row])
        for group in range(0, len(radii), WIDTH):
            product = widened(load(products, i * products.shape[1] + group))
            near = at_most(least - (product + product), load(bounds, group))
            while near:
                j = group + lowest_bit(near)
                near &= near - 1
                if error:
                    gap = _distance(train, row, queries, first + j, caps, squared)
                else:
                    gap = train_norms[row] + query_norms[first + j] - 2.0 * products[i, j]
                if gap <= radii[j] and row != own[first + j]:
                    side = int(gap == radii[j])
                    counts[j, side, last] += 1
                    for entry in range(voters.starts[row], voters.starts[row + 1]):
                        counts[j, side, voters.labels[entry]] += 1
    for j in range(len(radii) if top + len(products) == len(train_norms) else 0):
        for label in range(last if radii[j] >= 0 else 0):
            shared[j, label] = shared_vote(
                counts[j, 0, label], counts[j, 1, label], counts[j, 0, last], counts[j, 1, last], k
            )
