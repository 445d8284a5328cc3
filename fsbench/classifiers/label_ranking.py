"""Networks and support vector machines that learn to rank each row's relevant labels above its irrelevant ones."""

import warnings
from functools import partial
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.classifiers.base import classifier
from fsbench.classifiers.margins import MarginClassifier, Outputs
from fsbench.data.limits import check_room
from fsbench.estimator.affine import Affine
from fsbench.kernels.label_ranking import Rows, backpropagation_pass, dual_pass, perceptron_pass
from fsbench.parameters import Count, Real

type Positive = Annotated[Real, Field(gt=0)]


def _with_ones(X: Matrix) -> Rows:
    ones = np.ones((X.shape[0], 1))
    rows = sparse.hstack([X, ones], format="csr") if sparse.issparse(X) else sparse.csr_array(np.hstack([X, ones]))
    return rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data


def _layer(weights: Floats) -> Affine:
    return Affine(weights[:-1], weights[-1])


def pair_weights(Y: Ints) -> Floats:
    """For each row, 1 over its number of (relevant, irrelevant) pairs; 0 if it has none."""
    relevant = Y.sum(axis=1, dtype=float)
    pairs = relevant * (Y.shape[1] - relevant)
    return (pairs > 0) / np.maximum(pairs, 1)


@classifier("mmp", cite="crammer2003", fidelity="published")
class MMP(MarginClassifier):
    """The multi-class multi-label perceptron: one perceptron for each label, corrected when a row is ranked wrongly.

    E is the row's pairs of a relevant a and an irrelevant b with o_a <= o_b. Each adds loss * x / |E| to w_a and
    takes it from w_b. The `loss` is the share of the row's pairs that are in E (`ranking`), |E| (`pairs`) or
    1 (`is_error`). Rows are shuffled for each pass, and x ends in a constant 1. The label set comes from a
    threshold learnt as for `rank_svm`. A pass costs O(n q (d + q)).
    """

    only_ranks: ClassVar[bool] = True

    loss: Literal["ranking", "pairs", "is_error"] = "ranking"
    iterations: Count = 1

    def learn_outputs(self, X: Matrix, Y: Ints) -> Outputs:
        rows, weights, rng = _with_ones(X), np.zeros((X.shape[1] + 1, Y.shape[1])), self.generator()
        losses = pair_weights(Y) if self.loss == "ranking" else np.ones(len(Y))
        for _ in range(self.iterations):
            perceptron_pass(rows, Y, rng.permutation(len(Y)), losses, self.loss == "is_error", weights)
        return _layer(weights)


def _through(first: Affine, second: Affine, X: Matrix) -> Floats:
    return np.tanh(second(np.tanh(first(X))))


@classifier("bp_mll", cite="zhang2006bpmll", fidelity="published")
class BPMLL(MarginClassifier):
    """A tanh network with one hidden layer, trained on each row's mean of exp(o_b - o_a) over its pairs of a
    relevant label a and an irrelevant b.

    There are 0.2 d hidden units by default, as published, but we keep at least 8 for small selections. Each of
    `iterations` passes takes a gradient step for each row, shuffled, that has such a pair, and the step takes the
    share `decay` off every weight. Weights start uniform within 1 / sqrt(inputs) of 0. Features should be scaled.
    The label set comes from a threshold learnt as for `rank_svm`. A pass costs O(n h (d + q)) for h hidden units.
    It refuses data for which its d × h weights would not fit in memory.
    """

    only_ranks: ClassVar[bool] = True

    hidden_units: Count | None = None
    learning_rate: Positive = 0.05
    decay: Annotated[float, Field(ge=0, lt=1)] = 1e-5
    iterations: Count = 100

    def learn_outputs(self, X: Matrix, Y: Ints) -> Outputs:
        d, rng = X.shape[1], self.generator()
        h = self.hidden_units or max(8, round(0.2 * d))
        check_room(2 * d * h, f"BP-MLL's {d:,} × {h:,} weights", "Select fewer features, or lower `hidden_units`.")
        first, second = (rng.uniform(-1, 1, (m + 1, k)) / np.sqrt(m) for m, k in [(d, h), (h, Y.shape[1])])
        rows, rates = _with_ones(X), self.learning_rate * pair_weights(Y)
        for _ in range(self.iterations):
            order = rng.permutation(np.flatnonzero(rates))
            backpropagation_pass(rows, Y, order, rates, float(self.decay), first, second)
        return partial(_through, _layer(first), _layer(second))


@classifier("rank_svm", cite="elisseeff2001", fidelity="published")
class RankSVM(MarginClassifier):
    """A linear support vector machine that ranks each row's relevant labels above its irrelevant ones.

    Its outputs o minimise sum_l |w_l|² / 2 + C * sum over rows of the mean of max(0, 1 - o_a + o_b) over the row's
    pairs of a relevant label a and an irrelevant b.

    The labels above a threshold are predicted. It is a linear function of the row's outputs, fitted by least
    squares to the cut that is best for each training row. We solve the dual by coordinate descent where the paper
    has Frank-Wolfe, until the duality gap is under `tolerance` times the objective, and warn if `iterations`
    passes do not get there. Features should be scaled. A pass costs O(n q (d + q)).
    """

    only_ranks: ClassVar[bool] = True

    C: Positive = 1.0
    tolerance: Positive = 1e-3
    iterations: Count = 2000

    def learn_outputs(self, X: Matrix, Y: Ints) -> Outputs:
        rows, upper = np.nonzero(Y)
        which, lower = np.nonzero(Y[rows] == 0)
        return self.separate(X, rows[which], upper[which], lower, Y.shape[1])

    def separate(self, X: Matrix, row: Ints, upper: Ints, lower: Ints, q: int) -> Affine:
        """Solve for pairs given, in order of `row`, by their `upper` and `lower` one of q outputs."""
        (n, d), rng = X.shape, self.generator()
        # The biases are free, so centring changes no output, and it saves most of the passes.
        centre = np.zeros(d) if sparse.issparse(X) else X.mean(axis=0)
        X = X if sparse.issparse(X) else X - centre
        rows, starts = _with_ones(X), np.searchsorted(row, np.arange(n + 1))
        pairs = starts, upper.astype(np.int32), lower.astype(np.int32)
        norms, caps = np.add.reduceat(rows[2] ** 2, rows[0][:-1]), self.C / np.maximum(np.diff(starts), 1)
        duals, weights, anchor = np.zeros(len(row)), np.zeros((d + 1, q)), np.zeros(q)
        for done in range(1, self.iterations + 1):
            dual_pass(rows, rng.permutation(n), pairs, norms, caps, duals, weights)
            # A pass penalises each bias's distance from an anchor. Moving the anchor after it (the method of
            # multipliers) frees the biases, and drives to 0 the imbalance that the dual forbids.
            imbalance = weights[-1] - anchor
            if done % 5 == 0:
                outputs, penalty = _layer(weights)(X), np.square(weights[:-1]).sum() / 2
                primal = penalty + caps[row] @ np.maximum(1 - outputs[row, upper] + outputs[row, lower], 0)
                gap = abs(primal - duals.sum() + penalty) + np.abs(imbalance) @ (1 + np.abs(weights[-1]))
                if gap <= self.tolerance * primal + 1e-12:
                    break
            anchor += imbalance / 2
            weights[-1] += imbalance / 2
        else:
            message = f"{type(self).__name__} did not converge. Scale the features, lower C or raise iterations."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return Affine(weights[:-1], weights[-1] - centre @ weights[:-1])


@classifier("rank_svm_zero", cite="xu2012zero", fidelity="adapted")
class RankSVMZero(RankSVM):
    """Rank-SVM with a zero label: a virtual label that each relevant label must beat, and each irrelevant one trail.

    The labels above it are predicted, so no threshold is fitted. We give it weights that are penalised like any
    other's, and take the mean hinge loss over a row's q pairs. A pass costs O(n q d).
    """

    only_ranks: ClassVar[bool] = False

    def learn_outputs(self, X: Matrix, Y: Ints) -> Outputs:
        q = Y.shape[1]
        row, label = np.divmod(np.arange(Y.size), q)
        both = self.separate(X, row, np.where(Y.ravel(), label, q), np.where(Y.ravel(), q, label), q + 1)
        return Affine(both.weights[:, :q] - both.weights[:, q:], both.bias[:q] - both.bias[q])
