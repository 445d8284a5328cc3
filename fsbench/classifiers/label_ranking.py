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

    Label l has the weights w_l and the output o_l. For a row x, let E be the pairs of a relevant label a and an
    irrelevant label b that are in the wrong order, so that o_a <= o_b. Each such pair adds loss * x / |E| to w_a and
    subtracts it from w_b. The `loss` is the share of the row's pairs that are in E (`ranking`), their number |E|
    (`pairs`) or 1 (`is_error`).

    The rows are shuffled for each pass, and a constant 1 is appended to x. The predicted labels are those above a
    threshold, which is learnt as for `rank_svm`. A pass costs O(n q (d + q)).
    """

    only_ranks: ClassVar[bool] = True

    loss: Literal["ranking", "pairs", "is_error"] = "ranking"
    """The size of the correction for a row that is ranked wrongly.

    It is the share of the row's pairs of labels that are in the wrong order (`ranking`), their number (`pairs`), or 1
    (`is_error`).
    """
    iterations: Count = 1
    """The number of passes over the training rows."""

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
    """A neural network with one hidden layer, trained to rank each row's relevant labels above its irrelevant ones.

    The units are tanh. With outputs o, a row's loss is the mean of exp(o_b - o_a) over its pairs of a relevant label a
    and an irrelevant label b. There are 0.2 d hidden units by default, as published, but we keep at least 8 for small
    selections. The weights start uniformly within 1 / sqrt(inputs) of 0. Each of `iterations` passes shuffles the rows
    and takes a gradient step for each row that has such a pair. A step also takes the share `decay` off every weight.
    Features should be scaled.

    The predicted labels are those above a threshold, which is learnt as for `rank_svm`. A pass costs O(n h (d + q)) for
    h hidden units. It refuses data for which its d × h weights would not fit in memory.
    """

    only_ranks: ClassVar[bool] = True

    hidden_units: Count | None = None
    """The number of hidden units. None means a fifth of the number of inputs, and at least 8."""
    learning_rate: Positive = 0.05
    """The size of each gradient step."""
    decay: Annotated[float, Field(ge=0, lt=1)] = 1e-5
    """The weight decay, which is the share that each step takes off every weight."""
    iterations: Count = 100
    """The number of passes over the training rows."""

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

    Label l has the weights w_l and the output o_l. A row's loss is the mean of max(0, 1 - o_a + o_b) over its pairs of
    a relevant label a and an irrelevant label b. The fit minimises sum_l |w_l|² / 2 + C * the sum of the rows' losses.

    The labels above a threshold are predicted. The threshold is a linear function of the row's outputs, fitted by least
    squares to the cut that is best for each training row.

    We solve the dual problem by coordinate descent, where the paper uses the Frank-Wolfe method. The solver stops when
    the duality gap is under `tolerance` times the objective, and warns if `iterations` passes do not get there.
    Features should be scaled. A pass costs O(n q (d + q)).
    """

    only_ranks: ClassVar[bool] = True

    C: Positive = 1.0
    """The cost of ranking errors relative to the size of the weights. A smaller value regularises more."""
    tolerance: Positive = 1e-3
    """The solver stops when the duality gap is below this share of the objective."""
    iterations: Count = 2000
    """The greatest number of passes over the training rows. It warns if they are not enough."""

    def learn_outputs(self, X: Matrix, Y: Ints) -> Outputs:
        rows, upper = np.nonzero(Y)
        which, lower = np.nonzero(Y[rows] == 0)
        return self.separate(X, rows[which], upper[which], lower, Y.shape[1])

    def separate(self, X: Matrix, row: Ints, upper: Ints, lower: Ints, q: int) -> Affine:
        """Fit q outputs so that, in each pair's `row`, the `upper` one beats the `lower`. `row` is sorted."""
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
    """Rank-SVM with a virtual zero label, which is ranked below the relevant labels and above the irrelevant ones.

    The labels above the zero label are predicted, so no threshold is fitted. We penalise its weights like those of any
    other label, and take the mean hinge loss over a row's q pairs. A pass costs O(n q d).
    """

    only_ranks: ClassVar[bool] = False

    def learn_outputs(self, X: Matrix, Y: Ints) -> Outputs:
        q = Y.shape[1]
        row, label = np.divmod(np.arange(Y.size), q)
        both = self.separate(X, row, np.where(Y.ravel(), label, q), np.where(Y.ravel(), q, label), q + 1)
        return Affine(both.weights[:, :q] - both.weights[:, q:], both.bias[:q] - both.bias[q])
