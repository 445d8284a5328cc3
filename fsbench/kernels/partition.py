"""How mixed the classes are among rows that agree on some discrete features.

`codes` is features × rows. A `partition` has the rows of the groups that hold several classes, each group sorted by
class; where each group ends; and then four lines to work in, which are longer than any code and start as zeros.
"""

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.kernels.jit import helper, kernel


@helper
def _split(code: Ints, y: Ints, partition: Ints, groups: int) -> int:
    """Split each group by a feature, keeping the order of its rows, and drop the parts that hold one class."""
    rows, ends, count = partition[0], partition[1], partition[2]
    seen, moved, old_ends = partition[3], partition[4], partition[5]
    for group in range(groups):
        old_ends[group] = ends[group]
    start = kept = length = 0
    for group in range(groups):
        parts = 0
        for i in range(start, old_ends[group]):
            value = code[rows[i]]
            seen[parts] = value
            parts += count[value] == 0
            count[value] += 1
        offset = 0
        for part in range(parts):
            count[seen[part]], offset = offset, offset + count[seen[part]]
        for i in range(start, old_ends[group]):
            moved[count[code[rows[i]]]] = rows[i]
            count[code[rows[i]]] += 1
        first = 0
        for part in range(parts):
            last, count[seen[part]] = count[seen[part]], 0
            if y[moved[first]] != y[moved[last - 1]]:
                for i in range(first, last):
                    rows[length] = moved[i]
                    length += 1
                ends[kept] = length
                kept += 1
            first = last
        start = old_ends[group]
    return kept


@helper
def _copy(partition: Ints, groups: int, target: Ints) -> None:
    for group in range(groups):
        target[1, group] = partition[1, group]
    for i in range(partition[1, groups - 1] if groups else 0):
        target[0, i] = partition[0, i]


@kernel
def refine(codes: Ints, features: Ints, y: Ints, partition: Ints, groups: int) -> int:
    """Split the groups by some features, and return how many there are then."""
    for f in features:
        if groups:
            groups = _split(codes[f], y, partition, groups)
    return groups


@kernel
def impurities(
    codes: Ints, candidates: Ints, y: Ints, partition: Ints, groups: int, table: Floats, out: Floats
) -> None:
    """For each candidate, two sums over the groups into which it would split those of `partition`.

    `out[c, 0]` counts the rows outside their group's majority. `out[c, 1]` adds `table[size]` for each group and takes
    off `table[size]` for each class in it.
    """
    rows, ends, count = partition[0], partition[1], partition[2]
    total, top, values = partition[3], partition[4], partition[5]
    for value in range(len(total)):
        total[value] = top[value] = 0
    for c in range(len(candidates)):
        f, start, minority, spread = candidates[c], 0, 0, 0.0
        for group in range(groups):
            run = start
            for i in range(start, ends[group]):
                values[i] = codes[f, rows[i]]
                count[values[i]] += 1
                if i + 1 == ends[group] or y[rows[i + 1]] != y[rows[i]]:
                    for j in range(run, i + 1):
                        value = values[j]
                        spread -= table[count[value]]
                        total[value] += count[value]
                        top[value], count[value] = max(top[value], count[value]), 0
                    run = i + 1
            for i in range(start, ends[group]):
                value = values[i]
                minority, spread = minority + total[value] - top[value], spread + table[total[value]]
                total[value] = top[value] = 0
            start = ends[group]
        out[c, 0], out[c, 1] = minority, spread


@kernel
def completions(codes: Ints, columns: Ints, starts: Ints, y: Ints, one_group: Ints, table: Floats, out: Floats) -> None:
    """`impurities` for each row of `starts`, which holds ascending places in `columns`, with each later column."""
    size, done = starts.shape[1], 0
    # Consecutive starts mostly differ at their end, so the partition by each prefix is kept.
    partitions, groups = np.zeros((size + 1, *one_group.shape), np.int64), np.ones(size + 1, np.int64)
    _copy(one_group, 1, partitions[0])
    for s in range(len(starts)):
        same = 0
        while s and same < size and starts[s, same] == starts[s - 1, same]:
            same += 1
        for depth in range(same, size):
            _copy(partitions[depth], groups[depth], partitions[depth + 1])
            groups[depth + 1] = _split(codes[columns[starts[s, depth]]], y, partitions[depth + 1], groups[depth])
        rest = columns[starts[s, -1] + 1 :]
        impurities(codes, rest, y, partitions[size], groups[size], table, out[done:])
        done += len(rest)
