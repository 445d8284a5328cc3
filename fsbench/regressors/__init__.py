"""Regressors, as scikit-learn estimators. Every declared class can be imported from here."""

from fsbench.estimator.discovery import exports
from fsbench.regressors.base import REGRESSORS, Regressor, make_regressor
from fsbench.regressors.scikit import ScikitRegressor

__getattr__, _DECLARED = exports(__name__)
__all__ = ["REGRESSORS", "Regressor", "ScikitRegressor", "make_regressor"]
__all__ += _DECLARED
