"""Turns a real output for each label into scores and a set of labels, learning a threshold if one is needed."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

import numpy as np

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.classifiers.base import Classifier, likely_labels
from fsbench.data.prediction import Prediction
from fsbench.data.preparation import OneHot, one_hot
from fsbench.data.tasks import MULTILABEL, Tasks
from fsbench.data.training import Training
from fsbench.estimator.affine import Affine
from fsbench.estimator.model import Predictor, without_features

type Outputs = Callable[[Matrix], Floats]
"""Gives a matrix of rows × labels, in which a higher value means a likelier label."""


def best_cuts(outputs: Floats, Y: Ints) -> Floats:
    """For each row, the threshold that gets fewest of its labels wrong; of equally good ones, the highest.

    It lies halfway between two outputs, or 0.1 beyond them all.
    """
    order = np.argsort(-outputs, axis=1)
    ranked, rows = np.take_along_axis(outputs, order, axis=1), np.arange(len(Y))
    ranked = np.column_stack([ranked[:, 0] + 0.2, ranked, ranked[:, -1] - 0.2])
    gains = np.pad(np.cumsum(2.0 * np.take_along_axis(Y, order, axis=1) - 1, axis=1), [(0, 0), (1, 0)])
    best = np.where(ranked[:, :-1] > ranked[:, 1:], gains, -np.inf).argmax(axis=1)
    return (ranked[rows, best] + ranked[rows, best + 1]) / 2


def least_squares(inputs: Floats, targets: Floats) -> Outputs:
    """Fit a linear function with an intercept by least squares."""
    centre, level = inputs.mean(axis=0), targets.mean(axis=0)
    # A ranker's outputs often sum to 0 but for rounding, which must not be fitted.
    weights = np.linalg.lstsq(inputs - centre, targets - level, rcond=1e-8)[0]
    return Affine(weights, level - centre @ weights)


def _above(threshold: Outputs, outputs: Outputs, X: Matrix) -> Floats:
    values = outputs(X)
    return values - threshold(values)


def _scored(margins: Outputs, frequencies: Floats, test: Matrix) -> Prediction:
    values = margins(test)
    # The logistic function would round every margin above 37 to 1, and so tie them.
    scores = 0.5 + 0.5 * values / (1 + np.abs(values))
    return likely_labels(np.where(frequencies % 1 == 0, frequencies, scores))


def by_sign(margins: Outputs, frequencies: Floats) -> Predictor:
    """Predict the labels with a positive margin. One that no training row has, or that all have, scores 0 or 1."""
    return partial(_scored, margins, frequencies)


def _encoded(encoding: OneHot, outputs: Outputs, test: Matrix) -> Floats:
    return outputs(encoding.apply(test))


class MarginClassifier(Classifier):
    """A multi-label classifier on imputed and one-hot encoded features. A subclass implements `learn_outputs`."""

    tasks: ClassVar[Tasks] = MULTILABEL
    only_ranks: ClassVar[bool] = False
    """Whether 0 means nothing to its outputs. The threshold is then Elisseeff and Weston's: a linear function
    of a row's outputs, fitted by least squares to each training row's best cut."""

    def learn_outputs(self, X: Matrix, Y: Ints) -> Outputs:
        raise NotImplementedError

    def learn(self, train: Training) -> Predictor:
        frequencies = train.class_sizes / train.n_rows
        if train.constant.all() or not (frequencies % 1).any():
            return partial(without_features, train)
        encoding = one_hot(train)
        X = encoding.apply(train.matrix)
        margins = self.learn_outputs(X, train.y)
        if self.only_ranks:
            outputs = margins(X)
            margins = partial(_above, least_squares(outputs, best_cuts(outputs, train.y)[:, None]), margins)
        return by_sign(partial(_encoded, encoding, margins), frequencies)
