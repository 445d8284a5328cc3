"""Names for the kinds of array that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]
type Matrix = Any
"""Rows by features, float64: a NumPy array or a SciPy CSR array. Nominal values are codes; missing is NaN."""
