"""What every classifier is."""

from typing import Any, ClassVar

import numpy as np
from sklearn.base import ClassifierMixin

from fsbench.arrays import Floats
from fsbench.data.prediction import Prediction
from fsbench.data.tasks import MULTILABEL, SINGLE
from fsbench.errors import InputError
from fsbench.estimator.model import Model, ModelLike, Models
from fsbench.estimator.plugins import forget_edited

CLASSIFIERS = Models("classifier")
classifier = CLASSIFIERS.declare

best_class = SINGLE[0].decide
likely_labels = MULTILABEL[0].decide


class Classifier(ClassifierMixin, Model):
    """A model that predicts a class or a set of labels. A subclass implements `learn`."""

    fitted_attributes: ClassVar[dict[str, str]] = {
        "classes_ : ndarray": "The classes, or the numbers of the labels, in the order of the scores."
    } | Model.fitted_attributes

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's class, or a 0/1 matrix of labels."""
        labels = self.prediction_for(X).labels
        return labels.astype(np.int64) if self.task_ in MULTILABEL else self.classes_[labels]

    def predict_proba(self, X: Any) -> Floats:
        """Return a score from 0 to 1 for each of `classes_`, or for each label."""
        return self.prediction_for(X).scores

    def prediction_for(self, X: Any) -> Prediction:
        prediction = super().prediction_for(X)
        if self.task_ in self.tasks:
            return prediction
        scores = prediction.scores + 1e-12  # a multi-label method was fitted on classes, with each as a label
        return best_class(scores / scores.sum(axis=1, keepdims=True))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = "single" not in self.tasks
        return tags


def make_classifier(name: str, **params: Any) -> Classifier:
    """Make a classifier by its name in `fsbench list classifiers`, or as `file.py:Class` or `package.module:Class`."""
    forget_edited()
    return CLASSIFIERS[name].build(params)


def single_label(given: ModelLike) -> Classifier:
    """Make the classifier that another one is built on."""
    if "single" not in (made := CLASSIFIERS.make(given)).tasks:
        raise InputError("a single-label classifier is needed here, such as c45, knn or svm.")
    return made
