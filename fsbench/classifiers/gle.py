"""The generalised k-labelsets ensemble."""

from functools import partial

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.classifiers.base import classifier
from fsbench.classifiers.margins import by_sign
from fsbench.classifiers.transformation import OnLabelSubsets
from fsbench.data.label_sets import powerset
from fsbench.data.training import Training
from fsbench.estimator.model import Predictor
from fsbench.parameters import Weight

type Member = tuple[Ints, Ints, Predictor]
"""A member of the ensemble: its labels, the label sets that its classes stand for, and its model."""


def _ballots(members: list[Member], q: int, X: Matrix) -> sparse.csc_array:
    """A column for each member, with its vote on every row and label: ±1, or 0 outside its subset."""
    votes = np.array([2.0 * sets[model(X).labels] - 1 for _, sets, model in members])
    cells = np.array([q * np.arange(X.shape[0])[:, None] + subset for subset, _, _ in members])
    starts = votes[0].size * np.arange(len(members) + 1)
    return sparse.csc_array((votes.ravel(), cells.ravel(), starts), shape=(X.shape[0] * q, len(members)))


def _weighted(members: list[Member], q: int, weights: Floats, X: Matrix) -> Floats:
    return (_ballots(members, q, X) @ weights).reshape(-1, q)


@classifier("gle", cite="lo2014", fidelity="adapted")
class GLE(OnLabelSubsets):
    """RAkEL with a learnt weight for each member: the weights b minimise |Y - sum of b_m Q_m|² + alpha |b|².

    Y is the training labels as ±1, and Q_m is member m's votes on the training rows: ±1, or 0 outside its subset.
    Labels with a positive weighted vote are predicted, and one that is in no subset scores 0. The ridge penalty is
    the only one that we use. It costs what `rakel` does, and a prediction of the training rows.
    """

    alpha: Weight = 1.0
    """The strength of the ridge penalty on the members' weights."""

    def learn(self, train: Training) -> Predictor:
        q, learner, members, voted = train.n_classes, self.learner, [], np.zeros(train.n_classes)
        for subset in self.label_subsets(q):
            problem, sets = powerset(train, subset)
            members.append((subset, sets, learner.trained(problem)))
            voted[subset] = 1
        ballots = _ballots(members, q, train.matrix)
        gram = (ballots.T @ ballots).toarray() + self.alpha * np.eye(len(members))
        weights = np.linalg.lstsq(gram, ballots.T @ (2.0 * train.y.ravel() - 1), rcond=None)[0]
        return by_sign(partial(_weighted, members, q, weights), voted * train.class_sizes / train.n_rows)
