"""The vote of the k nearest rows when more rows lie at the k-th distance than there are places left.

Those rows share the places equally, so that the order of the rows has no say. If `near` rows with a label are nearer,
and `tied` of the T rows at that distance have it, the label gets near + places × tied / T votes. Rows are counted in
whole numbers and divided once, so equal votes come out exactly equal.
"""

from typing import NamedTuple

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.kernels.jit import helper, kernel
from fsbench.kernels.simd import WIDTH, at_most, below, count_ones, load, spread, spread_word, store

EVERY_LANE = (1 << WIDTH) - 1


class Voters(NamedTuple):
    """The training rows' classes or labels, in the two forms in which kernels count them.

    Every row also has one last label, number `n_labels`, by which the rows themselves are counted.
    """

    share: bool
    """Whether tied rows share their places. If not, the earliest rows take them, and the rest of this is empty."""
    n_labels: int
    starts: Ints
    labels: Ints
    """Row i has the labels `labels[starts[i] : starts[i + 1]]`, without the last one."""
    bits: Ints
    """`bits[block, label]` has a bit for each of a block's WIDTH rows that has the label."""


def no_voters() -> Voters:
    return Voters(False, 0, np.empty(0, np.int64), np.empty(0, np.int64), np.empty((0, 0), np.int64))


def voters(starts: Ints, labels: Ints, count: int) -> Voters:
    bits = np.zeros((-((1 - len(starts)) // WIDTH), (count // WIDTH + 1) * WIDTH), np.int64)
    bits[:, count] = EVERY_LANE
    starts, labels = (np.array(numbers, np.int64) for numbers in (starts, labels))
    _set_bits(starts, labels, bits)
    return Voters(True, int(count), starts, labels, bits)


@kernel
def _set_bits(starts: Ints, labels: Ints, bits: Ints) -> None:
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            bits[row // WIDTH, labels[entry]] |= 1 << row % WIDTH


@helper
def shared_vote(near: int, tied: int, all_near: int, all_tied: int, k: int) -> float:
    return (near * all_tied + tied * (k - all_near)) / all_tied


@helper
def share_votes(
    distances: Floats, allowed: Ints, radius: float, k: int, bits: Ints, counts: Ints, votes: Floats
) -> None:
    """Set `votes` from one query's distances to all rows, of which the k-th least is `radius`.

    `allowed` has a bit for each row that may vote, and `counts` is room for twice the width of `bits`.
    """
    width = bits.shape[1]
    for start in range(0, 2 * width, WIDTH):
        store(counts, start, spread_word(0))
    for block in range(len(allowed)):
        gaps = load(distances, block * WIDTH)
        within = at_most(gaps, spread(radius)) & allowed[block]
        if within:
            near = below(gaps, spread(radius)) & within
            for start in range(0, width, WIDTH):
                has = load(bits, block * width + start)
                store(counts, start, load(counts, start) + count_ones(has & spread_word(within ^ near)))
                if near:
                    store(counts, width + start, load(counts, width + start) + count_ones(has & spread_word(near)))
    last = len(votes)
    for label in range(last):
        votes[label] = shared_vote(counts[width + label], counts[label], counts[width + last], counts[last], k)
