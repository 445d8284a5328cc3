"""A hash of each row's values, which is the same for a dense and a sparse matrix."""

import numpy as np

from fsbench.arrays import Ints
from fsbench.kernels.jit import kernel


@kernel
def hash_rows(values: Ints, features: Ints, starts: Ints, hashes: Ints) -> None:
    """`values` are the bits of float32 numbers in CSR form. A dense matrix lists no features."""
    for row in range(len(hashes)):
        total = np.uint64(0)
        for entry in range(starts[row], starts[row + 1]):
            feature = features[entry] if len(features) else entry - starts[row]
            word = (np.uint64(feature) << np.uint64(32) | np.uint64(values[entry])) * np.uint64(0x9E3779B97F4A7C15)
            word = (word ^ word >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
            total += word ^ word >> np.uint64(32) if values[entry] & 0x7FFFFFFF else np.uint64(0)
        hashes[row] = total
