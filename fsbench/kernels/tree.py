"""C4.5 as Weka's J48 grows, prunes and applies it.

A tree is three arrays with one row per node: `links` (the feature tested, -1 at a leaf; the first child; the
number of children), `thresholds` (NaN for a nominal test) and `counts` (training weight of each class).
Rows carry weights, because one with a missing value goes down every branch.
"""

import math
from typing import NamedTuple

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.kernels.jit import helper, kernel

FEATURE, CHILD, BRANCHES = 0, 1, 2
EPSILON = 1e-6
LN2 = math.log(2)


class Columns(NamedTuple):
    """Feature f stores `values[starts[f] : starts[f + 1]]`, for the ascending rows from `rows[firsts[f]]` on.

    Its other values are 0. Dense features all share one list of rows.
    """

    values: Floats
    starts: Ints
    rows: Ints
    firsts: Ints


@helper
def _values(columns: Columns, f: int, rows: Ints) -> Floats:
    """One feature's values in some ascending rows."""
    found, stored, at = np.empty(len(rows)), columns.starts[f + 1] - columns.starts[f], 0
    own = columns.rows[columns.firsts[f] : columns.firsts[f] + stored]
    for i in range(len(rows)):
        if rows[i] < stored and own[rows[i]] == rows[i]:  # every row so far is stored
            at = rows[i]
        while at < stored and own[at] < rows[i]:
            at += 1
        found[i] = columns.values[columns.starts[f] + at] if at < stored and own[at] == rows[i] else 0.0
    return found


@helper
def _xlogx(x: float, table: Floats) -> float:
    """x log2 x, from the table when x is whole, as it is unless values are missing."""
    whole = int(x)
    if whole == x:
        return table[np.uint64(whole)]
    return x * math.log(x) / LN2 if x >= EPSILON else 0.0


@helper
def _weight_and_errors(counts: Floats, node: int) -> tuple[float, float]:
    total = most = 0.0
    for c in range(counts.shape[1]):
        total += counts[node, c]
        most = counts[node, c] if counts[node, c] > most else most
    return total, total - most


@helper
def _tally(counts: Floats, node: int, y: Ints, rows: Ints, weights: Floats) -> tuple[float, float]:
    for c in range(counts.shape[1]):
        counts[node, c] = 0.0
    for i in range(len(rows)):
        counts[node, y[rows[i]]] += weights[i]
    return _weight_and_errors(counts, node)


@helper
def _branch(x: float, threshold: float) -> int:
    return int(x) if math.isnan(threshold) else int(x > threshold)


@helper
def _descend(
    pending: list[tuple[int, Ints, Floats]],
    columns: Columns,
    links: Ints,
    thresholds: Floats,
    node: int,
    rows: Ints,
    weights: Floats,
) -> None:
    """Deal a node's rows to its children, and add each child with its rows and weights to `pending`."""
    values, branches = _values(columns, links[node, FEATURE], rows), links[node, BRANCHES]
    shares, sizes = np.empty(branches), np.empty(branches, np.int64)
    for b in range(branches):
        shares[b], sizes[b] = 0.0, 0
    known, missing = 0.0, 0
    for i in range(len(rows)):
        if math.isnan(values[i]):
            missing += 1
        else:
            b = _branch(values[i], thresholds[node])
            shares[b] += weights[i]
            sizes[b] += 1
            known += weights[i]
    base = len(pending)
    for b in range(branches):
        shares[b] /= known
        size = sizes[b] + (missing if shares[b] > EPSILON else 0)
        pending.append((links[node, CHILD] + b, np.empty(size, np.int64), np.empty(size)))
        sizes[b] = 0
    for b in range(branches):
        _, their_rows, their_weights = pending[base + b]
        size = 0
        for i in range(len(rows)):
            if size == len(their_rows):
                break
            x = values[i]
            their_rows[size] = rows[i]
            if math.isnan(x):
                their_weights[size] = weights[i] * shares[b]
                size += shares[b] > EPSILON
            else:
                their_weights[size] = weights[i]
                size += _branch(x, thresholds[node]) == b


@helper
def _offer(
    xs: Floats, ys: Ints, ws: Floats, m: int, nominal: bool, total: float, min_rows: float, sums: Floats, table: Floats
) -> tuple[float, float, float]:
    """The split of m ascending values with their classes and weights, as (gain, gain ratio, midpoint).

    The gain is NaN if they offer none.
    """
    n_classes = sums.shape[1]
    for c in range(n_classes):
        sums[0, c] = sums[1, c] = sums[2, c] = 0.0  # known weight, weight passed, and their term below
    while m and math.isnan(xs[m - 1]):
        m -= 1
    xs[m] = np.inf
    known = mixed = 0.0
    for i in range(m):
        sums[0, ys[i]] += ws[i]
    for c in range(n_classes):
        known += sums[0, c]
        sums[2, c] = _xlogx(sums[0, c], table)
        mixed += sums[2, c]
    before = _xlogx(known, table) - mixed
    least = 0.1 * known / n_classes
    least = min_rows if least <= min_rows + EPSILON else 25.0 if least > 25 + EPSILON else least
    gain = parts = passed = after = 0.0
    midpoint, candidates = np.nan, 0
    for i in range(m):
        c, x, following = ys[i], xs[i], xs[i + 1]
        passed += ws[i]
        sums[1, c] += ws[i]
        if nominal:
            if x < following:
                candidates += passed >= min_rows - EPSILON
                parts += _xlogx(passed, table)
                passed = 0.0
                for each in range(n_classes):
                    after += _xlogx(sums[1, each], table)
                    sums[1, each] = 0.0
            continue
        term = _xlogx(sums[1, c], table) + _xlogx(sums[0, c] - sums[1, c], table)
        mixed += term - sums[2, c]
        sums[2, c] = term
        if x + 1e-5 < following and passed >= least - EPSILON and known - passed >= least - EPSILON:
            candidates += 1
            sides = _xlogx(passed, table) + _xlogx(known - passed, table)
            if before - sides + mixed > (gain + EPSILON) * total:
                gain, parts = (before - sides + mixed) / total, sides
                midpoint = (x + following) / 2 if (x + following) / 2 < following else x
    if nominal:
        gain = (before - parts + after) / total if candidates >= 2 else np.nan
    else:
        gain -= math.log(candidates) / LN2 / total
        gain = gain if candidates and gain >= EPSILON else np.nan
    spread = _xlogx(total, table) - parts - _xlogx(total - known, table)
    return gain, gain / (spread / total) if spread >= EPSILON else 0.0, midpoint


@helper
def _add_zeros(xs: Floats, ys: Ints, ws: Floats, m: int, whole: Floats) -> int:
    """Among m ascending values, put one 0 for each class, with the weight that they lack of `whole`."""
    at = m
    while at and not xs[at - 1] < 0:
        at -= 1
        xs[at + len(whole)], ys[at + len(whole)], ws[at + len(whole)] = xs[at], ys[at], ws[at]
    for c in range(len(whole)):
        xs[at + c], ys[at + c], ws[at + c] = 0.0, c, whole[c]
    for i in range(m):
        j = i if i < at else i + len(whole)
        ws[at + ys[j]] -= ws[j]
    return m + len(whole)


@helper
def _threshold(columns: Columns, ascending: Ints, f: int, n: int, midpoint: float) -> float:
    """The largest value in the whole training set that does not exceed the midpoint."""
    start, stop = columns.starts[f], columns.starts[f + 1]
    largest, low, high = 0.0 if stop - start < n and midpoint >= 0 else -np.inf, start, stop
    while low < high:
        middle = (low + high) >> 1
        x = columns.values[start + ascending[middle]]
        largest, low, high = (max(largest, x), middle + 1, high) if x <= midpoint else (largest, low, middle)
    return largest


@kernel
def grow(
    columns: Columns,
    ascending: Ints,
    levels: Ints,
    averaged: Ints,
    y: Ints,
    min_rows: float,
    table: Floats,
    rows: Ints,
    weights: Floats,
    links: Ints,
    thresholds: Floats,
    counts: Floats,
) -> int:
    """Grow the tree into the given arrays and return its size, or 0 if they are too short.

    `ascending` has each feature's places, counted from its start, by value and with missing ones last.
    `averaged` marks the features that count towards the mean gain.
    """
    d, n, n_classes = len(levels), len(y), counts.shape[1]
    weight_of, sums, offers = np.zeros(n), np.empty((3, n_classes)), np.empty((3, d))
    xs, ys, ws = np.empty(n + n_classes + 1), np.empty(n + n_classes, np.uint32), np.empty(n + n_classes)
    pending, inherited, size = [(0, rows, weights)], [(ascending, columns.starts)], 1
    while pending:
        (node, rows, weights), (above, bounds) = pending.pop(), inherited.pop()
        total, errors = _tally(counts, node, y, rows, weights)
        links[node, FEATURE] = -1
        if total < 2 * min_rows - EPSILON or errors < EPSILON:
            continue
        for i in range(len(rows)):
            weight_of[rows[i]] = weights[i]
        order, ends = np.empty(min(bounds[d], d * len(rows)) + 1, np.uint32), np.empty(d + 1, np.int64)
        gains, voters, kept, ends[0] = 0.0, 0, 0, 0
        for f in range(d):
            first, start = np.uint64(columns.firsts[f]), np.uint64(columns.starts[f])
            for i in range(np.uint64(bounds[f]), np.uint64(bounds[f + 1])):
                order[np.uint64(kept)] = above[i]
                kept += weight_of[columns.rows[first + above[i]]] > 0
            m, ends[f + 1], offers[0, f] = kept - ends[f], kept, np.nan
            if m == 0:
                continue
            for i in range(m):
                place = order[np.uint64(ends[f] + i)]
                row = columns.rows[first + place]
                xs[i], ys[i], ws[i] = columns.values[start + place], y[row], weight_of[row]
            if m < len(rows):
                m = _add_zeros(xs, ys, ws, m, counts[node])
            offers[0, f], offers[1, f], offers[2, f] = _offer(
                xs, ys, ws, m, levels[f] > 0, total, min_rows, sums, table
            )
            if averaged[f] and not math.isnan(offers[0, f]):
                gains, voters = gains + offers[0, f], voters + 1
        for row in rows:
            weight_of[row] = 0.0
        best, ratio = -1, 0.0
        for f in range(d if voters else 0):
            if offers[0, f] >= gains / voters - 1e-3 and offers[1, f] > ratio + EPSILON:
                best, ratio = f, offers[1, f]
        if best < 0:
            continue
        branches = levels[best] if levels[best] else 2
        if size + branches > len(links):
            return 0
        links[node, FEATURE], links[node, CHILD], links[node, BRANCHES] = best, size, branches
        size += branches
        thresholds[node] = np.nan if levels[best] else _threshold(columns, ascending, best, n, offers[2, best])
        _descend(pending, columns, links, thresholds, node, rows, weights)
        for _ in range(branches):
            inherited.append((order, ends))
    # Collapse each subtree that makes no fewer training errors than its root would as a leaf.
    below = np.empty(size)
    for node in range(size - 1, -1, -1):
        below[node] = errors = _weight_and_errors(counts, node)[1]
        if links[node, FEATURE] >= 0:
            below[node] = 0.0
            for b in range(links[node, BRANCHES]):
                below[node] += below[links[node, CHILD] + b]
            if below[node] >= errors - 1e-3:
                links[node, FEATURE] = -1
    return size


@helper
def _pessimistic(n: float, errors: float, confidence: float, z: float) -> float:
    """The upper confidence limit of a leaf's errors; z is the normal quantile of 1 - confidence."""
    if n < EPSILON:
        return 0.0
    e = errors if errors > 1 else 1.0
    f = (e + 0.5) / n
    if f >= 1:
        extra = n - e if n > e else 0.0
    else:
        extra = n * (f + z * z / (2 * n) + z * math.sqrt(f * (1 - f) / n + z * z / (4 * n * n))) / (1 + z * z / n) - e
    if errors < 1:
        base = n * (1 - math.pow(confidence, 1 / n))
        extra = base + errors * (extra - base)
    return errors + extra


@kernel
def prune(
    columns: Columns,
    y: Ints,
    confidence: float,
    z: float,
    rows: Ints,
    weights: Floats,
    links: Ints,
    thresholds: Floats,
    counts: Floats,
) -> None:
    """Prune in place, children first, by replacing a subtree with a leaf or with its heaviest branch."""
    estimates, trial = np.empty(len(links)), np.empty((1, counts.shape[1]))
    pending = [(0, rows, weights)]
    while pending:
        node, rows, weights = pending.pop()
        if node >= 0:
            total, errors = _tally(counts, node, y, rows, weights)
            estimates[node] = _pessimistic(total, errors, confidence, z)
            if links[node, FEATURE] >= 0:
                pending.append((~node, rows, weights))  # comes up again once its children are pruned
                _descend(pending, columns, links, thresholds, node, rows, weights)
            continue
        node = ~node
        as_tree, heaviest, most = 0.0, 0, 0.0
        for child in range(links[node, CHILD], links[node, CHILD] + links[node, BRANCHES]):
            as_tree += estimates[child]
            total = _weight_and_errors(counts, child)[0]
            if total >= most - EPSILON:
                heaviest, most = child, total
        as_branch, floor = 0.0, len(pending)
        pending.append((heaviest, rows, weights))
        while len(pending) > floor:
            lower, their_rows, their_weights = pending.pop()
            if links[lower, FEATURE] >= 0:
                _descend(pending, columns, links, thresholds, lower, their_rows, their_weights)
            else:
                total, errors = _tally(trial, np.int64(0), y, their_rows, their_weights)
                as_branch += _pessimistic(total, errors, confidence, z)
        slack = 0.1 + EPSILON
        if estimates[node] <= as_branch + slack and estimates[node] <= as_tree + slack:
            links[node, FEATURE] = -1
        elif as_branch <= as_tree + slack:
            for column in range(3):
                links[node, column] = links[heaviest, column]
            thresholds[node] = thresholds[heaviest]
            pending.append((node, rows, weights))
        else:
            estimates[node] = as_tree


@kernel
def classify(X: Floats, links: Ints, thresholds: Floats, counts: Floats, labels: Ints, scores: Floats) -> None:
    """Add each row's class probabilities to `scores`, and set `labels` to the most probable class."""
    nodes, shares = np.empty(len(links), np.int64), np.empty(len(links))
    for i in range(len(X)):
        nodes[0], shares[0], depth = 0, 1.0, 1
        while depth:
            depth -= 1
            node, share = nodes[depth], shares[depth]
            total = _weight_and_errors(counts, node)[0]
            waiting = depth
            if links[node, FEATURE] >= 0:
                x = X[i, links[node, FEATURE]]
                for b in range(links[node, BRANCHES]):
                    if math.isnan(x) or b == _branch(x, thresholds[node]):
                        weight = _weight_and_errors(counts, links[node, CHILD] + b)[0]
                        nodes[depth] = links[node, CHILD] + b
                        shares[depth] = share * weight / total if math.isnan(x) else share
                        depth += weight >= EPSILON
            if depth == waiting:  # a leaf, or the parent of an empty one
                for c in range(counts.shape[1]):
                    scores[i, c] += share * counts[node, c] / total
        labels[i] = 0
        for c in range(counts.shape[1]):
            if scores[i, c] > scores[i, labels[i]] + EPSILON:
                labels[i] = c
