"""Refusing, quickly, what would exhaust the machine."""

import os
from pathlib import Path

from scipy import sparse

from fsbench.arrays import Matrix
from fsbench.errors import InputError

MEGABYTE = 2**20
DENSE_CELLS = 2**22
"""Up to this many cells, 34 MB, a dense copy is harmless and often quicker."""


def _free_memory() -> int:
    import psutil

    return psutil.virtual_memory().available


def unpacked_limit(packed: int) -> int:
    """A file may unpack to 256 MB, or to 200 times its size. FSBENCH_MAX_UNPACKED_MB sets another limit."""
    chosen = os.environ.get("FSBENCH_MAX_UNPACKED_MB", "")
    if chosen.isdecimal():
        return int(chosen) * MEGABYTE
    return 256 * MEGABYTE if packed < MEGABYTE else min(max(256 * MEGABYTE, 200 * packed), _free_memory() // 2)


def check_unpacked(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > (limit := unpacked_limit(packed)):
        raise InputError(
            f"{path}: it unpacks to more than the limit of {limit // MEGABYTE:,} MB. "
            "If you trust it, unpack it yourself or raise FSBENCH_MAX_UNPACKED_MB."
        )


def stays_sparse(matrix: Matrix) -> bool:
    """Whether a dense copy would be large, and several times the size of the matrix."""
    return sparse.issparse(matrix) and matrix.shape[0] * matrix.shape[1] > max(DENSE_CELLS, 5 * matrix.nnz)


def check_room(cells: int, what: str, remedy: str = "First keep fewer features with a method such as mim.") -> None:
    """Refuse so many float64 values at once if they would not fit."""
    if 8 * cells > 256 * MEGABYTE and 8 * cells > _free_memory():
        raise InputError(f"{what} would take about {cells / 2**27:,.1f} GB, more than is free. {remedy}")


def check_dense(rows: int, columns: int) -> None:
    remedy = "Keep the data sparse, or first reduce it with a method that takes sparse data, such as mim."
    check_room(rows * columns, f"a dense table of {rows:,} × {columns:,}", remedy)
