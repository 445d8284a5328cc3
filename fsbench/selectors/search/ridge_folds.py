"""Inner validation of ridge regression by linear algebra, which scores all the candidates of a step at once."""

from contextlib import suppress

import numpy as np
from scipy.linalg import lapack

from fsbench.arrays import Bools, Floats, Ints
from fsbench.data.limits import stays_sparse
from fsbench.data.prediction import Prediction
from fsbench.data.preparation import one_hot
from fsbench.data.training import Training, dense
from fsbench.estimator.external_model import ExternalModel
from fsbench.estimator.model import Model
from fsbench.evaluation.inner import inner_folds, merit
from fsbench.evaluation.metrics import Metric
from fsbench.selectors.search.criterion import CALL

RELIABLE = 1e-8
"""If the other columns leave less than this share of a column's sum of squares, rounding would spoil the result."""
LARGEST_BASE = 2048
"""From a subset with more columns than this, each step is fitted separately."""


def _inverse_factor(gram: Floats, alpha: float) -> Floats:
    """Return W with W W' = (gram + alpha I)^-1, or raise LinAlgError if it would be inaccurate."""
    if not len(gram):
        return gram
    penalised = gram + alpha * np.eye(len(gram))
    factor, failed = lapack.dpotrf(penalised)
    if failed or not (factor.diagonal() ** 2 > RELIABLE * penalised.diagonal()).all():
        raise np.linalg.LinAlgError("The features are too nearly dependent for so small a penalty.")
    return lapack.dtrtri(factor)[0]


class _Fold:
    """The rows of one fold, imputed, encoded and centred by the rows to fit on. Each feature's values are a row."""

    def __init__(self, fitting: Training, held: Training, alpha: float) -> None:
        encoding = one_hot(fitting)
        X, H = (dense(encoding.apply(part.matrix)) for part in (fitting, held))
        means, self.alpha = X.mean(axis=0), alpha
        self.fitting, self.held = (X - means).T.copy(), (H - means).T.copy()
        self.source, self.starts = encoding.source, np.searchsorted(encoding.source, np.arange(fitting.width + 1))
        self.one_column = np.diff(self.starts) == 1
        self.intercept = fitting.y.mean()
        self.target, self.truth = fitting.y - self.intercept, held.y
        self.cross = self.fitting @ self.target
        self.squares = np.einsum("ji,ji->j", self.fitting, self.fitting) + alpha

    def positions(self, features: Ints) -> Ints:
        """Return the encoded columns that some features became."""
        if self.one_column[features].all():
            return self.starts[features]
        return np.flatnonzero(np.isin(self.source, features))

    def predict(self, features: Ints) -> Floats:
        """Return the predictions for the validation rows, as one column."""
        Z = self.fitting[positions := self.positions(features)]
        if len(positions) <= len(self.target):
            W = _inverse_factor(Z @ Z.T, self.alpha)
            weights = W @ (self.cross[positions] @ W)
        else:  # the dual problem is the smaller one
            W = _inverse_factor(Z.T @ Z, self.alpha)
            weights = Z @ (W @ (self.target @ W))
        return (self.intercept + weights @ self.held[positions])[:, None]

    def predict_steps(self, base: Ints, candidates: Ints, adding: bool) -> Floats:
        """Return a row of predictions for each candidate, by a rank-one update. An unreliable row is NaN."""
        positions, stepping = self.positions(base), self.starts[candidates]
        Z = self.fitting[positions]
        W = _inverse_factor(Z @ Z.T, self.alpha)
        gains, held = self.cross[positions] @ W, W.T @ self.held[positions]
        before = self.intercept + gains @ held
        if not adding:
            rows = W[np.searchsorted(positions, stepping)]
            return before - (rows @ gains / np.einsum("ck,ck->c", rows, rows))[:, None] * (rows @ held)
        along = self.fitting[stepping] @ (Z.T @ W)
        left = self.squares[stepping] - np.einsum("ck,ck->c", along, along)
        left[left <= RELIABLE * self.squares[stepping]] = np.nan
        return before + ((self.cross[stepping] - along @ gains) / left)[:, None] * (self.held[stepping] - along @ held)

    def merits(self, predictions: Floats, metric: Metric) -> Floats:
        """Return the merit of each row of predictions. A row of NaN gets NaN."""
        if metric.name == "r2" and np.ptp(self.truth):
            errors = predictions - self.truth
            return 1 - np.einsum("ci,ci->c", errors, errors) / (len(self.truth) * self.truth.var())
        values = [merit(metric, self.truth, Prediction(said, said[:, None])) for said in np.nan_to_num(predictions)]
        return np.where(np.isnan(predictions[:, 0]), np.nan, values)


class RidgeFolds:
    """The predictions that scikit-learn's `Ridge` would make in each inner fold, without the cost of calling it."""

    def __init__(self, folds: list[_Fold]) -> None:
        self.folds, self.n_rows = folds, sum(len(fold.truth) for fold in folds)
        self._one_column = np.all([fold.one_column for fold in folds], axis=0)

    @classmethod
    def of(cls, train: Training, judge: Model, folds: int, seed: int | None) -> RidgeFolds | None:
        """Return None for any other model, for options other than a positive `alpha`, and for large sparse data."""
        if not isinstance(judge, ExternalModel) or judge.source != "sklearn.linear_model:Ridge":
            return None
        options = dict(judge.options or {})
        alpha = options.pop("alpha", 1.0)
        if options or not isinstance(alpha, int | float) or not 0 < alpha < np.inf:
            return None
        if stays_sparse(one_hot(train).apply(train.matrix)) or (np.abs(train.bounds) > 1e100).any():
            return None
        return cls([_Fold(fitting, held, alpha) for fitting, held in inner_folds(train, folds, seed)])

    def predictions(self, columns: Ints) -> list[Floats]:
        """Return each fold's predictions from some ascending columns, or raise LinAlgError if they are unreliable."""
        return [fold.predict(columns) for fold in self.folds]

    def can_step(self, base: Ints, candidates: Ints) -> Bools:
        """Find the candidates that a rank-one update can add or remove: those that are encoded as one column."""
        return self._one_column[candidates] & (len(self.folds[0].positions(base)) <= LARGEST_BASE)

    def merits_of_steps(self, base: Ints, candidates: Ints, adding: bool, metric: Metric) -> Floats:
        """Return the mean merit with each candidate added or removed, and NaN for one that needs a fit of its own."""
        values, quick = np.full(len(candidates), np.nan), self.can_step(base, candidates)
        if quick.any():
            with suppress(np.linalg.LinAlgError):
                each = [fold.merits(fold.predict_steps(base, candidates[quick], adding), metric) for fold in self.folds]
                values[quick] = np.mean(each, axis=0)
        return values

    def cost(self, size: int) -> float:
        """Count the operations of one evaluation, as `Criterion.cost` does."""
        return len(self.folds) * (8 * CALL + self.n_rows * size * (1 + min(size, self.n_rows) / 20))

    def cost_of_steps(self, size: int, count: int, metric: Metric) -> float:
        """Count the operations of `count` steps from a subset of this size."""
        each = self.n_rows * (2 + size / 20) + (0 if metric.name == "r2" else CALL)
        return 2 * self.cost(size) + len(self.folds) * (size**3 / 20 + count * each) if count else 0.0
