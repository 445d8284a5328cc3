"""The two ways in which a loop is compiled.

No `fastmath`: matching Weka and Mulan depends on the order of floating-point sums.
"""

from collections.abc import Callable
from typing import Any

from numba import njit

from fsbench.kernels.disk_cache import KernelCache

type Function = Callable[..., Any]


def kernel(function: Function) -> Function:
    """Compile on the first call and keep the machine code on disk."""
    dispatcher = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    dispatcher._cache = KernelCache(function)  # where `cache=True` would put Numba's own
    return dispatcher


def helper(function: Function) -> Function:
    """For a function that only kernels call: without wrappers for Python it compiles sooner."""
    return njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)(function)
