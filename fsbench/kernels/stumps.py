"""The best test of one feature, for all labels at once.

The nonzero entries of the matrix come in runs: run 2f has feature f's positive values and run 2f + 1 its negative
ones, each by falling magnitude. A cut after an entry parts the run so far from all other rows, so zeros cost nothing.
"""

import math

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.kernels.jit import helper, kernel

type Entries = tuple[Ints, Ints, Floats]
"""Each entry's run, row and magnitude."""


@helper
def _run_ends(runs: Ints, entry: int) -> bool:
    return entry + 1 == len(runs) or runs[entry + 1] != runs[entry]


@kernel
def best_stump(entries: Entries, weights: Floats, totals: Floats, real: bool) -> int:
    """The entry after which to cut for the least sum over sides and labels of min(W+, W-), or if `real` √(W+ W-).

    `weights` has a column for each label's W+, then one for each label's W-. `totals` are their sums.
    """
    runs, rows, magnitudes = entries
    n, q = len(weights), len(totals) // 2
    part, best, least, seen = np.zeros(2 * q), -1, np.inf, 0
    for entry in range(len(runs)):
        row, ends = np.uint64(rows[entry]), _run_ends(runs, entry)
        seen += 1
        for a in range(2 * q):
            part[a] += weights[row, a]
        if seen < n and (ends or magnitudes[entry + 1] < magnitudes[entry]):
            cost = 0.0
            for a in range(q):
                has, lacks = part[a], part[q + a]
                others_have, others_lack = totals[a] - has, totals[q + a] - lacks
                if real:
                    cost += math.sqrt(has * lacks) + math.sqrt(max(others_have * others_lack, 0.0))
                else:
                    cost += min(has, lacks) + min(others_have, others_lack)
            if cost < least - 1e-12:
                best, least = entry, cost
        if ends:
            seen = 0
            for a in range(2 * q):
                part[a] = 0.0
    return best


@kernel
def entropy_cuts(entries: Entries, Y: Ints, totals: Ints, n: int, least: int, xlogx: Floats, offers: Floats) -> None:
    """Set `offers[:, f]`, zero at first, to feature f's number of cuts that leave `least` of n rows on both sides,
    and for the best of them n times its gain in summed label entropy, its entry, and the rows before it.

    `totals` counts each label in the n rows that the entries come from.
    """
    runs, rows, magnitudes = entries
    q = len(totals)
    part, passed, seen, before = np.zeros(q, np.int64), 0, 0, q * xlogx[n]
    for a in range(q):
        before -= xlogx[totals[a]] + xlogx[n - totals[a]]
    for entry in range(len(runs)):
        row, f, ends = np.uint64(rows[entry]), runs[entry] >> 1, _run_ends(runs, entry)
        passed += 1
        # With no zeros, a feature's last cut is no cut, or the one that ended its other run.
        seen = seen + 1 if entry and runs[entry - 1] >> 1 == f else 1
        for a in range(q):
            part[a] += Y[row, a]
        if least <= passed <= n - least and seen < n and (ends or magnitudes[entry + 1] < magnitudes[entry]):
            gain = before - q * (xlogx[passed] + xlogx[n - passed])
            for a in range(q):
                has, others = part[a], totals[a] - part[a]
                inside = xlogx[np.uint64(has)] + xlogx[np.uint64(passed - has)]
                gain += inside + (xlogx[np.uint64(others)] + xlogx[np.uint64(n - passed - others)])
            offers[0, f] += 1
            if gain > offers[1, f] + 1e-9:
                offers[1, f], offers[2, f], offers[3, f] = gain, entry, passed
        if ends:
            passed = 0
            for a in range(q):
                part[a] = 0


@kernel
def best_ratio(offers: Floats, n: int, xlogx: Floats) -> int:
    """The entry of the offer with the best gain ratio, among those with at least the mean positive gain; else -1.

    Each gain first pays log2 of the number of cuts that its feature tried.
    """
    total, useful = 0.0, 0
    for f in range(offers.shape[1]):
        offers[1, f] -= math.log2(max(offers[0, f], 1.0))
        if offers[1, f] > 1e-6:
            total, useful = total + offers[1, f], useful + 1
    best, highest = -1, 0.0
    for f in range(offers.shape[1]):
        gain, passed = offers[1, f], int(offers[3, f])
        if gain > 1e-6 and gain >= total / useful - 1e-6:
            ratio = gain / (xlogx[n] - xlogx[passed] - xlogx[n - passed])
            if ratio > highest + 1e-9:
                best, highest = int(offers[2, f]), ratio
    return best


@kernel
def deal_entries(entries: Entries, first: Ints, spare: Entries) -> int:
    """Move to the front the entries of the rows marked in `first`, keeping both parts in order, and count them."""
    runs, rows, magnitudes = entries
    spare_runs, spare_rows, spare_magnitudes = spare
    kept = moved = 0
    for entry in range(len(runs)):
        run, row, magnitude = runs[entry], rows[entry], magnitudes[entry]
        runs[kept], rows[kept], magnitudes[kept] = run, row, magnitude
        spare_runs[moved], spare_rows[moved], spare_magnitudes[moved] = run, row, magnitude
        kept, moved = kept + first[row], moved + 1 - first[row]
    for entry in range(moved):
        runs[kept + entry], rows[kept + entry] = spare_runs[entry], spare_rows[entry]
        magnitudes[kept + entry] = spare_magnitudes[entry]
    return kept
