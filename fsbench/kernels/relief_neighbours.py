"""Which rows the Relief methods pair up, given `distances[row, lane]` from rows to a block of WIDTH rows."""

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.kernels.jit import kernel
from fsbench.kernels.simd import WIDTH, below, load, lowest_bit, spread, store


@kernel
def offer_block(
    distances: Floats,
    block: Ints,
    rows: Ints,
    copies: Ints,
    classes: Ints,
    start: int,
    both_ways: bool,
    length: int,
    gaps: Floats,
    slots: Ints,
    worst: Floats,
    worst_slot: Ints,
) -> None:
    """Offer `rows[start:]`, which are sorted by class, to the block's lists of neighbours.

    The list of class c for the row in `lane` is number `c * length + start + lane`.
    With `both_ways` the block is the first WIDTH of those rows, and is offered to the lists of the later ones.
    Each pair is then measured once, and every list still meets its candidates in file order.
    """

    def offer(number: int, row: int, gap: float, times: int) -> None:
        # Each copy takes the slot of the first of the farthest occupants, as in Weka.
        at = np.uint64(number)
        while times > 0 and gap < worst[at]:
            times -= 1
            gaps[at, worst_slot[at]] = gap
            slots[at, worst_slot[at]] = row
            largest, where = -1.0, 0
            for slot in range(gaps.shape[1]):
                farther = gaps[at, slot] > largest
                where = slot if farther else where
                largest = gaps[at, slot] if farther else largest
            worst[at], worst_slot[at] = largest, where

    present = (1 << len(block)) - 1
    for i in range(start, len(rows)):
        theirs = classes[i] * length + start
        nearer = below(load(distances, (i - start) * WIDTH), load(worst, theirs)) & present
        while nearer:
            lane = lowest_bit(nearer)
            nearer &= nearer - 1
            others = copies[i] - (rows[i] == block[lane])
            offer(theirs + lane, rows[i], distances[i - start, lane], others)
    while both_ways and present:
        c, members = classes[start + lowest_bit(present)], 0
        for lane in range(len(block)):
            members |= (classes[start + lane] == c) << lane
        present &= ~members
        for i in range(start + WIDTH, len(rows)):
            mine = c * length + i
            nearer = below(load(distances, (i - start) * WIDTH), spread(worst[mine])) & members
            while nearer:
                lane = lowest_bit(nearer)
                nearer &= nearer - 1
                gap = distances[i - start, lane]
                offer(mine, block[lane], gap, copies[start + lane])


@kernel
def near_pairs(distances: Floats, block: Ints, y: Ints, first: Ints, second: Ints, coefficients: Floats) -> int:
    """MultiSURF's pairs, and their number. Each block row's hits share -1, and its misses +1."""
    n, total, squares = len(distances), spread(0.0), spread(0.0)
    for lane in range(len(block)):
        distances[block[lane], lane] = 0
    for j in range(n):
        total = total + load(distances, j * WIDTH)
    mean, radius, spreads = total / spread(n - 1), np.empty(WIDTH), np.empty(WIDTH)
    store(radius, 0, mean)
    for lane in range(len(block)):
        distances[block[lane], lane] = radius[lane]  # a row adds nothing to its own variance, and is not near itself
    for j in range(n):
        deviation = load(distances, j * WIDTH) - mean
        squares = squares + deviation * deviation
    store(spreads, 0, squares / spread(n - 1))
    for lane in range(WIDTH):
        radius[lane] -= np.sqrt(spreads[lane]) / 2
    shares, count, present = np.zeros(2 * WIDTH), 0, (1 << len(block)) - 1
    for j in range(n):
        near = below(load(distances, j * WIDTH), load(radius, 0)) & present
        while near:
            lane = lowest_bit(near)
            near &= near - 1
            kind = 2 * lane + (y[j] == y[block[lane]])
            first[count], second[count] = j, kind
            shares[kind] += 1
            count += 1
    for kind in range(2 * WIDTH):
        shares[kind] = (-1 if kind & 1 else 1) / shares[kind]
    for p in range(count):
        second[p], coefficients[p] = block[second[p] >> 1], shares[second[p]]
    return count


@kernel
def nearest_with_label(
    order: Ints, Y: Ints, starts: Ints, labels: Ints, ends: Ints, lanes: Ints, has: Ints, lacks: Ints, found: Ints
) -> None:
    """Set `found[s]` to the first rows of `order[lanes[s]]` that carry label `has[s]` and not `lacks[s]` (-1: any).

    `starts` and `labels` are Y as CSR arrays, and `ends` the running total of its column sums. `lanes` is sorted.
    """
    carriers, filled, lane = np.empty(len(labels), np.int64), np.empty(len(ends), np.int64), -1
    for s in range(len(lanes)):
        if lanes[s] != lane:
            lane = lanes[s]
            for label in range(len(ends)):
                filled[label] = ends[label - 1] if label else 0
            for row in order[lane]:
                for p in range(starts[row], starts[row + 1]):
                    carriers[filled[labels[p]]] = row
                    filled[labels[p]] += 1
        count = 0
        for p in range(ends[has[s] - 1] if has[s] else 0, filled[has[s]]):
            if lacks[s] < 0 or not Y[carriers[p], lacks[s]]:
                found[s, count] = carriers[p]
                count += 1
                if count == found.shape[1]:
                    break
