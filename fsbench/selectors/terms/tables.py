"""Which rows hold each term, the tables that count them by class, and the statistics of a table."""

from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse, special

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.data.preparation import moments
from fsbench.data.training import Training, dense, shared, shared_by_labels
from fsbench.kernels.scatter import add_rows, csr_arrays

type Presence = Literal["auto", "positive", "above_mean"]


@shared_by_labels
def holds_counts(train: Training) -> bool:
    """Whether a tenth or more of the values are 0, as in any table of terms and few tables of measurements."""
    X = train.matrix
    return bool(np.count_nonzero((X.data if sparse.issparse(X) else X) != 0) <= 0.9 * train.n_rows * train.width)


@shared_by_labels
def occurrences(train: Training, presence: Presence) -> Matrix:
    """Rows × terms: 1 where the term is present. A missing value is absent."""
    X, cuts = train.matrix, np.zeros(train.width)
    if presence == "above_mean" or (presence == "auto" and not holds_counts(train)):
        cuts = np.where(train.levels > 0, 0, moments(train)[0])
    if sparse.issparse(X) and (cuts >= 0).all():
        return sparse.csr_array(
            ((X.data > (cuts[X.indices] if cuts.any() else 0)).astype(float), X.indices, X.indptr), X.shape
        )
    return (dense(X) > cuts).astype(np.float32 if train.n_rows < 2**24 else float)  # either counts exactly


class Tables(NamedTuple):
    """For each class and term, a 2 × 2 table of rows, held as one cell and its margins, which are small."""

    A: Floats
    """Classes × terms: the rows that have both."""
    with_term: Floats
    in_class: Floats
    """The number of rows in each class, as a column vector."""
    N: float

    @property
    def cells(self) -> tuple[Floats, Floats, Floats, Floats]:
        """A; B, the term only; C, the class only; D, neither."""
        B = self.with_term - self.A
        return self.A, B, self.in_class - self.A, self.N - self.in_class - B

    def smoothed(self, extra: float) -> Tables:
        """With `extra` added to each cell."""
        return Tables(self.A + extra, self.with_term + 2 * extra, self.in_class + 2 * extra, self.N + 4 * extra)

    @property
    def association(self) -> Floats:
        """AD - BC, which is positive where the term goes with the class."""
        return self.A * self.N - self.with_term * self.in_class

    @property
    def correlation(self) -> Floats:
        _, with_term, in_class, N = self
        scores = self.association
        scores /= np.sqrt(np.maximum(with_term * (N - with_term), 1))
        scores *= np.sqrt(N / (in_class * (N - in_class)))
        return scores

    @property
    def information_gain(self) -> Floats:
        _, with_term, in_class, N = self
        h = special.entr(np.arange(N + 1))
        term, group = (h[n.astype(int)] + h[(N - n).astype(int)] for n in (with_term, in_class))
        A, B, C, D = (h[cell.astype(int)] for cell in self.cells)
        return np.maximum(term + (group - h[-1]) - ((A + D) + (B + C)), 0) / (N * np.log(2))

    @property
    def pointwise_information(self) -> Floats:
        A, with_term, in_class, N = self
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(A > 0, np.log(A * N / (with_term * in_class)), -np.inf)

    @property
    def log_odds_ratio(self) -> Floats:
        A, B, C, D = self.cells
        return np.log(A * D / (B * C))


def varied_classes(train: Training) -> Ints:
    """The classes or labels that some rows have and some lack; no feature can tell anything about the others."""
    return np.flatnonzero((train.class_sizes > 0) & (train.class_sizes < train.n_rows))


def frequencies(train: Training, presence: Presence) -> Floats:
    """The number of rows that hold each term."""
    present = occurrences(train, presence)
    return (np.ones(train.n_rows, present.dtype) @ present).astype(float)


@shared
def term_tables(train: Training, presence: Presence) -> Tables:
    """Return the 2 × 2 tables of every term with each of the `varied_classes`."""
    present, classes = occurrences(train, presence), varied_classes(train)
    if sparse.issparse(present):
        rows, groups = np.divmod(np.flatnonzero(train.Y[:, classes].view(bool)), len(classes))
        A = np.zeros((len(classes), train.width))
        add_rows(*csr_arrays(present), rows, groups, A)
    else:
        A = (train.Y[:, classes].T.astype(present.dtype) @ present).astype(float)
    with_term = A.sum(axis=0) if train.task == "single" and len(classes) else frequencies(train, presence)
    return Tables(A, with_term, train.class_sizes[classes, None].astype(float), train.n_rows)
