"""Semi-supervised multi-label classification by co-training."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field
from scipy import sparse

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.classifiers.base import Classifier, classifier, likely_labels
from fsbench.classifiers.mlknn import MLkNN, MLkNNModel
from fsbench.classifiers.neighbours import Distance
from fsbench.data.prediction import Prediction
from fsbench.data.row_order import in_neutral_order
from fsbench.data.tasks import MULTILABEL, Tasks
from fsbench.data.training import Training, dense
from fsbench.parameters import Count, Share


def _taught(train: Training, matrix: Matrix, labels: Ints) -> Training:
    """Return the training rows with more rows added. These are not in the data set, so their numbers are negative."""
    if sparse.issparse(train.matrix):
        stacked = sparse.vstack([train.matrix, sparse.csr_array(matrix)], format="csr")
    else:
        stacked = np.vstack([train.matrix, dense(matrix)])
    rows = np.append(train.rows, -1 - train.n_rows - np.arange(len(labels)))
    return replace(train, matrix=stacked, y=np.vstack([train.y, labels]), rows=rows, groups=None, unlabelled=None)


@dataclass(frozen=True)
class MeanPosterior:
    members: list[MLkNNModel]

    def __call__(self, test: Matrix) -> Prediction:
        return self.combine([member(test).scores for member in self.members])

    @staticmethod
    def combine(scores: Sequence[Floats]) -> Prediction:
        """The prediction from each member's scores."""
        return likely_labels(sum(scores[1:], scores[0]) / len(scores))


@classifier("comn", cite="li2010comn", fidelity="adapted")
class COMN(Classifier):
    """Co-training of two ML-kNN models, which label the unlabelled rows that they are surest of for each other.

    The paper's abstract says no more than that, so the rest is our choice. The two models differ in their number of
    neighbours and in their distance. In each of `iterations` rounds, each model in turn takes the unlabelled rows that
    it is most confident of, and adds them with its predicted labels to the other model's training rows. It takes a
    `share` of the original number of unlabelled rows. Its confidence in a row is the mean over labels of
    |posterior - 0.5|.

    The scores are the mean of the two models' posteriors. With no unlabelled rows, taking that mean is all the method
    does. A round costs O((n + u)² d) for u unlabelled rows.
    """

    tasks: ClassVar[Tasks] = MULTILABEL

    n_neighbors: Count = 10
    """The number of neighbours of the first ML-kNN model."""
    metric: Distance = "euclidean"
    """The distance between rows that the first model uses."""
    other_n_neighbors: Count = 12
    """The number of neighbours of the second ML-kNN model."""
    other_metric: Distance = "manhattan"
    """The distance between rows that the second model uses."""
    iterations: Annotated[int, Field(ge=0)] = 3
    """The number of rounds of co-training. With 0, the unlabelled rows are not used."""
    share: Share = 0.05
    """The share of the original unlabelled rows that each model labels for the other in a round."""

    def learn(self, train: Training) -> MeanPosterior:
        pair = (
            MLkNN(n_neighbors=self.n_neighbors, metric=self.metric),
            MLkNN(n_neighbors=self.other_n_neighbors, metric=self.other_metric),
        )
        train = self.under_tie_rule(train)
        known = [train, train]
        if train.unlabelled is not None:
            unlabelled: Matrix = in_neutral_order(train).unlabelled  # of equally sure rows, the earliest are taken
            left = np.arange(unlabelled.shape[0])
            batch = ceil(self.share * len(left))
            for teacher in (0, 1) * self.iterations:
                if not len(left):
                    break
                labels, scores = pair[teacher].learn(known[teacher])(unlabelled[left])
                surest = np.argsort(-np.abs(scores - 0.5).mean(axis=1), kind="stable")[:batch]
                known[1 - teacher] = _taught(known[1 - teacher], unlabelled[left[surest]], labels[surest])
                left = np.delete(left, surest)
        return MeanPosterior([model.learn(rows) for model, rows in zip(pair, known, strict=True)])
