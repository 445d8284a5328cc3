"""The positive region of rough set theory."""

import numpy as np

from fsbench.arrays import Ints
from fsbench.kernels.jit import kernel


@kernel
def positive_region(keys: Ints, classes: Ints) -> int:
    """The number of rows whose key occurs with one class only. The keys are random uint64, so each is its own hash."""
    size = 2
    while size < 2 * len(keys):
        size *= 2
    # For each key: its first row, and how many rows have it, or 0 once they differ in class.
    first, pure, region = np.full(size, -1), np.zeros(size, np.int64), 0
    for row in range(len(keys)):
        slot = np.int64(keys[row] & np.uint64(size - 1))
        while first[slot] >= 0 and keys[first[slot]] != keys[row]:
            slot = (slot + 1) & (size - 1)
        if first[slot] < 0:
            first[slot], pure[slot], region = row, 1, region + 1
        elif pure[slot] and classes[first[slot]] == classes[row]:
            pure[slot], region = pure[slot] + 1, region + 1
        else:
            pure[slot], region = 0, region - pure[slot]
    return region
