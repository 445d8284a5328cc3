"""An order of the training rows that owes nothing to the order in which they came.

A method that takes exactly k neighbours, or learns one row at a time, cannot help reading the order of its rows.
Files are often sorted by class, so such a method gets the rows sorted by their content and then shuffled.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from fsbench.arrays import Ints, Matrix
from fsbench.data.training import Training, shared
from fsbench.kernels.row_hashes import hash_rows


@np.errstate(over="ignore")
def _hashes(matrix: Matrix) -> Ints:
    """Values are read as float32, since their last digits depend on the order in which a mean was summed."""
    if sparse.issparse(matrix):
        values, features, starts = matrix.data, matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    else:
        values, features, starts = matrix, np.empty(0, np.int64), np.arange(len(matrix) + 1) * matrix.shape[1]
    hashes = np.empty(matrix.shape[0], np.uint64)
    hash_rows(np.ascontiguousarray(values, np.float32).ravel().view(np.uint32), features, starts, hashes)
    return hashes


def _neutral_order(matrix: Matrix, *keys: Ints) -> Ints:
    order = np.lexsort((*keys, _hashes(matrix)))
    return order[np.random.default_rng(0).permutation(len(order))]


def in_neutral_order(train: Training) -> Training:
    """The rows in an order in which the earlier one may fairly win a tie. It keeps a bootstrap's copies adjacent."""
    return train if train.ties_by_position else _rearranged(train)


@shared
def _rearranged(train: Training) -> Training:
    y = np.unique(train.y, return_inverse=True)[1] if train.y.dtype.kind == "f" else train.y  # units have no say
    order = _neutral_order(train.matrix, _hashes(y.reshape(train.n_rows, -1)))
    _, first, copy_of = np.unique(train.rows[order], return_index=True, return_inverse=True)
    more = None if train.unlabelled is None else train.unlabelled[_neutral_order(train.unlabelled)]
    arranged = train.with_rows(order[np.argsort(first[copy_of], kind="stable")])
    return replace(arranged, unlabelled=more, ties_by_position=True)
