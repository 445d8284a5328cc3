"""Multi-label classifiers that select a separate set of features for each label."""

from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from fsbench.arrays import Ints, Matrix
from fsbench.classifiers.base import Classifier, classifier
from fsbench.classifiers.chains import ClassifierChain, Link, extended, seeing_labels
from fsbench.classifiers.transformation import OverBase, side_by_side
from fsbench.data.label_sets import one_per_label
from fsbench.data.prediction import Prediction
from fsbench.data.preparation import one_hot, scaled
from fsbench.data.training import Training, take_columns
from fsbench.estimator.external import own_copy
from fsbench.estimator.model import Predictor, without_features
from fsbench.parameters import Share, Weight
from fsbench.selectors.entropy import InfoGain


def _from_columns(columns: Ints, model: Predictor, test: Matrix) -> Prediction:
    return model(take_columns(test, columns))


def _learn_on(learner: Classifier, problem: Training, columns: Ints) -> Predictor:
    reduced = problem.with_columns(columns)
    return partial(
        _from_columns, columns, learner.trained(reduced) if len(columns) else partial(without_features, reduced)
    )


def _two_layers(first: list[Predictor], second: list[Link], test: Matrix) -> Prediction:
    said = [model(test) for model in first]
    guessed = side_by_side(said).labels
    for link in second:
        said[link.label] = link.model(extended(test, guessed[:, link.inputs]))
    return side_by_side(said)


@classifier("flbr", cite="zhou2022", fidelity="adapted")
class FLBR(OverBase):
    """Binary relevance in two layers, each label on the features that have information gain for it.

    The second layer also sees what the first predicts for the correlated labels. Our choices: a feature needs an
    `info_gain` above `min_gain`; labels are correlated at |Pearson's r| >= `min_correlation`; the second layer learns
    from the first's predictions for the training rows; and a label with no correlated one keeps its first answer.
    It costs q rankings and up to 2q fits.
    """

    min_gain: Weight = 0.0
    """A feature is used for a label only if its information gain for that label is greater than this."""
    min_correlation: Share = 0.2
    """The second layer links two labels if the absolute value of their Pearson correlation is at least this."""

    def learn(self, train: Training) -> Predictor:
        learner, kept, first = self.learner, [], []
        for problem in one_per_label(train):  # one at a time, as each holds its own bins
            kept.append(np.flatnonzero(InfoGain().score_columns(problem) > self.min_gain + 1e-12))
            first.append(_learn_on(learner, problem, kept[-1]))
        guessed, second = _two_layers(first, [], train.matrix).labels, []
        centred = train.y - train.y.mean(axis=0)
        centred /= np.maximum(np.linalg.norm(centred, axis=0), 1e-12)
        correlated = (np.abs(centred.T @ centred) >= self.min_correlation - 1e-12) & ~np.eye(len(kept), dtype=bool)
        for label in np.flatnonzero(correlated.any(axis=1)):
            inputs = np.flatnonzero(correlated[label])
            columns = np.append(kept[label], train.width + np.arange(len(inputs)))
            problem = seeing_labels(train, guessed[:, inputs]).with_classes(train.y[:, label], 2)
            second.append(Link(int(label), inputs, _learn_on(learner, problem, columns)))
        return partial(_two_layers, first, second)


@classifier("pcc_fs", cite="wang2020pcc", fidelity="adapted")
class PCCFS(ClassifierChain):
    """A partial classifier chain: each link keeps only the features and earlier labels that an elastic net retains.

    We fit the net to the label by least squares on standardised columns, with `penalty` times the least penalty
    that would retain nothing. The base classifier is then fitted on what is left. It costs q nets and q fits.
    """

    penalty: Annotated[float, Field(gt=0, lt=1)] = 0.1
    """The strength of the elastic net's penalty, as a share of the smallest penalty that would keep no column."""
    l1_ratio: Share = 0.5
    """The share of the elastic net's penalty that is L1. The rest is L2, so 1 gives the lasso."""

    def learn_link(self, problem: Training) -> Predictor:
        from sklearn.linear_model import ElasticNet

        encoding, target, kept = one_hot(problem), problem.y - problem.y.mean(), np.arange(0)
        numeric = problem.with_matrix(encoding.apply(problem.matrix))
        X = scaled(numeric.matrix, numeric, "standard")
        ceiling = np.abs(target @ X).max() / (len(target) * self.l1_ratio)
        if ceiling > 1e-12:
            net = ElasticNet(alpha=self.penalty * ceiling, l1_ratio=self.l1_ratio)
            net.set_params(selection="random", random_state=self.random_state)  # cycling stalls on correlated words
            kept = np.unique(encoding.source[net.fit(own_copy(net, X), target).coef_ != 0])
        return _learn_on(self.learner, problem, kept)
