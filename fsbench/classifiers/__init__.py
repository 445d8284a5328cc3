"""Classifiers, as scikit-learn estimators. Every declared class can be imported from here."""

from fsbench.classifiers.base import CLASSIFIERS, Classifier, make_classifier
from fsbench.classifiers.scikit import ScikitClassifier
from fsbench.estimator.discovery import exports

__getattr__, _DECLARED = exports(__name__)
__all__ = ["CLASSIFIERS", "Classifier", "ScikitClassifier", "make_classifier"]
__all__ += _DECLARED
