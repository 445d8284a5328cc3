"""The two ways in which a loop is compiled.

No `fastmath`: matching Weka and Mulan depends on the order of floating-point sums.
Numba's cache notices edits to a kernel's own file only, so a kernel and its helpers share a file.
After editing the two exceptions, `lanes.py` and `distance.py`, delete `__pycache__` here.
"""

from collections.abc import Callable
from typing import Any

from numba import njit

type Function = Callable[..., Any]


def kernel(function: Function) -> Function:
    """Compile on the first call and keep the machine code on disk."""
    return njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)


def helper(function: Function) -> Function:
    """For a function that only kernels call: without wrappers for Python it compiles sooner."""
    return njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)(function)
