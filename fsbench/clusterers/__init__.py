"""Clusterers, as scikit-learn estimators. Every declared class can be imported from here."""

from fsbench.clusterers.base import CLUSTERERS, Clusterer
from fsbench.clusterers.scikit import ScikitClusterer
from fsbench.estimator.discovery import exports

__getattr__, _DECLARED = exports(__name__)
__all__ = ["CLUSTERERS", "Clusterer", "ScikitClusterer"]
__all__ += _DECLARED
