"""Methods that weigh all features at once, from Q = I(f;g) between features and R = I(f;l) with the labels."""

from collections.abc import Callable
from typing import ClassVar, Literal

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats
from fsbench.data.limits import check_room
from fsbench.data.tasks import CLASSIFICATION, SUPERVISED, Tasks
from fsbench.data.training import Training, shared
from fsbench.parameters import Count, Weight
from fsbench.selectors.base import Scorer, selector
from fsbench.selectors.information.binning import Binning
from fsbench.selectors.information.engine import Binned
from fsbench.selectors.information.tables import tables


@shared
def _redundancies(train: Training, bins: int, binning: Binning) -> Floats:
    """Q among the features that vary. A constant one has no redundancy, so a programme would pile weight on it."""
    varying = ~train.constant
    return tables(train, bins, binning).redundancies()[np.ix_(varying, varying)]


class Programme(Binned, Scorer):
    """Weighs all features by solving one problem. A subclass implements `weigh`, for the features that vary."""

    tasks: ClassVar[Tasks] = SUPERVISED

    def weigh(self, train: Training, Q: Floats, R: Floats) -> Floats:
        raise NotImplementedError

    def score_columns(self, train: Training) -> Floats:
        train = self.with_counted_target(train)
        scores, varying = np.zeros(train.width), ~train.constant
        if d := int(varying.sum()):
            check_room(6 * d * d, f"{type(self).__name__}'s matrices between {d:,} features")
            R = self.tables(train).information.T[varying]
            scores[varying] = self.weigh(train, _redundancies(train, self.bins, self.binning), R).round(12)
        return scores


def label_distances(Y: Floats) -> Floats:
    """1 - the cosine between labels; 0 for a label that no row has."""
    overlap = Y.T @ Y
    scale = np.sqrt(np.outer(overlap.diagonal(), overlap.diagonal()))
    return 1 - np.divide(overlap, scale, out=np.ones_like(scale), where=scale > 0)


@selector("grro", cite="zhang2020", fidelity="published")
class GRRO(Programme):
    """Global relevance and redundancy optimisation: weighs all features at once by solving a matrix equation.

    Q holds the mutual information between features, and R that between features and labels, both in bits. D is 1 - the
    cosine between labels. The coefficients Z, with a row for each feature, solve (I + alpha Q) Z + beta Z D = R.

    The variant `code` follows the authors' program: Q's diagonal is that of a feature with equally full bins, and
    features rank by the sum of their row of Z. The variant `paper` keeps H(f) on the diagonal and ranks by the row's
    norm. It costs O(n d (d + q) + d³ + q³). It holds d × d matrices, and refuses data for which they would not fit in
    memory.
    """

    alpha: Weight = 1.0
    """The weight of the redundancy between features."""
    beta: Weight = 0.1
    """The weight of the term that makes use of the similarity between labels."""
    variant: Literal["code", "paper"] = "code"
    """Whether to follow the authors' program or their paper. They differ in Q's diagonal and in the final score."""

    def coefficients(self, train: Training, Q: Floats, R: Floats) -> Floats:
        Q, R = Q / np.log(2), R / np.log(2)
        if self.variant == "code":
            np.fill_diagonal(Q, np.maximum(Q.diagonal(), np.log2(self.bins)))
        D = label_distances(train.y.astype(float)) if train.task == "multilabel" else np.zeros((1, 1))
        (of_features, U), (of_labels, V) = np.linalg.eigh(Q), np.linalg.eigh(D)
        return U @ (U.T @ R @ V / np.add.outer(1 + self.alpha * of_features, self.beta * of_labels)) @ V.T

    def weigh(self, train: Training, Q: Floats, R: Floats) -> Floats:
        Z = self.coefficients(train, Q, R)
        return Z.sum(axis=1) if self.variant == "code" else np.linalg.norm(Z, axis=1)


@selector("grro_ls", cite="zhang2020", fidelity="published")
class GRROLS(GRRO):
    """GRRO with label-specific features: each column of Z keeps only its `k` largest entries.

    Cost and memory are those of `grro`.
    """

    tasks: ClassVar[Tasks] = CLASSIFICATION

    k: Count = 5
    """The number of features that keep their coefficients for each label."""

    def coefficients(self, train: Training, Q: Floats, R: Floats) -> Floats:
        Z = super().coefficients(train, Q, R).round(13)
        return np.where(np.sort(Z, axis=0)[-min(self.k, len(Z))] <= Z, Z, 0)


def _onto_simplex(W: Floats) -> Floats:
    """The nearest matrix whose columns are non-negative and sum to 1."""
    levels = (np.cumsum(-np.sort(-W, axis=0), axis=0) - 1) / np.arange(1, len(W) + 1)[:, None]
    return np.maximum(W - levels.max(axis=0), 0)


def _convex(Q: Floats) -> tuple[Floats, float]:
    """Q with its diagonal raised until it is positive semidefinite, and its largest eigenvalue."""
    low, high = np.linalg.eigvalsh(Q)[[0, -1]]
    return Q - min(low, 0) * np.eye(len(Q)), high - min(low, 0)


def minimise_on_simplex(
    gradient: Callable[[Floats], Floats], bound: float, shape: tuple[int, int], steps: int
) -> Floats:
    """Accelerated projected gradient with restarts. `bound` is the gradient's Lipschitz constant."""
    W = ahead = np.full(shape, 1 / shape[0])
    run = 0
    for _ in range(steps):
        W, before = _onto_simplex(ahead - gradient(ahead) / max(bound, 1e-12)), W
        if np.abs(W - ahead).max() < 1e-9:
            break
        run = 0 if np.vdot(ahead - W, W - before) > 0 else run + 1
        ahead = W + run / (run + 3) * (W - before)
    return W


def _with_slack(W: Floats, gradient: Floats) -> Floats:
    """Row sums of W. A feature of no weight scores minus its least reduced cost: how far it is from gaining any."""
    slack = (gradient - gradient.min(axis=0)).min(axis=1)
    return np.where(W.any(axis=1), W.sum(axis=1), -slack)


@selector("lim_qp", cite="lim2017", fidelity="adapted")
class LimQP(Programme):
    """Lim's quadratic programme, which finds feature weights that balance relevance against redundancy.

    Q holds the mutual information between features, and R that between features and labels. The weights x are
    non-negative, sum to 1 and minimise x'Qx / 2 - x'R1. Features rank by x. We raise Q's diagonal until the problem is
    convex, and order the features of zero weight by their reduced cost, which says how far each is from gaining weight.
    Q costs O(n d² + d³), and an iteration O(d²). It needs as much memory as `grro`.
    """

    iterations: Count = 1000
    """The greatest number of projected gradient steps."""

    def weigh(self, train: Training, Q: Floats, R: Floats) -> Floats:
        (Q, bound), r = _convex(Q), R.sum(axis=1, keepdims=True)
        x = minimise_on_simplex(lambda x: Q @ x - r, bound, r.shape, self.iterations)
        return _with_slack(x, Q @ x - r)


@selector("mico", cite="sun2019", fidelity="adapted")
class MICO(Programme):
    """Finds feature weights for each label that balance relevance, redundancy and agreement between related labels.

    Q holds the mutual information between features, and R that between features and labels. L is the Laplacian of the
    labels' mutual information. The weights W minimise tr(W'QW) / 2 - tr(R'W) + lam * tr(W L W'), where each column of W
    is non-negative and sums to 1. Features rank by the sum of their row.

    The survey describes no more than this outline. We chose `lam`, the shift that makes Q convex, and the order of the
    features of zero weight, which is by reduced cost. Q costs O(n d² + d³), and an iteration O(d q (d + q)). It needs
    as much memory as `grro`.
    """

    lam: Weight = 0.1
    """The weight of the term that gives labels which share information similar feature weights."""
    iterations: Count = 300
    """The greatest number of projected gradient steps."""

    def weigh(self, train: Training, Q: Floats, R: Floats) -> Floats:
        (Q, bound), between = _convex(Q), self.tables(train).label_information()
        L = 2 * self.lam * (np.diag(between.sum(axis=1)) - between)

        def gradient(W: Floats) -> Floats:
            few = np.count_nonzero(W) < W.size / 12  # as it soon is, on the simplex
            return ((sparse.csr_array(W.T) @ Q).T if few else Q @ W) - R + W @ L

        W = minimise_on_simplex(gradient, bound + np.linalg.eigvalsh(L)[-1], R.shape, self.iterations)
        return _with_slack(W, gradient(W))
