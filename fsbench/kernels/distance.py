"""What one feature adds to a distance: the squared or absolute difference, limited to the feature's cap."""

from typing import Any

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.kernels.jit import helper
from fsbench.kernels.simd import magnitude, minimum


def caps_of(levels: Ints) -> Floats:
    """Two values of a nominal feature differ by 0 or 1, and a numeric one has no cap."""
    return np.where(levels > 0, 1.0, np.inf)


@helper
def term(gap: float, squared: bool, cap: float) -> float:
    return min(gap * gap if squared else abs(gap), cap)


@helper
def terms(gaps: Any, squared: bool, caps: Any) -> Any:
    """`term` in every lane."""
    return minimum(gaps * gaps if squared else magnitude(gaps), caps)
