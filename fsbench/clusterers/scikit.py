"""Other people's clusterers, scikit-learn's among them."""

from functools import partial
from typing import Any, ClassVar

import numpy as np

from fsbench.arrays import Matrix
from fsbench.clusterers.base import CLUSTERERS, Clusterer
from fsbench.data.prediction import Prediction
from fsbench.data.preparation import one_hot
from fsbench.data.tasks import CLUSTERING
from fsbench.data.training import Training, dense
from fsbench.errors import InputError
from fsbench.estimator import plugins
from fsbench.estimator.by_class import Numbering
from fsbench.estimator.external import own_copy, seeded
from fsbench.estimator.external_model import ExternalModel, ShortName, declare_external
from fsbench.estimator.model import Predictor
from fsbench.parameters import parameters_of


def _as_prediction(estimator: Any, clusters: Any, n_rows: int) -> Prediction:
    clusters = np.asarray(clusters).ravel()
    if len(clusters) != n_rows or clusters.dtype.kind not in "biuf" or (clusters % 1 != 0).any():
        raise InputError(f"{type(estimator).__name__} must return one whole number, the cluster, for each row.")
    return Prediction(clusters.astype(np.int64), np.full((n_rows, 1), np.nan))


def _predict(estimator: Any, X: Matrix) -> Prediction:
    return _as_prediction(estimator, estimator.predict(X), X.shape[0])


def _for_fitted_rows(name: str, fitted: Matrix, prediction: Prediction, X: Matrix) -> Prediction:
    if X.shape != fitted.shape or not np.allclose(dense(X), dense(fitted), equal_nan=True):
        raise InputError(f"{name} has no `predict`, so it cannot place new rows. Use `validation: all_rows`.")
    return prediction


class ScikitClusterer(ExternalModel, Clusterer):
    """Any clusterer in scikit-learn's style: an estimator, or a reference to a class with its `options`.

    A class is asked for as many clusters as there are classes, unless the options give a number.
    """

    kind: ClassVar[str] = "clusterer"
    other_roles: ClassVar[tuple[str, ...]] = ("density_estimator",)  # such as a Gaussian mixture
    short_names: ClassVar[dict[str, ShortName]] = {
        "kmeans": ShortName("cluster:KMeans", "pedregosa2011", CLUSTERING, {"n_init": 1}),
    }

    def _count_parameter(self) -> str | None:
        """Return the parameter that takes the number of clusters, unless the user has set it."""
        if not isinstance(self.source, str):
            return None
        parameters = parameters_of(plugins.load_reference(self.source))
        name = next((name for name in ("n_clusters", "n_components") if name in parameters), None)
        return None if name in (self.options or {}) else name

    def _with_clusters(self, count: int) -> Any:
        name = self._count_parameter()
        options = (self.options or {}) | ({name: count} if name else {})
        return ExternalModel.estimator(self.with_params(options=options))

    def estimator(self, numbering: Numbering | None = None) -> Any:
        """Make an estimator before the data is known, so with two clusters unless the user has set a number."""
        return self._with_clusters(2)

    def estimator_for(self, train: Training) -> Any:
        if train.n_classes < 2 and (name := self._count_parameter()):
            raise InputError(f"there are no classes to take the number of clusters from. Set `{name}`.")
        return self._with_clusters(train.n_classes)

    def reading(self, train: Training) -> tuple[None, Any]:
        return None, _predict

    def fit_estimator(self, estimator: Any, X: Matrix, y: np.ndarray | None) -> None:
        estimator.fit(X)

    def fitted(self, train: Training) -> Predictor:
        if hasattr(estimator := self.estimator_for(train), "predict") or self.nothing_to_learn(train, False):
            return super().fitted(train)
        with seeded(estimator, self.random_state):
            clusters = estimator.fit_predict(own_copy(estimator, one_hot(train).apply(train.matrix)))
        prediction = _as_prediction(estimator, clusters, train.n_rows)
        return partial(_for_fitted_rows, type(estimator).__name__, train.matrix, prediction)


declare_external(CLUSTERERS, ScikitClusterer)
