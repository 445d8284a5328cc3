"""HSIC between sets of features and the targets.

Both estimators are the sum over pairs of rows of K * W, where K is the features' kernel and W the labels' kernel,
centred in the estimator's own way. W is made once, and a feature then costs one pass over the pairs.
"""

from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np
from scipy import sparse

from fsbench.arrays import Bools, Floats, Ints
from fsbench.data.limits import check_room
from fsbench.data.preparation import filled, one_hot
from fsbench.data.training import Training, dense
from fsbench.kernels import hsic
from fsbench.kernels.simd import WIDTH
from fsbench.selectors.information.binning import chunks
from fsbench.selectors.targets import unitless_targets

type Kernel = Literal["gaussian", "laplacian", "linear"]
type LabelKernel = Literal["linear", "gaussian", "delta"]
type Estimator = Literal["biased", "unbiased"]


def _is_unbiased(estimator: Estimator, n: int) -> bool:
    """The unbiased estimator does not exist for fewer than four rows, so the biased one stands in."""
    return estimator == "unbiased" and n >= 4


def pair_weights(Y: Ints | Floats, kernel: LabelKernel, estimator: Estimator) -> Floats:
    """W, filled up with zeros as `kernels/hsic.py` takes it."""
    n, labels = len(Y), Y.astype(float)
    L = labels @ labels.T
    if kernel != "linear":
        differing = np.add.outer(np.diag(L), np.diag(L)) - 2 * L
        L = np.exp(-differing / (differing.mean() or 1)) if kernel == "gaussian" else (differing == 0).astype(float)
    if _is_unbiased(estimator, n):
        np.fill_diagonal(L, 0)
        shifts, pairs = (L.sum(axis=0) - L.sum() / (2 * n - 2)) / (n - 2), n * (n - 3)
    else:
        shifts, pairs = L.mean(axis=0) - L.mean() / 2, max(n - 1, 1) ** 2
    L -= shifts
    L -= shifts[:, None]
    L /= pairs
    if _is_unbiased(estimator, n):
        np.fill_diagonal(L, 0)
    return np.pad(L, (0, -n % WIDTH))


class Dependence:
    """A kernel on sets of standardised features. Two values of a nominal feature are equal or a fixed gap apart."""

    def __init__(self, train: Training, kernel: Kernel) -> None:
        self.train, self.kernel = train, kernel
        n, d = train.n_rows, train.width
        check_room(6 * n * n, f"the kernels between {n:,} rows", "Lower `max_rows`.")
        matrix = filled(train)
        self._matrix = matrix.tocsc() if sparse.issparse(matrix) else np.asfortranarray(matrix)
        self._side = n + -n % WIDTH
        self._scratch = np.empty((2, self._side, self._side))
        self._low, self._unit, self._thin = np.empty(d), np.empty(d), np.empty(d, bool)
        for part in chunks(train, np.arange(d)):
            values = self._values(part)
            self._low[part] = values.min(axis=1)
            values = values - self._low[part, None]
            self._unit[part], self._thin[part] = values.std(axis=1), (values > 0).mean(axis=1) < 0.5
            for row in np.flatnonzero(train.levels[part] > 2):
                # The mean squared gap is then 2, as it is for a standardised number.
                shares = np.bincount(values[row].astype(int)) / n
                self._unit[part[row]] = np.sqrt((1 - shares @ shares) / 2)
        self._unit[self._unit == 0] = 1
        self._caps = np.where(train.levels > 2, 1 / self._unit, np.inf)

    def _values(self, columns: Ints) -> Floats:
        return dense(self._matrix[:, columns].T)

    def _pieces(self, columns: Ints) -> Iterator[tuple[Floats, Floats, Bools, bool]]:
        for part in chunks(self.train, columns):
            z = np.zeros((len(part), self._side))
            z[:, : self.train.n_rows] = (self._values(part) - self._low[part, None]) / self._unit[part, None]
            yield z, self._caps[part], self._thin[part], self.kernel != "laplacian"

    def _gram(self, columns: Ints, size: int) -> tuple[float, Floats, Floats]:
        """The rate of a kernel as wide as `size` features need, the distances over `columns`, and that kernel.

        The next call overwrites both matrices: fresh memory would cost a search a third of its time.
        """
        rate = {"gaussian": 0.5, "laplacian": 1.0, "linear": 0.0}[self.kernel] / max(size, 1)
        half, distances = self._scratch
        half.fill(0)
        for piece in self._pieces(columns):
            hsic.add_gaps(*piece, half)
        hsic.similarities(np.add(half, half.T, out=distances), rate, half)
        return rate, distances, half

    def _changes(self, candidates: Ints, sign: float, gram: tuple[float, Floats, Floats], weights: Floats) -> Floats:
        totals = [hsic.changes(*piece, sign, *gram, weights) for piece in self._pieces(candidates)]
        return 2 * np.concatenate(totals).sum(axis=1)

    def of(self, columns: Ints, weights: Floats) -> float:
        """HSIC of these features together."""
        return float(np.vdot(self._gram(columns, len(columns))[2], weights))

    def gains(self, columns: Ints, candidates: Ints, weights: Floats) -> Floats:
        """What each candidate adds to HSIC of `columns`, at the kernel width of the larger set."""
        return self._changes(candidates, 1.0, self._gram(columns, len(columns) + 1), weights)

    def losses(self, columns: Ints, weights: Floats) -> Floats:
        """What HSIC of `columns` loses without each of them, at the kernel width of the smaller set."""
        return -self._changes(columns, -1.0, self._gram(columns, len(columns) - 1), weights)

    def alone(self, weights: Iterable[Floats]) -> Floats:
        """Weights × features: HSIC of each feature by itself."""
        gram = self._gram(np.arange(0), 1)
        return np.array([self._changes(np.arange(self.train.width), 1.0, gram, each) for each in weights])


def linear_dependence(train: Training, estimator: Estimator) -> Floats:
    """Labels × features: HSIC under two linear kernels, which needs no pairs of rows and keeps sparse data sparse."""
    n, encoding = train.n_rows, one_hot(train)
    targets = unitless_targets(train)
    X, Y = encoding.apply(train.matrix), targets - targets.mean(axis=0)
    X = X if sparse.issparse(X) else X - X.mean(axis=0)
    mean, squares = X.mean(axis=0), X * X
    variance = np.maximum(squares.mean(axis=0) - mean**2, 0)
    terms = (Y.T @ X) ** 2
    if _is_unbiased(estimator, n):
        Y2, spread = Y * Y, (Y * Y).sum(axis=0)[:, None]
        diagonal = Y2.T @ squares - 2 * mean * (Y2.T @ X) + mean**2 * spread
        terms = (terms - diagonal * n / (n - 2) + n * variance * spread / ((n - 1) * (n - 2))) / (n * (n - 3))
    else:
        terms /= max(n - 1, 1) ** 2
    starts = np.searchsorted(encoding.source, np.arange(train.width))
    totals, variance = np.add.reduceat(terms, starts, axis=1), np.add.reduceat(variance, starts)
    return totals / np.where(train.constant | (variance == 0), np.inf, variance)
