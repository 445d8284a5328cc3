"""Other people's regressors, scikit-learn's among them."""

from typing import Any, ClassVar

import numpy as np

from fsbench.arrays import Matrix
from fsbench.data.prediction import Prediction
from fsbench.data.tasks import REGRESSION
from fsbench.data.training import Training, dense
from fsbench.errors import InputError
from fsbench.estimator.external_model import ExternalModel, ShortName, declare_external
from fsbench.regressors.base import REGRESSORS, Regressor


def _predict(estimator: Any, X: Matrix) -> Prediction:
    said = np.asarray(dense(estimator.predict(X)), float)
    if said.size != X.shape[0] or not np.isfinite(said).all():
        raise InputError(f"{type(estimator).__name__}.predict must return one finite number for each row.")
    return Prediction(said.ravel(), said.reshape(-1, 1))


class ScikitRegressor(ExternalModel, Regressor):
    """Any regressor in scikit-learn's style: an estimator, or a reference to a class with its `options`."""

    kind: ClassVar[str] = "regressor"
    short_names: ClassVar[dict[str, ShortName]] = {
        "random_forest": ShortName("ensemble:RandomForestRegressor", "breiman2001", REGRESSION, {}),
        "ridge": ShortName("linear_model:Ridge", "pedregosa2011", REGRESSION, {}),
        "svm": ShortName("svm:SVR", "cortes1995", REGRESSION, {}),
    }

    def reading(self, train: Training) -> tuple[np.ndarray, Any]:
        return train.y.copy(), _predict


declare_external(REGRESSORS, ScikitRegressor)
