"""What every regressor is."""

from typing import Any, ClassVar

from sklearn.base import RegressorMixin

from fsbench.arrays import Floats
from fsbench.data.tasks import REGRESSION, Tasks
from fsbench.estimator.model import Model, Models
from fsbench.estimator.plugins import forget_edited

REGRESSORS = Models("regressor")
regressor = REGRESSORS.declare


class Regressor(RegressorMixin, Model):
    """A model that predicts a number. A subclass implements `learn`."""

    tasks: ClassVar[Tasks] = REGRESSION

    def predict(self, X: Any) -> Floats:
        """Return the predicted target of each row."""
        return self.prediction_for(X).labels


def make_regressor(name: str, **params: Any) -> Regressor:
    """Make a regressor by its name in `fsbench list regressors`, or as `file.py:Class` or `package.module:Class`."""
    forget_edited()
    return REGRESSORS[name].build(params)
