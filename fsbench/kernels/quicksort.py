"""A median-of-three quicksort, for the order in which it leaves equal keys."""

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.kernels.jit import kernel


@kernel
def sort_as_weka(key: Floats, at: Ints) -> None:
    """Reorder the indices `at` by ascending `key`."""
    ranges, depth = np.empty((len(at) + 1, 2), np.int64), 1
    ranges[0, 0], ranges[0, 1] = 0, len(at) - 1
    while depth:
        depth -= 1
        low, high = ranges[depth, 0], ranges[depth, 1]
        middle = (low + high) // 2
        for a, b in ((low, middle), (low, high), (middle, high)):
            if key[at[a]] > key[at[b]]:
                at[a], at[b] = at[b], at[a]
        if high - low < 3:
            continue
        at[middle], at[high - 1] = at[high - 1], at[middle]
        pivot, left, right = key[at[high - 1]], low + 1, high - 2
        while True:
            while key[at[left]] < pivot:
                left += 1
            while key[at[right]] > pivot:
                right -= 1
            if left >= right:
                break
            at[left], at[right] = at[right], at[left]
            left, right = left + 1, right - 1
        at[left], at[high - 1] = at[high - 1], at[left]
        ranges[depth, 1], ranges[depth + 1, 0], ranges[depth + 1, 1] = left - 1, left + 1, high
        depth += 2
