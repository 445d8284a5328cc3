"""Joint entropies of binned features, counted on bit sets.

`bits[tile, plane, word, lane]` has one bit for each row: whether the feature `tile * WIDTH + lane` is at most
its cut `plane`. A bin's count is the difference of two planes' counts, and the last bin is what remains.
A variable (a class, a label, a selected feature) is `masks[value, word]`, with one bit for each row.
"""

import numpy as np

from fsbench.arrays import Bools, Floats, Ints
from fsbench.kernels.jit import helper, kernel
from fsbench.kernels.simd import WIDTH, all_ones_if_at_most, count_ones, load, spread_word, store


@kernel
def pack(X: Floats, rows: Ints, columns: Ints, cuts: Floats, bits: Ints) -> None:
    """Fill `bits` from some ascending `columns` of X, with its `rows` in that order.

    `cuts` comes from `simd.blocks`. A missing value is above every cut.
    """
    tiles, planes, words, _ = bits.shape
    block = np.zeros((64, WIDTH))
    for word in range(words):
        height = min(64, len(rows) - 64 * word)
        for tile in range(tiles):
            own = columns[tile * WIDTH : (tile + 1) * WIDTH]
            adjacent = own[-1] - own[0] == len(own) - 1
            for i in range(height):
                start = rows[64 * word + i] * X.shape[1] + own[0]
                if adjacent and start + WIDTH <= X.size:  # lanes past the last column are ignored
                    store(block, i * WIDTH, load(X, start))
                else:
                    for lane in range(len(own)):
                        block[i, lane] = X[rows[64 * word + i], own[lane]]
            for plane in range(planes):
                cut, total = load(cuts, (tile * planes + plane) * WIDTH), spread_word(0)
                for i in range(height - 1, -1, -1):  # all ones is -1, so this shifts a bit in
                    total = total + total - all_ones_if_at_most(load(block, i * WIDTH), cut)
                store(bits, ((tile * planes + plane) * words + word) * WIDTH, total)


@kernel
def pack_sparse(
    values: Floats, columns: Ints, starts: Ints, rows: Ints, places: Ints, cuts: Floats, bits: Ints
) -> None:
    """As `pack`, for the arrays of a CSR matrix, and `bits` that are set as if it held only zeros.

    `cuts` is places × planes, and a column whose place is -1 is left out.
    """
    for i in range(len(rows)):
        for at in range(starts[rows[i]], starts[rows[i] + 1]):
            place = places[columns[at]]
            for plane in range(cuts.shape[1] if place >= 0 else 0):
                moved = (values[at] <= cuts[place, plane]) != (cuts[place, plane] >= 0)
                bits[place // WIDTH, plane, i // 64, place % WIDTH] ^= np.int64(moved) << i % 64


@helper
def _population(word: int) -> int:
    word -= (word >> 1) & 0x5555555555555555
    word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333)
    return (((word + (word >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101) >> 56


@kernel
def bin_masks(bits: Ints, position: int, everyone: Ints, masks: Ints) -> int:
    """Fill `masks` with one feature's occupied bins, the largest last, and return their number."""
    tile, lane, planes = position // WIDTH, position % WIDTH, bits.shape[1]
    used = largest = most = 0
    for plane in range(planes + 1):
        size = 0
        for word in range(len(everyone)):
            upper = bits[tile, plane, word, lane] if plane < planes else everyone[word]
            masks[used, word] = upper & ~bits[tile, plane - 1, word, lane] if plane else upper
            size += _population(masks[used, word])
        if size > most:
            largest, most = used, size
        used += size > 0
    for word in range(len(everyone)):
        masks[largest, word], masks[used - 1, word] = masks[used - 1, word], masks[largest, word]
    return used


@helper
def _add_cells(
    counts: Ints, at: int, planes: int, size: int, xlogx: Floats, sums: Floats, row: int, first: int
) -> None:
    """Add to `sums` the n log n of each bin, from the cumulative counts of `size` rows at `counts[at]`."""
    for lane in range(WIDTH):
        total, before = 0.0, 0
        for plane in range(planes):
            count = counts[np.uint64(at + plane * WIDTH + lane)]
            total += xlogx[np.uint64(count - before)]
            before = count
        sums[row, np.uint64(first + lane)] += total + xlogx[np.uint64(size - before)]


@kernel
def count_cells(bits: Ints, masks: Ints, counts: Ints) -> None:
    """Set `counts[tile, m, plane, lane]` to the rows of mask m that are in each plane."""
    tiles, planes, words, _ = bits.shape
    for tile in range(tiles):
        for m in range(len(masks)):
            for plane in range(planes):
                total = spread_word(0)
                for word in range(words):
                    if masks[m, word]:
                        mine = load(bits, ((tile * planes + plane) * words + word) * WIDTH)
                        total = total + count_ones(mine & spread_word(masks[m, word]))
                store(counts, ((tile * len(masks) + m) * planes + plane) * WIDTH, total)


@kernel
def joint_entropies(
    bits: Ints, pivot: Ints, targets: Ints, marginals: Ints, skip: int, xlogx: Floats, sums: Floats, own: Floats
) -> None:
    """Set `sums[0]` to the entropy of (feature, pivot), and the other rows to that of (feature, pivot, target).

    `xlogx[c]` is -c log c / n. `own` gets the same without the feature.
    `targets[t, class, word]` starts with the mask of all rows as
    every class of target 0; the next `skip` are left out. `marginals` is `count_cells` of all those masks.
    Only cells outside the last class and the pivot's last value are counted; the others follow by subtraction.
    """
    tiles, planes, words, _ = bits.shape
    n_values, n_classes, span = len(pivot), targets.shape[1], planes * WIDTH
    for row in range(len(sums)):
        own[row] = -xlogx[xlogx.size - 1]
        for f in range(sums.shape[1]):
            sums[row, f] = own[row]
    sizes = np.zeros((len(sums), n_classes, n_values), np.int64)
    starts, used = np.empty(sizes.size + 1, np.int64), 0
    places, masks = np.empty(sizes.size * words + 1, np.int64), np.empty(sizes.size * words + 1, np.int64)
    for row in range(len(sums)):
        for c in range(n_classes):
            for v in range(n_values):
                starts[(row * n_classes + c) * n_values + v] = used
                for word in range(words if row or c == 0 else 0):
                    places[used], masks[used] = (
                        word * WIDTH,
                        pivot[v, word] & targets[row + skip if row else 0, c, word],
                    )
                    sizes[row, c, v] += _population(masks[used])
                    used += masks[used] != 0
                own[row] += xlogx[sizes[row, c, v]]
    starts[sizes.size] = used
    # Scratch: the cell in hand, what is left of its class, and for each pivot value its total and what is left.
    counts = np.empty((2 + 2 * n_values) * span, np.int64)
    for tile in range(tiles):
        for row in range(len(sums)):
            for c in range(n_classes if row else 1):
                margin = (tile * len(targets) * n_classes + (row + skip if row else 0) * n_classes + c) * span
                for v in range(n_values):
                    cell, whole, left = (row * n_classes + c) * n_values + v, (2 + 2 * v) * span, (3 + 2 * v) * span
                    for at in range(0, span, WIDTH):
                        remaining = load(counts, (left if c else whole) + at)
                        of_class = load(counts, span + at) if v else load(marginals, margin + at)
                        if row and c == n_classes - 1:
                            total = remaining
                        elif v == n_values - 1:
                            total = of_class
                        else:
                            total, base = spread_word(0), (tile * span + at) * words
                            for i in range(starts[cell], starts[cell + 1]):
                                total = total + count_ones(load(bits, base + places[i]) & spread_word(masks[i]))
                        store(counts, at, total)
                        store(counts, span + at, of_class - total)
                        store(counts, (left if row else whole) + at, remaining - total if row else total)
                    if sizes[row, c, v] > 1:
                        _add_cells(counts, np.int64(0), planes, sizes[row, c, v], xlogx, sums, row, tile * WIDTH)


@helper
def _conditional(
    masks: Ints, bins: Ints, f: int, s: int, classes: Ints, spans: Ints, xlogx: Floats, by_bin: Ints
) -> float:
    """I(f;y|s) = H(f,s) + H(s,y) - H(f,s,y) - H(s)."""
    total, first, count = 0.0, bins[f, 0], bins[f, 1]
    for v in range(bins[s, 0], bins[s, 0] + bins[s, 1]):
        in_value = 0
        for c in range(len(classes)):
            left = 0
            for word in range(spans[c, 0], spans[c, 1]):
                left += _population(classes[c, word] & masks[v, word])
            in_value += left
            total += xlogx[np.uint64(left)]
            for b in range(count if left else 0):
                size = 0 if b < count - 1 else left
                for word in range(spans[c, 0], spans[c, 1] if b < count - 1 else spans[c, 0]):
                    size += _population(classes[c, word] & masks[v, word] & masks[np.uint64(first + b), word])
                left -= size
                by_bin[b] += size
                total -= xlogx[np.uint64(size)]
        total -= xlogx[in_value]
        for b in range(count):
            total += xlogx[by_bin[b]]
            by_bin[b] = 0
    return total


@kernel
def lower_bounds(
    masks: Ints,
    bins: Ints,
    classes: Ints,
    spans: Ints,
    xlogx: Floats,
    pivots: Ints,
    order: Ints,
    ceilings: Floats,
    tolerance: float,
    applied: Ints,
    bounds: Floats,
) -> None:
    """Lower `bounds[f]` to I(f;y|s) for each of `pivots[applied[f]:]`, but only while f could still be the best.

    Feature f's bins are `bins[f, 1]` rows of `masks` from `bins[f, 0]` on. Class c's rows lie in the words `spans[c]`.
    `ceilings` falls along `order`, and no bound is above it.
    """
    best, by_bin = -np.inf, np.zeros(64 * masks.shape[1], np.int64)
    for f in order:
        if ceilings[f] < best - tolerance:
            break
        while bounds[f] >= best - tolerance and applied[f] < len(pivots):
            bounds[f] = min(bounds[f], _conditional(masks, bins, f, pivots[applied[f]], classes, spans, xlogx, by_bin))
            applied[f] += 1
        best = max(best, bounds[f])


@kernel
def all_bin_masks(bits: Ints, columns: Ints, everyone: Ints, used: int, masks: Ints, bins: Ints) -> int:
    """Put `bin_masks` of each of `columns` in `masks`, from row `used` on, and return the next free row."""
    for position in range(len(columns)):
        count = bin_masks(bits, position, everyone, masks[used:])
        bins[columns[position], 0], bins[columns[position], 1] = used, count
        used += count
    return used


@kernel
def best_candidate(scores: Floats, order: Ints, waiting: Bools, tolerance: float) -> int:
    """The first waiting column in `order` whose score is within `tolerance` of the best; -1 if none waits."""
    best = -np.inf
    for f in range(len(scores)):
        best = scores[f] if waiting[f] and scores[f] > best else best
    for f in order:
        if waiting[f] and not scores[f] < best - tolerance:
            return f
    return -1
