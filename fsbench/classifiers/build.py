"""Classifiers by name or import path, also where one is another method's parameter."""

from typing import Any

from sklearn.base import BaseEstimator

from fsbench.classifiers.base import CLASSIFIERS, Classifier
from fsbench.classifiers.scikit import ScikitClassifier
from fsbench.errors import InputError, under
from fsbench.methods.declaration import name_and_params
from fsbench.methods.plugins import forget_edited
from fsbench.registry import Task

type ClassifierLike = str | dict[str, Any] | BaseEstimator
"""A name, `{name: ..., params: {...}}` or an estimator."""


def make_classifier(name: str, **params: Any) -> Classifier:
    forget_edited()
    return CLASSIFIERS[name].build(params)


def as_classifier(given: ClassifierLike) -> Classifier:
    if isinstance(given, str | dict):
        name, params = name_and_params(given)
        return CLASSIFIERS[name].build(params)
    return given if isinstance(given, Classifier) else ScikitClassifier(source=given)


def single_label(given: ClassifierLike) -> Classifier:
    if "single" not in (classifier := as_classifier(given)).tasks:
        raise InputError("a single-label classifier is needed here, such as c45, knn or svm.")
    return classifier


DEFAULT_CLASSIFIER = {"single": "knn", "multilabel": "mlknn"}


def judge_for(classifier: ClassifierLike | None, task: Task) -> Classifier:
    """The classifier given, or the task's default."""
    with under("classifier"):
        return as_classifier(DEFAULT_CLASSIFIER[task] if classifier is None else classifier)
