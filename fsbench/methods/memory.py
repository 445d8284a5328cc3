"""What a method may hold in memory. `tests/test_memory.py` holds every method to it."""

from scipy import sparse

from fsbench.arrays import Matrix
from fsbench.data.limits import check_dense
from fsbench.errors import InputError

DENSE_CELLS = 2**22
"""Up to this many cells, 34 MB, a dense copy is harmless and often quicker."""


def stays_sparse(matrix: Matrix) -> bool:
    """Whether a dense copy would be large, and several times the size of the matrix."""
    return sparse.issparse(matrix) and matrix.shape[0] * matrix.shape[1] > max(DENSE_CELLS, 5 * matrix.nnz)


def check_room(cells: int, what: str, remedy: str = "First keep fewer features with a method such as mim.") -> None:
    """For a method whose maths needs so many float64 values at once: refuse them as `check_dense` refuses a table."""
    try:
        check_dense(cells, 1)
    except InputError:
        raise InputError(f"{what} would take about {cells / 2**27:,.1f} GB, more than is free. {remedy}") from None
