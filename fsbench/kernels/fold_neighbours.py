"""Exact nearest neighbours under cross-validation, for a subset of features and for each one more or less."""

from typing import Any

import numpy as np

from fsbench.arrays import Bools, Floats, Ints
from fsbench.kernels.distance import terms
from fsbench.kernels.jit import helper, kernel
from fsbench.kernels.simd import (
    WIDTH,
    all_ones_if_at_most,
    at_most,
    below,
    load,
    lowest_bit,
    maximum,
    minimum,
    spread,
    spread_word,
    store,
)
from fsbench.kernels.tied_votes import Voters, share_votes, shared_vote

TILE = 8
"""So many queries share each block while it is in the cache."""

STALE = 32
"""After looking at so many rows, a search narrows its reach to what it has found."""


@helper
def _distances(blocks: Floats, caps: Floats, squared: bool, query: int, tile: Floats) -> Floats:
    """A query's distances to all rows. Queries come in order, and the first of a tile computes those of the rest."""
    n_blocks, d, _ = blocks.shape
    home, first = query // WIDTH, query % WIDTH
    for block in range(n_blocks if query % TILE == 0 else 0):
        for q in range(TILE):
            total = spread(0.0)
            for f in range(d):
                step = load(blocks, (block * d + f) * WIDTH) - spread(blocks[home, f, first + q])
                total = total + terms(step, squared, spread(caps[f]))
            store(tile, (q * n_blocks + block) * WIDTH, total)
    return tile[query % TILE]


@helper
def _nearest(distances: Floats, allowed: Ints, gaps: Floats, rows: Ints, find_tie: bool) -> bool:
    """Find the allowed rows with the least distances, ascending; of equals, the lowest.

    With `find_tie`, return whether a row that was left out is as near as the last one.
    """
    k, runner_up = len(rows), np.inf if find_tie else -1.0
    for slot in range(k):
        gaps[slot], rows[slot] = np.inf, 0
    for block in range(len(allowed)):
        some, bound = load(distances, block * WIDTH), spread(gaps[k - 1])
        nearer = (at_most(some, bound) if runner_up > gaps[k - 1] else below(some, bound)) & allowed[block]
        while nearer:
            row = block * WIDTH + lowest_bit(nearer)
            nearer &= nearer - 1
            slot, gap = k - 1, distances[row]
            runner_up = min(runner_up, max(gap, gaps[slot]))
            if gap < gaps[slot]:
                while slot and gap < gaps[slot - 1]:
                    gaps[slot], rows[slot] = gaps[slot - 1], rows[slot - 1]
                    slot -= 1
                gaps[slot], rows[slot] = gap, row
    return runner_up == gaps[k - 1]


@helper
def _allow(outside: Ints, fold: int, query: int, allowed: Ints) -> None:
    for block in range(len(allowed)):
        allowed[block] = outside[fold, block]
    allowed[query // WIDTH] &= ~(1 << query % WIDTH)


@kernel
def subset_neighbours(
    blocks: Floats,
    caps: Floats,
    squared: bool,
    outside: Ints,
    held: Ints,
    voters: Voters,
    found: Ints,
    tied: Bools,
    shared: Floats,
) -> None:
    """Set `found[v, i]` to the rows nearest to row i outside fold `held[v, i]`, other than i itself.

    `blocks` comes from `simd.blocks`, and `outside[fold, block]` has a bit for each row that is not in the fold.
    Distances, ties and shared votes are those of `neighbours.nearest`.
    """
    views, n, k = found.shape
    tile, allowed = np.empty((TILE, len(blocks) * WIDTH)), np.empty(len(blocks), np.int64)
    gaps, rows, counts = np.empty(k), np.empty(k, np.int64), np.empty(2 * voters.bits.shape[1], np.int64)
    for query in range(n):
        distances = _distances(blocks, caps, squared, query, tile)
        for view in range(views):
            _allow(outside, held[view, query], query, allowed)
            if _nearest(distances, allowed, gaps, rows, voters.share):
                tied[view, query] = True
                share_votes(distances, allowed, gaps[k - 1], k, voters.bits, counts, shared[view, query])
            for slot in range(k):
                found[view, query, slot] = rows[slot]


@helper
def _largest(values: Floats, start: int) -> float:
    top = 0.0
    larger = below(spread(top), load(values, start))
    while larger:
        top = values[start + lowest_bit(larger)]
        larger = below(spread(top), load(values, start))
    return top


@helper
def _insert(least: Floats, values: Any) -> None:
    """Each lane of `least` is an ascending list. Put the lane's value in, and drop the greatest."""
    for start in range(0, len(least), WIDTH):
        there = load(least, start)
        store(least, start, minimum(there, values))
        values = maximum(there, values)


@helper
def _count_within(totals: Floats, listed: Ints, length: int, radius: Any, voters: Voters, counts: Ints) -> None:
    """For each lane and label, count the listed rows up to the lane's radius, and after them those exactly at it."""
    counts.fill(0)
    all_within = all_at = spread_word(0)
    for position in range(length):
        total = load(totals, position * WIDTH)
        if at_most(total, radius):
            within = all_ones_if_at_most(total, radius)  # -1 in each such lane
            at = within & all_ones_if_at_most(radius, total)
            all_within, all_at = all_within - within, all_at - at
            for entry in range(voters.starts[listed[position]], voters.starts[listed[position] + 1]):
                start = voters.labels[entry] * 2 * WIDTH
                store(counts, start, load(counts, start) - within)
                store(counts, start + WIDTH, load(counts, start + WIDTH) - at)
    store(counts, voters.n_labels * 2 * WIDTH, all_within)
    store(counts, voters.n_labels * 2 * WIDTH + WIDTH, all_at)


@kernel
def step_neighbours(
    blocks: Floats,
    caps: Floats,
    squared: bool,
    outside: Ints,
    held: Ints,
    voters: Voters,
    steps: Floats,
    step_caps: Floats,
    sign: float,
    slack: float,
    seeds: int,
    found: Ints,
    tied: Bools,
    shared: Floats,
) -> None:
    """As `subset_neighbours`, with `found[c]` for the distances plus `sign` times the term of candidate c.

    `steps` holds the candidates as blocks × rows × WIDTH, so that WIDTH of them are searched at once. The subset's
    own `seeds` nearest rows bound each search, and no term takes more than `slack` off a distance, so most rows are
    passed over.
    """
    count, views, n, k = found.shape
    tile, allowed = np.empty((TILE, len(blocks) * WIDTH)), np.empty(len(blocks), np.int64)
    gaps, rows, filled = np.empty(seeds), np.empty(seeds, np.int64), np.empty(WIDTH, np.int64)
    least, totals, listed = np.empty(k * WIDTH), np.empty(n * WIDTH), np.empty(n, np.int64)
    margin = 1 + 1e-12 * (slack > 0)  # for rounding, which cannot make a sum less than its parts
    counts = np.empty((voters.n_labels + 1, 2, WIDTH), np.int64)
    for query in range(n):
        distances = _distances(blocks, caps, squared, query, tile)
        for view in range(views):
            _allow(outside, held[view, query], query, allowed)
            _nearest(distances, allowed, gaps, rows, False)
            for b in range(len(steps)):
                own, cap = load(steps, (b * n + query) * WIDTH), load(step_caps, b * WIDTH)
                least.fill(np.inf)
                for slot in range(seeds):
                    term = terms(load(steps, (b * n + rows[slot]) * WIDTH) - own, squared, cap)
                    _insert(least, spread(gaps[slot]) + spread(sign) * term)
                # From just above the seeds' bound, so that a row counts only if it is nearer. Unless equally near
                # rows share their places, k of them end the search.
                bound = load(least, (k - 1) * WIDTH)
                bound = maximum(bound, spread(1e-300)) * spread(1 + 1e-15)
                for slot in range(k):
                    store(least, slot * WIDTH, bound)
                # First the k least distances of each candidate, kept sorted, and the rows that may have them.
                length, stale, reach = 0, STALE, 0.0
                for block in range(len(allowed)):
                    if stale >= STALE:
                        stale, reach = 0, (_largest(least, (k - 1) * WIDTH) + slack) * margin
                    some = load(distances, block * WIDTH)
                    near = at_most(some, spread(reach)) if voters.share else below(some, spread(reach))
                    near &= allowed[block]
                    while near:
                        row = block * WIDTH + lowest_bit(near)
                        near &= near - 1
                        term = terms(load(steps, (b * n + row) * WIDTH) - own, squared, cap)
                        total = spread(distances[row]) + spread(sign) * term
                        stale += 1
                        nearer = below(total, bound)
                        if nearer or (voters.share and at_most(total, bound)):
                            store(totals, length * WIDTH, total)
                            listed[length] = row
                            length += 1
                        if nearer:
                            _insert(least, total)
                            bound = load(least, (k - 1) * WIDTH)
                # Then the rows below the k-th distance, and the first of those that equal it.
                for lane in range(WIDTH):
                    filled[lane] = 0
                in_use = waiting = (1 << min(WIDTH, count - b * WIDTH)) - 1
                left_out = 0
                for equal in range(2):
                    for position in range(length):
                        total = load(totals, position * WIDTH)
                        taken = at_most(total, bound) & at_most(bound, total) if equal else below(total, bound)
                        left_out |= taken & in_use & ~waiting
                        taken &= waiting
                        while taken:
                            lane = lowest_bit(taken)
                            taken &= taken - 1
                            found[b * WIDTH + lane, view, query, filled[lane]] = listed[position]
                            filled[lane] += 1
                            waiting ^= (filled[lane] == k) << lane
                        if not waiting and (left_out == in_use or not voters.share):
                            break
                if left_out and voters.share:
                    _count_within(totals, listed, length, bound, voters, counts)
                while left_out and voters.share:
                    lane = lowest_bit(left_out)
                    left_out &= left_out - 1
                    tied[b * WIDTH + lane, view, query] = True
                    all_within, all_at = counts[-1, 0, lane], counts[-1, 1, lane]
                    for label in range(voters.n_labels):
                        within, at = counts[label, 0, lane], counts[label, 1, lane]
                        vote = shared_vote(within - at, at, all_within - all_at, all_at, k)
                        shared[b * WIDTH + lane, view, query, label] = vote
