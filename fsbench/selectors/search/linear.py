"""Criteria made of class means and covariances: correlations with the targets, and distances between classes."""

import weakref
from functools import cached_property
from typing import cast

import numpy as np
from scipy.linalg import blas, lapack

from fsbench.arrays import Floats, Ints
from fsbench.data.label_sets import one_per_label
from fsbench.data.limits import stays_sparse
from fsbench.data.training import Training, shared
from fsbench.selectors.scatter import class_scatter
from fsbench.selectors.search.columns import centred
from fsbench.selectors.search.criterion import CALL, Criterion

DEPENDENT = 1e-9
"""A column counts as linearly dependent if the others leave less than this share of its sum of squares unexplained."""


def whitener(gram: Floats, squares: Floats) -> Floats:
    """Return a matrix W such that W' gram W = I, with one column for each linearly independent column of `gram`.

    `squares` gives the scale of the diagonal, against which dependence is judged.
    """
    unit = np.divide(1, np.sqrt(squares), out=np.zeros(len(squares)), where=squares > 0)
    scaled = gram * unit * unit[:, None]
    if scaled.diagonal().max(initial=0) <= DEPENDENT:
        return np.zeros((len(gram), 0))
    factor, pivots, rank, _ = lapack.dpstrf(scaled, tol=DEPENDENT)
    out = np.zeros((len(gram), rank))
    out[pivots[:rank] - 1] = blas.dtrsm(1.0, factor[:rank, :rank], np.eye(rank))
    return out * unit[:, None]


class _Residuals:
    """The residuals of every column and of the targets after regression on the features in `base`.

    Adding a feature to `base` is a rank-one update.
    """

    def __init__(self, fit: LeastSquares) -> None:
        # A reference cycle would keep a copy of the data alive until the next garbage collection.
        self.fit = cast(LeastSquares, weakref.proxy(fit))
        self.base = set[int]()
        self.basis, self.explained = np.empty((len(fit.targets), 0)), np.zeros((fit.outputs, fit.outputs))
        self.squares, self.cross = fit.squares.copy(), fit.cross.copy()

    def directions(self, positions: Ints) -> tuple[Floats, Floats]:
        """Return the unit vectors that some columns add to the basis, and their products with the targets."""
        Z = self.fit.Z.take(positions)
        along = self.basis.T @ Z
        W = whitener(Z.T @ Z + self.fit.ridge * np.eye(len(positions)) - along.T @ along, self.fit.squares[positions])
        return (Z - self.basis @ along) @ W, W.T @ self.cross[positions]

    def include(self, features: set[int]) -> None:
        self.base |= features
        new, gains = self.directions(self.fit.Z.positions(np.array(sorted(features))))
        if len(gains):
            products = self.fit.Z.products(new)
            self.basis, self.explained = np.hstack([self.basis, new]), self.explained + gains.T @ gains
            self.squares -= np.einsum("jr,jr->j", products, products)
            self.cross -= np.dot(products, gains)


class LeastSquares(Criterion):
    """A criterion that depends on how much of the centred targets T the centred features Z explain.

    A subclass computes J from the matrix M = T'Z (Z'Z + ridge I)^-1 Z'T.
    """

    def __init__(self, train: Training, ridge: float = 0.0) -> None:
        super().__init__()
        self.task, self.Z, self.ridge = train.task, centred(train), ridge
        varying = train.target_matrix[:, np.ptp(train.target_matrix, axis=0) > 0]
        self.targets = self.scaled(varying - varying.mean(axis=0)) if varying.size else np.zeros((train.n_rows, 1))
        self.outputs, self.squares = self.targets.shape[1], self.Z.squares + ridge
        self.cross = np.ascontiguousarray(self.Z.products(self.targets))
        self._left = _Residuals(self)

    def scaled(self, targets: Floats) -> Floats:
        raise NotImplementedError

    def values(self, explained: Floats, changes: Floats, sign: int) -> Floats:
        """Return J of M + sign g g' for each row g of `changes`, where M is `explained`."""
        raise NotImplementedError

    def _value(self, explained: Floats) -> float:
        return float(self.values(explained, np.zeros((1, self.outputs)), 1)[0])

    @cached_property
    def _whole_gram(self) -> Floats:
        everything = np.arange(len(self.squares))
        return self.Z.gram(everything) if stays_sparse(self.Z.matrix) else self.Z.products(self.Z.take(everything))

    def _whitener(self, positions: Ints) -> Floats:
        gram = (
            self._whole_gram.take(positions, 0).take(positions, 1)
            if len(self.squares) <= 1024
            else self.Z.gram(positions)
        )
        return whitener(gram + self.ridge * np.eye(len(gram)) if self.ridge else gram, self.squares[positions])

    def measure(self, columns: Ints) -> float:
        positions = self.Z.positions(columns)
        if len(positions) <= len(self.targets):
            gains = self._whitener(positions).T @ self.cross[positions]
            return self._value(gains.T @ gains)
        # With more columns than rows, M = T'K (K + ridge I)^-1 T for K = ZZ'.
        # Without a ridge, M does not depend on the scale of the columns, so we give each one unit length.
        # A constant column has no scale, and whatever rounding left of it must not count.
        squares = np.ones(len(positions)) if self.ridge else self.squares[positions]
        lengths, vectors = np.linalg.eigh(self.Z.row_gram(positions, np.sqrt(np.where(squares > 0, squares, np.inf))))
        kept = lengths > 1e-13 * lengths[-1]
        gains = np.sqrt(lengths[kept] / (lengths[kept] + self.ridge))[:, None] * (vectors[:, kept].T @ self.targets)
        return self._value(gains.T @ gains)

    def _can_downdate(self, base: Ints) -> bool:
        return len(self.Z.positions(base)) == len(base) <= (4096 if self.ridge else len(self.targets) - 1)

    def measure_steps(self, base: Ints, candidates: Ints, adding: bool) -> Floats:
        if adding:
            return self._additions(set(base.tolist()), candidates)
        if not self._can_downdate(base):
            return super().measure_steps(base, candidates, adding)
        positions = self.Z.positions(base)
        W, at = self._whitener(positions), np.searchsorted(base, candidates)
        gains, lengths = W.T @ self.cross[positions], np.linalg.norm(W, axis=1)
        # Removing a column costs nothing if it is dependent, or if a dependent one can take its place.
        needed, spare = lengths > 0, positions[lengths == 0]
        if len(spare):
            weights = W @ (W.T @ self.Z.products(self.Z.take(spare))[positions])
            needed &= ~(weights**2 > DEPENDENT * self.squares[spare] * lengths[:, None] ** 2).any(axis=1)
        changes = W[at] @ gains * np.divide(1, lengths, out=np.zeros(len(base)), where=needed)[at, None]
        return self.values(gains.T @ gains, changes, -1)

    def _additions(self, base: set[int], candidates: Ints) -> Floats:
        if not self._left.base <= base:
            self._left = _Residuals(self)
        if new := base - self._left.base:
            self._left.include(new)
        left, first = self._left, self.Z.starts[candidates]
        squares = left.squares[first]
        lengths = np.sqrt(np.where(squares > DEPENDENT * self.squares[first], squares, np.inf))
        values = self.values(left.explained, left.cross.take(first, axis=0) / lengths[:, None], 1)
        for c in np.flatnonzero(self.Z.spans[candidates] > 1):
            gains = left.directions(self.Z.positions(candidates[c : c + 1]))[1]
            values[c] = self._value(left.explained + gains.T @ gains)
        return values

    @property
    def _cost_of_value(self) -> float:
        return 3.0 * self.outputs

    def cost(self, size: int) -> float:
        rank = min(size, n := len(self.targets))
        gram = 0 if len(self.squares) <= 1024 and size <= n else n * size * rank / 30
        return 4 * CALL + gram + size * rank * (20 + rank / 20) + self._cost_of_value

    def cost_of_steps(self, base: Ints, candidates: Ints, adding: bool) -> float:
        if not (adding or self._can_downdate(base)):
            return super().cost_of_steps(base, candidates, adding)
        values = len(candidates) * self._cost_of_value
        if not adding:
            return values + 2 * self.cost(len(base))
        rebuilt = 0 if self._left.base.issubset(base.tolist()) else len(base)
        nominal = 8 * CALL * np.count_nonzero(self.Z.spans[candidates] > 1)
        return values + nominal + 2 * self.cost(rebuilt) + self.Z.matrix.size * (0.3 + rebuilt / 30)


class MultipleCorrelation(LeastSquares):
    """The R² of the least-squares fit of all the target columns, with an intercept. A ridge penalty counts as error."""

    def scaled(self, targets: Floats) -> Floats:
        return targets / np.linalg.norm(targets)

    def values(self, explained: Floats, changes: Floats, sign: int) -> Floats:
        return explained.trace() + sign * np.einsum("cq,cq->c", changes, changes)


class _Spectral(LeastSquares):
    """With orthonormal targets, the eigenvalues of M are the squared canonical correlations."""

    def scaled(self, targets: Floats) -> Floats:
        gram = targets.T @ targets
        return targets @ whitener(gram, gram.diagonal())

    def correlations(self, explained: Floats, changes: Floats, sign: int) -> Floats:
        if self.outputs == 1:
            return explained + sign * changes**2
        step = max(1, 2**22 // self.outputs**2)
        parts = (changes[start : start + step] for start in range(0, len(changes), step))
        return np.concatenate([np.linalg.eigvalsh(explained + sign * g[:, None] * g[:, :, None]) for g in parts])

    @property
    def _cost_of_value(self) -> float:
        return 40.0 * self.outputs**2


class CanonicalCorrelation(_Spectral):
    """The first canonical correlation with the class indicators, the labels or the numeric target."""

    def values(self, explained: Floats, changes: Floats, sign: int) -> Floats:
        squared = self.correlations(explained, changes, sign)[:, -1]
        return np.sqrt(np.where(squared > 1e-14, np.minimum(squared, 1), 0))  # the root would magnify rounding


def _odds(shares: Floats) -> Floats:
    """Turn shares of explained variance into ratios of between-class to within-class scatter.

    The shares are capped below 1, so that the ratio is finite even if each class is a single point.
    """
    shares = np.minimum(np.maximum(shares, 0), 1 - 1e-6)
    return shares / (1 - shares)


class Mahalanobis(_Spectral):
    """tr(Sw^-1 Sb): the sum over pairs of classes of p_a p_b (m_a - m_b)' Sw^-1 (m_a - m_b)."""

    def values(self, explained: Floats, changes: Floats, sign: int) -> Floats:
        return _odds(self.correlations(explained, changes, sign)).sum(axis=1)


class LabelMahalanobis(LeastSquares):
    """The mean over labels of `Mahalanobis` between the rows that have a label and those that lack it.

    For a numeric target, the same formula gives R² / (1 - R²).
    """

    def scaled(self, targets: Floats) -> Floats:
        return targets / np.linalg.norm(targets, axis=0)

    def values(self, explained: Floats, changes: Floats, sign: int) -> Floats:
        return _odds(explained.diagonal() + sign * changes**2).mean(axis=1)


class Euclidean(Criterion):
    """tr(Sb): the sum over pairs of classes of p_a p_b |m_a - m_b|²; with labels, its mean over them."""

    def __init__(self, train: Training) -> None:
        super().__init__()
        problems = [train] if train.task == "single" else one_per_label(train)
        self.terms = np.mean([class_scatter(problem).between for problem in problems], axis=0) / train.n_rows

    def measure(self, columns: Ints) -> float:
        return float(self.terms[columns].sum())

    def measure_steps(self, base: Ints, candidates: Ints, adding: bool) -> Floats:
        return self.measure(base) + (1 if adding else -1) * self.terms[candidates]

    def cost(self, size: int) -> float:
        return 20.0 * size

    def cost_of_steps(self, base: Ints, candidates: Ints, adding: bool) -> float:
        return CALL + self.cost(len(base) + len(candidates))


@shared
def relevance(train: Training) -> Floats:
    """Return each feature's own R² with the targets, rounded so that floating-point error cannot break ties."""
    return MultipleCorrelation(train).added([], np.arange(train.width)).round(12)
