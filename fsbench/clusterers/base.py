"""What every clusterer is."""

from typing import Any, ClassVar, Self

from sklearn.base import ClusterMixin

from fsbench.arrays import Ints
from fsbench.data.tasks import CLUSTERING, Tasks
from fsbench.estimator.inputs import read_training
from fsbench.estimator.model import Model, Models

CLUSTERERS = Models("clusterer")
clusterer = CLUSTERERS.declare


class Clusterer(ClusterMixin, Model):
    """A model that groups rows without their labels. A subclass implements `learn`, and may read `train.n_classes`."""

    tasks: ClassVar[Tasks] = CLUSTERING

    def fit(self, X: Any, y: Any = None, groups: Any = None, unlabelled: Any = None) -> Self:
        """Cluster the rows of X, and keep their clusters as `labels_`. Of y, only the number of classes is used."""
        train, _ = read_training(self, X, y, groups, unlabelled)
        self.model_ = self.trained(train.task.shown_to_methods(train))
        self.labels_ = self.model_(train.matrix).labels
        return self

    def fit_predict(self, X: Any, y: Any = None, **params: Any) -> Ints:
        """Cluster the rows of X, and return the cluster of each."""
        return self.fit(X, y, **params).labels_

    def predict(self, X: Any) -> Ints:
        """Return the cluster of each row."""
        return self.prediction_for(X).labels
