"""Fayyad and Irani's discretisation and the entropy scores of one feature, summed in Weka's order."""

import math

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.kernels.jit import helper, kernel

LN2 = math.log(2)
EPSILON = 1e-6
ONE = np.uint64(1)
"""An unsigned index spares the test for a negative one."""


@helper
def _xlogx(x: float) -> float:
    return x * math.log(x) if x > 0 else 0.0


@helper
def _entropy(counts: Ints, side: int, xlogx: Floats) -> tuple[float, int]:
    """The entropy in bits of one row of class counts, and the number of classes present."""
    total, rows, present = 0.0, 0, 0
    for c in range(counts.shape[1]):
        total -= xlogx[counts[side, c]]
        rows += counts[side, c]
        present += counts[side, c] > 0
    return (total + xlogx[rows]) / (rows * LN2), present


@helper
def _estimate_cuts(
    values: Floats, classes: Ints, low: int, high: int, counts: Ints, xlogx: Floats, costs: Floats
) -> tuple[float, int]:
    """Set `costs[i]` to a running sum of the nats left by a cut before row i. Returns the least, and the cuts' number.

    Row 1 of `counts` has the classes of all the rows, and row 0 is scratch.
    """
    mixed, least, candidates = 0.0, np.inf, 0
    for c in range(counts.shape[1]):
        counts[0, c] = 0
        mixed += xlogx[counts[1, c]]
    for i in range(np.uint64(low + 1), np.uint64(high)):
        c = classes[i - ONE]
        passed, rest = np.uint64(counts[0, c]), np.uint64(counts[1, c] - counts[0, c])
        counts[0, c] += 1
        mixed += (xlogx[passed + ONE] - xlogx[passed]) - (xlogx[rest] - xlogx[rest - ONE])
        costs[i] = np.inf
        if values[i - ONE] < values[i]:
            costs[i] = xlogx[i - np.uint64(low)] + xlogx[np.uint64(high) - i] - mixed
            least, candidates = min(least, costs[i]), candidates + 1
    return least, candidates


@helper
def _best_cut(values: Floats, classes: Ints, low: int, high: int, counts: Ints, xlogx: Floats, costs: Floats) -> int:
    """The position at which the MDL rule cuts the sorted rows low..high, or 0 if it does not."""
    passed, whole, left, right = np.int64(0), np.int64(1), np.int64(2), np.int64(3)
    n, n_classes = high - low, counts.shape[1]
    for c in range(n_classes):
        counts[whole, c] = 0
    for i in range(np.uint64(low), np.uint64(high)):
        counts[whole, classes[i]] += 1
    prior, k = _entropy(counts, whole, xlogx)
    if k < 2:
        return 0
    estimate, candidates = _estimate_cuts(values, classes, low, high, counts, xlogx, costs)
    # Only the cuts that rounding could make the best are summed again, in the order that settles Weka's ties.
    bar, least, cut, counted = estimate + 1e-14 * n * xlogx[n] + 1e-9, prior, 0, low
    for c in range(n_classes):
        counts[passed, c] = 0
    for i in range(low + 1, high if candidates else low):
        if costs[np.uint64(i)] <= bar:
            for j in range(np.uint64(counted), np.uint64(i)):
                counts[passed, classes[j]] += 1
            total, counted = 0.0, i
            for c in range(n_classes):
                total += xlogx[counts[passed, c]]
            total -= xlogx[i - low]
            for c in range(n_classes):
                total += xlogx[counts[whole, c] - counts[passed, c]]
            entropy = -(total - xlogx[high - i]) / (n * LN2)
            if entropy < least:
                least, cut = entropy, i
                for c in range(n_classes):
                    counts[left, c], counts[right, c] = counts[passed, c], counts[whole, c] - counts[passed, c]
    if cut == 0:
        return 0
    (h_left, k_left), (h_right, k_right) = _entropy(counts, left, xlogx), _entropy(counts, right, xlogx)
    # Beyond 600 classes the power overflows, and the 2 has long ceased to matter.
    coding = math.log(math.pow(3.0, float(k)) - 2) if k < 600 else k * math.log(3.0)
    delta = coding / LN2 - (k * prior - k_right * h_right - k_left * h_left)
    return cut if prior - least > (math.log(candidates) / LN2 + delta) / n else 0


@kernel
def mdl_codes(columns: Floats, order: Ints, levels: Ints, y: Ints, n_classes: int, codes: Ints) -> None:
    """Set `codes` (features × rows) to each value's bin, -1 where missing. Nominal values keep their codes."""
    d, n = columns.shape
    xlogx, values, costs, classes = np.empty(n + 1), np.empty(n), np.empty(n), np.empty(n, np.uint32)
    counts, ends = np.empty((4, n_classes), np.int64), np.empty(n + 1, np.int64)
    for i in range(n + 1):
        xlogx[i] = _xlogx(float(i))
    for f in range(d):
        for i in range(n):
            x = columns[f, i]
            codes[f, i] = -1 if math.isnan(x) else int(x) if levels[f] else 0
        known = 0
        for i in range(0 if levels[f] else n):
            row = np.uint64(order[f, i])
            values[i], classes[i] = columns[f, row], y[row]
            known += not math.isnan(values[i])
        if known == 0:
            continue
        # Intervals are settled from left to right; `ends` stacks the upper ends of those still open.
        low, depth, code = np.int64(0), 0, 0
        ends[0] = known
        while depth >= 0:
            cut = _best_cut(values, classes, low, ends[depth], counts, xlogx, costs)
            if cut:
                depth += 1
                ends[depth] = cut
                continue
            for i in range(np.uint64(low), np.uint64(ends[depth] if code else low)):
                codes[f, np.uint64(order[f, i])] = code
            low, depth, code = ends[depth], depth - 1, code + 1


@kernel
def entropy_scores(codes: Ints, bins: Ints, y: Ints, n_classes: int, scores: Floats) -> None:
    """Set the three rows of `scores` to information gain, gain ratio and symmetrical uncertainty."""
    d, n = codes.shape
    by_class = np.empty(n_classes)
    for f in range(d):
        if bins[f] < 2:
            continue
        table = np.zeros((bins[f] + 1, n_classes))  # row 0 counts the missing values
        for i in range(n):
            table[codes[f, i] + 1, y[i]] += 1
        known = float(n)
        for c in range(n_classes):
            known -= table[0, c]
            by_class[c] = 0.0
        cells = rows = running = total = 0.0
        for v in range(1, bins[f] + 1):
            size = filled = 0.0
            for c in range(n_classes):
                size += table[v, c]
            for c in range(n_classes):
                count = table[v, c] + size / known * table[0, c]
                filled += count
                by_class[c] += count
                cells += _xlogx(count)
                running += _xlogx(count)
            running -= _xlogx(filled)
            rows += _xlogx(filled)
            total += filled
        classes = class_total = 0.0
        for c in range(n_classes):
            classes += _xlogx(by_class[c])
            class_total += by_class[c]
        scores[0, f] = (_xlogx(class_total) - classes) / (class_total * LN2) + running / (total * LN2)
        of_class, of_feature = classes - _xlogx(total), rows - _xlogx(total)
        gain = of_class - (cells - rows)
        if abs(of_feature) >= EPSILON:
            scores[1, f] = gain / of_feature
            if abs(of_class) >= EPSILON:
                scores[2, f] = 2 * (gain / (of_class + of_feature))
