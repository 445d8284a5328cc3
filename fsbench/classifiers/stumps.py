"""Tests of one feature against a threshold, which boosting and the multi-label tree are made of."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from fsbench.arrays import Bools, Ints, Matrix
from fsbench.kernels.stumps import Entries


def sorted_entries(X: Matrix) -> Entries:
    """See `kernels/stumps.py` for the layout."""
    cells = sparse.coo_array(X, copy=True)
    cells.eliminate_zeros()
    runs, magnitudes = 2 * cells.col.astype(np.int32) + (cells.data < 0), np.abs(cells.data)
    order = np.argsort(-magnitudes)
    order = order[np.argsort(runs[order].astype(np.min_scalar_type(2 * X.shape[1])), kind="stable")]  # a radix sort
    return runs[order], cells.row[order].astype(np.int32), magnitudes[order]


def by_column(X: Matrix) -> Matrix:
    """The form in which `Stump.passes` takes rows."""
    return sparse.csc_array(X) if sparse.issparse(X) else X


class Stump(NamedTuple):
    """Whether sign * x[feature] > threshold."""

    feature: int
    sign: int
    threshold: float

    @classmethod
    def after(cls, entries: Entries, entry: int) -> Stump:
        """The cut halfway from an entry to the next of its run, or to 0."""
        runs, _, magnitudes = entries
        run, above = int(runs[entry]), magnitudes[entry]
        below = magnitudes[entry + 1] if entry + 1 < len(runs) and runs[entry + 1] == run else 0.0
        halfway = below + (above - below) / 2
        return cls(run // 2, -1 if run % 2 else 1, halfway if halfway < above else below)

    def passes(self, X: Matrix, rows: Ints | slice = slice(None)) -> Bools:
        if not sparse.issparse(X):
            return self.sign * X[rows, self.feature] > self.threshold
        span, passed = slice(*X.indptr[self.feature : self.feature + 2]), np.zeros(X.shape[0], bool)
        passed[X.indices[span]] = self.sign * X.data[span] > self.threshold
        return passed[rows]
